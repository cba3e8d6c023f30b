"""Finding bytes with vector instructions."""

import mmap
from collections.abc import Callable

from stringzilla import Str


def byte_search(text: bytes | mmap.mmap) -> Callable[[bytes, int, int], int]:
    """As `text.find`, and ten times faster on a block. A line end is near, so `find` is best for that."""
    find: Callable[[bytes, int, int], int] = Str(memoryview(text)).find
    return find
