"""What every mesh file is held to."""

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError

MOST_TRIANGLES = 5_000_000
MOST_VERTICES = 3 * MOST_TRIANGLES
MOST_INSTANCES = 500_000
MOST_MEGABYTES = 1_500
MOST_TEXTURE_MEGABYTES = 200
NO_SURFACE = "it has points but no triangles; a point cloud or a drawing in lines has no surface."


def check_count(triangles: int) -> None:
    if triangles > MOST_TRIANGLES:
        raise UserError(
            f"it has {triangles:,} triangles and the limit is "
            f"{MOST_TRIANGLES:,}; simplify it first."
        )


def check_indices(corners: NDArray[np.integer], vertices: int) -> None:
    if corners.min() < 0 or corners.max() >= vertices:
        raise UserError("some faces use vertices that are missing; it may be cut short.")


def too_many(limit: int, things: str) -> UserError:
    return UserError(f"it has over {limit:,} {things}, which is the limit; simplify it first.")


def check_rows(text: bytes, declared: int) -> None:
    text = text.strip()
    if (rows := max(text.count(b"\n"), text.count(b"\r")) + 1) < declared:
        raise ValueError(f"it declares {declared:,} rows and holds {rows:,}")
