"""Ask for memory before it is read. A long log's timelines are far larger than any cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# Rows between the request and the use.
AHEAD = 16


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """The item at a flat index of a contiguous array. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        whole = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        # For reading, into every level of the data cache.
        builder.call(function, [address, whole(0), whole(3), whole(1)])

    return types.void(array, types.int64), generate
