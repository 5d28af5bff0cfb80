"""Reads and writes the geometry of 3MF: the core format and the production extension.

Damage raises whatever it leads to, and a limit a `UserError`.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.shapes.files.limits import MOST_MEGABYTES, MOST_TRIANGLES, check_count, check_indices
from engine.shapes.solids.mesh import Mesh

MOST_INSTANCES = 500_000
MOST_VERTICES = 3 * MOST_TRIANGLES
MILLIMETRES_PER_UNIT = {
    "micron": 0.001, "millimeter": 1.0, "centimeter": 10.0,
    "inch": 25.4, "foot": 304.8, "meter": 1000.0,
}  # fmt: skip

_CHUNK = 2**18
"""Bytes parsed at a time, which is how long the GIL is held."""
_SMALL = 2**23
_MOST_INFLATION = 200
"""For what unpacks to more than `_SMALL` bytes. Meshes pack to about a tenth."""
_DEEPEST = 100
_ROWS_PER_WRITE = 5_000

_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
_CORE, _DRAFT_CORE = f"{_SCHEMAS}/core/2015/02", f"{_SCHEMAS}/2013/01"
_PATH = f"{_SCHEMAS}/production/2015/06 path"
_START_PART = f"{_SCHEMAS}/2013/01/3dmodel"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"

# A call for each element would take most of the time. So a run of plainly written vertices or
# triangles reaches the parser as one element, with all their numbers in one attribute.
_RUN = re.compile(
    rb'(?:<vertex x="[-+.\deE]++"\s++y="[-+.\deE]++"\s++z="[-+.\deE]++"'
    rb"\s*+(?:/>|>\s*+</vertex>)\s*+)++"
    rb'|(?:<triangle v1="\d++"\s++v2="\d++"\s++v3="\d++"(?: [\w:]++="\w*+")*+'
    rb"\s*+(?:/>|>\s*+</triangle>)\s*+)++"
)
_PAINT = re.compile(rb'(?<=")(?: (?!v[23]=)[\w:]++="\w*+")++')
_NUMBERS = "numbers-of-a-run"

_Attributes = dict[str, str]
_Key = tuple[str, int]
"""A model part's name, and the id of an object in it."""


class _Instance(NamedTuple):
    of: _Key
    transform: NDArray[np.float32]
    """4×3: the images of the axes, then the shift."""


@dataclass
class _Object:
    vertices: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 3), np.float32))
    faces: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 3), np.int32))
    components: list[_Instance] = field(default_factory=list)


def read_3mf(path: Path) -> tuple[Mesh, float]:
    """One mesh with every instance in its place, and the millimetres in its unit."""
    with ZipFile(path) as archive:
        model = _Model(_Package(archive, path.stat().st_size))
    _check_expansion(model.build, model.objects)
    with np.errstate(all="ignore"):  # the caller refuses what is not finite
        return _assembled(model.build, model.objects), MILLIMETRES_PER_UNIT[model.unit]


def write_3mf(mesh: Mesh, millimetres_per_unit: float, path: Path) -> None:
    [unit] = (name for name, size in MILLIMETRES_PER_UNIT.items() if size == millimetres_per_unit)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n'
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=4) as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'{head}<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="model" '
            'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'{head}<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="model" '
            f'Target="/3D/3dmodel.model" Type="{_START_PART}"/></Relationships>',
        )
        with archive.open("3D/3dmodel.model", "w") as part:

            def write_rows(form: bytes, rows: NDArray[Any]) -> None:
                for first in range(0, len(rows), _ROWS_PER_WRITE):
                    some = rows[first : first + _ROWS_PER_WRITE]
                    part.write(form * len(some) % tuple(some.ravel().tolist()))

            part.write(f'{head}<model xmlns="{_CORE}" unit="{unit}" xml:lang="en-US">\n'.encode())
            part.write(b'<resources><object id="1" type="model"><mesh><vertices>\n')
            # Slicers read single precision, which nine figures give back exactly.
            write_rows(b'<vertex x="%.9g" y="%.9g" z="%.9g"/>\n', mesh.vertices.astype(np.float32))
            part.write(b"</vertices><triangles>\n")
            write_rows(b'<triangle v1="%d" v2="%d" v3="%d"/>\n', mesh.faces)
            part.write(b"</triangles></mesh></object></resources>\n")
            part.write(b'<build><item objectid="1"/></build></model>\n')


def _part_name(reference: str) -> str:
    return unquote(reference).replace("\\", "/").removeprefix("./").lstrip("/").lower()


