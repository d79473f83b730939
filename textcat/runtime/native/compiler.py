"""Compile one kernel to an object file that needs nothing of numba's at run time."""

import operator
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.extending import lower_builtin, models, register_model

from textcat.runtime.native.entry import BODY, entry_module
from textcat.runtime.native.lowering import VectorType

_FLAGS: dict[str, Any] = {
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_RUNTIME_PREFIXES = ("NRT_", "numba_")


def compile_kernel(
    function: Callable[..., Any], parameters: Sequence[tuple[str, int]], machine: Any, entry_name: str
) -> bytes:
    """Object code that exports the kernel's `entry` under this name, and nothing else."""
    kinds = tuple(_numba_type(*each) for each in parameters)
    jitted = _jitted(function)
    jitted.compile((types.float64 if function.__annotations__["return"] else types.none)(*kinds))
    module = llvm.parse_assembly(jitted.inspect_llvm(kinds))
    module.get_function(jitted.overloads[kinds].fndesc.llvm_func_name).name = BODY
    module.link_in(llvm.parse_assembly(entry_module(entry_name, parameters)))
    for each in *module.functions, *module.global_variables:
        if not each.is_declaration and each.name != entry_name:
            each.linkage = "internal"
    _drop_unreachable(module, machine)
    if needed := [each.name for each in module.functions if each.name.startswith(_RUNTIME_PREFIXES)]:
        raise TypeError(f"kernel {function.__name__} needs numba's runtime: {', '.join(needed)}")
    return machine.emit_object(module)


def _jitted(function: Any) -> Any:
    """The function under numba, with the `@inline` functions that it names likewise."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType) and hasattr(names[name], "inline"):
            names[name] = _jitted(names[name])
    return numba.njit(FunctionType(function.__code__, names), **_FLAGS)


def _drop_unreachable(module: Any, machine: Any) -> None:
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_strip_dead_prototype_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _numba_type(name: str, size: int) -> Any:
    if name == "lanes":
        return VectorType(size)
    return ForwardArray(getattr(types, name), size) if size else getattr(types, name)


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
