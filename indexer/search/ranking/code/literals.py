"""Exact search in the files that are ranked: a document or a catalogue only repeats what they say."""

import numpy as np

from indexer.deadline import Deadline
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.sources.worktree.tiers import SOURCE, TESTS
from indexer.store.arrays import Array, Mask
from indexer.store.snapshot import SegmentView, Snapshot


class LiteralSearch(Search):
    def __init__(self, snapshot: Snapshot, text: str, *, tests: bool) -> None:
        super().__init__(snapshot, Matcher(Query(text, literal=True), Deadline.current()))
        self._tests = tests

    def blocks(self, view: SegmentView) -> Array:
        blocks = super().blocks(view)
        kept: Array = blocks[view.derived(_ranked_blocks, self._tests)[blocks]]
        return kept


def _ranked_blocks(view: SegmentView, tests: bool) -> Mask:
    ranked = np.zeros(len(view.files), np.bool_)
    if chunks := view.segment.chunks.get("code"):
        ranked[chunks.files] = True
    mask: Mask = (ranked & (view.files.arrays["tiers"] <= (TESTS if tests else SOURCE)))[
        view.files.block_files
    ]
    return mask
