"""Teach numba our arrays, vectors and `primitives`. Only the compiler imports this."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from textcat.runtime.native import primitives

ARRAY_FIELDS = ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")
"""The order in which the entry passes an array."""
SUPPORTED_NUMBA = "install the numba that textcat requires (`pip check` names it)"

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class ForwardArray(types.Array):
    """An array whose indices never count from the end, which saves a test at each access."""

    def __init__(self, dtype: Any, ndim: int, layout: Any = "C") -> None:
        super().__init__(dtype, ndim, layout, name=f"forward({dtype}, {ndim}d, {layout})")

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        plain = super().copy(*arguments, **changes)
        return ForwardArray(plain.dtype, plain.ndim, plain.layout)


@register_model(ForwardArray)
class _ArrayModel(models.ArrayModel):
    def __init__(self, manager: Any, array: ForwardArray) -> None:
        super().__init__(manager, array)
        if list(map(self.get_field_position, ARRAY_FIELDS)) != list(range(self.field_count)):
            raise TypeError(f"this numba lays out an array differently; {SUPPORTED_NUMBA}")


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.UniTuple | types.Tuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index.types])
    return types.uintp if isinstance(index, types.Integer) else index


def _lower_as_unsigned(operation: Any, *others: Any) -> None:
    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        array, index, *rest = call.args
        plain = call.return_type(types.Array.copy(array), _unsigned(index), *rest)
        place = context.cast(builder, values[1], index, _unsigned(index))
        return context.get_function(operation, plain)(builder, (values[0], place, *values[2:]))

    for index in types.Integer, types.BaseTuple:
        lower_builtin(operation, ForwardArray, index, *others)(lower)


_lower_as_unsigned(operator.getitem)
_lower_as_unsigned(operator.setitem, types.Any)


class VectorType(types.Type):
    """A SIMD vector of float32."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"vector{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.width))


