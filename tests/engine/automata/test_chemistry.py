"""The kernels of regeneration, against the plain evaluator and finite differences."""

import json

import numpy as np
import pytest

from engine.automata.chemistry.aim import aim_in
from engine.automata.chemistry.habitat import Wound, habitat_of
from engine.automata.chemistry.layers import Unrolled
from engine.automata.chemistry.life import Life, lived
from engine.automata.chemistry.tissue import backpropagate
from engine.automata.files.rule_file import write_rule
from engine.automata.patterns import ColourPicture, Pattern
from engine.automata.problems import problem_named
from engine.automata.tasks.regeneration import Regeneration
from engine.cppn.genome import ACTIVATIONS, Genome, Link, Node
from engine.cppn.genome_file import to_document
from engine.cppn.grafting import blank, with_nodes, without_weakest
from engine.errors import UserError
from engine.progress import unwatched
from tests import plain_chemistry as plain
from tests.samples import healer

FLAT, SOLID = problem_named("swiss-regeneration"), problem_named("box-regeneration")


def tangled(problem, function, seed=0):
    """Three layers deep, with gaps, disabled links, responses and a function at an output."""
    rng, inputs = np.random.default_rng(seed), range(-len(problem.inputs), 0)
    # Well away from 0, where inv and log would magnify float32's rounding.
    nodes = [Node(i, "identity", 0.02) for i in range(16) if i != 5] + [Node(5, "tanh", 0, 0.7)]
    nodes += [
        Node(i, function if i % 2 else "relu", 0.7, rng.uniform(0.5, 1)) for i in range(20, 45)
    ]
    sources = dict.fromkeys(range(20, 40), inputs) | dict.fromkeys(range(40, 45), range(20, 40))
    sources |= dict.fromkeys(range(16), (*inputs[::3], *range(20, 45)))
    links = [
        Link(source, target, rng.normal(0, 0.02), bool(rng.random() < 0.9))
        for target, ids in sources.items()
        for source in ids
        if rng.random() < 0.8
    ]
    return Genome.of(problem.inputs, problem.outputs, nodes, links)


def soup(habitat):
    chemicals, rng = habitat.empty(), np.random.default_rng(1)
    patch = habitat.framed(chemicals)[habitat.box]
    patch[:] = rng.uniform(-1.2, 1.2, patch.shape)
    return chemicals


@pytest.mark.parametrize(
    ("problem", "function"),
    [*((FLAT, name) for name in ACTIVATIONS), (SOLID, "hat")],
    ids=lambda value: getattr(value, "name", value),
)
def test_any_network_steps_as_the_plain_evaluator_does(problem, function):
    genome = tangled(problem, function)
    life = Life.begun(genome, problem)
    life.chemicals[:] = soup(life.habitat)
    grid = life.habitat.framed(life.chemicals).astype(float)
    for _ in range(3):
        grid = plain.step(to_document(genome), grid)
    assert np.count_nonzero(grid) > 16 * 25
    assert life.habitat.framed(life.at(3).chemicals) == pytest.approx(grid, abs=2e-5)


def test_the_genome_file_alone_gives_the_same_frames(tmp_path):
    genome, problem = healer()
    write_rule(genome, problem, tmp_path / "rule.json")
    theirs = list(plain.frames(json.loads((tmp_path / "rule.json").read_text()), 40, margin=6))
    ours = [life.frame for life in lived(Life.begun(genome, problem), range(41), None)]
    assert np.array_equal(ours, theirs)
    assert np.array_equal(theirs[-1][6:-6, 6:-6], problem.pattern.cells)


@pytest.mark.parametrize(
    ("problem", "function"),
    [*((FLAT, name) for name in ACTIVATIONS), (SOLID, "abs")],
    ids=lambda value: getattr(value, "name", value),
)
def test_gradients_match_finite_differences(problem, function):
    habitat, unrolled = habitat_of(problem), Unrolled(tangled(problem, function))
    start, aim, shares = soup(habitat), aim_in(habitat), np.float32([0.1, 0.4, 0.2, 0.3])
    # Far from the threshold, as who lives has no gradient.
    habitat.framed(start)[..., 0] = 1.1

    def loss_at(weights, gradient):
        layers = unrolled.layers._replace(weights=weights)
        return backpropagate(layers, habitat.dish, start.copy(), aim, shares, gradient)

    weights, gradient = unrolled.layers.weights, np.empty_like(unrolled.genes)
    loss_at(weights, gradient)
    rng = np.random.default_rng(2)
    for layer in range(3):
        way = np.zeros_like(weights)
        signs = np.sign(unrolled.layers.matrices(gradient)[layer])
        unrolled.layers.matrices(way)[layer][:] = signs * rng.random(signs.shape)
        way *= 0.002 * loss_at(weights, gradient) / (way @ gradient)
        rise = loss_at(weights + way, way.copy()) - loss_at(weights - way, way.copy())
        assert rise / 2 == pytest.approx(way @ gradient, rel=0.02)


def test_gradients_match_dense_numpy():
    habitat, rng = habitat_of(FLAT), np.random.default_rng(0)
    layers = Unrolled(with_nodes(blank(FLAT.inputs, FLAT.outputs), 16, ["relu"] * 32, rng)).layers
    first, last = layers.matrices(layers.weights)
    last[:] = rng.normal(0, 0.03, last.shape)
    aim, shares = aim_in(habitat)._replace(overflow=0.0), np.full(6, 0.2, np.float32)
    start, gradient = soup(habitat), np.empty_like(layers.weights)
    grids = map(habitat.framed, (start, aim.low, aim.high))
    expected = plain.gradient(first, last, *grids, aim.weight, shares)
    backpropagate(layers, habitat.dish, start, aim, shares, gradient)
    for ours, theirs in zip(layers.matrices(gradient), expected, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4 * float(abs(theirs).max()))


