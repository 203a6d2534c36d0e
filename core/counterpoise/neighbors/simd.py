"""Float32 distances to 32 rows at once, written as LLVM vectors.

Numba's own loops keep such sums in memory and reach a third of this speed. LLVM splits the
vectors into whatever registers the processor has.

A tile is a C-ordered (columns, LANES) array. Its first `n_plain` columns add their squared
difference; the others are capped at 1, and squared only if `squared`.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from counterpoise.compiling import cgutils

SIMD_WIDTH = 32

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_ZERO = ir.Constant(_VECTOR, [0.0] * SIMD_WIDTH)
_ONE = ir.Constant(_VECTOR, [1.0] * SIMD_WIDTH)


class _Emitter:
    """Vector operations on the arguments of one intrinsic call."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder = builder
        self.args = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, args, strict=True)
        ]

    def row(self, array: Any, index: Any) -> Any:
        """A pointer to `array[index]`."""
        stride = self.builder.extract_value(array.strides, 0)
        return cgutils.pointer_add(self.builder, array.data, self.builder.mul(index, stride))

    def vector_at(self, pointer: Any, index: Any) -> Any:
        return self.builder.gep(self.builder.bitcast(pointer, _VECTOR.as_pointer()), [index])

    def load(self, pointer: Any, index: Any) -> Any:
        return self.builder.load(self.vector_at(pointer, index), align=4)

    def spread(self, pointer: Any, index: Any) -> Any:
        """One number in every lane."""
        value = self.builder.load(self.builder.gep(pointer, [index]))
        first = self.builder.insert_element(_ZERO, value, _INT(0))
        everywhere = ir.Constant(ir.VectorType(_INT, SIMD_WIDTH), [0] * SIMD_WIDTH)
        return self.builder.shuffle_vector(first, first, everywhere)

    def pick(self, comparison: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(comparison, a, b), a, b)

    def mask(self, sums: Any, limits: Any) -> Any:
        """One bit for each lane within its limit."""
        within = self.builder.fcmp_ordered("<=", sums, limits)
        return self.builder.zext(
            self.builder.bitcast(within, ir.IntType(SIMD_WIDTH)), ir.IntType(64)
        )

    def sums(
        self,
        differences: Callable[[Any], Iterable[Any]],
        n_sums: int,
        columns: tuple[Any, Any, Any],
    ) -> list[Any]:
        """Add up the terms of `differences(column)` over (n_plain, n_columns, squared)."""
        builder = self.builder
        n_plain, n_columns, squared = columns
        totals = [cgutils.alloca_once_value(builder, _ZERO) for _ in range(n_sums)]

        def square(value: Any) -> Any:
            return builder.fmul(value, value, flags=["contract"])

        def add(start: Any, stop: Any, term: Callable[[Any], Any]) -> None:
            with cgutils.for_range(builder, stop, start=start) as loop:
                for total, difference in zip(totals, differences(loop.index), strict=True):
                    added = builder.fadd(builder.load(total), term(difference), flags=["contract"])
                    builder.store(added, total)
                body = builder.block
            _keep_rolled(body.terminator, builder.module)

        n_squared = builder.select(squared, n_columns, n_plain)
        add(n_plain.type(0), n_plain, square)
        add(n_plain, n_squared, lambda d: self.pick("<", square(d), _ONE))
        add(
            n_squared, n_columns, lambda d: self.pick("<", self.pick(">", d, builder.fneg(d)), _ONE)
        )
        return [builder.load(total) for total in totals]


def _keep_rolled(loop_end: Any, module: Any) -> None:
    """Unrolled, a loop's sums no longer fit in registers."""
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    # LLVM wants a loop's hints in a node whose first entry is the node itself.
    node = ir.MDValue(module, [hint], name=str(len(module.metadata)))
    node.operands = (node, hint)
    loop_end.set_metadata("llvm.loop", node)


@intrinsic
def measure_tile(  # type: ignore[no-untyped-def]
    typing, tiles, tile, queries, first, second, limits, n_plain, squared, out
):
    """Put the sums from two queries to `tiles[tile]` in `out`; return the lanes within limit.

    The low 32 bits are the first query's. Two queries share each load of the tile.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        e = _Emitter(context, builder, signature, args)
        tiles, tile, queries, first, second, limits, n_plain, squared, out = e.args
        rows = e.row(tiles, tile)
        pair = [e.row(queries, first), e.row(queries, second)]

        def differences(column: Any) -> Iterable[Any]:
            # Lazily, so that one query's differences are used up before the next one's exist.
            values = e.load(rows, column)
            return (builder.fsub(values, e.spread(query, column)) for query in pair)

        sums = e.sums(differences, 2, (n_plain, builder.extract_value(tiles.shape, 1), squared))
        for half, total in enumerate(sums):
            builder.store(total, e.vector_at(out.data, _INT(half)), align=4)
        low = e.mask(sums[0], e.spread(limits.data, first))
        high = e.mask(sums[1], e.spread(limits.data, second))
        return builder.or_(low, builder.shl(high, high.type(SIMD_WIDTH)))

    index = types.intp
    return types.int64(tiles, index, queries, index, index, limits, index, squared, out), emit


@intrinsic
def reach_box(typing, queries, low, high, node, limits, n_plain, squared):  # type: ignore[no-untyped-def]
    """The lanes of a tile of queries that are within their limits of a node's bounding box."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        e = _Emitter(context, builder, signature, args)
        queries, low, high, node, limits, n_plain, squared = e.args
        lows, highs = e.row(low, node), e.row(high, node)

        def differences(column: Any) -> list[Any]:
            values = e.load(queries.data, column)
            raised = e.pick(">", values, e.spread(lows, column))
            return [builder.fsub(values, e.pick("<", raised, e.spread(highs, column)))]

        (sums,) = e.sums(differences, 1, (n_plain, builder.extract_value(low.shape, 1), squared))
        return e.mask(sums, e.load(limits.data, _INT(0)))

    return types.int64(queries, low, high, types.intp, limits, types.intp, squared), emit
