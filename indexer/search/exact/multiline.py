"""Matches that may span lines: a file at a time."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from indexer.search.exact import sifting
from indexer.search.exact.candidates import HUGE_BYTES
from indexer.search.exact.haystack import Haystack, TooSlowError
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, run_starts
from indexer.store.snapshot import File, SegmentView

_MOST_ON_A_LINE = 100_000  # matches; each must be found, as the last may reach the next line
_MOST_GIVEN_UP = 20  # lines of a file; then it is the file that is slow
_MOST_SCOUTED_BYTES = 32 * 1024 * 1024


class Lead(NamedTuple):
    """A file that may match. No match that ends after `ends[i - 1]` starts before `starts[i]`."""

    file: File
    starts: Sequence[int] = (0,)
    ends: Sequence[float] = (math.inf,)


def files_of(view: SegmentView, blocks: Array) -> Iterator[File]:
    return (File(view, number) for number in np.unique(view.files.block_files[blocks]).tolist())


def leads_in(matcher: Matcher, view: SegmentView, blocks: Array) -> Iterator[Lead]:
    """In order. Once a scan proves long, all cores look ahead."""
    owners = view.files.block_files[blocks]
    numbers = owners[run_starts(owners)]
    sizes = view.files.sizes[numbers]
    head = int(sizes.cumsum().searchsorted(sifting.SIFTED_BYTES, "right"))
    for number in numbers[:head].tolist():
        yield from _scanned(matcher, File(view, number))
    for leads in ahead(partial(_leads, matcher, view), sifting.pieces_of(numbers[head:], sizes[head:])):
        yield from leads


def _scanned(matcher: Matcher, file: File) -> list[Lead]:
    matcher.deadline.check()
    if file.size > HUGE_BYTES or not (scan := matcher.engines.form((text := file.text()).isascii()).scan):
        return [Lead(file)]
    start = scan(text, 0, len(text))[0][0]
    return [Lead(file, (start,))] if start >= 0 else []


def _leads(matcher: Matcher, view: SegmentView, numbers: Array) -> list[Lead]:
    matcher.deadline.check()
    files, offsets, first_blocks = view.files, view.files.arrays["offsets"], view.files.arrays["first_blocks"]
    wide_before = np.concatenate([[0], (~files.block_ascii).cumsum()])
    is_ascii = wide_before[first_blocks[numbers]] == wide_before[first_blocks[numbers + 1]]
    leads: list[Lead] = []
    for ascii_only in (True, False):
        if not len(alike := numbers[is_ascii == ascii_only]):
            continue
        firsts, stops, sighted = offsets[alike], offsets[alike + 1], None
        if (stops - firsts).sum() <= _MOST_SCOUTED_BYTES:
            sighted = matcher.sieve.across(files.text, firsts, stops, ascii_only=ascii_only)
        if not sighted:
            leads += (lead for number in alike.tolist() for lead in _scanned(matcher, File(view, number)))
            continue
        lows, highs = sighted.ends.searchsorted(firsts), sighted.ends.searchsorted(stops, "right")
        starts = np.minimum.accumulate(sighted.starts[::-1])[::-1]
        for n in (lows < highs).nonzero()[0].tolist():
            file, own = File(view, int(alike[n])), slice(lows[n], highs[n])
            leads.append(Lead(file, (starts[own] - file.offset).data, (sighted.ends[own] - file.offset).data))
    return sorted(leads, key=lambda lead: lead.file.number)


def line_ranges(matcher: Matcher, lead: Lead, give_up: GiveUp) -> Iterator[range]:
    """The numbers of the lines that matches touch, each once. `give_up` gets a line's number."""
    matcher.deadline.check()
    file, starts, ends = lead
    try:
        haystack = Haystack(text := file.text(), matcher.engines, matcher.deadline)
    except TooSlowError:
        give_up(1)
        return
    coded, lines, hurried = haystack.coded, file.line_count, matcher.deadline.seconds < math.inf
    if len(coded) < len(text):  # the lead counts bytes
        starts, ends = (len(text[: max(0, starts[0])].decode(errors="ignore")),), (math.inf,)
    size, framed = len(coded), matcher.query.whole_word
    # A match that ends where the search goes on is empty.
    upcoming = bisect_left if matcher.may_be_empty else bisect_right
    line = unreported = 1
    position = counted = crowd = given_up = 0
    while position < size and unreported <= lines and given_up < _MOST_GIVEN_UP:
        if (index := upcoming(ends, position)) == len(ends):
            return
        if starts[index] > position:
            position = min(starts[index], size)
        try:
            if hurried and crowd > _MOST_ON_A_LINE:
                raise TooSlowError(counted)
            if not (span := haystack.find(position, framed=framed)):
                return
        except TooSlowError as error:
            give_up(min(lines, line + coded.count(b"\n", counted, error.position)))
            position = max(position, coded.find(b"\n", error.position) + 1 or size)
            crowd, given_up = 0, given_up + 1
            continue
        start, end = span
        line += coded.count(b"\n", counted, start)
        last = line + coded.count(b"\n", start, end - 1) if end > start else line
        counted, position, crowd = start, end + (start == end), crowd + 1
        if unreported <= last <= lines:
            yield range(line if line > unreported else unreported, last + 1)
            unreported, crowd = last + 1, 0
