"""From a 3MF to the mesh that would be printed.

Damage raises whatever it leads to, and a limit a `UserError`.
"""

from pathlib import Path
from zipfile import ZipFile

import numpy as np

from engine.errors import UserError
from engine.shapes.files.contents import Contents
from engine.shapes.files.three_mf.model import Instance, Model
from engine.shapes.files.three_mf.package import MILLIMETRES_PER_UNIT, Package
from engine.shapes.files.three_mf.slicers import Project, Role, Use
from engine.shapes.solids.mesh import Mesh, together, welded
from engine.shapes.solids.repair import subtracted

_MOST_OBJECTS_OFFERED = 200
_WHOLE = "all objects"


def read_3mf(path: Path, pick: str = "") -> Contents:
    """`pick` is such as "plate 2" or "object 3". Without it, the first plate or the whole."""
    with ZipFile(path) as archive:
        package = Package(archive, path.stat().st_size)
        model = Model(package)
        project = Project(package, model)
    if not model.build and any(part.endswith(".gcode") for part in package.parts):
        raise UserError(
            "it holds only G-code for a printer, and no model; open the project instead."
        )
    printed = [
        place
        for place, item in enumerate(model.build)
        if item.is_printable and project.own_use(item.of).role is Role.BODY
    ]
    if model.build and not printed:
        raise UserError("every object in it is a support, a modifier or marked as not printable.")
    choices = _choices(model, project, printed)
    choice = next((name for name in choices if pick in ("", name, name.partition(":")[0])), None)
    if choice is None:
        raise UserError(f"it has no {pick}; it has {', '.join(list(choices)[:12])}.")
    items = [_volumes(model.build[place], project) for place in choices[choice]]
    uses = {use for volumes in items for _, use in volumes}
    # A project in one filament is drawn like any plain model.
    if len({use.filament or 1 for use in uses if use.role is Role.BODY}) > 1:
        items = [[(project.painted(m, use.filament), use) for m, use in each] for each in items]
    mesh = together([_printed(volumes) for volumes in items])
    notes, roles = [], {use.role for use in uses}
    if Role.HELPER in roles or len(printed) < len(model.build):
        notes.append("Modifiers, supports and unprintable objects were left out.")
    if Role.HOLE in roles:
        notes.append("Negative parts were subtracted.")
    offered = tuple(choices) if len(choices) > 1 else ()
    return Contents(mesh, MILLIMETRES_PER_UNIT[model.unit], tuple(notes), offered, choice)


def _choices(model: Model, project: Project, printed: list[int]) -> dict[str, list[int]]:
    known = set(printed)
    plates = {
        f"plate {number}": own
        for number, places in project.plates().items()
        if (own := [place for place in places if place in known])
    }
    choices = plates or {_WHOLE: printed}
    if len(printed) > 1:
        for number, place in enumerate(printed[:_MOST_OBJECTS_OFFERED], 1):
            name = " ".join(project.name_of(model.build[place].of).split())[:60]
            choices[f"object {number}" + f": {name}" * bool(name)] = [place]
    return choices


def _volumes(item: Instance, project: Project) -> list[tuple[Mesh, Use]]:
    """Each in its place."""
    found, waiting = [], [(item.of, item.transform, project.own_use(item.of))]
    while waiting:
        key, transform, outer = waiting.pop()
        for mesh, use in project.volumes(key):
            found.append((mesh.transformed(transform[:3], transform[3]), use.within(outer)))
        for component, use in reversed(project.components(key)):
            combined = component.transform @ transform[:3]
            combined[3] += transform[3]
            waiting.append((component.of, combined, use.within(outer)))
    return found


def _printed(volumes: list[tuple[Mesh, Use]]) -> Mesh:
    body = together([mesh for mesh, use in volumes if use.role is Role.BODY])
    holes = [mesh for mesh, use in volumes if use.role is Role.HOLE]
    if not (holes and len(body.faces)):
        return body
    if not all(np.isfinite(mesh.vertices).all() for mesh in (body, *holes)):
        raise UserError("some vertices are NaN or infinite.")
    return subtracted(welded(body), [welded(hole) for hole in holes if len(hole.faces)])
