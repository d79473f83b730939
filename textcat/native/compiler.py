"""Compile one kernel to an object file that needs nothing of numba's at run time."""

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types

from textcat.native.entry import BODY, entry_module
from textcat.native.indexing import ForwardArray
from textcat.native.lowering import VectorType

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
