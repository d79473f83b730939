"""The function by which Python enters a kernel: `double entry(PyObject *arguments)`, in LLVM's language.

It unpacks a tuple through Python's stable C interface, which takes a twentieth of the time that ctypes
would. The caller has checked the types. Whatever else is wrong, it reports as a Python exception.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

BODY = "body"
"""What it calls: numba's `int32 body(double *result, void **exception, flattened arguments...)`."""
SMALL_BYTES = 1 << 15
"""With less in its arrays, a kernel keeps the GIL: getting that back can take longer than the work."""

_POINTER, _I32, _I64, _DOUBLE = ir.PointerType(), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_BUFFER = ir.LiteralStructType([_POINTER, _POINTER, _I64, _I64, _I32, _I32, *[_POINTER] * 5])
_DATA, _BYTES, _ITEM_SIZE, _SHAPE, _STRIDES = 0, 2, 3, 7, 8
_C_CONTIGUOUS = 0x38


def entry_module(name: str, parameters: Sequence[tuple[str, int]]) -> str:
    entry = _Entry(name, parameters)
    entry.run([value for n, each in enumerate(parameters) for value in entry.unpack(n, *each)])
    return str(entry.module)


class _Entry(ir.IRBuilder):
    def __init__(self, name: str, parameters: Sequence[tuple[str, int]]) -> None:
        function = ir.Function(ir.Module(), ir.FunctionType(_DOUBLE, [_POINTER]), name)
        super().__init__(function.append_basic_block())
        self._done = function.append_basic_block()
        self._result, self._exception = self._zeroed(_DOUBLE), self._zeroed(_POINTER)
        self._buffers = {
            n: self._zeroed(_BUFFER) for n, (kind, ndim) in enumerate(parameters) if ndim and kind != "lanes"
        }
        self._bytes = _I64(0)

    def unpack(self, position: int, kind: str, ndim: int) -> list[Any]:
        """An argument as numba takes it."""
        if kind == "lanes":
            return [ir.VectorType(ir.FloatType(), ndim)(None)]
        item = self._call("PyTuple_GetItem", _POINTER, self.function.args[0], _I64(position))
        if ndim:
            return self._array(item, self._buffers[position], ndim)
        reader, returns = ("PyFloat_AsDouble", _DOUBLE) if kind == "float64" else ("PyLong_AsLongLong", _I64)
        return [self._checked(self._call(reader, returns, item))]

    def run(self, arguments: list[Any]) -> None:
        """Call the body, and let go of the arrays."""
        state = self._zeroed(_POINTER)
        large = self.icmp_signed(">=", self._bytes, _I64(SMALL_BYTES))
        with self.if_then(large):
            self.store(self._call("PyEval_SaveThread", _POINTER), state)
        raised = self._call(BODY, _I32, self._result, self._exception, *arguments)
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
