from collections import Counter

import numpy as np
import pytest

from engine.automata.development import develop
from engine.automata.insight.properties import properties_of
from engine.automata.insight.usage import usage_of
from engine.automata.patterns import Pattern
from engine.automata.problems import Problem, problem_named
from engine.automata.tasks.free import Free
from engine.progress import unwatched
from tests import plain
from tests.rules import MAJORITY, flat_rule, genome_for, gkl_table
from tests.samples import solution

NORTH, WEST, CENTRE, EAST, SOUTH = range(5)


def said(genome, problem):
    usage = usage_of(develop(genome, problem), unwatched)
    return " ".join(properties_of(genome, usage, unwatched))


@pytest.mark.parametrize("name", ["tricolor-morphogenesis", "nordic-replication"])
def test_the_counts_are_those_of_the_development_and_light_as_many_cells(name):
    development = develop(solution(name), problem_named(name))
    frames, counted = development.frames, Counter()
    for step in range(development.best_step):
        seen = [np.roll(frames[step], (-y, -x), (0, 1)).ravel() for y, x in plain.VON_NEUMANN]
        counted.update(
            row for row in zip(*seen, frames[step + 1].ravel(), strict=True) if any(row[:5])
        )
    usage = usage_of(development, unwatched)
    rows = np.column_stack([usage.neighbours, usage.following]).tolist()
    assert dict(zip(map(tuple, rows), usage.counts.tolist(), strict=True)) == counted
    assert usage.counts.tolist() == sorted(counted.values(), reverse=True)
    for row in (0, len(rows) - 1):
        lit = [usage.cells_of(row, step).sum() for step in range(len(frames))]
        assert sum(lit) == usage.counts[row] and lit[usage.busiest_steps[row]] == max(lit)


def test_a_sum_is_called_additive_with_its_terms_and_its_blind_side():
    problem = Free(states=3, side=9)
    text = said(
        flat_rule(lambda cells: (cells[:, WEST] + 2 * cells[:, EAST]) % 3, problem), problem
    )
    assert text == (
        "Additive: the next state is west + 2×east, modulo 3. "
        "Symmetric: the same mirrored top to bottom. Blind to north, centre and south."
    )


def test_life_is_symmetric_and_nothing_else():
    life = Free.seeded("B3/S23")
    assert said(life.life_rule.genome(), life) == (
        "Symmetric: the same however it is turned or mirrored."
    )


def test_gkl_has_the_symmetry_of_its_task_and_skips_two_cells():
    assert said(genome_for(gkl_table()), MAJORITY) == (
        "Symmetric: the same mirrored with its states swapped. Blind to west 2 and east 2."
    )


@pytest.mark.parametrize(
    ("decide", "rows", "ending"),
    [
        (lambda cells: cells.max(axis=1), ("111",) * 3, "at step 2, and stays there."),
        (lambda cells: cells.max(axis=1), ("010", "111", "010"), "only one frame, at step 1."),
        (lambda cells: cells[:, WEST], ("000", "001", "000"), "and returns every 3 steps."),
    ],
)
def test_it_says_whether_the_target_lasts(decide, rows, ending):
    problem = Problem(goal="morphogenesis", pattern=Pattern(rows=rows))
    assert said(flat_rule(decide, problem), problem).endswith(ending)
