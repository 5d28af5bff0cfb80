"""The settings of a breeding run and of an export."""

from typing import Literal

from pydantic import Field

from engine.settings import Settings

Up = Literal["z", "y", "x", "-z", "-y", "-x"]
Encoding = Literal["warp", "paper"]

MESH_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".glb", ".off")
EXPORT_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".glb", ".npy")
STARTERS = ("vase", "knight", "figure", "fox", "head", "teapot")
LOWEST_RESOLUTION, HIGHEST_RESOLUTION = 20, 256


class Source(Settings):
    """Fixed for the life of a run."""

    name: str = "From nothing"
    up: Up = Field("z", title="Up", description="The file's axis that points upward.")
    millimetres_per_unit: float = Field(1.0, gt=0)
    encoding: Encoding = Field(
        "warp",
        title="Encoding",
        description="Warp lets the network bend and stretch the seed. "
        "Paper is the published single output, which only adds and removes material.",
    )


class Variation(Settings):
    """How the next generation is made."""

    strength: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Mutation strength",
        description="How far children stray from their parents.",
    )
    texture: float = Field(
        0.2,
        ge=0,
        le=1,
        title="Texture",
        description="The share of children that get ribs or dimples rather than a new form.",
    )
    pull_back: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Pull back",
        description="Blends the parents toward the original before breeding.",
    )
    mirror: bool | None = Field(
        None, title="Mirror", description="Children are the same on the left and the right."
    )
    """None follows the seed: on if it is symmetric."""
    single_piece: bool = Field(
        False,
        title="Single piece",
        description="Keeps only the part nearest the centre, as the paper does.",
    )
    resolution: int | None = Field(
        None,
        ge=LOWEST_RESOLUTION,
        le=HIGHEST_RESOLUTION,
        title="Resolution",
        description="Samples along each side for the gallery. Automatic is 64, or more for thin "
        "walls. The paper used 20.",
    )


class ExportOptions(Settings):
    resolution: int | None = Field(
        None,
        ge=LOWEST_RESOLUTION,
        le=HIGHEST_RESOLUTION,
        title="Resolution",
        description="Samples along each side. Automatic is 160, or more for thin walls.",
    )
    height: float | None = Field(
        None,
        ge=1,
        le=10_000,
        title="Height (mm)",
        description="Stands the object upright on the origin at this height. "
        "Automatic keeps the seed's own size, place and orientation.",
    )
    flat_base: float = Field(
        0.0,
        ge=0,
        le=0.5,
        title="Flat base",
        description="Cuts this share of the height off the bottom, so that it stands.",
    )
    thinnest_wall: float = Field(
        0.8,
        gt=0,
        le=100,
        title="Thinnest wall (mm)",
        description="Your printer's limit. Anything thinner is shown in red.",
    )
