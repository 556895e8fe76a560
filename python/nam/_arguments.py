"""Reduces a launch's arguments to bytes and dense arrays, or says what is wrong with one."""

import numbers
import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._host import Staging, view_of
from ._types import Field, Kind, Parameter, Type

_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


class Arguments:
    """What Kernel._launch takes."""

    def __init__(self, nam: str, parameters: Sequence[Parameter], given: Mapping[str, Any]) -> None:
        self._nam = nam
        self._values: list[bytes | None] = []
        self._arrays: list[tuple[int, int, object, bool, int]] = []
        self.staging = Staging()
        for parameter in parameters:
            self._values.append(None if parameter.kind == "tile" else self._reduce(parameter, given[parameter.name]))

    @property
    def reduced(self) -> tuple[tuple[bytes | None, ...], tuple[Any, ...]]:
        return tuple(self._values), tuple(self._arrays)

    def _reduce(self, parameter: Parameter, value: Any) -> bytes | None:
        if parameter.kind == "value":
            data = bytearray(parameter._type.size)
            self._pack(parameter.name, parameter._type, value, data, 0)
            return bytes(data)
        self._add_array(parameter.name, parameter._type, value, 0, parameter.is_read_only, parameter.kind == "slice")
        return None

    def _subject(self, path: str) -> str:
        return f"argument `{path}` of `{self._nam}`"

    def _refusal(self, path: str, wanted: str, value: object) -> TypeError:
        return TypeError(f"{self._subject(path)} must be {wanted}, not {type(value).__name__}")

    def _add_array(self, path: str, element: Type, value: Any, offset: int, is_read_only: bool, is_slice: bool) -> None:
        subject, dtype = self._subject(path), element.dtype
        array: Any = value if isinstance(value, _core.Vector) else view_of(value, subject)
        if array is None:
            raise self._refusal(path, f"an array of {dtype.base}", value)
        if not element.accepts(array.dtype):
            problem = f"{subject} holds `{element}`, so it must have the dtype {dtype.base}, not {array.dtype}"
            is_rearranged = array.dtype.names and array.dtype.names == dtype.base.names
            raise TypeError(problem + ("; convert it with .astype()" if is_rearranged else ""))
        if dtype.shape and array.shape[-len(dtype.shape) :] != dtype.shape:
            raise TypeError(f"{subject} holds `{element}`, so its shape must end in {dtype.shape}; it is {array.shape}")
        if isinstance(array, np.ndarray):
            array = self.staging.add(subject, array, element.align, not is_read_only)
        self._arrays.append((len(self._values), offset, array, not is_read_only, element.size if is_slice else 0))

    def _pack(self, path: str, to: Type, value: Any, data: bytearray, offset: int) -> None:
        if isinstance(value, np.ndarray) and not value.shape and to.kind not in (Kind.POINTER, Kind.SLICE):
            value = value[()]
        if to.kind in (Kind.POINTER, Kind.SLICE):
            if value is not None:
                self._add_array(path, to.inner, value, offset, to.is_read_only, to.kind == Kind.SLICE)
        elif isinstance(value, np.generic) and to.is_dtype(value.dtype) and not to.has_pointers:
            data[offset : offset + to.size] = value.tobytes()
        elif to.kind in (Kind.STRUCT, Kind.UNION):
            self._pack_fields(path, to, value, data, offset)
        elif to.kind == Kind.ARRAY:
            for index, item in enumerate(self._items(path, value, to.count)):
                self._pack(f"{path}[{index}]", to.inner, item, data, offset + index * to.inner.size)
        else:
            data[offset : offset + to.size] = self._number(path, to, value)

    def _items(self, path: str, value: Any, count: int) -> Sequence[Any]:
        if not isinstance(value, Sequence | np.ndarray):
            raise self._refusal(path, f"a sequence of {count}", value)
        if len(value) != count:
            raise TypeError(f"{self._subject(path)} must have {count} items, not {len(value)}")
        return list(value)

    def _pack_fields(self, path: str, to: Type, value: Any, data: bytearray, offset: int) -> None:
        """As in a C initialiser, the fields that a mapping leaves out are zero."""
        fields = {field.name: field for field in to.fields}
        if isinstance(value, tuple | list) and to.kind == Kind.STRUCT:
            names = getattr(value, "_fields", fields)
            value = dict(zip(names, self._items(path, value, len(names)), strict=True))
        if not isinstance(value, Mapping):
            record = "" if to.has_pointers else f", or a record of the dtype {to.dtype}"
            raise self._refusal(path, f"a dict or a tuple of the fields of `{to}`{record}", value)
        for name, item in value.items():
            if name not in fields:
                raise TypeError(f"{self._subject(path)} has no field {name!r}; it has {', '.join(fields)}")
            if fields[name].bit_count:
                self._pack_bits(f"{path}.{name}", fields[name], item, data, offset + fields[name].offset)
            else:
                self._pack(f"{path}.{name}", fields[name].type, item, data, offset + fields[name].offset)

    def _pack_bits(self, path: str, field: Field, value: Any, data: bytearray, offset: int) -> None:
        bits = self._integer(path, field.type, value, field.bit_count) << field.first_bit
        for index, byte in enumerate(bits.to_bytes(len(field.bytes_with_bits), "little")):
            data[offset + index] |= byte

    def _integer(self, path: str, to: Type, value: Any, bits: int) -> int:
        """In two's complement."""
        if not isinstance(value, numbers.Integral | np.bool_):
            raise self._refusal(path, "an integer", value)
        lowest = -(1 << bits - 1) if Kind.SIGNED in (to.kind, to.element and to.element.kind) else 0
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
        if not lowest <= number < lowest + (1 << bits):
            raise OverflowError(f"{self._subject(path)} is `{to}`, which cannot hold {number}")
        return number % (1 << bits)

    def _number(self, path: str, to: Type, value: Any) -> bytes:
        if to.kind == Kind.FLOAT:
            if not isinstance(value, numbers.Real):
                raise self._refusal(path, "a real number", value)
            try:
                return struct.pack(_FLOAT_FORMATS[to.size], float(value))
            except OverflowError:
                raise OverflowError(f"{self._subject(path)} is `{to}`, which cannot hold {value}") from None
        if to.kind == Kind.COMPLEX:
            if not isinstance(value, numbers.Complex):
                raise self._refusal(path, "a number", value)
            return self._number(path, to.inner, value.real) + self._number(path, to.inner, value.imag)
        if to.kind == Kind.OPAQUE:
            raise self._refusal(path, f"a record of the dtype {to.dtype}", value)
        if to.kind == Kind.FUNCTION and value is None:
            value = 0
        return self._integer(path, to, value, 1 if to.kind == Kind.BOOL else 8 * to.size).to_bytes(to.size, "little")
