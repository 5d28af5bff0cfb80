"""The zip that holds a 3MF, and the quick parsing of its XML."""

import codecs
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from engine.errors import UserError
from engine.shapes.files.limits import MOST_MEGABYTES, MOST_TRIANGLES, too_many

MILLIMETRES_PER_UNIT = {
    "micron": 0.001, "millimeter": 1.0, "centimeter": 10.0,
    "inch": 25.4, "foot": 304.8, "meter": 1000.0,
}  # fmt: skip

CHUNK = 2**18
"""Bytes parsed at a time, which is how long the GIL is held."""
_SMALL = 2**23
_MOST_INFLATION = 200
"""For what unpacks to more than `_SMALL` bytes. Meshes pack to about a tenth."""

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
CORE, MATERIALS = f"{SCHEMAS}/core/2015/02", f"{SCHEMAS}/material/2015/02"
START_PART = f"{SCHEMAS}/2013/01/3dmodel"

# A call for each element would take most of the time. So a run of plainly written vertices or
# triangles reaches the parser as one element, with all their numbers in one attribute.
_RUN = re.compile(
    rb'(?:<vertex x="[-+.\deE]++"\s++y="[-+.\deE]++"\s++z="[-+.\deE]++"'
    rb"\s*+(?:/>|>\s*+</vertex>)\s*+)++"
    rb'|(?:<triangle v1="\d++"\s++v2="\d++"\s++v3="\d++"(?: (?!pid=|p[123]=)[\w:]++="\w*+")*+'
    rb"\s*+(?:/>|>\s*+</triangle>)\s*+)++"
)
_PAINT = re.compile(rb'(?<=")(?: (?!v[23]=)[\w:]++="\w*+")++')
NUMBERS = "numbers-of-a-run"

Attributes = dict[str, str]


def part_name(reference: str) -> str:
    return unquote(reference).replace("\\", "/").removeprefix("./").lstrip("/").lower()


class Package:
    """The zip's XML parts, unpacked a little at a time and within limits."""

    def __init__(self, archive: ZipFile, size: int) -> None:
        self._archive, self._size = archive, size
        self._packed = self._unpacked = 0
        self._entries = {part_name(entry.filename): entry for entry in archive.infolist()}

    @property
    def parts(self) -> list[str]:
        return list(self._entries)

    def content(self, part: str) -> bytes:
        self._admit(part)
        return self._archive.read(self._entries[part])

    def tree(self, part: str) -> Element:
        """Of a small part. It is empty if there is none."""
        if part not in self._entries:
            return Element("missing")
        builder = TreeBuilder()
        self.parse(part, builder.start, builder.end)
        return builder.close()

    def start_part(self) -> str:
        targets = []

        def note(name: str, attributes: Attributes) -> None:
            if attributes.get("Type") == START_PART:
                targets.append(part_name(attributes["Target"]))

        self.parse("_rels/.rels", note, lambda name: None)
        if not targets:
            raise ValueError("it names no model")
        return targets[0]

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], object],
        end: Callable[[str], object],
        words: Callable[[str], object] | None = None,
    ) -> None:
        def refuse(*declaration: object) -> None:
            raise UserError("it declares an XML document type or entities, which 3MF forbids.")

        self._admit(part)
        parser, fed = expat.ParserCreate("utf-8", namespace_separator=" "), 0
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartDoctypeDeclHandler, parser.CharacterDataHandler = refuse, words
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
            raise too_many(MOST_TRIANGLES, "triangles")

    def _chunks(self, part: str) -> Iterator[bytes]:
        """As valid UTF-8, so that a title in another encoding, or padding, spoils nothing."""
        with self._archive.open(self._entries[part]) as file:
            chunk = file.read(CHUNK)
            wide = chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace")
            while chunk:
                yield decoder.decode(chunk).rstrip("\0").encode()
                chunk = file.read(CHUNK)


def _as_one_element(run: re.Match[bytes]) -> bytes:
    text = run[0]
    tag = text[: text.index(b" ")]
    if text.count(b"=") != 3 * text.count(tag):
        text = _PAINT.sub(b"", text)
    characters = np.frombuffer(text, np.uint8)
    quoted = characters[np.logical_xor.accumulate(characters == ord('"'))]
    return b'%s %s="%s"/>' % (tag, NUMBERS.encode(), quoted.tobytes().replace(b'"', b" "))
