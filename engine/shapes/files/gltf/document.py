"""A glTF file's description, and the arrays and pictures that it points to."""

import json
import struct
from base64 import b64decode
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.files import read_limited
from engine.shapes.files.contents import side_file
from engine.shapes.files.limits import MOST_MEGABYTES, MOST_VERTICES, too_many

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


class Document:
    def __init__(self, path: Path) -> None:
        self._path, self._buffers = path, dict[int, memoryview]()
        content = self._binary = memoryview(path.read_bytes())
        if bytes(content[:4]) == b"glTF":
            version, length, described = struct.unpack_from("<3I", content, 4)
            if version < 2:
                raise UserError("it is glTF 1; export it as glTF 2.")
            if length > len(content):
                raise ValueError("it is shorter than its header says")
            content, self._binary = content[20 : 20 + described], content[28 + described :]
        self.description: dict[str, Any] = json.loads(bytes(content).rstrip(b"\0"))
        if isinstance(self.description.get("meshes"), dict):
            raise UserError("it is glTF 1; export it as glTF 2.")
        if set(self.description.get("extensionsRequired", ())).intersection(_COMPRESSIONS):
            raise UserError("it uses compressed meshes (Draco or meshopt); export it without that.")

    def entry(self, kind: str, index: int) -> dict[str, Any]:
        entries = self.description.get(kind, [])
        if not 0 <= index < len(entries):
            raise ValueError(f"entry {index} of its {kind} is missing")
        return dict(entries[index])

    def array(self, index: int) -> NDArray[Any]:
        """An accessor's rows."""
        accessor = self.entry("accessors", index)
        kind, count = np.dtype(COMPONENTS[accessor["componentType"]]), accessor["count"]
        if count > MOST_VERTICES:
            raise too_many(MOST_VERTICES, "vertices")
        shape = count, WIDTHS[accessor["type"]]
        rows = (
            self._rows(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape, kind)
        )
        if sparse := accessor.get("sparse"):
            whole = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            places = self._rows(sparse["indices"], whole, (sparse["count"], 1))[:, 0]
            rows[places] = self._rows(sparse["values"], kind, (sparse["count"], shape[1]))
        if accessor.get("normalized") and kind.kind != "f":
            return np.asarray(np.maximum(rows / np.iinfo(kind).max, -1))
        return rows

    def picture(self, index: int) -> bytes:
        image = self.entry("images", index)
        return (
            bytes(self._view(image["bufferView"]))
            if "bufferView" in image
            else self._at(image["uri"])
        )

    def _rows(self, place: dict[str, Any], kind: np.dtype, shape: tuple[int, int]) -> NDArray[Any]:
        view, first = self._view(place["bufferView"]), place.get("byteOffset", 0)
        width = shape[1] * kind.itemsize
        stride = self.entry("bufferViews", place["bufferView"]).get("byteStride") or width
        if min(first, stride) < 0 or first + (shape[0] - 1) * stride + width > len(view):
            raise ValueError("an array runs past the end of its data")
        return np.ndarray(shape, kind, view, first, (stride, kind.itemsize)).copy()

    def _view(self, index: int) -> memoryview:
        view = self.entry("bufferViews", index)
        if (number := view["buffer"]) not in self._buffers:
            address = self.entry("buffers", number).get("uri")
            self._buffers[number] = memoryview(self._at(address)) if address else self._binary
        return self._buffers[number][view.get("byteOffset", 0) :][: view["byteLength"]]

    def _at(self, address: str) -> bytes:
        if address.startswith("data:"):
            return b64decode(address.partition(",")[2])
        if file := side_file(self._path, unquote(address)) or side_file(self._path, address):
            return read_limited(file, MOST_MEGABYTES)
        raise UserError(f"it needs the file {unquote(address)[-80:]}, which is not in its folder.")
