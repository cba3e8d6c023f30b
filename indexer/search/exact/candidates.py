"""Narrowing a view to the text that may match a plan."""

from collections.abc import Iterator

import numpy as np

from indexer.search.exact.matcher import Matcher, Run
from indexer.search.exact.pattern.plan import All, Plan
from indexer.store.arrays import Array, Mask
from indexer.store.files import Files
from indexer.store.grams import grams_of

# Long enough to make a call into an engine cheap, short enough for a first page and a cancel.
_RUN_BYTES = 256 * 1024


class Candidates:
    """A matcher's plan with its trigrams worked out once for all views."""

    def __init__(self, matcher: Matcher) -> None:
        self._plan = matcher.plan
        self._by_file = matcher.query.multiline
        self._grams: dict[Plan, Array] = {}

    def blocks(self, files: Files) -> Mask | None:
        """The blocks that may hold a match, visible or not; None if there is none."""
        return self._evaluate(self._plan, files)

    def _evaluate(self, plan: Plan, files: Files) -> Mask | None:
        if files.grams is None or plan == All(()):
            return np.ones(len(files.block_files), np.bool_)
        if isinstance(plan, str):
            if plan not in self._grams:
                self._grams[plan] = grams_of(plan)
            mask = files.grams.blocks_with(self._grams[plan])
            return _whole_files(files, mask) if self._by_file and mask is not None else mask
        result: Mask | None = None
        for part in plan.parts:
            mask = self._evaluate(part, files)
            if mask is None and isinstance(plan, All):
                return None
            if mask is not None:
                result = mask if result is None else result & mask if isinstance(plan, All) else result | mask
        return result


def _whole_files(files: Files, blocks: Mask) -> Mask:
    """A match across lines may have its literals in different blocks."""
    chosen = np.zeros(len(files), np.bool_)
    chosen[files.block_files[blocks]] = True
    return chosen[files.block_files]


def runs_of(files: Files, blocks: Array) -> Iterator[Run]:
    """Joins neighbouring blocks that are alike in being ASCII or not."""
    if not len(blocks):
        return
    offsets = files.block_offsets
    kinds = files.block_ascii[blocks].tolist()
    start = end = offsets[blocks[0]]
    kind = kinds[0]
    for block, ascii_only in zip(blocks.tolist(), kinds, strict=True):
        if offsets[block] != end or ascii_only != kind or end - start >= _RUN_BYTES:
            yield Run(start, end, kind)
            start, kind = offsets[block], ascii_only
        end = offsets[block + 1]
    yield Run(start, end, kind)
