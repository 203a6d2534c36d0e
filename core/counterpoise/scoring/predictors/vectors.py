"""What Numba's own loops cannot do: keep many sums in vector registers through a whole loop.

A table of shape (features, units) is cut into *tiles* of `TILE` units, whose sums fill twelve of
AVX2's sixteen registers. Each row is summed by itself, so its result is the same in any batch,
which BLAS does not promise.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from counterpoise.compiling import cgutils
from counterpoise.types import Floats

TILE = 48
CACHE_LINE = 64

_WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), _WIDTH)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """An empty array that starts on a cache line, as a vector across two loads half as fast."""
    room = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def in_tiles(*tables: Floats) -> Floats:
    """The tiles of these tables, filled up with zeros, one below another."""
    parts = [table[:, at : at + TILE] for table in tables for at in range(0, table.shape[1], TILE)]
    tiles, first = aligned((sum(map(len, parts)), TILE)), 0
    tiles.fill(0.0)
    for part in parts:
        tiles[first : first + len(part), : part.shape[1]] = part
        first += len(part)
    return tiles


def spread(builder: Any, value: Any, n_lanes: int) -> Any:
    """An LLVM vector with one value in every lane."""
    index = ir.IntType(32)
    vector = builder.insert_element(ir.VectorType(value.type, n_lanes)(None), value, index(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(index, n_lanes)(None))


@intrinsic
def lanes_below(_: Any, values: Any, bound: Any) -> Any:
    """One bit for each of the first `TILE` values that is below the bound."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(values)(context, builder, arguments[0]).data
        kind = ir.VectorType(ir.DoubleType(), TILE)
        line = builder.load(builder.bitcast(start, kind.as_pointer()), align=8)
        is_below = builder.fcmp_ordered("<", line, spread(builder, arguments[1], TILE))
        return builder.zext(builder.bitcast(is_below, ir.IntType(TILE)), ir.IntType(64))

    return types.int64(values, types.float64), generate


def _summing(term: Callable[[Any, Any, Any], Any]) -> Any:
    """An intrinsic for: out[:TILE] = sum(term(tile[places[i]], xs[i]) for i in range(n))."""

    def typed(_: Any, tile: Any, places: Any, xs: Any, n: Any, out: Any) -> Any:
        return types.void(tile, places, xs, types.int64, out), generate

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, places, xs, out = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (0, 1, 2, 4)
        )

        def vectors(start: Any) -> list[Any]:
            first = builder.bitcast(start, _VECTOR.as_pointer())
            return [builder.gep(first, [ir.IntType(32)(k)]) for k in range(TILE // _WIDTH)]

        sums = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(TILE // _WIDTH)]
        with cgutils.for_range(builder, arguments[3]) as loop:
            place, x = (builder.load(builder.gep(own, [loop.index])) for own in (places, xs))
            line = vectors(builder.gep(tile, [builder.mul(place, place.type(TILE))]))
            x = spread(builder, x, _WIDTH)
            for total, part in zip(sums, line, strict=True):
                added = term(builder, builder.load(part, align=8), x)
                builder.store(builder.fadd(builder.load(total), added, flags=["contract"]), total)
        for total, part in zip(sums, vectors(out), strict=True):
            builder.store(builder.load(total), part, align=8)
        return context.get_dummy_value()

    return intrinsic(typed)


def _product(builder: Any, line: Any, x: Any) -> Any:
    return builder.fmul(line, x, flags=["contract"])


def _squared_difference(builder: Any, line: Any, x: Any) -> Any:
    difference = builder.fsub(x, line)
    return _product(builder, difference, difference)


sum_products = _summing(_product)
sum_squared_differences = _summing(_squared_difference)
