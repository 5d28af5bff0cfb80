"""Frames as pictures: one frame, a filmstrip, an animation."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from engine.automata.patterns import STATE_COLOURS, Cells, Palette, Pixels
from engine.automata.problems import Problem
from engine.files import replacing

PALETTE = np.array([ImageColor.getrgb(colour) for colour in STATE_COLOURS], np.uint8)
_STRIP_COLUMNS, _STRIP_FRAMES = 8, 64
_DIAGRAM_PIXELS = 700
_GREY = len(STATE_COLOURS) - 1
_PAPER, _INK = "#e4e7ec", "#30343c"


def palette_with(own: Palette, usual: NDArray[np.uint8] = PALETTE) -> NDArray[np.uint8]:
    """(states, RGB). A usual background turns greyer where it would hide the picture: a dark one
    if it is like any colour, as outlines are dark, and a light one if it is like them all."""
    palette = usual.copy()
    for state, colour in enumerate(own):
        palette[state] = ImageColor.getrgb(colour) if colour else usual[state]
    if len(own) > 1 and not own[0]:
        is_alike = np.abs(palette[1 : len(own)] - usual[0].astype(int)).max(axis=1) <= 32
        if is_alike.any() if usual[0].max() < 128 else is_alike.all():
            palette[0] = 0.6 * usual[0] + 0.4 * 128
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


def painted(
    frame: Cells | Pixels, problem: Problem, usual: NDArray[np.uint8] = PALETTE
) -> NDArray[np.uint8]:
    """Like `coloured`, in the colours of the problem's own picture."""
    palette = palette_with(problem.palette, usual)
    return flattened(frame, palette[0]) if problem.is_in_colour else coloured(frame, palette)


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


def place_in_layers(shape: tuple[int, ...], row: int, column: int) -> tuple[int, int, int]:
    """Which cell of a solid `layers_of` puts there."""
    (down, row), (across, column) = divmod(row, shape[1] + 1), divmod(column, shape[2] + 1)
    return down * math.ceil(math.sqrt(shape[0])) + across, row, column


def picture_of(frame: Cells, pixels: int, problem: Problem | None = None) -> Image.Image:
    """Enlarged by a whole number to about `pixels` on its longer side."""
    picture = Image.fromarray(painted(frame, problem) if problem else coloured(frame))
    scale = max(1, pixels // max(picture.size))
    return picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.NEAREST)


def strip_of(frames: Mapping[str, Cells], problem: Problem) -> Image.Image:
    """Each frame under its label."""
    pictures = [picture_of(frame, 140, problem) for frame in frames.values()]
    width, height = pictures[0].width + 10, pictures[0].height + 26
    columns = min(_STRIP_COLUMNS, len(pictures))
    strip = Image.new(
        "RGB", (columns * width + 10, -(-len(pictures) // columns) * height + 10), _PAPER
    )
    for place, (label, picture) in enumerate(zip(frames, pictures, strict=True)):
        x, y = 10 + place % columns * width, 6 + place // columns * height
        ImageDraw.Draw(strip).text((x, y), label, _INK, font_size=13)
        strip.paste(picture, (x, y + 18))
    return strip


def filmstrip(frames: Cells, best_step: int, problem: Problem) -> Image.Image:
    """Of a line, its space-time diagram."""
    if problem.dimensions == 1:
        return picture_of(frames, _DIAGRAM_PIXELS, problem)
    steps = range(0, len(frames), -(-len(frames) // _STRIP_FRAMES))
    return strip_of(
        {f"{s} (best)" if s == best_step else str(s): frames[s] for s in steps}, problem
    )


def write_filmstrip(frames: Cells, best_step: int, problem: Problem, path: Path) -> None:
    with replacing(path) as draft:
        filmstrip(frames, best_step, problem).save(draft, "PNG")


def write_animation(frames: Cells, best_step: int, problem: Problem, path: Path) -> None:
    """A GIF that lingers on the best step. Of a line, its space-time diagram as it fills."""
    if problem.dimensions == 1:
        rows = np.unique(np.linspace(1, len(frames), _STRIP_FRAMES).round())
        so_far = [frames * (np.arange(len(frames)) < count)[:, None] for count in rows]
        frames, best_step = np.array(so_far), len(rows) - 1
    durations = [1200 if step == best_step else 160 for step in range(len(frames))]
    write_gif([picture_of(frame, 400, problem) for frame in frames], durations, path)


def write_gif(pictures: Sequence[Image.Image], milliseconds: list[int], path: Path) -> None:
    first, *rest = pictures
    with replacing(path) as draft:
        first.save(draft, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
