"""Arrays as Qt images, and drawing them."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.automata.patterns import Cells, Palette, Pixels
from engine.automata.pictures import coloured, flattened, painted
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from widgets.common.theme import Colours, colours, state_palette

PictureSource = Callable[[Genome], QImage | None]
"""Gives a genome's thumbnail if it is ready, and otherwise sees to it that it will be."""


def image_of(pixels: NDArray[np.uint8]) -> QImage:
    """From (rows, columns, RGB or RGBA)."""
    rows, columns, depth = pixels.shape
    kind = QImage.Format.Format_RGBA8888 if depth == 4 else QImage.Format.Format_RGB888
    return QImage(np.ascontiguousarray(pixels).data, columns, rows, columns * depth, kind).copy()


def frame_image(frame: Cells | Pixels, own: Palette = ()) -> QImage:
    """Of a flat frame, in states or in full colour."""
    palette = state_palette(own)
    return image_of(coloured(frame, palette) if frame.ndim == 2 else flattened(frame, palette[0]))


def painted_image(frame: Cells | Pixels, problem: Problem) -> QImage:
    """Of any frame of a problem's, flat or solid."""
    return image_of(painted(frame, problem, state_palette()))


def spotlight(lit: NDArray[np.bool_]) -> QImage:
    """To lay over a frame: it tints these cells, and fades the rest."""
    c = colours()
    tints = np.array([(*ImageColor.getrgb(c.panel), 175), (*ImageColor.getrgb(c.chosen), 200)])
    return image_of(tints.astype(np.uint8)[lit.astype(int)])


def signed_image(values: NDArray[np.floating]) -> QImage:
    """−1 in the colour of negative weights, 1 in that of positive, and NaN in the panel's."""
    scale = np.vstack(
        [_heat_scale(colours()), np.array(ImageColor.getrgb(colours().panel), np.uint8)]
    )
    places = np.fmin(127.5 + 127 * values.clip(-1, 1), 255).astype(np.uint8)
    return image_of(scale.take(places, axis=0))


@cache
def _heat_scale(c: Colours) -> NDArray[np.uint8]:
    stops = np.array([ImageColor.getrgb(each) for each in (c.negative, c.quiescent, c.positive)])
    shares = np.linspace(0, 2, 255)
    return np.column_stack([np.interp(shares, range(3), each) for each in stops.T]).astype(np.uint8)


def heat_image(values: NDArray[np.floating], outline: NDArray[np.bool_] | None = None) -> QImage:
    """The lowest value in the colour of negative weights, and the highest in that of positive."""
    c, finite = colours(), np.nan_to_num(values, posinf=1e30, neginf=-1e30).astype(float)
    share = (finite - finite.min()) / (np.ptp(finite) or 1.0)
    pixels = _heat_scale(c)[np.rint(254 * share).astype(int)]
    if outline is not None:
        pixels[outline] = ImageColor.getrgb(c.text)
    return image_of(pixels)


def fitted(width: float, height: float, within: QRectF) -> QRectF:
    room_across, room_down = within.width(), within.height()
    scale = min(room_across / width, room_down / height)
    across, down = (room_across - scale * width) / 2, (room_down - scale * height) / 2
    return within.adjusted(across, down, -across, -down)


def draw_fitted(painter: QPainter, image: QImage, within: QRectF) -> QRectF:
    """Cells stay crisp when enlarged; anything shaded or reduced is smoothed."""
    box = fitted(image.width(), image.height(), within)
    smooth = image.hasAlphaChannel() or box.width() < image.width()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(box, image)
    return box


class Picture(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.image: QImage | None = None

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image:
            with QPainter(self) as painter:
                draw_fitted(painter, self.image, QRectF(self.rect()))
