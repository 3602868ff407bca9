"""Vectors of sixteen float32s, and squares of 16 by 16, as plain values inside a kernel.

A vector has `+ - * /` with vectors and numbers, and `vector[lane]`.
Numba leaves loops as short as these unvectorised. Written as LLVM vectors they use whatever SIMD
instructions the machine has, and stay in registers.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

# For annotations. These values exist only inside kernels.
Vector = Any
Square = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_SQUARE = ir.ArrayType(_VECTOR, LANES)
_INDEX = ir.IntType(32)
_FUSED = ("contract",)


class _Lanes(types.Type):
    pass


_vector, _square = _Lanes("vector"), _Lanes("square")
_table = types.Array(types.float32, 2, "C", readonly=True)
register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(
        manager, kind, _VECTOR if kind == _vector else _SQUARE
    )
)


def _operation(result: Any, *takes: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that emits LLVM instructions into one that kernels can call."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = [
                cgutils.create_struct_proxy(kind)(context, builder, value).data
                if kind == _table
                else value
                for kind, value in zip(takes, values, strict=True)
            ]
            return emit(builder, *given)

        typed = result(*takes), build
        shapes: list[Any] = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
        return intrinsic(shapes[len(takes) - 1])

    return define


@_operation(_vector, _table, types.intp)
def load(builder: Any, table: Any, row: Any) -> Any:
    """`table[row]`, from a C-ordered float32 table of `LANES` columns. Rows do not wrap round."""
    return builder.load(_address(builder, table, row), align=4, typ=_VECTOR)


@_operation(types.none, _table, types.intp, _vector)
def store(builder: Any, table: Any, row: Any, vector: Any) -> None:
    """`table[row] = vector`."""
    builder.store(vector, _address(builder, table, row), align=4)


@_operation(_vector, types.float32)
def filled(builder: Any, number: Any) -> Any:
    """The number in every lane."""
    return _filled(builder, number)


def _vector_of(_: Any, numbers: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _VECTOR(None)
        for lane, kind in enumerate(numbers):
            number = builder.extract_value(values[0], lane)
            number = context.cast(builder, number, kind, types.float32)
            vector = builder.insert_element(vector, number, _INDEX(lane))
        return vector

    return _vector(numbers), build


# A tuple of numbers in the first lanes, and zeros in the rest.
vector_of: Callable[..., Vector] = intrinsic(_vector_of)


@_operation(_vector, _vector, _vector)
def joined(builder: Any, left: Any, right: Any) -> Any:
    """The first half of one, and then the first half of the other."""
    half = range(LANES // 2)
    return _shuffled(builder, left, [*half, *(LANES + lane for lane in half)], right)


@_operation(_vector, _vector, _vector)
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_operation(_vector, _vector)
def root(builder: Any, vector: Any) -> Any:
    return _call(builder, "sqrt", vector)


@_operation(types.float32, _vector, _vector)
def dot(builder: Any, left: Any, right: Any) -> Any:
    sums, half = builder.fmul(left, right), LANES // 2
    while half:
        swapped = _shuffled(builder, sums, [lane ^ half for lane in range(LANES)])
        sums, half = builder.fadd(sums, swapped), half // 2
    return builder.extract_element(sums, _INDEX(0))


@_operation(_square, _vector)
def diagonal_square(builder: Any, vector: Any) -> Any:
    """`np.diag(vector)`."""
    return _of_rows(builder, [_put(builder, _VECTOR(None), at, vector) for at in range(LANES)])


@_operation(_vector, _square)
def diagonal(builder: Any, square: Any) -> Any:
    """`np.diag(square)`."""
    found = _VECTOR(None)
    for lane, row in enumerate(_rows(builder, square)):
        found = _put(builder, found, lane, row)
    return found


@_operation(_square, _square)
def sizes(builder: Any, square: Any) -> Any:
    """`np.abs(square)`."""
    return _of_rows(builder, [_call(builder, "fabs", row) for row in _rows(builder, square)])


@_operation(_vector, _vector, _square)
def times(builder: Any, vector: Any, square: Any) -> Any:
    """`vector @ square`, in four running sums that do not wait for each other."""
    terms = _scaled(builder, vector, _rows(builder, square))
    add = partial(builder.fadd, flags=_FUSED)
    sums = [reduce(add, terms[first::4]) for first in range(4)]
    return add(add(sums[0], sums[1]), add(sums[2], sums[3]))


@_operation(_square, _square, _vector, _vector)
def less_outer(builder: Any, square: Any, left: Any, right: Any) -> Any:
    """`square - np.outer(left, right)`."""
    pairs = zip(_rows(builder, square), _scaled(builder, left, [right] * LANES), strict=True)
    return _of_rows(builder, [builder.fsub(row, less, flags=_FUSED) for row, less in pairs])


def _address(builder: Any, table: Any, row: Any) -> Any:
    first = builder.gep(table, [builder.mul(row, row.type(LANES))])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, lanes: list[int], other: Any = None) -> Any:
    pattern = ir.Constant(ir.VectorType(_INDEX, LANES), lanes)
    return builder.shuffle_vector(vector, vector if other is None else other, pattern)


def _filled(builder: Any, number: Any) -> Any:
    return _shuffled(builder, builder.insert_element(_VECTOR(None), number, _INDEX(0)), [0] * LANES)


def _put(builder: Any, vector: Any, lane: int, source: Any) -> Any:
    return _shuffled(builder, vector, [at + LANES * (at == lane) for at in range(LANES)], source)


def _scaled(builder: Any, factors: Any, rows: list[Any]) -> list[Any]:
    return [
        builder.fmul(_shuffled(builder, factors, [lane] * LANES), row, flags=_FUSED)
        for lane, row in enumerate(rows)
    ]


def _rows(builder: Any, square: Any) -> list[Any]:
    return [builder.extract_value(square, lane) for lane in range(LANES)]


def _of_rows(builder: Any, rows: list[Any]) -> Any:
    return cgutils.pack_array(builder, rows)


def _call(builder: Any, name: str, vector: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [vector])


def _define(symbol: Any, instruction: str) -> None:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == _vector
            else _filled(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return getattr(builder, instruction)(*vectors, flags=_FUSED)

    type_callable(symbol)(lambda _: lambda a, b: _vector if _vector in (a, b) else None)
    for kinds in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        lower_builtin(symbol, *kinds)(build)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)

type_callable(operator.getitem)(lambda _: lambda a, lane: types.float32 if a == _vector else None)
lower_builtin(operator.getitem, _Lanes, types.Integer)(
    lambda context, builder, signature, values: builder.extract_element(*values)
)
