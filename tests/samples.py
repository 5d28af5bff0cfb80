"""Genomes, runs and meshes that several tests need."""

import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from hypothesis import strategies as st
from PIL import Image

from engine.automata.problems import problem_named
from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import ACTIVATIONS, Genome, Link, Node
from engine.cppn.genome_file import from_document
from engine.evolution.settings import SearchSettings
from engine.projects.examples import catalogue
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import BreedRecipe, GrowRecipe
from engine.projects.run import Run
from engine.shapes.breeding.encoding import Layout
from engine.shapes.seed import assets_of
from engine.shapes.settings import Source, Variation
from engine.shapes.solids.mesh import Mesh, welded

DATA = Path(__file__).parent / "data"
PUBLIC = Path(__file__).parents[2] / "shared"
PUBLIC_MESHES = PUBLIC / "meshes"
REPLICA = Layout(seeded=True, encoding="warp", mirrored=False).replica()
WARP = Source(encoding="warp")

# Round numbers make ties, and huge ones overflow.
numbers = st.sampled_from([0.0, 1.0, -1.0, 0.5, 1e200, -1e200]) | st.floats(-3, 3)


@st.composite
def genomes(draw, inputs, states):
    order = draw(st.permutations([*range(states), *range(20, 20 + draw(st.integers(0, 4)))]))
    nodes = [
        Node(i, draw(st.sampled_from(ACTIVATIONS)), draw(numbers), draw(numbers)) for i in order
    ]
    links = [
        Link(source, target, draw(numbers), draw(st.integers(0, 5)) > 0)
        for place, target in enumerate(order)
        for source in draw(
            st.sets(st.sampled_from([*range(-len(inputs), 0), *order[:place]]), max_size=6)
        )
    ]
    return Genome.of(inputs, output_names(states), nodes, links)


def rule_of(nodes, links=()):
    return Genome.of(Wiring().inputs(2), output_names(sum(n.id < 8 for n in nodes)), nodes, links)


def solution(name):
    return from_document(catalogue()["solved"][name])


def grow_recipe(name="border-morphogenesis", seed=1, method="paper", **search):
    settings = SearchSettings(method=method, **{"population": 40, **search})
    return GrowRecipe(seed=seed, problem=problem_named(name), search=settings)


def free_recipe(seed):
    return GrowRecipe(seed=seed, problem=problem_named("free"))


def advanced(run, generations):
    for _ in range(generations):
        run.advance()
    return run


def mesh_of(*bodies):
    whole = trimesh.util.concatenate(bodies)
    return welded(Mesh(np.asarray(whole.vertices), np.asarray(whole.faces)))


def ball(radius=1.0, at=(0, 0, 0), detail=3):
    return trimesh.creation.icosphere(detail, radius).apply_translation(at)


def snowman():
    return trimesh.util.concatenate([ball(10, detail=2), ball(7, (0, -2, 13), 2)])


def breed_run(seed=1, encoding="sculpt", **variation):
    source = Source(name="snowman", encoding=encoding)
    recipe = BreedRecipe(seed=seed, source=source, variation=Variation(**variation))
    return advanced(Run.start(recipe, assets_of(mesh_of(snowman()))), 1)


def painted_ball():
    """Red above and blue below, by a texture; and lopsided, so that no axis is like another."""
    body, picture = ball(10).apply_scale([1, 2, 1.5]), Image.new("RGB", (8, 8), "blue")
    picture.paste("red", (0, 0, 8, 4))
    uvs = 0.5 + 0.45 * body.vertices[:, :2] / [10, 20]
    flat = Image.new("RGB", (2, 2), (128, 128, 255))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=picture, normalTexture=flat)
    body.visual = trimesh.visual.TextureVisuals(uvs, material)
    return body


def slicer_info(path):
    """What `prusa-slicer --info` says, in which any count of a repair is a key."""
    command = ["prusa-slicer", "--datadir", path.parent / "slicer", "--info", path]
    text = subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout
    return dict(re.findall(r"^(\w+) = +(\S+)", text, re.MULTILINE))


def needs_no_repair(info):
    plain = ("size", "min", "max", "number", "volume", "manifold")
    return info.get("manifold") == "yes" and all(key.startswith(plain) for key in info)


def healing_recipe(name="heart", seed=1, **settings):
    return GrowRecipe(seed=seed, problem=problem_named(f"{name}-regeneration").changed(**settings))


@cache
def healer(name="heart"):
    """A solved rule, with its problem."""
    with Run.start(healing_recipe(name)) as run:
        evolve(run, Limits(generations=40))
        assert run.solved
        return run.head.champion.genome, run.recipe.problem


def bracket():
    """A plate with a boss, in millimetres, with two upright bores and one across."""
    from manifold3d import Manifold

    body = Manifold.cube([80, 40, 12]) + Manifold.cube([26, 40, 34]).translate([27, 0, 0])
    for x in (12, 68):
        body -= Manifold.cylinder(20, 4, quality=32).translate([x, 20, -2])
    body -= Manifold.cylinder(50, 6, quality=32).rotate([-90, 0, 0]).translate([40, -5, 22])
    mesh = body.to_mesh()
    return trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts)
