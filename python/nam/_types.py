"""The C types of a nam's parameters, and their dtypes. The kinds are those of nam/module.h."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ._records import Member, record_dtype, without_padding

Dtype = np.dtype[Any]

#: The dtype of C's nam_bf16, which NumPy lacks.
bfloat16: Dtype = np.dtype([("bits", np.uint16)], align=True)

Kind = IntEnum(
    "Kind", "OPAQUE BOOL SIGNED UNSIGNED ENUM FLOAT COMPLEX ARRAY STRUCT UNION POINTER SLICE FUNCTION", start=0
)

_PARAMETER_KINDS = ("value", "cell", "slice", "atomic", "tile", "per_tile", "array", "row")

# NumPy's letter for each kind of number, and the sizes in which it has one.
_NUMBERS = {
    Kind.BOOL: ("b", (1,)),
    Kind.SIGNED: ("i", (1, 2, 4, 8)),
    Kind.UNSIGNED: ("u", (1, 2, 4, 8)),
    Kind.FLOAT: ("f", (2, 4, 8)),
    Kind.POINTER: ("u", (8,)),
    Kind.FUNCTION: ("u", (8,)),
}


class Field(NamedTuple):
    name: str
    type: "Type"
    offset: int
    first_bit: int
    bit_count: int

    @property
    def bytes_with_bits(self) -> range:
        return range(self.offset, self.offset + (self.first_bit + self.bit_count + 7) // 8)


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    kind: Kind
    is_read_only: bool
    size: int
    align: int
    element: "Type | None"
    count: int
    fields: tuple[Field, ...]

    @property
    def inner(self) -> "Type":
        assert self.element
        return self.element

    @cached_property
    def dtype(self) -> Dtype:
        """Raw bytes stand for what NumPy cannot describe."""
        letter, sizes = _NUMBERS.get(self.kind, ("", ()))
        if self.size in sizes:
            return np.dtype(f"{letter}{self.size}")
        if self.name == "__bf16":
            return bfloat16
        if self.kind == Kind.ENUM:
            return self.inner.dtype
        if self.kind == Kind.COMPLEX and self.inner.dtype in (np.float32, np.float64):
            return np.dtype(f"c{self.size}")
        if self.kind == Kind.SLICE:
            return np.dtype([("ptr", np.uintp), ("len", np.uintp)])
        if self.kind == Kind.ARRAY and self.inner.size:
            return np.dtype((self.inner.dtype.base, (self.size // self.inner.size, *self.inner.dtype.shape)))
        whole = [field for field in self.fields if field.type.size and not field.bit_count]
        if not whole:
            return np.dtype(f"V{self.size}")
        bits = {offset for field in self.fields for offset in field.bytes_with_bits}
        return record_dtype([Member(field.name, field.type.dtype, field.offset) for field in whole], bits, self.size)

    @cached_property
    def has_pointers(self) -> bool:
        if self.kind == Kind.ARRAY:
            return self.inner.has_pointers
        return self.kind in (Kind.POINTER, Kind.SLICE) or any(field.type.has_pointers for field in self.fields)

    def is_dtype(self, dtype: Dtype) -> bool:
        """Whether it is this type's, with or without fields for padding."""
        return dtype == self.dtype or dtype == without_padding(self.dtype)

    def accepts(self, dtype: Dtype) -> bool:
        """Whether arrays of this dtype hold such elements. C leaves the signs of char and of enums to the compiler."""
        if self.kind == Kind.OPAQUE and not self.size:
            return not dtype.hasobject
        if self.kind == Kind.ARRAY:
            return self.inner.accepts(dtype)
        if self.name == "char" or self.kind == Kind.ENUM:
            return dtype.kind in "iuS" and dtype.itemsize == self.size and dtype.isnative
        return self.is_dtype(dtype) or (self.dtype == bfloat16 and dtype.name == "bfloat16")

    def __str__(self) -> str:
        return self.name or "a type without a name"


@dataclass(frozen=True, repr=False)
class Parameter:
    """One of a nam's parameters after the space.

    `kind` is "value", "cell", "slice", "atomic", "tile", "per_tile", "array" or "row".
    """

    name: str
    kind: str
    is_read_only: bool
    _type: Type

    @property
    def dtype(self) -> Dtype:
        """Of the value, or of an element."""
        return self._type.dtype

    def __repr__(self) -> str:
        return (
            f"<{self.kind} {self.name}: {'const ' if self.is_read_only and self.kind != 'value' else ''}{self._type}>"
        )


def read_parameters(description: tuple[Any, ...]) -> tuple[tuple[Parameter, ...], list[Type]]:
    """Takes the tuples that _core makes. Also gives every type that they mention."""
    known: dict[int, Type] = {}

    def read(item: tuple[Any, ...]) -> Type:
        if id(item) not in known:
            name, kind, is_read_only, size, align, element, count, fields = item
            own = tuple(Field(field, read(inner), *place) for field, inner, *place in fields)
            known[id(item)] = Type(
                name, Kind(kind), bool(is_read_only), size, align, element and read(element), count, own
            )
        return known[id(item)]

    parameters = tuple(
        Parameter(name, _PARAMETER_KINDS[kind], bool(is_read_only), read(item))
        for name, kind, is_read_only, item in description
    )
    return parameters, list(known.values())
