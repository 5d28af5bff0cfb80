"""Regeneration as docs/formats.md states it, in dense NumPy. It imports nothing of the engine.

The kernels are tested against it, and timed against it.
"""

from collections import defaultdict
from functools import cache

import numpy as np
from scipy import ndimage

from tests.plain import FUNCTIONS


def neighbours(grid, axis):
    """Behind and ahead, with nothing beyond the edge."""
    behind, ahead = np.zeros_like(grid), np.zeros_like(grid)
    before = (slice(None),) * axis
    behind[*before, 1:], ahead[*before, :-1] = grid[*before, :-1], grid[*before, 1:]
    return behind, ahead


def senses(grid):
    """Value, a slope for each axis from the last, and surround."""
    pairs = [neighbours(grid, axis) for axis in reversed(range(grid.ndim - 1))]
    around = sum(behind + ahead for behind, ahead in pairs) / (2 * len(pairs))
    return [grid, *((ahead - behind) / 2 for behind, ahead in pairs), around - grid]


def is_updated(grid):
    return ndimage.maximum_filter(grid[..., 0] > 0.1, 3, mode="constant")


def step(document, grid):
    """Node by node, going by the names in a genome's file."""
    kinds = ["", *(f" slope {axis}" for axis in "xyz"[: grid.ndim - 1]), " surround"]
    mask = is_updated(grid)
    sensed = {
        chemical + kind: values[mask][:, index]
        for kind, values in zip(kinds, senses(grid), strict=True)
        for index, chemical in enumerate(document["outputs"])
    }
    nodes, links = {node["id"]: node for node in document["nodes"]}, defaultdict(list)
    for link in document["links"]:
        links[link["to"]] += [link] * link["enabled"]

    @cache
    def value(key):
        if key < 0:
            return sensed[document["inputs"][-1 - key]]
        total = sum(
            (link["weight"] * value(link["from"]) for link in links[key]), np.zeros(mask.sum())
        )
        drive = nodes[key]["bias"] + nodes[key]["response"] * total
        return np.array(list(map(FUNCTIONS[nodes[key]["activation"]], drive.tolist())))

    following = np.zeros_like(grid)
    following[mask] = (grid[mask] + np.column_stack([*map(value, range(16))])).clip(-4, 4)
    return following


def frames(document, steps, margin):
    """Of states, from the pattern that the file names, in a dish `margin` wider all round."""
    pattern = document["problem"]["pattern"]
    target = np.array([list(row) for row in pattern["rows"]], int)
    if pattern["layers"] > 1:
        target = target.reshape(pattern["layers"], -1, target.shape[1])
    seen = np.argwhere(target)
    origin = seen[((seen - seen.mean(axis=0)) ** 2).sum(axis=1).round(9).argmin()] + margin
    states = [0, *(int(name[6:]) for name in document["outputs"] if name.startswith("state "))]
    grid = np.zeros((*np.add(target.shape, 2 * margin), 16))
    grid[*origin] = [not name.startswith("state ") for name in document["outputs"]]
    for _ in range(steps + 1):
        amounts = grid[..., : len(states)].copy()
        amounts[..., 0] = 0.5
        yield np.take(states, amounts.argmax(axis=-1))
        grid = step(document, grid)


def gradient(first, last, grid, low, high, weight, shares):
    """Of a relu layer `first`, and `last`, which reads the inputs and that layer. Each ends in a
    row of biases. The loss is the weighted square of what lies outside `low` to `high`."""
    inputs, tape, axes = len(first) - 1, [], grid.ndim - 1
    for _ in shares:
        sensed = np.concatenate(senses(grid), axis=-1).reshape(-1, inputs)
        hidden = np.maximum(sensed @ first[:-1] + first[-1], 0)
        change = sensed @ last[:inputs] + hidden @ last[inputs:-1] + last[-1]
        mask = is_updated(grid)[..., None]
        grid = (grid + change.reshape(grid.shape)).clip(-4, 4) * mask
        tape.append((sensed, hidden, mask, grid))
    of_first, of_last, blame = np.zeros_like(first), np.zeros_like(last), np.zeros_like(grid)
    for share, (sensed, hidden, mask, grid) in zip(shares[::-1], tape[::-1], strict=True):
        blame = (blame + 2 * share * weight * (grid - grid.clip(low, high))) * (
            mask & (abs(grid) < 4)
        )
        flat = blame.reshape(-1, 16)
        of_hidden = flat @ last[inputs:-1].T * (hidden > 0)
        of_last += np.vstack([sensed.T @ flat, hidden.T @ flat, flat.sum(axis=0)])
        of_first += np.vstack([sensed.T @ of_hidden, of_hidden.sum(axis=0)])
        of_sensed = flat @ last[:inputs].T + of_hidden @ first[:-1].T
        own, *slopes, around = np.split(of_sensed.reshape(*grid.shape[:-1], -1), axes + 2, axis=-1)
        blame = blame + own - around
        for axis, slope in zip(reversed(range(axes)), slopes, strict=True):
            blame += neighbours(around / (2 * axes) + slope / 2, axis)[0]
            blame += neighbours(around / (2 * axes) - slope / 2, axis)[1]
    return of_first, of_last
