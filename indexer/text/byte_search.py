"""Finding bytes with vector instructions."""

import mmap
from collections.abc import Callable

from stringzilla import Str, translate

_LOWER_CASE = bytes(range(256)).lower()


def byte_search(text: bytes | mmap.mmap) -> Callable[[bytes, int, int], int]:
    """As `text.find`, and ten times faster on a block. A line end is near, so `find` is best for that."""
    find: Callable[[bytes, int, int], int] = Str(memoryview(text)).find
    return find


def byte_search_back(text: memoryview) -> Callable[[bytes, int, int], int]:
    """As `bytes.rfind`."""
    find: Callable[[bytes, int, int], int] = Str(text).rfind
    return find


def byte_count(text: bytes | mmap.mmap) -> Callable[[bytes, int, int], int]:
    """As `bytes.count`, and twice as fast."""
    count: Callable[[bytes, int, int], int] = Str(memoryview(text)).count
    return count


def looked_up(text: memoryview, table: bytes) -> bytes:
    """As `bytes.translate`."""
    found: bytes = translate(text, table)
    return found


def lowered(text: bytes) -> bytes:
    """As `text.lower`, and three times faster on a block."""
    lower: bytes = translate(text, _LOWER_CASE)
    return lower
