"""Compile one kernel to an object file that needs nothing of numba's at run time.

numba compiles the body, and `_Entry` calls it by numba's calling convention. That convention is not public,
so each body is checked against the call before the two are linked.
"""

import importlib
import marshal
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types

from textcat.runtime.native.lowering import SUPPORTED_NUMBA, ForwardArray, VectorType
from textcat.runtime.native.request import Parameter, Request, Source

_FLAGS: dict[str, Any] = {
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_RUNTIME_PREFIXES = ("NRT_", "numba_")
_BODY = "textcat_kernel_body"
"""What the entry calls: `int32 body(double *retptr, void **excinfo, flattened arguments...)`."""
_SMALL_BYTES = 1 << 15
"""With less in its arrays, a kernel keeps the GIL: getting that back can take longer than the work."""

_POINTER, _I32, _I64, _DOUBLE = ir.PointerType(), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_BUFFER = ir.LiteralStructType([_POINTER, _POINTER, _I64, _I64, _I32, _I32, *[_POINTER] * 5])
_DATA, _BYTES, _ITEM_SIZE, _SHAPE, _STRIDES = 0, 2, 3, 7, 8
_C_CONTIGUOUS = 0x38


def compile_kernel(request: Request, machine: Any) -> bytes:
    """Object code that exports the kernel's entry under the request's name, and nothing else."""
    kinds = tuple(_numba_type(*each) for each in request.parameters)
    jitted = _jitted(request.source, request.check_bounds, _BODY)
    jitted.compile((types.float64 if request.returns_number else types.none)(*kinds))
    module = llvm.parse_assembly(jitted.inspect_llvm(kinds))
    entry = llvm.parse_assembly(str(_Entry(request.name, request.parameters).module))
    _checked_body(module, entry.get_function(_BODY)).name = _BODY
    module.link_in(entry)
    for each in *module.functions, *module.global_variables:
        if not each.is_declaration and each.name != request.name:
            each.linkage = "internal"
    _drop_unreachable(module, machine)
    if needed := [each.name for each in module.functions if each.name.startswith(_RUNTIME_PREFIXES)]:
        raise TypeError(f"it needs numba's runtime: {', '.join(needed)}")
    return machine.emit_object(module)


def _jitted(source: Source, check_bounds: bool, name: str) -> Any:
    """The function under numba, with the `@inline` functions that it names likewise."""
    names: dict[str, Any] = {key: importlib.import_module(module) for key, module in source.modules.items()}
    for key, value in source.values.items():
        names[key] = _jitted(value, check_bounds, key) if isinstance(value, Source) else value
    function = FunctionType(marshal.loads(source.code), {**names, "__name__": __name__})
    function.__qualname__ = name
    return numba.njit(function, boundscheck=check_bounds, **_FLAGS)


def _checked_body(module: Any, assumed: Any) -> Any:
    """The kernel's function in numba's module. LLVM would link it with a call of any other signature."""
    bodies = [each for each in module.functions if _BODY in each.name and not each.is_declaration]
    found = [(str(each.global_value_type), [value.name for value in each.arguments][:2]) for each in bodies]
    if found != [(str(assumed.global_value_type), ["retptr", "excinfo"])]:
        raise TypeError(f"numba {numba.__version__} has another calling convention; {SUPPORTED_NUMBA}")
    return bodies[0]


def _drop_unreachable(module: Any, machine: Any) -> None:
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_strip_dead_prototype_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _numba_type(name: str, size: int) -> Any:
    if name == "lanes":
        return VectorType(size)
    return ForwardArray(getattr(types, name), size) if size else getattr(types, name)


class _Entry(ir.IRBuilder):
    """The function by which Python enters a kernel: `double entry(PyObject *arguments)`.

    It unpacks a tuple through Python's stable C interface, which takes a twentieth of the time that ctypes
    would. The caller has checked the types. Whatever else is wrong, it reports as a Python exception.
    """

    def __init__(self, name: str, parameters: Sequence[Parameter]) -> None:
        function = ir.Function(ir.Module(), ir.FunctionType(_DOUBLE, [_POINTER]), name)
        super().__init__(function.append_basic_block())
        self._done = function.append_basic_block()
        self._result, self._exception = self._zeroed(_DOUBLE), self._zeroed(_POINTER)
        self._buffers = {
            n: self._zeroed(_BUFFER) for n, (kind, ndim) in enumerate(parameters) if ndim and kind != "lanes"
        }
        self._bytes = _I64(0)
        self._run([value for n, each in enumerate(parameters) for value in self._unpack(n, *each)])

    def _unpack(self, position: int, kind: str, ndim: int) -> list[Any]:
        """An argument as numba takes it."""
        if kind == "lanes":
            return [ir.VectorType(ir.FloatType(), ndim)(None)]
        item = self._call("PyTuple_GetItem", _POINTER, self.function.args[0], _I64(position))
        if ndim:
            return self._array(item, self._buffers[position], ndim)
        reader, returns = ("PyFloat_AsDouble", _DOUBLE) if kind == "float64" else ("PyLong_AsLongLong", _I64)
        return [self._checked(self._call(reader, returns, item))]

    def _run(self, arguments: list[Any]) -> None:
        """Call the body, and let go of the arrays."""
        state = self._zeroed(_POINTER)
        large = self.icmp_signed(">=", self._bytes, _I64(_SMALL_BYTES))
        with self.if_then(large):
            self.store(self._call("PyEval_SaveThread", _POINTER), state)
        raised = self._call(_BODY, _I32, self._result, self._exception, *arguments)
        with self.if_then(large):
            self._call("PyEval_RestoreThread", ir.VoidType(), self.load(state, typ=_POINTER))
        with self.if_then(self.icmp_signed("!=", raised, _I32(0))):
            self._call("PyErr_BadInternalCall", ir.VoidType())
        self.branch(self._done)
        self.position_at_end(self._done)
        for buffer in self._buffers.values():
            self._call("PyBuffer_Release", ir.VoidType(), buffer)  # does nothing to one that is still zeros
        self.ret(self.load(self._result, typ=_DOUBLE))

    def _array(self, item: Any, buffer: Any, ndim: int) -> list[Any]:
        self._checked(self._call("PyObject_GetBuffer", _I32, item, buffer, _I32(_C_CONTIGUOUS)))
        fields = self.load(buffer, typ=_BUFFER)
        data, size, item_size, shape, strides = (
            self.extract_value(fields, n) for n in (_DATA, _BYTES, _ITEM_SIZE, _SHAPE, _STRIDES)
        )
        self._bytes = self.add(self._bytes, size)
        extents = [
            self.load(self.gep(numbers, [_I64(n)], source_etype=_I64), typ=_I64)
            for numbers in (shape, strides)
            for n in range(ndim)
        ]
        return [_POINTER(None), _POINTER(None), self.sdiv(size, item_size), item_size, data, *extents]

    def _checked(self, value: Any) -> Any:
        with self.if_then(self.icmp_unsigned("!=", self._call("PyErr_Occurred", _POINTER), _POINTER(None))):
            self.branch(self._done)
        return value

    def _zeroed(self, kind: Any) -> Any:
        place = self.alloca(kind)
        place.type = _POINTER  # older llvmlite would write `ptr*`, which LLVM refuses
        self.store(kind(None), place)
        return place

    def _call(self, name: str, returns: Any, *arguments: Any) -> Any:
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(returns, [each.type for each in arguments]), name)
        return self.call(self.module.globals[name], arguments)
