"""The dtypes of structs and unions.

NumPy copies only the bytes that a field covers. And where it makes a dtype from others, as np.concatenate does, it lays
the fields out afresh: packed, or aligned if the dtype was. So bit-fields get a field of bytes, and so does the padding
that NumPy would not put back. No field of C's can have such a field's name.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

Dtype = np.dtype[Any]

_BITS, _PADDING = "bits@", "padding@"


class Member(NamedTuple):
    name: str
    dtype: Dtype
    offset: int


def _exact(members: Sequence[Member], size: int) -> Dtype:
    names, formats, offsets = map(list, zip(*members, strict=True))
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _in_order(members: Sequence[Member]) -> list[Member]:
    return sorted(members, key=lambda member: member.offset)


def _gaps(members: Sequence[Member], size: int) -> Iterator[range]:
    end = 0
    for member in _in_order(members):
        if member.offset > end:
            yield range(end, member.offset)
        end = max(end, member.offset + member.dtype.itemsize)
    if size > end:
        yield range(end, size)


def _bytes(prefix: str, run: Sequence[int]) -> Member:
    return Member(f"{prefix}{run[0]}", np.dtype((np.uint8, (len(run),))), run[0])


def _cover_bits(bits: set[int]) -> list[Member]:
    """One member for each run of neighbours."""
    runs = groupby(enumerate(sorted(bits)), lambda pair: pair[1] - pair[0])
    return [_bytes(_BITS, [offset for _, offset in run]) for _, run in runs]


def record_dtype(members: Sequence[Member], bits: set[int], size: int) -> Dtype:
    """`bits` has the offset of each byte that holds part of a bit-field."""
    named = _in_order([*members, *_cover_bits(bits)])
    aligned = np.dtype([(member.name, member.dtype) for member in named], align=True)
    if aligned == _exact(named, size):
        return aligned
    return _exact(_in_order([*named, *(_bytes(_PADDING, gap) for gap in _gaps(named, size))]), size)


def without_padding(dtype: Dtype) -> Dtype:
    """The same layout, as a user would spell it."""
    if dtype.subdtype:
        return np.dtype((without_padding(dtype.base), dtype.shape))
    members = [
        Member(name, without_padding(field[0]), field[1])
        for name, field in (dtype.fields or {}).items()
        if not name.startswith(_PADDING)
    ]
    return _exact(members, dtype.itemsize) if members else dtype