class _Call:
    """One call being turned into LLVM instructions."""

    def __init__(self, context: Any, builder: Any, call: Any, values: Any) -> None:
        self.context, self.builder, self.types, self.values = context, builder, call.args, values

    def cast(self, index: int, to: Any) -> Any:
        return self.context.cast(self.builder, self.values[index], self.types[index], to)

    def address(self, of: Any, accessed: bool = True) -> Any:
        """The first argument's element at the second, as a pointer to `of`."""
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        offset = self.cast(1, types.intp)
        if accessed and self.context.enable_boundscheck:
            self._check_bounds(array, offset, self.context.get_abi_sizeof(of))
        return self.builder.bitcast(self.builder.gep(array.data, [offset]), of.as_pointer())

    def _check_bounds(self, array: Any, offset: Any, size: int) -> None:
        builder = self.builder
        room = builder.mul(builder.sub(array.nitems, offset), array.itemsize)
        before, past = (
            builder.icmp_signed("<", offset, _INT64(0)),
            builder.icmp_signed("<", room, _INT64(size)),
        )
        with builder.if_then(builder.or_(before, past)):
            self.context.call_conv.return_user_exc(builder, IndexError, ())

    def operands(self) -> tuple[Any, Any]:
        """The two arguments as vectors; a number fills every lane."""
        left, right = self.values
        if not isinstance(self.types[1], VectorType):
            right = self.filled(left, self.cast(1, types.float32))
        return left, right

    def filled(self, like: Any, number: Any) -> Any:
        first = self.builder.insert_element(like, number, _INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, like.type.count)(None))

    def intrinsic(self, name: str, returns: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
        kind = ir.FunctionType(returns, [value.type for value in values])
        function = self.builder.module.globals.get(name) or ir.Function(self.builder.module, kind, name)
        return self.builder.call(function, values, fastmath=flags)


def _define(function: Any, first: type, arity: int, returns: Any) -> Callable[[Callable[[_Call], Any]], None]:
    """Define `function` for a `first` argument of one class. `returns` is a type, or an argument's index."""

    def result_type(*arguments: Any) -> Any:
        if not isinstance(arguments[0], first):
            return None
        return arguments[returns] if isinstance(returns, int) else returns

    # numba reads the number of arguments from the typer's signature.
    typers: list[Any] = [
        lambda a: result_type(a),
        lambda a, b: result_type(a, b),
        lambda a, b, c: result_type(a, b, c),
    ]

    def register(emit: Callable[[_Call], Any]) -> None:
        type_callable(function)(lambda _context: typers[arity - 1])

        @lower_builtin(function, first, *[types.Any] * (arity - 1))
        def lower(context: Any, *rest: Any) -> Any:
            result = emit(_Call(context, *rest))
            return context.get_dummy_value() if returns is types.none else result

    return register


@_define(primitives.prefetch, types.Array, 2, types.none)
def _prefetch(call: _Call) -> None:
    read, keep, data = _INT32(0), _INT32(3), _INT32(1)
    address = call.address(ir.IntType(8), accessed=False)
    call.intrinsic("llvm.prefetch.p0", ir.VoidType(), address, read, keep, data)


@_define(primitives.load_word, types.Array, 2, types.uint64)
def _load_word(call: _Call) -> Any:
    return call.builder.load(call.address(_INT64), align=1)


@_define(primitives.store_word, types.Array, 3, types.none)
def _store_word(call: _Call) -> None:
    call.builder.store(call.cast(2, types.uint64), call.address(_INT64), align=1)


@_define(primitives.places_of, types.Array, 3, types.uint64)
def _places_of(call: _Call) -> Any:
    block = call.builder.load(call.address(ir.VectorType(ir.IntType(8), 64)), align=1)
    equal = call.builder.icmp_unsigned("==", block, call.filled(block, call.cast(2, types.uint8)))
    return call.builder.bitcast(equal, _INT64)


@_define(primitives.slot_of, types.Integer, 2, types.int64)
def _slot_of(call: _Call) -> Any:
    builder, half, factor = call.builder, _INT64(32), _INT64(_GOLDEN_RATIO)
    mixed = builder.mul(call.cast(0, types.uint64), factor)
    mixed = builder.mul(builder.xor(mixed, builder.lshr(mixed, half)), factor)
    return builder.lshr(builder.mul(builder.lshr(mixed, half), call.cast(1, types.uint64)), half)


@_define(primitives.trailing_zeros, types.Integer, 1, types.int64)
def _trailing_zeros(call: _Call) -> Any:
    return call.builder.cttz(call.cast(0, types.uint64), ir.IntType(1)(0))


@_define(primitives.load, types.Array, 3, 2)
def _load(call: _Call) -> Any:
    floats = call.values[2].type
    if call.types[0].dtype == types.float32:
        return call.builder.load(call.address(floats), align=4)
    small = call.builder.load(call.address(ir.VectorType(ir.IntType(8), floats.count)), align=1)
    return call.builder.sitofp(small, floats)


@_define(primitives.store, types.Array, 3, types.none)
def _store(call: _Call) -> None:
    call.builder.store(call.values[2], call.address(call.values[2].type), align=4)


@_define(primitives.maximum, VectorType, 2, 0)
def _maximum(call: _Call) -> Any:
    left, right = call.operands()
    return call.builder.select(call.builder.fcmp_ordered(">", left, right), left, right)


@_define(primitives.largest, VectorType, 1, types.float32)
def _largest(call: _Call) -> Any:
    name = f"llvm.vector.reduce.fmax.v{call.types[0].width}f32"
    return call.intrinsic(name, ir.FloatType(), call.values[0], flags=("nnan",))


@_define(primitives.lanes_above, VectorType, 2, types.uint64)
def _lanes_above(call: _Call) -> Any:
    above = call.builder.fcmp_ordered(">", *call.operands())
    return call.builder.zext(call.builder.bitcast(above, ir.IntType(call.types[0].width)), _INT64)


@_define(primitives.lane_sum, VectorType, 1, types.float32)
def _lane_sum(call: _Call) -> Any:
    name = f"llvm.vector.reduce.fadd.v{call.types[0].width}f32"
    return call.intrinsic(name, ir.FloatType(), ir.FloatType()(0), call.values[0], flags=("reassoc",))


@_define(len, VectorType, 1, types.int64)
def _width(call: _Call) -> Any:
    return _INT64(call.types[0].width)


@_define(operator.getitem, VectorType, 2, types.float32)
def _lane(call: _Call) -> Any:
    return call.builder.extract_element(call.values[0], call.cast(1, types.int64))


def _define_arithmetic(name: str, instruction: str) -> None:
    for function in getattr(operator, name), getattr(operator, "i" + name):
        _define(function, VectorType, 2, 0)(
            lambda call: getattr(call.builder, instruction)(*call.operands(), flags=("contract",))
        )


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define_arithmetic(_name, _instruction)
