from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import convolve

from engine.automata.development import develop
from engine.automata.insight.properties import sample_of
from engine.automata.kernels.rule import decisions
from engine.automata.tasks.free import Free
from engine.automata.wiring import Wiring
from engine.cppn.network import compile_genome
from engine.errors import UserError
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run


@settings(max_examples=15)
@given(st.sets(st.integers(1, 8)), st.sets(st.integers(0, 8)))
def test_a_rule_string_gives_exactly_that_rule(born, stay):
    problem = Free.seeded("B{}/S{}".format(*("".join(map(str, each)) for each in (born, stay))))
    frames = develop(problem.life_rule.genome(), problem).frames
    for before, after in pairwise(frames[:9]):
        counts = convolve(before, np.ones((3, 3), int), mode="wrap") - before
        expected = np.where(before, np.isin(counts, [*stay]), np.isin(counts, [*born]))
        assert (after == expected).all()


@pytest.mark.parametrize("text", ["B3/S23", "b3s23", " S23/B3 ", "23/3", "B3 / S32"])
def test_every_usual_spelling_is_life(text):
    assert Free.seeded(text).rule == "B3/S23"


@pytest.mark.parametrize(
    ("text", "message"),
    [("life", "not a rule"), ("B03/S2", "B0"), ("B9/S", "8 neigh"), ("B5/SV", "4 neigh")],
)
def test_other_text_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        Free.seeded(text)


def changes(run, parent):
    """Of each other individual, the share of the table that is not the parent's."""
    inputs = sample_of(run.recipe.problem, 1024).inputs
    own, *others = (
        decisions(compile_genome(each.genome), inputs)
        for each in (parent, *(i for i in run.head.individuals if i.id != parent.id))
    )
    return (np.array(others) != own).mean(axis=1)


def test_lifes_children_are_mostly_near_it():
    life = Free.seeded("B3/S23")
    with Run.start(GrowRecipe(seed=1, problem=life)) as run:
        first = run.head.individuals[0]
        apart = changes(run, first)
    assert first.genome == life.life_rule.genome()
    assert len(apart) == 14 and apart.min() > 0 and np.median(apart) < 0.1


def test_strength_sets_how_far_children_are_and_the_parent_stays():
    medians = []
    for strength in (0.1, 0.5, 0.9):
        with Run.start(GrowRecipe(seed=1, problem=Free(strength=strength))) as run:
            run.breed([parent := run.head.individuals[0]])
            assert run.head.individuals[-1] == parent
            medians.append(np.median(changes(run, parent)))
    assert medians[0] < 0.05 and medians[2] > 3 * medians[0] and medians == sorted(medians)


@pytest.mark.parametrize("wiring", [Wiring(), Wiring(neighbourhood="moore", position=True)])
def test_under_the_lock_children_of_a_lopsided_parent_grow_snowflakes(wiring):
    def is_even(individual):
        frame = develop(individual.genome, run.recipe.problem).frames[20]
        return (frame == np.rot90(frame)).all() and (frame == frame.T).all()

    with Run.start(GrowRecipe(seed=1, problem=Free(wiring=wiring))) as run:
        lopsided = next(each for each in run.head.individuals if not is_even(each))
        run.adjust(run.recipe.changed(problem=run.recipe.problem.changed(symmetric=True)))
        run.breed([lopsided])
        assert all(map(is_even, run.head.individuals[:-1]))
