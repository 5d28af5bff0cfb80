"""Frames as pictures: one frame, a filmstrip, an animation."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from engine.automata.patterns import STATE_COLOURS, Cells, Palette, Pixels
from engine.files import replacing

PALETTE = np.array([ImageColor.getrgb(colour) for colour in STATE_COLOURS], np.uint8)
_STRIP_COLUMNS, _STRIP_FRAMES = 8, 64
_GREY = len(STATE_COLOURS) - 1
_PAPER, _INK = "#e4e7ec", "#30343c"


def palette_with(own: Palette, usual: NDArray[np.uint8] = PALETTE) -> NDArray[np.uint8]:
    """(states, RGB)."""
    palette = usual.copy()
    for state, colour in enumerate(own):
        palette[state] = ImageColor.getrgb(colour) if colour else usual[state]
    return palette


def flattened(pixels: Pixels, background: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(rows, columns, RGB)."""
    alpha = pixels[..., 3:] / np.float32(255)
    return np.asarray(pixels[..., :3] * alpha + background * (1 - alpha) + 0.5, np.uint8)


def coloured(frame: Cells, palette: NDArray[np.uint8] = PALETTE) -> NDArray[np.uint8]:
    """(rows, columns, RGB). A solid is seen from the front, darker the farther away."""
    if frame.ndim == 2:
        return palette[frame]
    facing = frame[::-1]
    depth = (facing > 0).argmax(axis=1)
    front = np.take_along_axis(facing, depth[:, None], axis=1)[:, 0]
    light = np.where(front > 0, 1.15 - 0.7 * depth / frame.shape[1], 1.0)
    return np.asarray((palette[front] * light[..., None]).clip(0, 255), np.uint8)


def layers_of(solid: Cells) -> Cells:
    """Its layers side by side in one flat frame, from the bottom up, with grey lines between."""
    columns = math.ceil(math.sqrt(len(solid)))
    padded = np.pad(solid, ((0, -len(solid) % columns), (0, 1), (0, 1)), constant_values=_GREY)
    _, height, width = padded.shape
    return (
        padded.reshape(-1, columns, height, width)
        .swapaxes(1, 2)
        .reshape(-1, columns * width)[:-1, :-1]
    )


def picture_of(frame: Cells, pixels: int) -> Image.Image:
    """Enlarged by a whole number to about `pixels` on its longer side."""
    picture = Image.fromarray(coloured(frame))
    scale = max(1, pixels // max(picture.size))
    return picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.NEAREST)


def filmstrip(frames: Cells, best_step: int | None = None) -> Image.Image:
    steps = range(0, len(frames), -(-len(frames) // _STRIP_FRAMES))
    pictures = {step: picture_of(frames[step], 140) for step in steps}
    width, height = pictures[0].width + 10, pictures[0].height + 26
    columns = min(_STRIP_COLUMNS, len(pictures))
    strip = Image.new(
        "RGB", (columns * width + 10, -(-len(pictures) // columns) * height + 10), _PAPER
    )
    for place, (step, picture) in enumerate(pictures.items()):
        x, y = 10 + place % columns * width, 6 + place // columns * height
        label = f"{step} (best)" if step == best_step else str(step)
        ImageDraw.Draw(strip).text((x, y), label, _INK, font_size=13)
        strip.paste(picture, (x, y + 18))
    return strip


def write_filmstrip(frames: Cells, best_step: int, path: Path) -> None:
    with replacing(path) as draft:
        filmstrip(frames, best_step).save(draft, "PNG")


def write_animation(frames: Cells, best_step: int, path: Path) -> None:
    """A GIF that lingers on the best step."""
    first, *rest = (picture_of(frame, 400) for frame in frames)
    durations = [1200 if step == best_step else 160 for step in range(len(frames))]
    with replacing(path) as draft:
        first.save(draft, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