class _Package:
    """The zip's XML parts, unpacked a little at a time and within limits."""

    def __init__(self, archive: ZipFile, size: int) -> None:
        self._archive, self._size = archive, size
        self._packed = self._unpacked = 0
        self._entries = {_part_name(entry.filename): entry for entry in archive.infolist()}

    def start_part(self) -> str:
        targets = []

        def note(name: str, attributes: _Attributes) -> None:
            if attributes.get("Type") == _START_PART:
                targets.append(_part_name(attributes["Target"]))

        self.parse("_rels/.rels", note, lambda name: None)
        if not targets:
            raise ValueError("it names no model")
        return targets[0]

    def parse(
        self, part: str, start: Callable[[str, _Attributes], None], end: Callable[[str], None]
    ) -> None:
        def refuse(*declaration: object) -> None:
            raise UserError("it declares an XML document type or entities, which 3MF forbids.")

        self._admit(part)
        parser, fed = expat.ParserCreate("utf-8", namespace_separator=" "), 0
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartDoctypeDeclHandler = refuse
        for chunk in self._chunks(part):
            text = _RUN.sub(_as_one_element, chunk if fed else chunk.lstrip())
            parser.Parse(text)
            fed += len(text)
            if fed - parser.CurrentByteIndex > _SMALL:  # it is scanned anew with each chunk
                raise ValueError("a tag or a comment does not end")
        parser.Parse(b"", True)

    def _admit(self, part: str) -> None:
        if part not in self._entries:
            raise ValueError(f"its part {part!r} is missing")
        entry = self._entries[part]
        # zipfile stops at the declared size, but only with these two methods.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.flag_bits & 1:
            raise ValueError("it is encrypted, or packed in a way that 3MF forbids")
        self._packed = min(self._packed + entry.compress_size, self._size)
        self._unpacked += entry.file_size
        if self._unpacked > MOST_MEGABYTES * 2**20:
            raise UserError(f"unpacked, it is over the limit of {MOST_MEGABYTES:,} MB.")
        if self._unpacked > max(_SMALL, _MOST_INFLATION * self._packed):
            raise UserError(f"it unpacks to over {_MOST_INFLATION} times its size; no mesh does.")
        # A rough count is many times as quick as parsing up to the limit.
        if entry.file_size > MOST_TRIANGLES * len('<triangle v1="0" v2="1" v3="2"/>') and (
            sum(chunk.count(b"<triangle ") for chunk in self._chunks(part)) > MOST_TRIANGLES
        ):
            raise _too_many(MOST_TRIANGLES, "triangles")

    def _chunks(self, part: str) -> Iterator[bytes]:
        """As valid UTF-8, so that a title in another encoding, or padding, spoils nothing."""
        with self._archive.open(self._entries[part]) as file:
            chunk = file.read(_CHUNK)
            wide = chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace")
            while chunk:
                yield decoder.decode(chunk).rstrip("\0").encode()
                chunk = file.read(_CHUNK)


def _as_one_element(run: re.Match[bytes]) -> bytes:
    text = run[0]
    tag = text[: text.index(b" ")]
    if text.count(b"=") != 3 * text.count(tag):
        text = _PAINT.sub(b"", text)
    characters = np.frombuffer(text, np.uint8)
    quoted = characters[np.logical_xor.accumulate(characters == ord('"'))]
    return b'%s %s="%s"/>' % (tag, _NUMBERS.encode(), quoted.tobytes().replace(b'"', b" "))


