"""The objects, the build and the colours of a 3MF's model parts, as they are written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.shapes.files.limits import (
    MOST_INSTANCES,
    MOST_TRIANGLES,
    MOST_VERTICES,
    check_count,
    check_indices,
    too_many,
)
from engine.shapes.files.three_mf.colours import Colours
from engine.shapes.files.three_mf.package import (
    CHUNK,
    CORE,
    MATERIALS,
    MILLIMETRES_PER_UNIT,
    NUMBERS,
    SCHEMAS,
    Attributes,
    Package,
    part_name,
)
from engine.shapes.solids.mesh import Mesh

_DEEPEST = 100
_NAMESPACES = (CORE, MATERIALS, f"{SCHEMAS}/2013/01", "")
_PATH = f"{SCHEMAS}/production/2015/06 path"

Key = tuple[str, int]
"""A model part's name, and the id of an object in it."""


class Instance(NamedTuple):
    of: Key
    transform: NDArray[np.float64]
    """4×3: the images of the axes, then the shift."""
    is_printable: bool = True


@dataclass
class Object:
    attributes: Attributes
    mesh: Mesh = field(default_factory=lambda: Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32)))
    components: list[Instance] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)


class Model:
    """The build, and the objects of every part that it needs."""

    def __init__(self, package: Package) -> None:
        self.unit = "millimeter"
        self.build: list[Instance] = []
        self.objects: dict[Key, Object] = {}
        self.root = package.start_part()
        self._waiting, self._known = [self.root], {self.root}
        self._open: list[str] = []
        self.colours = Colours(package)
        self._object = Object({})
        self._paint: list[tuple[int, int, int, int, int]] = []
        self._setting = ""
        self._first_triangle = 0
        self._numbers: list[str] = []
        self._vertices = self._triangles = self._instances = 0
        while self._waiting:
            self._part = self._waiting.pop()
            package.parse(self._part, self._start, self._end, self._words)
        _check_expansion(self.build, self.objects)

    def _start(self, name: str, attributes: Attributes) -> None:
        namespace, _, tag = name.rpartition(" ")
        self._open.append(tag if namespace in _NAMESPACES else "")
        try:
            self._take(attributes)
        except KeyError as error:
            raise ValueError(f"a <{tag}> has no {error}") from None

    def _take(self, attributes: Attributes) -> None:
        match self._open:
            case [_, "resources", "object", "mesh", "triangles", "triangle"]:
                if "p1" in attributes:
                    self._note_paint(attributes)
                self._triangles += self._add_rows(attributes, "v1", "v2", "v3")
                if self._triangles > MOST_TRIANGLES:
                    raise too_many(MOST_TRIANGLES, "triangles")
            case [_, "resources", "object", "mesh", "vertices", "vertex"]:
                self._vertices += self._add_rows(attributes, "x", "y", "z")
                if self._vertices > MOST_VERTICES:
                    raise too_many(MOST_VERTICES, "vertices")
            case [_, "resources", "object", "components", "component"]:
                self._object.components.append(self._instance(attributes))
            case [_, "resources", "object"]:
                if (key := (self._part, int(attributes["id"]))) in self.objects:
                    raise ValueError(f"two objects have the id {key[1]}")
                self._object = self.objects[key] = Object(attributes)
                self._paint, self._first_triangle = [], self._triangles
                if len(self.objects) > MOST_INSTANCES:
                    raise too_many(MOST_INSTANCES, "objects")
            case [_, "resources", "object", "metadatagroup", "metadata"]:
                self._setting = attributes.get("name", "").rpartition(":")[2]
                self._object.metadata[self._setting] = ""
            case [_, "resources", *tags] if 0 < len(tags) <= 2 and tags[0] != "object":
                self.colours.take(self._part, tags, attributes)
            case [_, "build", "item"] if self._part == self.root:
                self.build.append(self._instance(attributes))
            case ["model"] if self._part == self.root:
                self.unit = attributes.get("unit", "").lower() or self.unit
                if self.unit not in MILLIMETRES_PER_UNIT:
                    raise ValueError(f"{self.unit!r} is not a unit")
            case [root] if root != "model":
                raise ValueError(f"its part {self._part!r} is not a model")
            case elements if len(elements) > _DEEPEST:
                raise ValueError("its XML is nested too deeply")

    def _note_paint(self, attributes: Attributes) -> None:
        group, first = attributes.get("pid") or self._object.attributes.get("pid"), attributes["p1"]
        if group and first:
            second, third = attributes.get("p2") or first, attributes.get("p3") or first
            face = self._triangles - self._first_triangle
            self._paint.append((face, int(group), int(first), int(second), int(third)))

    def _words(self, text: str) -> None:
        if self._setting:
            self._object.metadata[self._setting] += text

    def _end(self, name: str) -> None:
        self._setting, body = "", self._object
        match self._open:
            case [_, "resources", "object", "mesh", "vertices"]:
                body.mesh = body.mesh._replace(vertices=self._rows(np.float64))
            case [_, "resources", "object", "mesh", "triangles"] if self._numbers:
                faces = self._rows(np.int64)
                check_indices(faces, len(body.mesh.vertices))
                finish = self.colours.finish(self._part, len(faces), body.attributes, self._paint)
                body.mesh = Mesh(body.mesh.vertices, faces.astype(np.int32), finish)
        self._open.pop()

    def _add_rows(self, attributes: Attributes, a: str, b: str, c: str) -> int:
        text = attributes.get(NUMBERS) or " ".join(
            ("", *(attributes[n].strip() for n in (a, b, c)))
        )
        self._numbers.append(text)
        return -(-text.count(" ") // 3)

    def _rows(self, kind: type[np.number]) -> NDArray[Any]:
        texts, self._numbers = self._numbers, []
        rows = [np.empty((0, 3), kind)]
        for text in _batches(texts):
            try:
                numbers = np.fromstring(text, kind, sep=" ")
            except ValueError:
                numbers = np.empty(0, kind)
            if len(numbers) != text.count(" "):
                raise ValueError("a vertex or a triangle has something other than three numbers")
            rows.append(numbers.reshape(-1, 3))
        return np.concatenate(rows)

    def _instance(self, attributes: Attributes) -> Instance:
        self._instances += 1
        if self._instances > MOST_INSTANCES:
            raise too_many(MOST_INSTANCES, "instances")
        part = part_name(attributes.get(_PATH, "")) or self._part
        if part not in self._known:
            self._known.add(part)
            self._waiting.append(part)
        numbers = (attributes.get("transform") or "1 0 0 0 1 0 0 0 1 0 0 0").split()
        if len(numbers) != 12:
            raise ValueError("a transform does not have 12 numbers")
        transform = np.array(numbers, np.float64).reshape(4, 3)
        is_printable = attributes.get("printable", "1").lower() not in ("0", "false")
        return Instance((part, int(attributes["objectid"])), transform, is_printable)


def _batches(texts: list[str]) -> Iterator[str]:
    first = size = 0
    for last, text in enumerate(texts, 1):
        size += len(text)
        if size > CHUNK or last == len(texts):
            yield "".join(texts[first:last])
            first, size = last, 0


def _check_expansion(build: list[Instance], objects: dict[Key, Object]) -> None:
    """A few nested components can stand for billions, so they are counted before any is made."""
    uses = {key: [component.of for component in body.components] for key, body in objects.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError:
        raise UserError("one of its objects is a component of itself.") from None
    copies = dict.fromkeys(order, 0)
    for key in [*order, *(item.of for item in build)]:
        if key not in objects:
            raise ValueError(f"its object {key[1]} is missing")
    for item in build:
        copies[item.of] += 1
    instances = 0
    for key in reversed(order):
        instances += copies[key]
        if instances > MOST_INSTANCES:
            raise too_many(MOST_INSTANCES, "instances")
        for used in uses[key]:
            copies[used] += copies[key]
    check_count(sum(count * len(objects[key].mesh.faces) for key, count in copies.items()))
    if (
        sum(count * len(objects[key].mesh.vertices) for key, count in copies.items())
        > MOST_VERTICES
    ):
        raise too_many(MOST_VERTICES, "vertices")
