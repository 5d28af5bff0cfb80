"""How a CPPN describes a solid: its inputs and outputs, and the genome that copies the seed."""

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
"""The outputs, which are always found by name."""

_INPUTS = ("x", "y", "z", "distance", "distance xy", "distance yz", "distance xz", "ds")
_MIRRORED_X = "mirrored x"
_OUTPUTS: dict[Encoding, tuple[str, ...]] = {
    "sculpt": (*MOVES, RELIEF),
    "warp": (SHAPE, *WARPS),
    "paper": (SHAPE,),
}


class Layout(NamedTuple):
    seeded: bool
    encoding: Encoding
    """With no seed, it is the paper's."""
    mirrored: bool
    """The network sees |x|, so it does the same on both sides."""

    @property
    def inputs(self) -> tuple[str, ...]:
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
        if genome.inputs not in [self._replace(mirrored=m).inputs for m in (False, True)]:
            raise UserError(
                f"The genome has the wrong inputs for this object: it reads "
                f"{', '.join(genome.inputs)}, and the workspace supplies {', '.join(self.inputs)}."
            )
        if genome.outputs != self.outputs:
            raise UserError(
                f"The genome's outputs are {', '.join(genome.outputs)}, and this encoding needs "
                f"{', '.join(self.outputs)}."
            )


def warps_of(genome: Genome) -> tuple[int, ...]:
    """The ids of the outputs for x, y and z; none in the paper's encoding."""
    return tuple(genome.id_of(name) for name in (*WARPS, *MOVES) if name in genome.outputs)


def encoding_of(genome: Genome) -> Encoding | None:
    return next((name for name, outputs in _OUTPUTS.items() if outputs == genome.outputs), None)


def surface_output(genome: Genome) -> int:
    """The one that adds to the surface and takes from it."""
    return genome.id_of(RELIEF if RELIEF in genome.outputs else SHAPE)


def is_mirrored(genome: Genome) -> bool:
    return genome.inputs[0] == _MIRRORED_X


def is_shape_genome(genome: Genome) -> bool:
    return genome.inputs[1:7] == _INPUTS[1:7]
