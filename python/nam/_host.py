"""Arrays in the host's memory: viewing them through NumPy, and making them dense."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

HostArray = NDArray[Any]


def _exports_as_writable(tensor: Any) -> bool:
    """DLPack's first version has no flag for read-only data, and producers refuse to export such data that way."""
    try:
        tensor.__dlpack__()
    except BufferError:
        return False
    return True


def _from_dlpack(tensor: Any) -> HostArray:
    view = np.from_dlpack(tensor)
    if view.flags.writeable or not _exports_as_writable(tensor):
        return view
    interface = view.__array_interface__
    return np.asarray(SimpleNamespace(__array_interface__=interface | {"data": (interface["data"][0], False)}, of=view))


def view_of(value: Any, subject: str) -> HostArray | None:
    """NumPy's view of the same memory, or None if the value is no array."""
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):  # it takes long to import
        raise TypeError(f"{subject} is a masked array, whose mask a nam would not see; pass its .filled() or its .data")
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        if hasattr(value, "__dlpack__"):
            return _from_dlpack(value)
        try:
            buffer = memoryview(value)
        except TypeError:
            return None
        return np.asarray(buffer)
    except (BufferError, RuntimeError, ValueError) as error:
        raise TypeError(f"{subject} cannot be shared with the CPU as it is: {error}") from error


def raw(array: HostArray) -> HostArray:
    """NumPy copies only the fields of a struct, and a dtype need not name every byte that matters."""
    return array.view(f"V{array.itemsize}") if array.dtype.names and array.itemsize else array


def dense_copy(array: HostArray, align: int = 1) -> HostArray:
    memory = np.empty(array.nbytes + align, np.uint8)
    copy: HostArray = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % align)
    raw(copy)[...] = raw(array)
    return copy


def _layout(array: HostArray) -> tuple[object, ...]:
    return array.ctypes.data, array.shape, array.strides, array.dtype


class Staging:
    """The host's arrays of one call. Those that are strided or misaligned are copied there and back."""

    def __init__(self) -> None:
        self._copies: dict[tuple[object, ...], HostArray] = {}
        self._outputs: list[tuple[str, HostArray, HostArray]] = []

    def add(self, subject: str, array: HostArray, align: int, is_written: bool) -> HostArray:
        """Gives the array that the device is to use."""
        if is_written and not array.flags.writeable:
            raise TypeError(f"{subject} is an output, but the array is read only")
        dense = array
        if not array.flags.c_contiguous or array.ctypes.data % align:
            if _layout(array) not in self._copies:
                self._copies[_layout(array)] = dense_copy(array, align)
            dense = self._copies[_layout(array)]
        if is_written:
            self._check_apart(subject, array, dense)
            self._outputs.append((subject, array, dense))
        return dense

    def _check_apart(self, subject: str, array: HostArray, dense: HostArray) -> None:
        """libnam cannot see that the originals of copies overlap."""
        for other_subject, other, other_dense in self._outputs:
            is_copied = dense is not array or other_dense is not other
            if is_copied and dense is not other_dense and np.shares_memory(array, other):
                raise Error(1007, f"{other_subject} and {subject} overlap, and both are writable")

    def copy_back(self) -> None:
        for _, array, dense in self._outputs:
            if dense is not array:
                raw(array)[...] = raw(dense)
