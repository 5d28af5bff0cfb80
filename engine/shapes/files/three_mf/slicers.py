"""What a slicer's project says of its model: which volumes are printed, and on which plate."""

import re
from collections import Counter
from enum import Enum, auto
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from PIL import ImageColor

from engine.shapes.files.three_mf.model import Instance, Key, Model, Object
from engine.shapes.files.three_mf.package import Package
from engine.shapes.solids.finish import Finish
from engine.shapes.solids.mesh import Mesh

_BAMBU, _PRUSA = "metadata/model_settings.config", "metadata/slic3r_pe_model.config"
_PRINTER_SETTINGS = ("metadata/project_settings.config", "metadata/slic3r_pe.config")
_COLOURS = re.compile(rb'[" ](?:extruder|filament)_colour"? ?[:=] (\[[^]]*|.*)')
_CURA_HELPERS = ("anti_overhang_mesh", "support_mesh", "infill_mesh", "cutting_mesh")


class Role(Enum):
    BODY = auto()
    HOLE = auto()
    HELPER = auto()
    """A modifier, or a support's blocker or enforcer."""


_ROLES = {
    "normal_part": Role.BODY, "ModelPart": Role.BODY,
    "negative_part": Role.HOLE, "NegativeVolume": Role.HOLE,
}  # fmt: skip


class Use(NamedTuple):
    role: Role = Role.BODY
    filament: int = 0
    """Counted from 1; 0 is that of whatever it is part of."""

    def within(self, outer: Use) -> Use:
        role = self.role if outer.role is Role.BODY else outer.role
        return Use(role, self.filament or outer.filament)


def _filament(element: Element | None) -> int:
    number = "" if element is None else _settings(element).get("extruder", "")
    return int(number) if number.isdecimal() else 0


def _settings(element: Element) -> dict[str, str]:
    return {each.get("key", ""): each.get("value", "") for each in element.findall("metadata")}


class Project:
    """Bambu Studio and Orca give roles to an object's components, PrusaSlicer to stretches of its
    triangles, and Cura to whole objects. A plain 3MF is all body."""

    def __init__(self, package: Package, model: Model) -> None:
        self._model, bambu = model, package.tree(_BAMBU)
        self._plates = bambu.findall("plate")
        self._entries = {
            (model.root, int(entry.get("id", -1))): entry
            for entry in (*bambu.findall("object"), *package.tree(_PRUSA).findall("object"))
        }
        texts = (package.content(part) for part in _PRINTER_SETTINGS if part in package.parts)
        lists = [
            re.findall(rb"#[\da-fA-F]{6}", each) for t in texts for each in _COLOURS.findall(t)
        ]
        self._colours = [name.decode() for name in max(lists[::-1], key=len, default=[])]

    def painted(self, mesh: Mesh, filament: int) -> Mesh:
        """In its filament's colour, unless it has its own."""
        if mesh.finish or not 0 < (filament or 1) <= len(self._colours):
            return mesh
        rgba = np.divide(ImageColor.getcolor(self._colours[(filament or 1) - 1], "RGBA"), 255)
        count = len(mesh.vertices)
        return mesh._replace(finish=Finish.of(mesh.faces, count, colours=np.tile(rgba, (count, 1))))

    def name_of(self, key: Key) -> str:
        named = _settings(self._entries[key]).get("name") if key in self._entries else None
        return named or self._model.objects[key].attributes.get("name", "")

    def plates(self) -> dict[int, list[int]]:
        """By each plate's number, the places of its items in the build."""
        copies, places = Counter[int](), {}
        for place, (key, *_) in enumerate(self._model.build):
            places[str(key[1]), str(copies[key[1]])] = place
            copies[key[1]] += 1
        plates = {}
        for number, plate in enumerate(self._plates, 1):
            named = map(_settings, plate.findall("model_instance"))
            items = [(each.get("object_id", ""), each.get("instance_id", "0")) for each in named]
            plates[number] = sorted(places[item] for item in items if item in places)
        return plates

    def own_use(self, key: Key) -> Use:
        body: Object = self._model.objects[key]
        is_helper = body.attributes.get("type") in ("support", "solidsupport", "other") or any(
            body.metadata.get(setting, "").strip().lower() == "true" for setting in _CURA_HELPERS
        )
        return Use(Role.HELPER if is_helper else Role.BODY, _filament(self._entries.get(key)))

    def components(self, key: Key) -> list[tuple[Instance, Use]]:
        components = self._model.objects[key].components
        parts = self._entries[key].findall("part") if key in self._entries else []
        found = []
        for place, component in enumerate(components):
            # One mesh can be several parts, so its place counts before its id.
            candidates = [*parts[place : place + 1], *parts]
            part = next((p for p in candidates if p.get("id") == str(component.of[1])), None)
            if part is None:
                found.append((component, self.own_use(component.of)))
            else:
                role = _ROLES.get(part.get("subtype", "ModelPart"), Role.HELPER)
                found.append((component, Use(role, _filament(part))))
        return found

    def volumes(self, key: Key) -> list[tuple[Mesh, Use]]:
        mesh = self._model.objects[key].mesh
        stretches = self._entries[key].findall("*[@firstid]") if key in self._entries else []
        if not len(mesh.faces) or not stretches:
            return [(mesh, Use())] * bool(len(mesh.faces))
        found = []
        for stretch in stretches:
            settings = _settings(stretch)
            usual = "modifier" if settings.get("modifier") == "1" else "ModelPart"
            kind = stretch.get("subtype") or settings.get("volume_type", usual)
            faces = slice(int(stretch.attrib["firstid"]), int(stretch.attrib["lastid"]) + 1)
            use = Use(_ROLES.get(kind, Role.HELPER), _filament(stretch))
            found.append((mesh.only(faces).without_spare_vertices(), use))
        return found
