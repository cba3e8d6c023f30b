"""Counting matching lines and files on all cores, without building the lines."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from indexer.search.exact.multiline import count_lines, leads_in_all
from indexer.search.exact.scanning import Scan
from indexer.search.exact.search import Search
from indexer.search.exact.sifting import Part, matching_ends, parts_of
from indexer.search.exact.threads import ahead
from indexer.store.snapshot import SegmentView

_Tally = tuple[SegmentView, int, list[int]]
"""A number of matching lines, and the numbers of the files that hold them."""


class Count(NamedTuple):
    lines: int
    files: list[str]  # their paths, in no fixed order


def count(search: Search) -> Count:
    lines, numbers = 0, {view: set[int]() for view in search.snapshot.views}
    for view, found, where in _across_lines(search) if search.matcher.multiline else _by_line(search):
        lines += found
        numbers[view].update(where)
    if not lines:
        search.refuse_if_unsearched()
    return Count(lines, [view.paths[number] for view, own in numbers.items() for number in own])


def _by_line(search: Search) -> Iterator[_Tally]:
    def tally(job: tuple[SegmentView, Part]) -> _Tally:
        view, part = job
        ends = matching_ends(search.matcher, view.files, part, partial(search.give_up_at, view))
        offsets, numbers = view.files.arrays["offsets"], np.unique(view.files.block_files[part.blocks])
        held = ends.searchsorted(offsets[numbers]) < ends.searchsorted(offsets[numbers + 1])
        return view, len(ends), numbers[held].tolist()

    many = []
    for view in search.snapshot.views:
        if not len(blocks := search.blocks(view)):
            continue
        if (
            ends := Scan(search.matcher, view.files, partial(search.give_up_at, view)).few_ends(blocks)
        ) is None:
            many.append((view, parts_of(search.matcher, view.files, blocks, growing=False)))
        else:
            yield view, len(ends), [bisect_right(view.files.offsets, end) - 1 for end in ends]
    yield from ahead(tally, ((view, part) for view, parts in many for part in parts))


def _across_lines(search: Search) -> Iterator[_Tally]:
    for lead in leads_in_all(search.matcher, ((view, search.blocks(view)) for view in search.snapshot.views)):
        if lines := count_lines(search.matcher, lead, partial(search.give_up, lead.file)):
            yield lead.file.view, lines, [lead.file.number]
