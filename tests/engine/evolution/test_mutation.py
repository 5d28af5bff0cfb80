import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import LIMIT, Link, Node
from engine.cppn.genome_file import check_structure
from engine.evolution.mutation import Breeder
from engine.evolution.settings import Rates
from tests.samples import genomes, rule_of

INPUTS = Wiring().inputs(2)
STILL = Rates(
    add_node=0, delete_node=0, add_link=0, delete_link=0, number=0, toggle=0, new_activation=0
)
LINKED = rule_of(
    [Node(0, "sin", 1, 2), Node(1, "abs", 1, 2)],
    [Link(-i - 1, output, 5.0) for i in range(5) for output in (0, 1)],
)


def children(main, other=None, count=400, **rates):
    breeder = Breeder(INPUTS, output_names(2), random.Random(0), 50, STILL.changed(**rates))
    return [breeder.child(main, other or main) for _ in range(count)]


def test_with_no_mutation_a_child_is_its_parent():
    assert set(children(LINKED)) == {LINKED}


def test_a_new_node_splits_a_link():
    for number, child in enumerate(children(LINKED, add_node=1, count=20)):
        [split] = [link for link in child.links if not link.enabled]
        node = 50 + number
        assert set(child.links) - set(LINKED.links) == {
            split,
            Link(split.source, node, 1.0),
            Link(node, split.target, 5.0),
        }


def test_no_node_is_added_past_the_ceiling():
    assert set(children(LINKED, add_node=1, most_hidden=0)) == {LINKED}


def test_links_are_deleted_only_down_to_the_inputs_and_outputs():
    genome = LINKED
    for _ in range(9):
        [genome] = children(genome, delete_link=1, count=1)
    assert genome.link_count == 5 + 2


def test_numbers_change_as_often_and_as_far_as_the_rates_say():
    brood = children(LINKED, number=0.8, redraw_share=0.1, sigma=0.5)
    weights = np.array([link.weight for child in brood for link in child.links])
    nudged = weights[(weights != 5) & (weights > 3)]
    assert (weights != 5).mean() == pytest.approx(0.8, abs=0.03)
    assert (weights < 3).mean() == pytest.approx(0.08, abs=0.02)
    assert (nudged.mean(), nudged.std()) == pytest.approx((5, 0.5), abs=0.03)
    for field, value in (("bias", 1), ("response", 2)):
        changed = [getattr(node, field) != value for child in brood for node in child.nodes]
        assert np.mean(changed) == pytest.approx(0.8, abs=0.05)


def test_numbers_stay_within_the_limit():
    brood = children(LINKED, number=1, redraw_share=0, sigma=30)
    assert max(abs(link.weight) for child in brood for link in child.links) == LIMIT


def test_functions_come_from_those_allowed_and_links_toggle():
    brood = children(LINKED, new_activation=1, activations=("hat", "log"), toggle=1)
    assert {node.activation for child in brood for node in child.nodes} == {"hat", "log"}
    assert not any(link.enabled for child in brood for link in child.links)


def test_crossover_takes_the_main_parents_structure_and_mixes_what_they_share():
    main = rule_of([*LINKED.nodes, Node(9, "hat")], [Link(-1, 0, 1.0), Link(9, 0, 2.0)])
    other = rule_of([Node(0, "exp", 7, 2), Node(1, "abs")], [Link(-1, 0, 3.0), Link(-2, 1, 4.0)])
    brood = children(main, other)
    links = Counter(link for child in brood for link in child.links)
    assert links.keys() == {Link(-1, 0, 1.0), Link(-1, 0, 3.0), Link(9, 0, 2.0)}
    assert links[Link(9, 0, 2.0)] == 400 and links[Link(-1, 0, 3.0)] == pytest.approx(200, abs=30)
    assert len({child.nodes[0] for child in brood}) == 4
    assert {child.nodes[2] for child in brood} == {Node(9, "hat")}


@given(genomes(INPUTS, 2), genomes(INPUTS, 2), st.integers(0, 99))
def test_any_child_is_a_sound_genome(main, other, seed):
    breeder = Breeder(INPUTS, output_names(2), random.Random(seed))
    for _ in range(5):
        check_structure(main := breeder.child(main, other))
