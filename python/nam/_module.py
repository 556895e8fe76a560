"""Modules of C, and their nams."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

from . import _core
from ._arguments import Arguments
from ._errors import Error
from ._source import with_header
from ._types import Dtype, Kind, Parameter, Type, read_parameters

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Kernel(_core.Kernel):
    """A nam. kernel(space, *arguments, tile=None, unchecked=False, device=None) launches it.

    The space and the tile are a count, or a shape in NumPy's order. If any array is in the host's memory, the results
    are there on return. With arrays from nam.array alone, the launch does not wait.
    """

    __slots__ = ("_types", "name", "parameters")
    name: str
    parameters: tuple[Parameter, ...]
    _types: list[Type]

    def __new__(cls, module: _core.Module, name: str) -> Self:
        self = super().__new__(cls, module, name)
        self.name = name
        self.parameters, self._types = read_parameters(self._description)
        for index, parameter in enumerate(self.parameters):
            if parameter.kind not in ("value", "tile"):
                self._expect(index, parameter.dtype.base, parameter.dtype.shape)
        return self

    def _bind(self, given: tuple[Any, ...], named: dict[str, Any]) -> Arguments:
        names = [parameter.name for parameter in self.parameters if parameter.kind != "tile"]
        for name in named:
            if name not in names[len(given) :]:
                raise TypeError(
                    f"`{self.name}` {'got two values for' if name in names else 'has no parameter'} `{name}`"
                )
        if len(given) + len(named) != len(names):
            wanted = f"a space and {len(names)} arguments ({', '.join(names)})"
            raise TypeError(f"`{self.name}` takes {wanted}, but was given {len(given) + len(named)} after the space")
        return Arguments(self.name, self.parameters, dict(zip(names, given, strict=False)) | named)

    def _call(
        self, /, *given: Any, tile: object = None, unchecked: object = False, device: object = None, **named: Any
    ) -> Any:
        """For _core, which launches by itself only if no argument needs any work."""
        if not given:
            raise TypeError(f"the first argument of `{self.name}` is its space: a count or a shape")
        arguments = self._bind(given[1:], named)
        step = self._launch(*arguments.reduced, given[0], tile, unchecked, device)
        arguments.staging.copy_back()
        return step

    def __repr__(self) -> str:
        return f"<nam.Kernel {self.name}({', '.join(repr(parameter)[1:-1] for parameter in self.parameters)})>"


class Module:
    """Compiled C, from load or compile. Its nams are its attributes and its items, and iterating gives their names."""

    __slots__ = ("__dict__", "__weakref__", "_core_module")

    def __init__(self, core: _core.Module) -> None:
        self._core_module = core

    def __getitem__(self, name: str) -> Kernel:
        try:
            return Kernel(self._core_module, name)
        except Error as error:
            if error.code != 1012:
                raise
        raise KeyError(f"the module has no nam `{name}`; it has {', '.join(self) or 'no function that is marked NAM'}")

    def __getattr__(self, name: str) -> Kernel:
        if name == "_core_module":
            raise AttributeError(name)
        version = self._core_module.version()
        try:
            kernel = self.__dict__[name] = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        if version != self._core_module.version():  # another thread has reloaded
            self.__dict__.pop(name, None)
        return kernel

    def __iter__(self) -> Iterator[str]:
        return iter(self._core_module.names())

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self}

    @property
    def dtypes(self) -> dict[str, Dtype]:
        """The dtype of each struct, union and array type among the nams' parameters, by its name in C."""
        return {
            each.name.removeprefix("struct ").removeprefix("union "): each.dtype
            for name in self
            for each in self[name]._types
            if each.kind in (Kind.STRUCT, Kind.UNION, Kind.ARRAY) and each.name and "[" not in each.name
        }

    def reload(self) -> bool:
        """Builds the module again if any of its files has changed, and returns whether its code did.

        A broken edit raises Error, and leaves the old code running. A Kernel that was taken earlier runs the new code,
        unless its parameters have changed; it must then be taken from the module again.
        """
        before = self._core_module.version()
        try:
            self._core_module.reload()
        finally:
            has_changed = self._core_module.version() != before
            if has_changed:
                self.__dict__.clear()
        return has_changed

    def __repr__(self) -> str:
        return f"<nam.Module {', '.join(self)}>"


def _encode(flags: Iterable[Path]) -> tuple[bytes, ...]:
    if isinstance(flags, str | bytes):
        raise TypeError(f"flags is a list of namcc's arguments, such as {flags.split()!r}")
    return tuple(os.fsencode(flag) for flag in flags or ())


def load(path: Path, flags: Iterable[Path] = ()) -> Module:
    """Builds a C source, or loads a library from `namcc -shared`. `flags` are namcc's, and may name more sources."""
    return Module(_core.Module(os.fsencode(path), False, _encode(flags)))


def compile(source: str, flags: Iterable[Path] = ()) -> Module:
    """Builds C from a string, which need not include <nam.h>."""
    if not isinstance(source, str):
        raise TypeError(f"the source must be a str, not {type(source).__name__}; nam.load takes a path")
    return Module(_core.Module(with_header(source).encode(), True, _encode(flags)))
