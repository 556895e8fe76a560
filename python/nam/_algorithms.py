"""libnam's algorithms.

Each takes arrays in the host's memory or on a device, and treats them as flat, except for matmul. If any input is on a
device, the result is an Array there, and nothing waits. Otherwise it is NumPy's. `out` takes the result instead.
"""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, zeros
from ._host import HostArray, Staging, view_of
from ._types import bfloat16

Operation = Literal["sum", "min", "max"]
Operand = Array | HostArray

# These follow nam_op, nam_number_ and nam_scalar_.
_OPERATIONS = {"sum": 0, "min": 1, "max": 2}
_NUMBERS = {np.dtype(f"{letter}{size}"): number for number, letter in enumerate("uif") for size in (4, 8)}
_SCALARS = {np.dtype("f4"): 1, np.dtype("f2"): 2, bfloat16: 3, np.dtype("f8"): 4, np.dtype("i1"): 5, np.dtype("i4"): 6}


class _Call:
    """The arrays of one algorithm."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._inputs: list[Operand] = []
        self._arrays: dict[int, tuple[object, bool, int]] = {}
        self._staging = Staging()

    def _add(self, name: str, value: Any, is_written: bool) -> Operand:
        subject = f"argument `{name}` of `{self._name}`"
        array = value if isinstance(value, Array) else view_of(value, subject)
        if array is None or array.dtype.hasobject:
            raise TypeError(f"{subject} must be an array of plain data, not {type(value).__name__}")
        if isinstance(array, Array):
            self._arrays[id(array)] = (array, is_written, array.dtype.itemsize)
            return array
        view = array.view()  # so that it has an id of its own
        dense = self._staging.add(subject, view, math.gcd(view.itemsize, 16), is_written)
        self._arrays[id(view)] = (dense, is_written, view.itemsize)
        return view

    def input(self, name: str, value: Any) -> Operand:
        self._inputs.append(self._add(name, value, False))
        return self._inputs[-1]

    def output(self, name: str, out: Any, shape: tuple[int, ...], dtype: DTypeLike) -> Operand:
        if out is None:
            devices = [each.device for each in self._inputs if isinstance(each, Array)]
            out = zeros(shape, dtype, devices[0]) if devices else np.zeros(shape, dtype)
        array = self._add(name, out, True)
        self.require(name, array, array.dtype == dtype, str(np.dtype(dtype)))
        return array

    def require(self, name: str, array: Operand, holds: bool, wanted: str) -> None:
        if not holds:
            raise TypeError(f"argument `{name}` of `{self._name}` must hold {wanted}, not {array.dtype}")

    def number(self, name: str, array: Operand) -> int:
        self.require(name, array, array.dtype in _NUMBERS, "32- or 64-bit integers or floats")
        return _NUMBERS[array.dtype]

    def run(self, function: str, arrays: tuple[Operand, ...], *numbers: int) -> None:
        _core.run(function, tuple(self._arrays[id(array)] for array in arrays), numbers, b"")
        self._staging.copy_back()


def _operation(name: str) -> int:
    if name not in _OPERATIONS:
        raise ValueError(f'the operation is "sum", "min" or "max", not {name!r}')
    return _OPERATIONS[name]


def _result(made: Operand, out: Any) -> Any:
    if out is not None:
        return out
    return made[()] if isinstance(made, np.ndarray) and not made.shape else made


def reduce(values: Any, op: Operation = "sum", *, out: Any = None) -> Any:
    """Combines all the values. The result has the same bits on every device."""
    call = _Call("reduce")
    source = call.input("values", values)
    number = call.number("values", source)
    made = call.output("out", out, (), source.dtype)
    call.run("reduce", (made, source), number, _operation(op))
    return _result(made, out)


def dot(a: Any, b: Any, *, out: Any = None) -> Any:
    """The sum of the products of the elements."""
    call = _Call("dot")
    first, second = call.input("a", a), call.input("b", b)
    number = call.number("a", first)
    call.require("b", second, second.dtype == first.dtype, str(first.dtype))
    made = call.output("out", out, (), first.dtype)
    call.run("dot", (made, first, second), number)
    return _result(made, out)


def _extreme(name: str, values: Any, out: Any) -> Any:
    call = _Call(name)
    source = call.input("values", values)
    number = call.number("values", source)
    made = call.output("out", out, (), np.uint64)
    call.run("extreme", (made, source), number, name == "argmin")
    return _result(made, out)


def argmax(values: Any, *, out: Any = None) -> Any:
    """The place of the first greatest value, passing over NaN; the length if there is none."""
    return _extreme("argmax", values, out)


def argmin(values: Any, *, out: Any = None) -> Any:
    """The place of the first least value, passing over NaN; the length if there is none."""
    return _extreme("argmin", values, out)


def scan(values: Any, op: Operation = "sum", *, exclusive: bool = False, out: Any = None) -> Any:
    """Element i combines the values up to i, or with `exclusive` those before it."""
    call = _Call("scan")
    source = call.input("values", values)
    number = call.number("values", source)
    made = call.output("out", out, (source.size,), source.dtype)
    call.run("scan", (made, source), number, _operation(op), bool(exclusive))
    return _result(made, out)


def sort(keys: Any, *, out: Any = None) -> Any:
    """The keys in rising order. `out` may be `keys`."""
    call = _Call("sort")
    source = call.input("keys", keys)
    number = call.number("keys", source)
    made = call.output("out", out, (source.size,), source.dtype)
    call.run("sort", (made, source), number)
    return _result(made, out)


def sort_pairs(keys: Any, values: Any, *, out: tuple[Any, Any] = (None, None)) -> tuple[Any, Any]:
    """The keys in rising order, and the values that went with them. The sort is stable."""
    call = _Call("sort_pairs")
    source, carried = call.input("keys", keys), call.input("values", values)
    number = call.number("keys", source)
    call.require("values", carried, carried.dtype.itemsize % 4 == 0, "elements of a multiple of 4 bytes")
    made = call.output("out[0]", out[0], (source.size,), source.dtype)
    moved = call.output("out[1]", out[1], (carried.size,), carried.dtype)
    call.run("sort", (made, source, moved, carried), number)
    return _result(made, out[0]), _result(moved, out[1])


def compact(values: Any, keep: Any, *, out: tuple[Any, Any] = (None, None)) -> tuple[Any, Any]:
    """An array as long as `values` that starts with those for which `keep` is true, and their count."""
    call = _Call("compact")
    source, flags = call.input("values", values), call.input("keep", keep)
    call.require("keep", flags, flags.dtype.itemsize == 1, "bools or bytes")
    made = call.output("out[0]", out[0], (source.size,), source.dtype)
    count = call.output("out[1]", out[1], (), np.uint64)
    call.run("compact", (made, count, source, flags))
    return _result(made, out[0]), _result(count, out[1])


def histogram(keys: Any, bins: int, *, out: Any = None) -> Any:
    """For each k below `bins`, the number of keys that equal k, as uint32."""
    call = _Call("histogram")
    source = call.input("keys", keys)
    call.require("keys", source, source.dtype in (np.uint8, np.uint32, np.int32), "uint8 or 32-bit integers")
    made = call.output("out", out, (bins,), np.uint32)
    if made.size != bins:
        raise ValueError(f"`out` has {made.size} elements, and not {bins}")
    call.run("histogram", (made, source))
    return _result(made, out)


def _scalar(array: Operand) -> int:
    return _SCALARS.get(bfloat16 if array.dtype.name == "bfloat16" else array.dtype, 0)


def matmul(
    a: Any,
    b: Any,
    *,
    out: Any = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    accumulate: bool = False,
    fast: bool = False,
) -> Any:
    """a @ b, over the last two axes; any others must be equal. With `accumulate`, it is added to `out`.

    float32, float16 and bfloat16 give float32, float64 gives float64, and int8 gives int32. The result has the same
    bits on every device, unless `fast` allows matrix units and any order of addition.
    """
    call = _Call("matmul")
    left, right = call.input("a", a), call.input("b", b)
    dtype = {"float64": "f8", "int8": "i4"}.get(left.dtype.name, "f4")
    call.require("a", left, 0 < _scalar(left) < _SCALARS[np.dtype("i4")], "floats or int8")
    is_pair = right.dtype == left.dtype or (dtype == "f4" and 0 < _scalar(right) <= _SCALARS[bfloat16])
    call.require("b", right, is_pair, str(left.dtype))
    if min(left.ndim, right.ndim) < 2:
        raise ValueError(f"matmul takes matrices, not the shapes {left.shape} and {right.shape}")
    m, k = left.shape[:-3:-1] if transpose_a else left.shape[-2:]
    depth, n = right.shape[:-3:-1] if transpose_b else right.shape[-2:]
    batch = left.shape[:-2]
    if k != depth or batch != right.shape[:-2]:
        raise ValueError(f"the shapes {left.shape} and {right.shape} do not make a product")
    made = call.output("out", out, (*batch, m, n), dtype)
    if made.shape != (*batch, m, n):
        raise ValueError(f"`out` has the shape {made.shape}, and not {(*batch, m, n)}")
    if made.size:
        types = map(_scalar, (made, left, right))
        options = map(bool, (transpose_a, transpose_b, accumulate))
        call.run("matmul", (made, left, right), bool(fast), *types, m, n, k, *options, math.prod(batch))
    return _result(made, out)
