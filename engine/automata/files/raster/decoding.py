"""A picture file as upright 8-bit RGBA, whatever its format, depth and size."""

import io
import struct
import warnings
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from engine.automata.patterns import ColourPicture
from engine.errors import UserError

MOST_MEGAPIXELS = 150
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_LONGEST_KEPT = 4096
_JPEG_DRAFT = (1024, 1024)
_CELLS_KEY = "CPPN Explorer cells"
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error)


class Picture(NamedTuple):
    name: str
    image: Image.Image
    """RGBA. That of a very large file is smaller than `size`."""
    size: tuple[int, int]
    """The file's width and height."""
    notes: tuple[str, ...] = ()
    is_cells: bool = False
    """This program made it, so a pixel is a cell and the background is already transparent."""

    @staticmethod
    def of(cells: ColourPicture) -> Picture:
        image = Image.fromarray(cells.pixels)
        return Picture(cells.name, image, image.size, is_cells=True)


def decode(content: bytes, name: str) -> Picture:
    too_large = UserError(f"the picture is over the limit of {MOST_MEGAPIXELS} megapixels.")
    try:
        # Pillow warns of sizes below this limit, and of flaws in metadata that is not used.
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(io.BytesIO(content), formats=_FORMATS)
            if file.width * file.height > MOST_MEGAPIXELS * 10**6:
                raise too_large
            return _decoded(file, name)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UserError(
            "this is not a picture in PNG, JPEG, GIF, WebP, BMP or TIFF, or it is damaged."
        ) from None
    except _DAMAGE:
        raise UserError("the picture is damaged or cut short.") from None


def encode_cells(cells: ColourPicture) -> bytes:
    """A PNG that is read back cell for cell."""
    text, content = PngInfo(), io.BytesIO()
    text.add_text(_CELLS_KEY, str(cells.shape))
    Image.fromarray(cells.pixels).save(content, "PNG", pnginfo=text)
    return content.getvalue()


def _decoded(file: Image.Image, name: str) -> Picture:
    sides = sorted(file.size)
    # A phone's JPEG may hold a second picture, which is no frame.
    has_frames = getattr(file, "is_animated", False) and file.format != "MPO"
    notes = ("Took the first of its frames.",) if has_frames else ()
    # An editor that resizes the picture may keep the text.
    is_cells = file.info.get(_CELLS_KEY) == str(file.size[::-1])
    if file.mode == "RGB" and max(clear := file.info.get("transparency", [0])) > 255:
        # Pillow reduces 16-bit pixels, but not the colour that is to be transparent.
        file.load()
        file.info["transparency"] = tuple(channel >> 8 for channel in clear)
    file.draft(None, _JPEG_DRAFT)
    ImageOps.exif_transpose(file, in_place=True)
    image = _in_eight_bits(file) if file.mode[0] in "IF" else file
    if (factor := -(-max(image.size) // _LONGEST_KEPT)) > 1:
        if image.mode in ("1", "P") or "transparency" in image.info or image.getcolors():
            size = max(1, image.width // factor), max(1, image.height // factor)
            image = image.resize(size, Image.Resampling.NEAREST)
        else:
            image = image.reduce(factor)
    width, height = sides if image.width < image.height else sides[::-1]
    return Picture(name, image.convert("RGBA"), (width, height), notes, is_cells)


def _in_eight_bits(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255."""
    values = np.nan_to_num(np.asarray(grey, np.float32), posinf=0, neginf=0)
    lowest, highest = min(float(values.min()), 0), float(values.max())
    # Masks and 12-bit scans use only the bottom of the range.
    white = 65535 if 4095 < highest <= 65535 else max(highest, 1)
    image = Image.fromarray(((values - lowest) * (255 / (white - lowest)) + 0.5).astype(np.uint8))
    if "transparency" in grey.info:
        image.putalpha(Image.fromarray(values != grey.info["transparency"]))
    return image
