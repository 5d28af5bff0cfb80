"""How a CPPN describes a solid: its inputs and outputs, and the genome that copies the seed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from engine.cppn.genome import Genome, Link, Node
from engine.errors import UserError
from engine.shapes.settings import Encoding

LEVEL = 0.2
"""A voxel is full where the shape output exceeds this."""
DS_WEIGHT = 1.16
FUNCTIONS = ("sin", "sigmoid", "gauss", "identity")

X, Y, Z, DISTANCE, DISTANCE_XY, DISTANCE_YZ, DISTANCE_XZ, DS = range(-1, -9, -1)
AXES = (X, Y, Z)
SHAPE, WARPS = "shape", ("warp x", "warp y", "warp z")
MOVES, RELIEF = ("move x", "move y", "move z"), "relief"
WIDEN, TWIST = "widen", "twist"
POSES = SIZE, LENGTH, TILT, TURN = "size", "length", "tilt", "turn"
"""The outputs, which are always found by name."""

_INPUTS = ("x", "y", "z", "distance", "distance xy", "distance yz", "distance xz", "ds")
_MIRRORED_X = "mirrored x"
ANGLE = "angle"
"""Round the upright, from the front. Any inputs after it are gates: a link from one multiplies its
node's value, by 1 within the body, a painted region or the part being posed, and by 0 outside."""
_SPARE_IDS = 2**20
_OUTPUTS: dict[Encoding, tuple[str, ...]] = {
    "sculpt": (*MOVES, RELIEF, WIDEN, TWIST, *POSES),
    "warp": (SHAPE, *WARPS),
    "paper": (SHAPE,),
}


class Layout(NamedTuple):
    seeded: bool
    encoding: Encoding
    """With no seed, it is the paper's."""
    mirrored: bool
    """The network sees |x|, so it does the same on both sides."""
    parts: tuple[str, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.places, ANGLE, *self.parts)

    @property
    def places(self) -> tuple[str, ...]:
        """The paper's inputs."""
        reads_ds = self.seeded and self.encoding != "sculpt"
        return (_MIRRORED_X if self.mirrored else "x", *_INPUTS[1 : 7 + reads_ds])

    @property
    def outputs(self) -> tuple[str, ...]:
        return _OUTPUTS[self.encoding]

    def replica(self) -> Genome:
        """The bias puts the level on the seed's surface; without it thin parts would vanish."""
        outputs = list(enumerate(self.outputs))
        nodes = [Node(key, "identity", LEVEL if name == SHAPE else 0.0) for key, name in outputs]
        links = [Link(DS, self.outputs.index(SHAPE), DS_WEIGHT)] if "ds" in self.inputs else []
        return Genome.of(self.inputs, self.outputs, nodes, links)

    def check(self, genome: Genome) -> None:
        places = genome.inputs[: angle_slot(genome)]
        if places not in [self._replace(mirrored=m).places for m in (False, True)] or (
            gates_of(genome) and self.encoding != "sculpt"
        ):
            raise UserError(
                f"The genome has the wrong inputs for this object: it reads "
                f"{', '.join(genome.inputs)}, and the workspace supplies {', '.join(self.inputs)}."
            )
        if encoding_of(genome) != self.encoding:
            raise UserError(
                f"The genome's outputs are {', '.join(genome.outputs)}, and this encoding needs "
                f"{', '.join(self.outputs)}."
            )

    def fitted(self, genome: Genome, gates: Iterable[str] = ()) -> Genome:
        """With this layout's inputs and outputs, and those `gates` too. It may have had fewer."""
        inputs = tuple(dict.fromkeys((*self.inputs, *gates)))
        genome = replace(genome, inputs=(inputs[0], *genome.inputs[1:])).with_inputs(inputs)
        added = range(len(genome.outputs), len(self.outputs))
        if not added:
            return genome

        def moved(node: int) -> int:
            return node + _SPARE_IDS * (node in added)

        nodes = [node._replace(id=moved(node.id)) for node in genome.nodes]
        return Genome.of(
            inputs,
            self.outputs,
            nodes + [Node(key, "identity") for key in added],
            [(moved(s), moved(t), weight, on) for s, t, weight, on in genome.links],
            [group._replace(nodes=tuple(map(moved, group.nodes))) for group in genome.groups],
        )


def angle_slot(genome: Genome) -> int:
    """The number of its inputs, if it has no angle."""
    return genome.inputs.index(ANGLE) if ANGLE in genome.inputs else len(genome.inputs)


def input_id(genome: Genome, name: str) -> int:
    return -1 - genome.inputs.index(name)


def gates_of(genome: Genome) -> dict[int, str]:
    """Those that it uses, by id."""
    angle = -1 - angle_slot(genome)
    used = sorted({link.source for link in genome.links if link.source < angle}, reverse=True)
    return {key: genome.name_of(key) for key in used}


def warps_of(genome: Genome) -> tuple[int, ...]:
    """The ids of the outputs for x, y and z; none in the paper's encoding."""
    return tuple(genome.id_of(name) for name in (*WARPS, *MOVES) if name in genome.outputs)


def encoding_of(genome: Genome) -> Encoding | None:
    """A Sculpt genome needs only the first four outputs."""
    if genome.outputs == (*MOVES, RELIEF):
        return "sculpt"
    return next((name for name, outputs in _OUTPUTS.items() if outputs == genome.outputs), None)


def surface_output(genome: Genome) -> int:
    """The one that adds to the surface and takes from it."""
    return genome.id_of(RELIEF if RELIEF in genome.outputs else SHAPE)


def is_mirrored(genome: Genome) -> bool:
    return genome.inputs[0] == _MIRRORED_X


def is_shape_genome(genome: Genome) -> bool:
    return genome.inputs[1:7] == _INPUTS[1:7]