def test_weights_written_back_compute_the_same_and_keep_the_structure():
    genome = tangled(FLAT, "sin")
    unrolled = Unrolled(genome)
    again = unrolled.written_back(unrolled.layers.weights)
    assert np.array_equal(Unrolled(again).layers.weights, unrolled.layers.weights)
    assert [(*k[:2], k.enabled) for k in again.links] == [(*k[:2], k.enabled) for k in genome.links]


def test_new_nodes_are_silent_and_the_first_to_go():
    genome, problem = healer()
    grafted = with_nodes(genome, 900, ["hat"] * 16, np.random.default_rng(0))
    before, after = (Life.begun(each, problem).at(30).chemicals for each in (genome, grafted))
    assert np.array_equal(before, after)
    assert without_weakest(grafted, 16) == genome


def test_huge_numbers_stay_finite():
    genome = tangled(FLAT, "cube").with_genes([Node(21, "cube", 1e300, 1e300)])
    assert np.isfinite(Life.begun(genome, FLAT).at(5).chemicals).all()


def test_a_link_from_an_output_is_refused():
    with pytest.raises(UserError, match="leaves an output"):
        Life.begun(tangled(FLAT, "relu").with_genes(links=[Link(2, 3, 1.0)]), FLAT)


def test_it_lives_anywhere_on_any_grid_and_for_good():
    genome, problem = healer()
    life = Life.begun(genome, problem, (70, 45))
    life.chemicals[:] = life.habitat.plant(life.habitat.empty(), (15, 30))
    top, left = np.subtract((15, 30), life.habitat.origin) + [s.start for s in life.habitat.box]
    frame, cells = life.at(10_000).frame, problem.pattern.cells
    assert np.array_equal(frame[top:, left:][: len(cells), : cells.shape[1]], cells)
    assert np.count_nonzero(frame) == np.count_nonzero(cells)


def test_going_back_forgets_later_wounds_and_another_rule_meets_the_same_ones():
    genome, problem = healer()
    grown = Life.begun(genome, problem).at(500)
    hurt = grown.wounded([Wound((12, 0), (12, 30), 2)]).at(502)
    assert hurt.match.error > 5
    assert np.array_equal(hurt.at(500).at(502).chemicals, hurt.chemicals)
    assert hurt.at(499).at(502).match.error == 0
    assert np.array_equal(hurt.under(genome).frame, hurt.frame)


def test_a_picture_too_large_to_grow_in_one_exercise_is_not_restarted_for_it():
    cells = np.ones((3, 64), int)
    problem = Regeneration(pattern=Pattern.of(cells))
    tutor, rng = problem.tutor(), np.random.default_rng(0)
    genome = with_nodes(blank(problem.inputs, problem.outputs), 16, ["relu"] * 32, rng)
    lesson = tutor.lesson(genome, None, 0, 0, unwatched)
    for _ in range(40):
        lesson.step()
    assert lesson._pool_ages.max() > tutor.habitat.reach == 32


def test_hidden_chemicals_are_taught_a_map_as_far_as_there_are_enough():
    for states in (1, 7):
        cells = 1 + np.arange(35).reshape(5, 7) % states
        habitat = habitat_of(Regeneration(pattern=Pattern.of(cells)))
        aim = aim_in(habitat)
        assert np.count_nonzero(aim.weight[1 + states :]) == min(10, 15 - states)
        across = habitat.framed(aim.low)[habitat.box][0, :, 2 + states]
        assert across == pytest.approx(np.linspace(-0.9, 0.9, 7))


def test_a_round_wound_removes_a_quarter():
    habitat, rng = habitat_of(healer()[1]), np.random.default_rng(0)
    whole = habitat.empty()
    whole[:, 0] = habitat.is_seen
    left = {habitat.cut(whole.copy(), habitat.random_wound(rng)).sum() for _ in range(30)}
    assert left == {whole.sum() - whole.sum() // 4}


def test_pieces_are_joined_by_living_blank_cells():
    from scipy import ndimage

    cells = np.zeros((30, 30), int)
    cells[0, 0] = cells[29, 20] = cells[5, 29] = 1
    habitat = habitat_of(Regeneration(pattern=Pattern.of(cells)))
    assert ndimage.label(habitat.body.reshape(habitat.shape))[1] == 1
    assert habitat.body.sum() < cells.size / 3


def test_colour_is_judged_by_rms_error_and_pixel_art_keeps_its_palette():
    pixels = np.full((4, 5, 4), 255, np.uint8)
    pixels[..., 0] = np.arange(20).reshape(4, 5) * 12
    for alpha, error in ((255, 0), (254, 0.005)):
        pixels[0, 0, 3] = alpha
        habitat = habitat_of(Regeneration(pattern=ColourPicture.of(pixels)))
        chemicals = habitat.empty()
        chemicals[:, habitat.visible] = habitat.wanted + np.array([0.01, 0, 0, 0])
        match = habitat.match(habitat.frame(chemicals))
        assert match == pytest.approx((1, error, 0), abs=0.001)
    habitat.framed(chemicals)[0, 0, 4] = 0.2
    match = habitat.match(habitat.frame(chemicals))
    assert match.stray == 1 and match.score < 1