class _Model:
    """The build, and the objects of every part that it needs."""

    def __init__(self, package: _Package) -> None:
        self.unit = "millimeter"
        self.build: list[_Instance] = []
        self.objects: dict[_Key, _Object] = {}
        self._root = package.start_part()
        self._waiting, self._known = [self._root], {self._root}
        self._open: list[str] = []
        self._object = _Object()
        self._numbers: list[str] = []
        self._vertices = self._triangles = self._instances = 0
        while self._waiting:
            self._part = self._waiting.pop()
            package.parse(self._part, self._start, self._end)

    def _start(self, name: str, attributes: _Attributes) -> None:
        namespace, _, tag = name.rpartition(" ")
        self._open.append(tag if namespace in (_CORE, _DRAFT_CORE, "") else "")
        try:
            self._take(attributes)
        except KeyError as error:
            raise ValueError(f"a <{tag}> has no {error}") from None

    def _take(self, attributes: _Attributes) -> None:
        match self._open:
            case [_, "resources", "object", "mesh", "triangles", "triangle"]:
                self._triangles += self._add_rows(attributes, "v1", "v2", "v3")
                if self._triangles > MOST_TRIANGLES:
                    raise _too_many(MOST_TRIANGLES, "triangles")
            case [_, "resources", "object", "mesh", "vertices", "vertex"]:
                self._vertices += self._add_rows(attributes, "x", "y", "z")
                if self._vertices > MOST_VERTICES:
                    raise _too_many(MOST_VERTICES, "vertices")
            case [_, "resources", "object", "components", "component"]:
                self._object.components.append(self._instance(attributes))
            case [_, "resources", "object"]:
                if (key := (self._part, int(attributes["id"]))) in self.objects:
                    raise ValueError(f"two objects have the id {key[1]}")
                self._object = self.objects[key] = _Object()
                if len(self.objects) > MOST_INSTANCES:
                    raise _too_many(MOST_INSTANCES, "objects")
            case [_, "build", "item"] if self._part == self._root:
                self.build.append(self._instance(attributes))
            case ["model"] if self._part == self._root:
                self.unit = attributes.get("unit", "").lower() or self.unit
                if self.unit not in MILLIMETRES_PER_UNIT:
                    raise ValueError(f"{self.unit!r} is not a unit")
            case [root] if root != "model":
                raise ValueError(f"its part {self._part!r} is not a model")
            case elements if len(elements) > _DEEPEST:
                raise ValueError("its XML is nested too deeply")

    def _end(self, name: str) -> None:
        match self._open:
            case [_, "resources", "object", "mesh", "vertices"]:
                self._object.vertices = self._rows(np.float32)
            case [_, "resources", "object", "mesh", "triangles"] if self._numbers:
                faces = self._rows(np.int64)
                check_indices(faces, len(self._object.vertices))
                self._object.faces = faces.astype(np.int32)
        self._open.pop()

    def _add_rows(self, attributes: _Attributes, a: str, b: str, c: str) -> int:
        text = attributes.get(_NUMBERS) or " ".join(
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
            if len(numbers) != text.count(" "):  # older NumPy stops at a flaw with only a warning
                raise ValueError("a vertex or a triangle has something other than three numbers")
            rows.append(numbers.reshape(-1, 3))
        return np.concatenate(rows)

    def _instance(self, attributes: _Attributes) -> _Instance:
        self._instances += 1
        if self._instances > MOST_INSTANCES:
            raise _too_many(MOST_INSTANCES, "instances")
        part = _part_name(attributes.get(_PATH, "")) or self._part
        if part not in self._known:
            self._known.add(part)
            self._waiting.append(part)
        numbers = (attributes.get("transform") or "1 0 0 0 1 0 0 0 1 0 0 0").split()
        if len(numbers) != 12:
            raise ValueError("a transform does not have 12 numbers")
        transform = np.array(numbers, np.float32).reshape(4, 3)
        return _Instance((part, int(attributes["objectid"])), transform)


def _batches(texts: list[str]) -> Iterator[str]:
    first = size = 0
    for last, text in enumerate(texts, 1):
        size += len(text)
        if size > _CHUNK or last == len(texts):
            yield "".join(texts[first:last])
            first, size = last, 0


def _too_many(limit: int, things: str) -> UserError:
    return UserError(f"it has over {limit:,} {things}, which is the limit; simplify it first.")


def _check_expansion(build: list[_Instance], objects: dict[_Key, _Object]) -> None:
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
            raise _too_many(MOST_INSTANCES, "instances")
        for used in uses[key]:
            copies[used] += copies[key]
    check_count(sum(count * len(objects[key].faces) for key, count in copies.items()))
    if sum(count * len(objects[key].vertices) for key, count in copies.items()) > MOST_VERTICES:
        raise _too_many(MOST_VERTICES, "vertices")


def _assembled(build: list[_Instance], objects: dict[_Key, _Object]) -> Mesh:
    nothing = _Object()
    vertices, faces, count = [nothing.vertices], [nothing.faces], 0
    waiting = build[::-1]
    while waiting:
        key, transform = waiting.pop()
        body = objects[key]
        if len(body.vertices):
            vertices.append(_turned(body.vertices, transform) + transform[3])
            mirrored = np.linalg.det(transform[:3].astype(np.float64)) < 0
            faces.append((body.faces[:, ::-1] if mirrored else body.faces) + count)
            count += len(body.vertices)
        for component in reversed(body.components):
            combined = _turned(component.transform, transform)
            combined[3] += transform[3]
            waiting.append(_Instance(component.of, combined))
    return Mesh(np.concatenate(vertices, dtype=np.float64), np.concatenate(faces))


def _turned(rows: NDArray[np.float32], transform: NDArray[np.float32]) -> NDArray[np.float32]:
    """Unlike a matrix product, this rounds in the same way on every machine."""
    x, y, z = rows.T[:, :, None]
    return np.asarray(x * transform[0] + y * transform[1] + z * transform[2])
