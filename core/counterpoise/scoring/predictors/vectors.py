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
# So many rows are summed in one pass. With 3, their sums and weights overflow AVX2's registers.
GROUP = 6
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


def _summing(term: Callable[[Any, Any, Any], Any], n_rows: int) -> Any:
    """An intrinsic for this, where `xs` and `out` may be vectors if there is one row:

    for row in range(n_rows):
        terms = (term(tile[lines[i]], xs[row, places[i]]) for i in range(n))
        out[row, :width] = maximum(sum(terms, starts[:TILE]), least)[:width]

    Several rows share the registers, so they pass the tile in as many strips, and a number that
    is loaded serves them all. The last strip is written whole, even past `width`.
    """
    strip = TILE // n_rows

    def typed(
        _: Any,
        tile: Any,
        starts: Any,
        xs: Any,
        lines: Any,
        places: Any,
        n: Any,
        width: Any,
        least: Any,
        out: Any,
    ) -> Any:
        return types.void(
            tile, starts, xs, lines, places, types.int64, types.int64, types.float64, out
        ), generate

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, starts, xs, lines, places, out = (
            context.make_array(signature.args[at])(context, builder, arguments[at])
            for at in (0, 1, 2, 3, 4, 8)
        )
        int64, least = ir.IntType(64), spread(builder, arguments[7], _WIDTH)

        def rows_of(array: Any) -> list[Any]:
            stride = builder.extract_value(array.strides, 0)
            offsets = (builder.mul(stride, int64(row)) for row in range(n_rows))
            return [cgutils.pointer_add(builder, array.data, offset) for offset in offsets]

        def vectors(start: Any, at: Any) -> list[Any]:
            first = builder.bitcast(builder.gep(start, [at]), _VECTOR.as_pointer())
            return [builder.gep(first, [int64(k)]) for k in range(strip // _WIDTH)]

        def loaded(start: Any, at: Any) -> list[Any]:
            return [builder.load(part, align=8) for part in vectors(start, at)]

        with cgutils.for_range_slice(builder, int64(0), arguments[6], int64(strip)) as (unit, _):
            begun = loaded(starts.data, unit)
            sums = [[cgutils.alloca_once_value(builder, v) for v in begun] for _ in range(n_rows)]
            with cgutils.for_range(builder, arguments[5]) as loop:
                line, place = (
                    builder.load(builder.gep(own.data, [loop.index])) for own in (lines, places)
                )
                parts = loaded(builder.gep(tile.data, [unit]), builder.mul(line, int64(TILE)))
                for row, totals in zip(rows_of(xs), sums, strict=True):
                    x = spread(builder, builder.load(builder.gep(row, [place])), _WIDTH)
                    for total, part in zip(totals, parts, strict=True):
                        added = builder.load(total), term(builder, part, x)
                        builder.store(builder.fadd(*added, flags=["contract"]), total)
            for row, totals in zip(rows_of(out), sums, strict=True):
                for total, to in zip(map(builder.load, totals), vectors(row, unit), strict=True):
                    is_low = builder.fcmp_ordered("<", total, least)
                    builder.store(builder.select(is_low, least, total), to, align=8)
        return context.get_dummy_value()

    return intrinsic(typed)


def _product(builder: Any, line: Any, x: Any) -> Any:
    return builder.fmul(line, x, flags=["contract"])


def _squared_difference(builder: Any, line: Any, x: Any) -> Any:
    difference = builder.fsub(x, line)
    return _product(builder, difference, difference)


sum_products = _summing(_product, 1)
sum_products_of_group = _summing(_product, GROUP)
sum_squared_differences = _summing(_squared_difference, 1)
