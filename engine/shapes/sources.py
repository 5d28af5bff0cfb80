"""Where a breeding run starts: a mesh file, a starter object, or nothing."""

from functools import cache
from pathlib import Path

from engine.progress import Progress, unwatched
from engine.shapes.files.reading import read_mesh
from engine.shapes.placing import likely_up
from engine.shapes.settings import STARTERS, Source
from engine.shapes.solids.mesh import Mesh


@cache
def _starter(name: str) -> tuple[Mesh, Source]:
    from engine.shapes.starters import starter

    return starter(name)


def load_source(
    origin: Path | str | None, progress: Progress = unwatched, pick: str = ""
) -> tuple[Mesh | None, Source]:
    """`pick` is one of a slicer project's plates or objects, such as "plate 2"."""
    if origin is None:
        return None, Source()
    if str(origin) in STARTERS:
        return _starter(str(origin))
    mesh, source = read_mesh(Path(origin), progress, pick)
    if source.lacks_unit:  # those that declare a unit also fix their axes
        source = source.changed(up=likely_up(mesh, source.up))
    return mesh, source
