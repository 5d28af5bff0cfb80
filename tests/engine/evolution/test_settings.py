"""Each setting takes effect, and has one name whichever way it comes."""

import pytest

from engine.automata.problems import problem_named
from engine.errors import UserError
from engine.evolution.selection import WEIGHTS
from engine.evolution.settings import SearchSettings
from engine.projects.configuration import (
    as_toml,
    assigned,
    configured,
    preset,
    presets,
    read_configuration,
    swept,
)
from engine.projects.run import Run
from tests.samples import advanced, grow_recipe

BORDER = problem_named("border-morphogenesis")
OTHER_VALUES = {
    "population": 30, "selection": "uniform", "breeding_share": 0.9, "elitism": 3, "novelty": True,
    "species_threshold": 0.5, "disjoint_coefficient": 9, "weight_coefficient": 3, "stagnation": 1,
    "add_node": 0.9, "delete_node": 0.9, "add_link": 0, "delete_link": 1, "toggle": 0.5,
    "most_hidden": 0, "number": 0.5, "sigma": 2, "redraw_share": 0.9, "bias_rate": 0,
    "bias_sigma": 3, "response_rate": 0, "response_sigma": 3, "response": 1, "new_activation": 0.5,
    "activations": ("sin", "hat"), "climbs": False, "newcomers": False, "regular_draws": False,
    "patches": False, "climb_share": 0.2, "newcomer_share": 0.3, "patch_after": 9,
    "method": "paper",
}  # fmt: skip


def genomes_after(generations, **search):
    with advanced(Run.start(grow_recipe("nordic-morphogenesis", **search)), generations) as run:
        return [each.genome for each in run.head.individuals]


@pytest.fixture(scope="module")
def usual():
    values = {"method": "fast", "population": 24, "patch_after": 4, "species_threshold": 2}
    return values, genomes_after(4, **values)


@pytest.mark.parametrize(
    "name", sorted(set(SearchSettings.offered()) - {"racing", "scouts", "tables"})
)
def test_each_setting_changes_the_run(name, usual):
    values, genomes = usual
    assert genomes_after(4, **values | {name: OTHER_VALUES[name]}) != genomes


@pytest.mark.parametrize("method", ["fast", "paper"])
def test_no_part_of_a_search_uses_another_function_or_adds_a_forbidden_node(method):
    genomes = genomes_after(3, method=method, activations="sin+abs", patch_after=1)
    assert {node.activation for genome in genomes for node in genome.nodes} == {"sin", "abs"}
    genomes = genomes_after(3, method=method, add_node=0, patch_after=1)
    assert len(genomes) == 40 and not any(genome.hidden_count for genome in genomes)


@pytest.mark.parametrize("elitism", [0, 1, 5])
def test_elitism_is_how_many_live_on(elitism):
    with Run.start(grow_recipe(elitism=elitism, species_threshold=100)) as run:
        ranked = sorted(run.head.individuals, key=lambda each: -each.fitness)
        after = advanced(run, 1).head.individuals
    assert len(after) == 40 and [each for each in after if each.born == 1] == ranked[:elitism]


def test_the_smallest_population_with_the_largest_shares_still_breeds():
    shares = {"newcomer_share": 0.5, "climb_share": 0.25, "patch_after": 1}
    assert len(genomes_after(4, method="fast", population=4, **shares)) == 4


def test_the_selection_schemes():
    found = {name: list(weigh([0.6, 0.3, 0.0])) for name, weigh in WEIGHTS.items()}
    assert found["rank"] == [3, 2, 1] and found["tournament"] == [19, 7, 1]
    assert found["proportional"] == [0.6, 0.3, 0] and found["uniform"] == [1, 1, 1]


def test_each_method_keeps_its_own_defaults_and_what_was_changed():
    paper = SearchSettings(sigma=2).changed(method="paper")
    assert (paper.add_node, paper.sigma, SearchSettings().add_node) == (0.5, 2, 0.1)
    assert paper.differences() == ["Change by: 2"]


def searched(configuration):
    return configured(BORDER, SearchSettings(), configuration.values)[1]


def test_text_toml_and_python_agree(tmp_path):
    expected, path = SearchSettings(**OTHER_VALUES), tmp_path / "all.toml"
    path.write_text(as_toml(expected))
    assert searched(read_configuration(path)) == expected
    typed = OTHER_VALUES | {"activations": "sin, hat"}
    assert searched(assigned(f"{name}={value}" for name, value in typed.items())) == expected
    path.write_text(as_toml(SearchSettings()))
    assert searched(read_configuration(path)) == SearchSettings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_type_and_save_it(encoding, tmp_path):
    text = 'search = "paper"\n[Mutation]\nAdd-Node = 0.2  # ±\n[grid]\nneighborhood = "moore"\n'
    (path := tmp_path / "s.toml").write_text(text, encoding, newline="\r\n")
    problem, search = configured(BORDER, SearchSettings(), read_configuration(path).values)
    assert search == SearchSettings(method="paper", add_node=0.2)
    assert problem.wiring.neighbourhood == "moore"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("add_nodes = 0.2", "Did you mean add_node?"),
        ("add_node = 2", "add_node: Input should be less than or equal to 1"),
        ("add_node = 0,2", "not valid TOML .*line 1"),
        ("activations = ['sine']", "no function 'sine'"),
        ("activations = []", "at least one function"),
        ("[a]\nsigma = 1\n[b]\nsigma = 2", "sigma is set twice"),
        ("conditions = 3", "a table of its own"),
        ("source = 'x'", "no setting called 'source'"),
    ],
)
def test_a_bad_file_names_the_cause(text, message, tmp_path):
    (path := tmp_path / "s.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        searched(read_configuration(path))


def test_sweeps_multiply():
    assert swept("sigma=1,2").then(swept("activations=sin+hat")).conditions == {
        "sigma=1, activations=sin+hat": {"sigma": "1", "activations": "sin+hat"},
        "sigma=2, activations=sin+hat": {"sigma": "2", "activations": "sin+hat"},
    }


@pytest.mark.parametrize("name", presets())
def test_each_preset_changes_something(name):
    values, conditions = preset(name)
    changed = [
        SearchSettings(**values | each).differences() for each in [*conditions.values()] or [{}]
    ]
    assert all(changed[bool(conditions) :])
