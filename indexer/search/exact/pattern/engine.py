"""RE2 on bytes, without the cost of its Python wrapper."""

from collections.abc import Callable
from functools import partial

import re2

from indexer.store.arrays import Buffer

Scan = Callable[[Buffer, int, int], list[tuple[int, int]]]
"""Takes text, start and end. The first pair is the first match, or (-1, -1). It releases the GIL."""

_MEMORY_BYTES = 16 * 1024 * 1024


def compile_scan(source: str, *, anchored: bool = False) -> Scan | None:
    """None if the pattern is too large for RE2."""
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.max_mem = _MEMORY_BYTES
    compiled = re2._re2.RE2(source.encode(), options)
    anchor = re2._Anchor.ANCHOR_START if anchored else re2._Anchor.UNANCHORED
    return partial(compiled.Match, anchor) if compiled.ok() else None
