"""Narrowing a segment to the text that may match a plan."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indexer.search.exact.pattern.plan import ANYTHING, Plan
from indexer.store.arrays import Array, Mask
from indexer.store.files import Files
from indexer.store.grams import Grams, ScannedGrams, grams_of

# Long enough to make a call into an engine cheap, short enough for a first page and a cancel.
_RUN_BYTES = 256 * 1024
HUGE_BYTES = 4 * _RUN_BYTES


class Run(NamedTuple):
    """Whole lines of a segment's text; `end` is just past a line end."""

    start: int
    end: int
    ascii: bool

    @property
    def is_huge(self) -> bool:
        """Its last line is so long that it needs care for time and memory."""
        return self.end - self.start > HUGE_BYTES


def candidate_blocks(
    plan: Plan, files: Files, multiline: bool, grams: Grams | ScannedGrams | None
) -> Mask | None:
    """The blocks that may hold a match, visible or not; None if there is none."""
    if grams is None or plan == ANYTHING:
        return np.ones(len(files.block_files), np.bool_)
    if isinstance(plan, str):
        mask = grams.blocks_with(grams_of(plan))
        return _whole_files(files, mask) if multiline and mask is not None else mask
    result: Mask | None = None
    for part in plan.parts:
        mask = candidate_blocks(part, files, multiline, grams)
        if mask is not None:
            result = mask if result is None else result & mask if plan.operator == "AND" else result | mask
        elif plan.operator == "AND":
            return None
    return result


def _whole_files(files: Files, blocks: Mask) -> Mask:
    """A match across lines may have its literals in different blocks."""
    chosen = np.zeros(len(files), np.bool_)
    chosen[files.block_files[blocks]] = True
    return chosen[files.block_files]


def runs_of(files: Files, blocks: Array, size: int = _RUN_BYTES) -> Iterator[Run]:
    """Joins neighbouring blocks that are alike in being ASCII or not."""
    if not len(blocks):
        return
    offsets = files.block_offsets
    kinds = files.block_ascii[blocks].tolist()
    start = end = offsets[blocks[0]]
    kind = kinds[0]
    for block, ascii_only in zip(blocks.tolist(), kinds, strict=True):
        if offsets[block] != end or ascii_only != kind or end - start >= size:
            yield Run(start, end, kind)
            start, kind = offsets[block], ascii_only
        end = offsets[block + 1]
    yield Run(start, end, kind)
