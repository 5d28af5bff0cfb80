"""Where a rule from a file goes: into the open run if it fits, or else into a run of its own."""

from contextlib import suppress
from functools import partial

from engine.automata.files.rule_file import develop_alike
from engine.automata.problems import Problem, examples_of, tasks
from engine.automata.tasks.free import Free
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.progress import Progress
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from explorer.grow.workbench import GrowWorkbench


def use_rule(grow: GrowWorkbench, genome: Genome, home: Problem | None) -> None:
    """`home` is what its file says that it was evolved for. An open run is never left unasked."""
    start = partial(grow.task_files.with_consent, home, partial(_start_for, grow, genome, home))
    if grow.session.snapshot is None:
        start()
        return
    problem, offer = grow.recipe.problem, ("Start a run for it", start)
    try:
        problem.check(genome)
    except UserError as error:
        grow.banner.say(str(error), offer=offer)
        return

    def remark() -> None:
        if home and not develop_alike(home, problem):
            text = f"It has joined this run, but it was evolved for {_in_words(home)}."
            grow.banner.say(text, offer=offer)

    grow.steering.admit(genome, then=remark)


def _in_words(problem: Problem) -> str:
    return f"{problem.title} ({'; '.join(problem.differences()) or 'with the usual settings'})"


def _start_for(grow: GrowWorkbench, genome: Genome, home: Problem | None) -> None:
    def start(progress: Progress) -> Run:
        problem = (home or _likeliest_home(genome)).wired_for(genome)
        problem.check(genome)
        run = Run.start(GrowRecipe(problem=problem), progress=progress)
        run.admit(genome, progress=progress)
        return run

    def started() -> None:
        grow.steering.inspect_newest()
        if home is None:
            guess = grow.recipe.title
            grow.banner.say(f"The file does not say what the rule is for, so this tries {guess}.")

    grow.begin(
        GrowRecipe(problem=home) if home else grow.recipe, start, "Trying the genome", started
    )


def _likeliest_home(genome: Genome) -> Problem:
    """The built-in problem that it does best on, or free mode if it fits none."""
    from engine.automata.development import develop

    scores: dict[Problem, float] = {}
    for problem in (
        each for task in tasks().values() if task.is_judged for each in examples_of(task)
    ):
        with suppress(UserError):
            wired = problem.wired_for(genome)
            scores[wired] = develop(genome, wired).fitness
    return max(scores, key=scores.__getitem__) if scores else Free(states=len(genome.outputs))
