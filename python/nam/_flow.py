"""Flows, which group launches, and replays, which keep them."""

from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

from . import _core
from ._device import Device
from ._module import Kernel

_IN_SCOPE = "nam.flow"


class Flow(_core.Flow):
    """A `with` block that collects the launches of its thread; see flow()."""

    __slots__ = ("_outer", "_scope")
    _outer: object
    _scope: dict[str, Any]

    def _joins(self, outer: object) -> bool:
        return isinstance(outer, Flow) and not outer._is_ended and self._device in (None, outer._device)

    def __enter__(self) -> Self:
        if hasattr(self, "_scope"):
            raise RuntimeError("a flow or a replay serves one `with` block")
        self._scope = _core.scope()
        self._outer = self._scope.get(_IN_SCOPE)
        if not self._joins(self._outer):
            self._scope[_IN_SCOPE] = self
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._scope.get(_IN_SCOPE) is self:
            self._scope[_IN_SCOPE] = self._outer
        self._scope, self._outer = {}, None
        if kind:
            self._cancel()
        else:
            self._end()


@dataclass(frozen=True)
class Step:
    """What a launch returns while a replay is being recorded."""

    _replay: "Replay"
    _kernel: Kernel
    _number: int

    def update(self, /, *arguments: Any, **named: Any) -> None:
        """Gives the launch new arguments after the space, for the runs from now on. Only values may change."""
        self._kernel._update(*self._kernel._bind(arguments, named).reduced, self._replay, self._number)


class Replay(Flow):
    """Launches that were recorded once, and can run many times; see record(). It keeps its arrays alive."""

    __slots__ = ()

    def _joins(self, outer: object) -> bool:
        return False

    def _step(self, kernel: Kernel, number: int) -> Step:
        return Step(self, kernel, number)

    def run(self) -> None:
        """Submits the work, without waiting."""
        if (outer := _core.scope().get(_IN_SCOPE)) and not outer._is_ended:
            raise RuntimeError("a replay cannot run inside a flow or a recording")
        self._run()


def flow(device: Device | None = None) -> Flow:
    """In `with nam.flow():`, launches are submitted together at the end, so that they can fuse.

    An exception discards them. A launch that has an array in the host's memory submits all so far, and waits. A flow
    inside another joins it.
    """
    return Flow(device, False)


def record(device: Device | None = None) -> Replay:
    """In `with nam.record() as replay:`, launches are recorded and do not run. Each returns its Step."""
    return Replay(device, True)


def is_recording() -> bool:
    """Whether the thread's launches go into a replay."""
    outer = _core.scope().get(_IN_SCOPE)
    return isinstance(outer, Replay) and not outer._is_ended


def current_device() -> Device:
    """That of the thread's flow, if it has one."""
    outer = _core.scope().get(_IN_SCOPE)
    return (outer and not outer._is_ended and outer._device) or _core.current_device()
