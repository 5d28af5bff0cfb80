"""What a reader finds in a model file, and in the files that it names."""

from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from engine.errors import UserError
from engine.files import read_limited, real
from engine.shapes.files.limits import MOST_TEXTURE_MEGABYTES
from engine.shapes.solids.finish import Texture
from engine.shapes.solids.mesh import Mesh


class Contents(NamedTuple):
    mesh: Mesh
    millimetres_per_unit: float = 1.0
    notes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """Its plates and objects, if it has several."""
    choice: str = ""


def side_file(model: Path, reference: str) -> Path | None:
    """Only within the model's folder, so that a model cannot pull in the user's other files.

    References are often written on another computer, so a file's name alone is enough.
    """
    folder, written = real(model.parent), PureWindowsPath(reference.strip().strip('"'))
    places = [folder.joinpath(*written.parts)]
    for nearby in (folder, folder / "textures", folder / "Textures"):
        if nearby.is_dir():
            places += [
                path for path in nearby.iterdir() if path.name.lower() == written.name.lower()
            ]
    try:
        return next((p for p in places if real(p).is_relative_to(folder) and p.is_file()), None)
    except OSError, ValueError:  # no file can have that name
        return None


def side_texture(model: Path, reference: str) -> Texture | None:
    try:
        file = side_file(model, reference)
        return Texture.of(read_limited(file, MOST_TEXTURE_MEGABYTES)) if file else None
    except OSError, UserError:
        return None


def missing_note(names: list[str]) -> tuple[str, ...]:
    shown = ", ".join(sorted({PureWindowsPath(name).name[:60] for name in names})[:3])
    return (f"Its colours are incomplete: {shown} is not beside it, or unreadable.",) * bool(names)
