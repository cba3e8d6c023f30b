"""The files that were not parsed whole, and so may define more than the index knows."""

import numpy as np

from indexer.analysis.code.symbols import FLAWED
from indexer.search.exact.search import Search
from indexer.store.arrays import Array
from indexer.store.snapshot import File, SegmentView, Snapshot


def flawed_files(snapshot: Snapshot) -> list[File]:
    """In the fixed order."""
    files = (File(view, number) for view in snapshot.views for number in _numbers(view).tolist())
    return sorted(files, key=lambda file: file.key)


class FlawedSearch(Search):
    """Looks in those files alone, once the index knows them."""

    def blocks(self, view: SegmentView) -> Array:
        if "code" not in view.segment.chunks:
            return super().blocks(view)
        if not len(numbers := _numbers(view)):
            return np.empty(0, np.intp)
        blocks = super().blocks(view)
        return blocks[np.isin(view.files.block_files[blocks], numbers)]


def _numbers(view: SegmentView) -> Array:
    if (chunks := view.segment.chunks.get("code")) is None:
        return np.empty(0, np.intp)
    numbers = chunks.files_defining(FLAWED)
    return np.unique(numbers[view.visible[numbers]])
