"""`--keep` and `--only`: boxes in a model's own coordinates, as paint."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from engine.errors import UserError
from engine.shapes.breeding.painting import Painted
from engine.shapes.settings import Paint, Stroke
from engine.shapes.workspace import Workspace


def paint_of_boxes(workspace: Workspace, keep: Sequence[str], only: Sequence[str]) -> Paint:
    if not workspace.sculpts:
        raise UserError("--keep and --only need a model, and the sculpt encoding.")
    seed, paint = workspace.seed, Paint()
    low, high = seed.in_own_coordinates(seed.outline).bounds
    span = ",".join(f"{number:.6g}" for number in (*low, *high))
    uses: dict[Literal["keep", "only"], Sequence[str]] = {"only": only, "keep": keep}
    for use, texts in uses.items():
        for text in texts:
            corners = seed.in_workspace(_corners(use, text)).clip(-2, 2)
            stroke = Stroke(use=use, boxes=[np.sort(corners, axis=0).tolist()])
            alone = Painted(seed, Paint().adding(stroke))
            if alone.kept is None and alone.region is None:
                raise UserError(f"--{use} {text} holds none of the surface, which spans {span}.")
            paint = paint.adding(stroke)
    return paint


def _corners(use: str, text: str) -> np.ndarray:
    try:
        corners = np.array(text.split(","), float).reshape(2, 3)
    except ValueError:
        corners = np.full((2, 3), np.nan)
    if np.isnan(corners).any():
        raise UserError(f"--{use} takes six numbers, X0,Y0,Z0,X1,Y1,Z1, and not {text!r}.")
    return corners.clip(-1e30, 1e30)
