"""The CA-NEAT paper's 14 functions. neat-python's functions of the same names differ."""

import inspect
import math
from collections.abc import Iterable

from engine.kernels import inner_kernel

(SIGMOID, TANH, SIN, GAUSS, RELU, IDENTITY, CLAMPED,
 INV, LOG, EXP, ABS, HAT, SQUARE, CUBE) = range(14)  # fmt: skip
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@inner_kernel
def activate(code: int, x: float) -> float:
    """Function number `code` of `ACTIVATIONS`. NaN stays NaN; nothing raises."""
    if code == SIGMOID:
        return 1.0 / (1.0 + math.exp(-x))
    if code == TANH:
        return math.tanh(x)
    if code == SIN:
        return math.sin(x)
    if code == GAUSS:
        return math.exp(-x * x / 2.0) / _ROOT_TWO_PI
    if code == RELU:
        return 0.0 if x < 0.0 else x
    if code == CLAMPED:
        return 0.0 if x < 0.0 else 1.0 if x > 1.0 else x
    if code == INV:
        return 0.0 if x == 0.0 else 1.0 / x
    if code == LOG:
        return math.log(1e-7 if x < 1e-7 else x)
    if code == EXP:
        return math.exp(-60.0 if x < -60.0 else 60.0 if x > 60.0 else x)
    if code == ABS:
        return abs(x)
    if code == HAT:
        return 0.0 if abs(x) > 1.0 else 1.0 - abs(x)
    if code == SQUARE:
        return x * x
    if code == CUBE:
        return x * x * x
    return x


@inner_kernel
def slope_of(code: int, x: float) -> float:
    """The derivative of `activate`, by a central difference in float64."""
    return (activate(code, x + 1e-6) - activate(code, x - 1e-6)) / 2e-6


def curve(code: int, xs: Iterable[float]) -> list[float]:
    """For drawing. It runs the kernel's source, so the window never waits for a compiler."""
    return [inspect.unwrap(activate)(code, x) for x in xs]
