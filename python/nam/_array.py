"""Arrays that stay on a device."""

import contextlib
import gc
import math
import operator
from collections.abc import Iterable
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._device import Device
from ._errors import Error
from ._flow import current_device, is_recording
from ._host import HostArray, dense_copy, view_of
from ._types import Dtype

Shape = SupportsIndex | Iterable[SupportsIndex]

# A read returns these until a wait has.
_FAULTS = (3001, 3003, 4001, 4002, 4003)


def _lengths(shape: Shape) -> tuple[int, ...]:
    return tuple(map(operator.index, shape)) if isinstance(shape, Iterable) else (operator.index(shape),)


class Array(_core.Vector):
    """A dense array in a device's memory, from array() or zeros(). It is freed when it is collected."""

    __slots__ = ("__weakref__", "_shape")
    _shape: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axis has no length")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def numpy(self) -> HostArray:
        """Waits for the work that writes the array, and returns a copy. Raises a fault of any launch so far."""
        host = np.empty(self._shape, self.dtype)
        try:
            self._read(host)
        except Error as error:
            if error.code in _FAULTS:
                with contextlib.suppress(Error):
                    self.device.wait()
            raise
        return host

    def item(self) -> Any:
        """The only element, as a Python value."""
        return self.numpy().item()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise ValueError("the host can have only a copy of an array that is on a device")
        return np.asarray(self.numpy(), dtype)

    def _view(self, offset: int, shape: tuple[int, ...], dtype: Dtype) -> Self:
        part = self._part(dtype, offset, math.prod(shape) * dtype.itemsize)
        part._shape = shape
        return part

    def __getitem__(self, key: SupportsIndex | slice) -> Self:
        """A view of one row, or of a run of them."""
        if isinstance(key, tuple) or (isinstance(key, slice) and key.step not in (None, 1)):
            raise IndexError("an array on a device is dense: index its first axis, without a step")
        rows, rest = range(len(self))[key], self._shape[1:]
        row_bytes = math.prod(rest) * self.dtype.itemsize
        if isinstance(rows, int):
            return self._view(rows * row_bytes, rest, self.dtype)
        return self._view(rows.start * row_bytes, (len(rows), *rest), self.dtype)

    def __setitem__(self, key: SupportsIndex | slice, values: Any) -> None:
        if np.isscalar(values):
            self[key].fill(values)
        else:
            self[key].write(values)

    def reshape(self, *shape: Any) -> Self:
        """A view with another shape, of which one length may be -1."""
        return self._view(0, np.broadcast_to(np.empty((), "V0"), self._shape).reshape(*shape).shape, self.dtype)

    def fill(self, value: Any) -> None:
        """Sets every element, as a launch would."""
        element = np.zeros((), self.dtype)
        if self.dtype.kind in "biu" and np.asarray(value).astype(self.dtype) != value:
            raise ValueError(f"an array of {self.dtype} cannot hold {value!r}")
        element[()] = value
        _core.run("fill", ((self, True, self.dtype.itemsize),), (), element.tobytes())

    def write(self, values: Any) -> None:
        """Copies from an array of the same shape and dtype, which may overlap this one, or from a list."""
        source = (
            values if isinstance(values, Array) else _host_array(values, None if _has_dtype(values) else self.dtype)
        )
        if source.dtype != self.dtype:
            raise TypeError(f"cannot write {source.dtype} to an array of {self.dtype}")
        if source.shape != self._shape:
            raise ValueError(f"cannot write the shape {source.shape} to an array of the shape {self._shape}")
        if isinstance(source, Array) and source.device is self.device:
            self._copy_from(source.copy() if self._overlaps(source) else source)
        elif not is_recording():
            self._write(source.numpy() if isinstance(source, Array) else source)
        elif isinstance(values, Array) or (_has_dtype(values) and not np.isscalar(values)):
            raise TypeError("a replay takes only arrays on its device; make them with nam.array")
        else:
            self._copy_from(array(source, device=self.device))

    def _copy_from(self, source: "Array") -> None:
        _core.run("copy", ((self, True, 1), (source, False, 1)), (), b"")

    def copy(self) -> "Array":
        """A new array on the same device."""
        made = zeros(self._shape, self.dtype, self.device)
        made.write(self)
        return made

    def address(self) -> int:
        """Where nams see the first element, to store in other arrays. Keep this array alive while they use it."""
        return self._address()

    def free(self) -> None:
        """Frees the memory now, for this array and all that share it. Work that was launched still finishes."""
        self._free()

    def __repr__(self) -> str:
        return f"<nam.Array {self._shape} of {self.dtype} on {self.device.name}>"


def _has_dtype(values: Any) -> bool:
    return view_of(values, "the array") is not None


def _host_array(values: Any, dtype: DTypeLike | None) -> HostArray:
    view = view_of(values, "the array")
    host = np.asarray(values if view is None else view, dtype)
    _check_dtype(host.dtype)
    return host if host.flags.c_contiguous else dense_copy(host)


def _check_dtype(dtype: Dtype) -> None:
    if dtype.hasobject or dtype.kind in "mMT" or not dtype.isnative or not dtype.itemsize:
        raise TypeError(f"a device cannot hold the dtype {dtype}")


def _allocate(device: Device | None, shape: tuple[int, ...], dtype: Dtype, *data: HostArray) -> Array:
    """Python does not know how much a device has in arrays that wait for the collector."""
    arguments: Any = (current_device() if device is None else device, dtype, math.prod(shape) * dtype.itemsize, *data)
    try:
        made = Array(*arguments)
    except Error as error:
        if error.code != 3002 or not gc.collect():
            raise
        made = Array(*arguments)
    made._shape = shape
    return made


def array(values: Any, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Copies anything that NumPy can make an array of to a device."""
    host = _host_array(values, dtype)
    return _allocate(device, host.shape, host.dtype, host)


def zeros(shape: Shape, dtype: DTypeLike = np.float64, device: Device | None = None) -> Array:
    """A new array on a device."""
    whole = np.dtype(dtype)
    lengths = _lengths(shape) + whole.shape
    _check_dtype(whole.base)
    if min(lengths, default=0) < 0:
        raise ValueError(f"an array cannot have the shape {lengths}")
    return _allocate(device, lengths, whole.base)
