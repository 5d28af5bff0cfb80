"""The settings of a breeding run and of an export."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.settings import Settings, Unset

Up = Literal["z", "y", "x", "-z", "-y", "-x"]
Encoding = Literal["sculpt", "warp", "paper"]
Opening = Literal["auto", "top", "drain"]
Unit = Literal["mm", "cm", "m", "in"]
Place = tuple[float, float, float]

MESH_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".glb", ".gltf", ".off")
EXPORT_SUFFIXES = (".stl", ".3mf", ".obj", ".ply", ".glb", ".npy")
USUAL_UP: dict[str, Up] = {
    ".stl": "z", ".3mf": "z", ".obj": "y", ".ply": "z", ".glb": "y", ".off": "z",
}  # fmt: skip
MILLIMETRES: dict[Unit, float] = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
STARTERS = ("vase", "knight", "figure", "fox", "head", "teapot")
USUAL_STARTER = "fox"
LOWEST_RESOLUTION, HIGHEST_RESOLUTION = 20, 256
MOST_FOLDS = 48


class Source(Settings):
    """Where the seed came from and how it stands. Only `unit` can change during a run."""

    name: str = "From nothing"
    format: str = ""
    """Its file's suffix, with .glb for glTF."""
    up: Up = Field("z", title="Up", description="The file's axis that points upward.")
    turn: Literal["auto", 0, 90, 180, 270] = Field(
        "auto",
        title="Turn",
        description="Degrees about the upright, to face you. Mirror works across what is then "
        "left and right. Exports are not turned.",
    )
    millimetres_per_unit: float = Field(1.0, gt=0)
    """As the file declares."""
    unit: Unit = Field("mm", title="Unit", description="What the file's numbers measure.")
    """For a file that declares none."""
    encoding: Encoding = Field(
        "sculpt",
        title="Encoding",
        description="Sculpt moves the model's own triangles, and keeps its edges and colours. "
        "Warp bends it through voxels, and can also grow and carve. "
        "Paper is the published single output, which only adds and removes material.",
    )
    notes: tuple[str, ...] = ()
    """What was done to the file as it was read."""
    choices: tuple[str, ...] = ()
    """The plates and objects in the file, if it has several."""
    choice: str = ""
    is_format_1: bool = False
    """Such a project's Mirror copies the seed's right half, and its seed is not turned to face."""

    @property
    def millimetres(self) -> float:
        """In one of the file's units."""
        return self.millimetres_per_unit * MILLIMETRES[self.unit]

    @property
    def choice_note(self) -> str:
        """Empty unless the file holds more than one thing."""
        plates = sum(choice.startswith("plate") for choice in self.choices)
        objects = sum(choice.startswith("object") for choice in self.choices)
        held = f"{plates} plates" if plates > 1 else f"{objects} objects"
        shown = "all of them" if plates < 2 and self.choice in self.choices[:1] else self.choice
        return f"The file holds {held}, and this is {shown}." if self.choices else ""

    @property
    def lacks_unit(self) -> bool:
        return self.format not in ("", ".3mf", ".glb")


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
        title="Relief",
        description="The share of children that get ribs, flutes or scales, or more of them.",
    )
    pull_back: float = Field(
        0.0,
        ge=0,
        le=1,
        title="Pull back",
        description="Blends the parents toward the original before breeding.",
    )
    mirror: bool | None = Field(
        None,
        title="Mirror",
        description="Children change in the same way on the left and the right.",
    )
    """None follows the seed: on if it is symmetric."""
    symmetry: int | None = Field(
        None,
        ge=1,
        le=MOST_FOLDS,
        title="Symmetry",
        description="Children repeat this many times round the upright, as a vase's flutes do. "
        "1 is none. Automatic lets each child of a round object have its own number.",
    )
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
        description="Samples along each side for the voxel view, and for the gallery unless it is "
        "sculpted. Automatic is 64, or more for thin walls. The paper used 20.",
    )


class Stroke(Settings):
    """One act of painting. Places are in the workspace, on the seed."""

    use: Literal["keep", "only", "erase"]
    after: int = Field(0, ge=0)
    """The number of the stroke before it, counted from 1."""
    dabs: tuple[Place, ...] = ()
    radius: float = Field(0.0, ge=0, le=2)
    patches: tuple[Place, ...] = ()
    """A point on each flat face or bore."""
    boxes: tuple[tuple[Place, Place], ...] = ()
    parts: tuple[str, ...] = ()


class Paint(Settings):
    """Every stroke that was ever made, so that a trait can name the region that it was made in."""

    strokes: tuple[Stroke, ...] = ()
    latest: int = Field(0, ge=0)
    """The number of the last stroke that counts; 0 for no paint."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_ordered = all(stroke.after <= n for n, stroke in enumerate(self.strokes))
        if not is_ordered or self.latest > len(self.strokes):
            raise ValueError("the paint names a stroke that it does not have")
        return self

    def adding(self, stroke: Stroke) -> Paint:
        strokes = (*self.strokes, stroke.changed(after=self.latest))
        return Paint(strokes=strokes, latest=len(strokes))

    def up_to(self, number: int) -> tuple[Stroke, ...]:
        """That stroke and those that it was painted over, the oldest first."""
        chain = []
        while number:
            chain.append(stroke := self.strokes[number - 1])
            number = stroke.after
        return tuple(chain[::-1])


class ExportOptions(Settings):
    resolution: int | None = Field(
        None,
        ge=LOWEST_RESOLUTION,
        le=HIGHEST_RESOLUTION,
        title="Resolution",
        description="Resamples the surface, with this many voxels a side. Automatic keeps a "
        "sculpted object's own triangles; for others it is 160, or more for thin walls.",
    )
    height: float | None = Field(
        None,
        ge=1,
        le=10_000,
        title="Height (mm)",
        description="Stands the object upright on the origin at this height. "
        "Automatic keeps the seed's own size and place.",
    )
    flat_base: float = Field(
        0.0,
        ge=0,
        le=0.5,
        title="Flat base",
        description="Cuts this share of the height off the bottom, so that it stands.",
    )
    hollow: Annotated[float | None, Unset("Solid")] = Field(
        None,
        ge=0.2,
        le=100,
        title="Hollow (mm)",
        description="Takes out all but a wall of this thickness.",
    )
    opening: Opening = Field(
        "auto",
        title="Opening",
        description="Where a hollow object is open: at the top, or by a drain hole underneath. "
        "Automatic is the top for a round object or a vessel.",
    )
    thinnest_wall: float = Field(
        0.8,
        gt=0,
        le=100,
        title="Thinnest wall (mm)",
        description="Your printer's limit. Anything thinner is shown in red.",
    )
