"""What Grow says of a run and of the selected rule."""

from engine.automata.problems import Problem
from engine.projects.desk import Desk
from engine.projects.recipes import GrowRecipe
from engine.projects.snapshot import Snapshot

QUICK_GENERATIONS = 3
"""A run that is solved this soon has left nothing to watch."""


def facts_of(snapshot: Snapshot, problem: Problem) -> str:
    now, part = snapshot.head.generation, "part of " * snapshot.head.is_unfinished
    facts = [snapshot.recipe.title, f"{part}generation {now.number:,}"]
    if problem.is_judged:
        facts += [
            "solved" if snapshot.solved else f"best {now.best:.3f}",
            f"{now.evaluations:,} evaluations",
            f"{now.seconds:.1f} s",
        ]
    return " · ".join(facts)


def title_of(desk: Desk, problem: Problem, developed_fitness: float | None) -> str:
    individual = desk.selected
    assert individual
    fitness = None if individual.fitness is None else developed_fitness
    if desk.visited and desk.visited.champion == individual.id:
        name = f"Champion of generation {desk.visited.number:,}"
    elif desk.is_following and fitness is not None:
        name = "Champion"
    else:
        name = f"Individual {individual.label}"
    if fitness is not None and (problem.learns or problem.scores_whole_runs):  # one start is not it
        fitness = None if desk.is_edited else individual.fitness
    return (
        name
        + ", edited" * desk.is_edited
        + ("" if fitness is None else f" · fitness {fitness:.3f}")
    )


def news_of_solving(snapshot: Snapshot, recipe: GrowRecipe) -> str:
    now = snapshot.head.generation
    text = f"Solved in generation {now.number:,}, in {now.seconds:.2f} s. Press Run to go on"
    if recipe.problem.learns:
        return f"{text} sharpening it. Drag across it, and watch it heal."
    too_quick = now.number <= QUICK_GENERATIONS and recipe.search.method == "fast"
    return text + ", or set Search to Paper to watch a slower one" * too_quick + "."
