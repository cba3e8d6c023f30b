"""How much lies beyond a first page, and where. It must cost little beside the page."""

from contextlib import suppress

import numpy as np

from indexer.api import KartotekaError
from indexer.engine.inquiry import Inquiry
from indexer.engine.spread import spread_of
from indexer.search.exact.counting import count
from indexer.search.exact.pattern.plan import ANYTHING
from indexer.search.exact.search import Search
from indexer.store.snapshot import SegmentView

_COUNTED_BYTES = 4 * 2**20  # a few milliseconds of scanning
_MOST_PLACED = 3000  # files
_SECONDS = 0.25


def note_totals(inquiry: Inquiry, search: Search) -> bool:
    """False if neither the number of matches nor a fair bound can be had quickly."""
    search.matcher.deadline = inquiry.deadline.sooner(_SECONDS)
    with suppress(KartotekaError):
        return _note(inquiry, search)
    return False


def _note(inquiry: Inquiry, search: Search) -> bool:
    """Matches are counted in little text. In more, the index alone tells which files may have a literal."""
    needles = search.matcher.needles(True)
    is_text = needles is not None and needles.exact and search.matcher.plan != ANYTHING
    size, paths = 0, list[str]()
    for view in search.snapshot.views:
        own, numbers = _candidates(search, view)
        if (size := size + own) > _COUNTED_BYTES and not is_text:
            return False
        paths += map(view.paths.__getitem__, numbers)
        if size > _COUNTED_BYTES and len(paths) > _MOST_PLACED:
            inquiry.note("very_many_files", _MOST_PLACED)
            return True
    if size > _COUNTED_BYTES:
        inquiry.note("possible_files", len(paths), spread_of(paths))
    elif len((total := count(search)).files) == 1:
        inquiry.note("total_in_file", total.lines)
    else:
        inquiry.note("totals", total.lines, len(total.files), spread_of(total.files))
    return True


def _candidates(search: Search, view: SegmentView) -> tuple[int, list[int]]:
    """The bytes that may match, and their files' numbers. What has just changed has no trigrams to tell."""
    if view.files.grams is None:
        files = [hit.file for hit in search.view_hits(view, one_per_file=True)]
        return sum(file.size for file in files), [file.number for file in files]
    blocks, offsets = search.blocks(view), view.files.arrays["block_offsets"]
    size = int((offsets[blocks + 1] - offsets[blocks]).sum())
    return size, np.unique(view.files.block_files[blocks]).tolist()
