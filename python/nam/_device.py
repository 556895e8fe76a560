"""Devices, and which of them a call uses when its arguments do not say."""

import atexit
from typing import Any, NamedTuple, Self

from . import _core

_IN_SCOPE = "nam.device"

atexit.register(_core.note_exit)


class DeviceInfo(NamedTuple):
    """A device's name and limits, as in C's nam_device_info."""

    name: str
    driver: str
    is_gpu: bool
    memory_bytes: int
    max_vector_bytes: int
    tile_memory_bytes: int
    max_tile_cells: int
    max_tile_size: tuple[int, int, int]
    subgroup_size: int
    max_loop_iterations: int
    flushes_subnormals: bool
    is_integrated: bool


class Device(_core.Device):
    """An open device. `name` is "cpu", "vulkan", an index into devices(), or part of a name.

    The default is $NAM_DEVICE, or else the best device there is. `timeout` limits each wait, in seconds, and the sizes
    are those of C's nam_options. In a `with` block it is the thread's current device, and it is closed at the end.
    """

    __slots__ = ("__weakref__", "_outer")
    _outer: list[tuple[dict[str, Any], object]]

    def __new__(
        cls,
        name: str | int | None = None,
        *,
        timeout: float | None = None,
        stack_bytes: int = 0,
        print_bytes: int = 0,
        heap_bytes: int = 0,
    ) -> Self:
        text = str(name) if isinstance(name, int) else name
        self = super().__new__(cls, text, timeout or 0, stack_bytes, print_bytes, heap_bytes)
        self._outer = []
        return self

    @property
    def info(self) -> DeviceInfo:
        return DeviceInfo(*self._info)

    @property
    def name(self) -> str:
        return self.info.name

    def wait(self) -> None:
        """Waits for all that was submitted, and raises a fault that has not been raised yet."""
        self._wait()

    def close(self) -> None:
        """Waits, and frees the device with all its arrays and replays. To use them afterwards is an Error."""
        self._close()

    def __enter__(self) -> Self:
        scope = _core.scope()
        self._outer.append((scope, scope.get(_IN_SCOPE)))
        scope[_IN_SCOPE] = self
        return self

    def __exit__(self, *exception: object) -> None:
        own = [index for index, (scope, _) in enumerate(self._outer) if scope is _core.scope()]
        scope, outer = self._outer.pop(own[-1] if own else -1)
        scope[_IN_SCOPE] = outer
        if not self._outer:
            self.close()

    def __repr__(self) -> str:
        return f"<nam.Device {self.name}{', closed' if self.closed else ''}>"


def devices() -> list[DeviceInfo]:
    """The devices that can be opened, without opening them."""
    return [DeviceInfo(*info) for info in _core.devices()]


def device() -> Device:
    """The current device: that of the thread's `with Device()`, or else the default, which opens on first use."""
    return _core.current_device()


def set_device(default: Device | str | int) -> Device:
    """Sets the default device for all threads, and returns it."""
    chosen = default if isinstance(default, Device) else Device(default)
    _core.set_default_device(chosen, True)
    return chosen


def wait() -> None:
    """Waits for the current device."""
    device().wait()


def open_default() -> Device:
    """For _core. Of several threads that open it at once, the first wins."""
    _core.set_default_device(Device(), False)
    return _core.current_device()
