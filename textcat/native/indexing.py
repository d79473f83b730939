"""Arrays whose indices never count from the end, which spares a test and an addition at every access."""

import operator
from typing import Any

from numba import types
from numba.extending import lower_builtin, models, register_model


class ForwardArray(types.Array):
    def __init__(self, dtype: Any, ndim: int, layout: Any = "C") -> None:
        super().__init__(dtype, ndim, layout, name=f"forward({dtype}, {ndim}d, {layout})")

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        plain = super().copy(*arguments, **changes)
        return ForwardArray(plain.dtype, plain.ndim, plain.layout)


register_model(ForwardArray)(models.ArrayModel)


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
