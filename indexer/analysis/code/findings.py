"""What a pass over a file finds, in no order and before anything is related to its neighbours."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

Range = tuple[int, int]


class Candidate(NamedTuple):
    """A definition, unless it turns out to be a local variable."""

    start: int
    end: int
    kind: str
    name: str  # with the owners that are written beside it: A::b is "A.b"
    name_offset: int
    body_start: int | None


class PlainMacros(NamedTuple):
    """The macros of one line, as columns."""

    names: list[bytes]
    starts: NDArray[Any]
    name_offsets: NDArray[Any]
    name_sizes: NDArray[Any]
    signature_ends: NDArray[Any]
    follows_comment: NDArray[Any]


@dataclass
class Findings:
    candidates: dict[int, Candidate] = field(default_factory=dict)  # by name offset
    macros: PlainMacros | None = None
    not_names: set[int] = field(default_factory=set)
    not_calls: set[int] = field(default_factory=set)
    flaws: list[int] = field(default_factory=list)  # where text that could not be parsed starts
    calls: list[int] = field(default_factory=list)
    comments: list[Range] = field(default_factory=list)
    strings: list[Range] = field(default_factory=list)
    imports: list[Range] = field(default_factory=list)
    interpolations: list[Range] = field(default_factory=list)
    decorators: list[Range] = field(default_factory=list)
    modifiers: list[Range] = field(default_factory=list)
