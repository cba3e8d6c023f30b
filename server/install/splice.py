"""The one stretch in which two versions of a file differ."""

from itertools import takewhile
from operator import eq
from typing import AnyStr


def shared_ends(one: AnyStr, other: AnyStr) -> tuple[int, int]:
    """The lengths of their common start, and of the common end of what follows it."""
    head = _shared_start(one, other)
    return head, _shared_start(one[head:][::-1], other[head:][::-1])


def _shared_start(one: AnyStr, other: AnyStr) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
