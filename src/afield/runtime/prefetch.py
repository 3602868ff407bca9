"""Lets a kernel ask for a row early, since a random row of a large table is slow to arrive."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 8  # how many steps early a row is worth asking for

_LINE_BYTES = 64
_FOR_READING, _KEEP_CLOSE, _DATA = 0, 3, 1


@intrinsic
def _prefetch(_: Any, table: Any, row: Any) -> Any:
    """Start to load `table[row]` into the cache. It is only a hint, so any row is safe."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array = context.make_array(table)(context, builder, values[0])
        width = builder.extract_value(array.strides, 0)
        bytes_ = builder.bitcast(array.data, cgutils.voidptr_t)
        first = builder.gep(bytes_, [builder.mul(values[1], width)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        how = [cgutils.int32_t(flag) for flag in (_FOR_READING, _KEEP_CLOSE, _DATA)]
        lines = cgutils.for_range_slice(builder, width.type(0), width, width.type(_LINE_BYTES))
        with lines as (offset, _count):
            builder.call(hint, [builder.gep(first, [offset]), *how])

    return types.none(table, types.intp), build


prefetch: Callable[..., None] = _prefetch  # As a kernel calls it: prefetch(table, row).
