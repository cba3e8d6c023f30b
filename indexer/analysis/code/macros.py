"""C's macros of one line, as columns: a generated header has a hundred thousand, and none is a chunk."""

from heapq import merge
from operator import attrgetter
from typing import Any, NamedTuple

from numpy.typing import NDArray

from indexer.analysis.model import Definition


class Macros(NamedTuple):
    names: list[bytes]
    name_sizes: NDArray[Any]
    lines: NDArray[Any]
    start_lines: NDArray[Any]
    name_offsets: NDArray[Any]
    signature_starts: NDArray[Any]
    signature_ends: NDArray[Any]


def names_of(macros: Macros) -> list[str]:
    return b" ".join(macros.names).decode().split()


def among(definitions: list[Definition], macros: list[Macros]) -> list[Definition]:
    """The definitions with the macros in their places."""
    plain = (
        Definition(name, "macro", line, start_line, line, *offsets)
        for each in macros
        for name, line, start_line, *offsets in zip(
            names_of(each), *(c.tolist() for c in each[2:]), strict=True
        )
    )
    return list(merge(definitions, plain, key=attrgetter("name_offset")))
