"""A rule's genome file, which also says what the rule was evolved for.

The input names give its wiring, but its score depends on the pattern, the start and the steps too.
"""

from pathlib import Path
from typing import Any

from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.genome_file import from_document, read_document, to_document, write_document
from engine.errors import about


def rule_document(genome: Genome, problem: Problem) -> dict[str, Any]:
    return to_document(genome) | {"problem": problem.model_dump(mode="json", exclude={"rewards"})}


def write_rule(genome: Genome, problem: Problem, path: Path) -> None:
    write_document(rule_document(genome, problem), path)


def read_rule(path: Path) -> tuple[Genome, Problem | None]:
    with about(path.name):
        document = read_document(path)
        genome, values = from_document(document), document.get("problem")
        with about("its problem"):
            return genome, Problem(**values) if isinstance(values, dict) else None


def have_one_aim(first: Problem, second: Problem) -> bool:
    """Whether the task and the target are the same, whatever their names."""
    aims = [
        (each.goal, getattr(each, "source", ""), each.target and each.target[1].tolist())
        for each in (first, second)
    ]
    return aims[0] == aims[1]


def develop_alike(first: Problem, second: Problem) -> bool:
    """Whether any rule has the same frames and score on both."""
    return have_one_aim(first, second) and (first.learns or _course(first) == _course(second))


def _course(problem: Problem) -> tuple[int, object]:
    return problem.step_count, problem.first_frame.tolist()
