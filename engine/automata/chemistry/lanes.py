"""Sixteen float32 numbers as one value in a kernel, and the matrix product that is built on them.

LLVM turns each operation into whatever vector instructions the processor has. BLAS is not used,
because its own threads would compete with ours, and its sums depend on how many there are.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel

Floats = NDArray[np.float32]
Lanes = Any

LANES = 16
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_IS_WIDE = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
# As many sums as stay in registers. Each is added up in the same order whatever the tile.
_TILE_ROWS, _TILE_VECTORS = (8, 2) if _IS_WIDE else (4, 1)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _operation(result: Any, emit: Callable[..., Any]) -> Callable[..., Any]:
    """`emit` gets the builder and the arguments: an array as its address, and a float as lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def plain(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Float):
                return _splat(builder, context.cast(builder, value, kind, types.float32))
            return value if kind == _LANES else context.cast(builder, value, kind, types.intp)

        arguments = map(
            plain, signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True
        )
        value = emit(builder, *arguments)
        return context.get_dummy_value() if value is None else value

    def typed(context: Any, *arguments: Any) -> Any:
        return result(types.StarArgTuple.from_types(arguments)), lower

    return intrinsic(typed)  # type: ignore[no-any-return]


def _splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)([0] * LANES))


def _address(builder: Any, start: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(start, [offset]), _VECTOR.as_pointer())


def _load(builder: Any, start: Any, offset: Any) -> Any:
    return builder.load(_address(builder, start, offset), align=4)


def _store(builder: Any, start: Any, offset: Any, value: Any) -> None:
    builder.store(value, _address(builder, start, offset), align=4)


def _call(name: str, builder: Any, *values: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values)


def _if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _total(builder: Any, value: Any) -> Any:
    total = _FLOAT(0)
    for lane in range(LANES):
        total = builder.fadd(total, builder.extract_element(value, _INDEX(lane)))
    return total


load = _operation(_LANES, _load)
"""(array, flat offset). Nothing here checks bounds, and arrays must be contiguous float32."""
store = _operation(types.none, _store)
"""(array, flat offset, lanes)."""
splat = _operation(_LANES, lambda builder, value: value)
if_less = _operation(_LANES, _if_less)
"""(left, right, then, otherwise), lane by lane."""
magnitude = _operation(_LANES, lambda builder, value: _call("fabs", builder, value))
total = _operation(types.float32, _total)


def _define(symbol: Any, instruction: str) -> None:
    operation = _operation(_LANES, lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if _LANES in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@inner_kernel
def clipped(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """NaN becomes `low`."""
    return if_less(low, value, if_less(value, high, value, high), low)


@inner_kernel
def add_to(array: Floats, offset: int, value: Lanes) -> None:
    store(array, offset, load(array, offset) + value)


def _tile(rows: int, vectors: int) -> Callable[..., Any]:
    def emit(
        builder: Any, c: Any, c_at: Any, c_row: Any, a: Any, a_at: Any, a_row: Any, a_column: Any,
        b: Any, b_at: Any, b_row: Any, inner: Any,
    ) -> None:  # fmt: skip
        def place(start: Any, stride: Any, count: Any, extra: int = 0) -> Any:
            count = start.type(count) if isinstance(count, int) else count
            return builder.add(builder.add(start, builder.mul(stride, count)), start.type(extra))

        places = {
            (row, v): place(c_at, c_row, row, v * LANES)
            for row in range(rows)
            for v in range(vectors)
        }
        sums = {
            key: cgutils.alloca_once_value(builder, _load(builder, c, at))
            for key, at in places.items()
        }
        with cgutils.for_range(builder, inner) as loop:
            k = loop.index
            right = [_load(builder, b, place(b_at, b_row, k, v * LANES)) for v in range(vectors)]
            for row in range(rows):
                at = place(place(a_at, a_row, row), a_column, k)
                left = _splat(builder, builder.load(builder.gep(a, [at])))
                for v in range(vectors):
                    so_far = builder.load(sums[row, v])
                    builder.store(_call("fmuladd", builder, left, right[v], so_far), sums[row, v])
        for key, at in places.items():
            _store(builder, c, at, builder.load(sums[key]))

    return _operation(types.none, emit)


_wide_tile, _narrow_tile = _tile(_TILE_ROWS, _TILE_VECTORS), _tile(_TILE_ROWS, 1)


@inner_kernel
def add_product(
    c: Floats, c_at: int, c_row: int,
    a: Floats, a_at: int, a_row: int, a_column: int,
    b: Floats, b_at: int, b_row: int,
    rows: int, inner: int, columns: int,
) -> None:  # fmt: skip
    """C += A·B. Each matrix is an array, where it starts, and its strides.

    `rows` is rounded up to a multiple of 8, and `columns` is a multiple of `LANES`.
    """
    wide = columns - columns % (_TILE_VECTORS * LANES)
    for row in range(0, rows, _TILE_ROWS):
        to, of = c_at + row * c_row, a_at + row * a_row
        for at in range(0, wide, _TILE_VECTORS * LANES):
            _wide_tile(c, to + at, c_row, a, of, a_row, a_column, b, b_at + at, b_row, inner)
        if wide < columns:
            _narrow_tile(c, to + wide, c_row, a, of, a_row, a_column, b, b_at + wide, b_row, inner)


@kernel
def floats(count: int) -> Floats:
    """Zeros that start on a cache line."""
    spare = np.zeros(count + LANES, np.float32)
    skip = -np.int64(spare.ctypes.data) % 64 // 4
    return spare[skip : skip + count]
