"""The container that every segment file uses: named arrays in one buffer, in memory or mapped.

lead      raw bytes from offset 0, so that the buffer itself can be searched as text
arrays    each aligned to 8 bytes
contents  JSON: {"name": the file's name, "arrays": {name: [dtype, offset, count]}}
trailer   the length of the contents (8 bytes), then XXH3-64 of all before it (8 bytes)
"""

import json
import mmap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

Buffer = bytes | mmap.mmap
Array = NDArray[Any]
Mask = NDArray[np.bool_]

_WORD = 8


class DamagedError(Exception):
    """An index file is not as it was written."""


def seal(pieces: Sequence[bytes | memoryview]) -> bytes:
    """The pieces, followed by their checksum."""
    checksum = xxhash.xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    return b"".join([*pieces, checksum.digest()])


def check_seal(buffer: Buffer) -> None:
    with memoryview(buffer) as view:
        if len(view) <= _WORD or xxhash.xxh3_64_digest(view[:-_WORD]) != view[-_WORD:]:
            raise DamagedError("its checksum is wrong")


def pack(name: str, arrays: Mapping[str, Array], lead: Sequence[bytes | memoryview] = ()) -> bytes:
    pieces: list[bytes | memoryview] = list(lead)
    offset = sum(map(len, lead))
    contents = {}
    for key, array in arrays.items():
        padding = -offset % _WORD
        contents[key] = (array.dtype.str, offset + padding, array.size)
        pieces += [bytes(padding), np.ascontiguousarray(array).reshape(-1).view(np.uint8).data]
        offset += padding + array.nbytes
    listing = json.dumps({"name": name, "arrays": contents}).encode()
    return seal([*pieces, listing, len(listing).to_bytes(_WORD, "little")])


class Arrays:
    """A packed buffer, read without copying."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        end = len(buffer) - 2 * _WORD
        contents = json.loads(buffer[end - int.from_bytes(buffer[end : end + _WORD], "little") : end])
        self.name: str = contents["name"]
        self._arrays: dict[str, Any] = contents["arrays"]

    def __contains__(self, key: str) -> bool:
        return key in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __getitem__(self, key: str) -> Array:
        dtype, offset, count = self._arrays[key]
        array: Array = np.frombuffer(self.buffer, dtype, count, offset)
        return array

    def ints(self, key: str) -> Sequence[int]:
        """The array as Python integers: several times faster than numpy for one item at a time."""
        return self[key].data

    def strings(self, key: str) -> "Strings":
        return Strings(self.buffer, self._arrays[key][1], self.ints(f"{key}_ends"))


class Strings:
    """A column of byte strings."""

    def __init__(self, buffer: Buffer, base: int, ends: Sequence[int]) -> None:
        self._buffer, self._base, self._ends = buffer, base, ends

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> bytes:
        return self._buffer[self._base + self._ends[number] : self._base + self._ends[number + 1]]

    def place(self, number: int) -> tuple[Buffer, int, int]:
        """To read a long one where it lies."""
        return self._buffer, self._base + self._ends[number], self._base + self._ends[number + 1]


def string_column(key: str, strings: Sequence[bytes]) -> dict[str, Array]:
    return {key: np.frombuffer(b"".join(strings), np.uint8), f"{key}_ends": ends_of(list(map(len, strings)))}


def ends_of(lengths: Sequence[int] | Array) -> Array:
    """Offsets for items of these lengths: item i is ends[i] to ends[i + 1]."""
    ends = np.zeros(len(lengths) + 1, np.uint32)
    ends[1:] = np.cumsum(lengths)
    return ends


def run_starts(values: Array) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
