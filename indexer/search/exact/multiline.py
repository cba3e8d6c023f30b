"""Matches that may span lines: a file at a time."""

import math
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from operator import countOf
from typing import NamedTuple

import numpy as np

from indexer.search.exact import sifting
from indexer.search.exact.candidates import HUGE_BYTES
from indexer.search.exact.haystack import Extent, Haystack, TooSlowError
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.search.exact.sieve.scout import Sighted
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, run_starts
from indexer.store.snapshot import File, SegmentView
from indexer.text.byte_search import byte_count

_MOST_ON_A_LINE = 100_000  # matches; each must be found, as the last may reach the next line
_MOST_GIVEN_UP = 20  # lines of a file; then it is the file that is slow
_MOST_SCOUTED_BYTES = 32 * 1024 * 1024


class Lead(NamedTuple):
    """A file that may match. No match that ends after `ends[i - 1]` starts before `starts[i]`."""

    file: File
    starts: Sequence[int] = (0,)
    ends: Sequence[int] = (sys.maxsize,)
    exact: bool = False  # these are its matches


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
        leads += _sighted(view, alike, sighted, ascii_only)
    return sorted(leads, key=lambda lead: lead.file.number)


def _sighted(view: SegmentView, numbers: Array, sighted: Sighted, ascii_only: bool) -> Iterator[Lead]:
    """Where the possible matches lie inside a file and none overlaps another, they are its matches."""
    offsets, ends = view.files.arrays["offsets"], sighted.ends
    lows, highs = ends.searchsorted(offsets[numbers]), ends.searchsorted(offsets[numbers + 1], "right")
    starts = np.minimum.accumulate(sighted.starts[::-1])[::-1]
    is_unclear = (sighted.starts == ends) | (sighted.starts < np.concatenate([[0], ends[:-1]]))
    unclear = np.concatenate([[0], is_unclear.cumsum()])
    for n in (lows < highs).nonzero()[0].tolist():
        file, low, high = File(view, numbers.item(n)), lows.item(n), highs.item(n)
        inside = sighted.starts[low] >= file.offset and ends[high - 1] < file.offset + file.size
        exact = sighted.exact and inside and unclear[low] == unclear[high]
        if exact and not ascii_only:
            spans = zip(sighted.starts[low:high].data, ends[low:high].data, strict=True)
            exact = all(view.files.text[start:end].isascii() for start, end in spans)
        own = (sighted.starts if exact else starts)[low:high] - file.offset
        yield Lead(file, own.data, (ends[low:high] - file.offset).data, exact)


def count_lines(matcher: Matcher, lead: Lead, give_up: GiveUp) -> int:
    if not lead.exact:
        return sum(map(len, line_ranges(matcher, lead, give_up)))
    matcher.deadline.check()
    text, lasts = lead.file.text(), [end - 1 for end in lead.ends]
    # A match shares its first line with the one before it, unless a line ends between them.
    shared = map(text.find, repeat(b"\n"), lasts, lead.starts[1:])
    return len(lasts) + sum(map(text.count, repeat(b"\n"), lead.starts, lasts)) - countOf(shared, -1)


def line_ranges(matcher: Matcher, lead: Lead, give_up: GiveUp) -> Iterator[range]:
    """The numbers of the lines that matches touch, each once. `give_up` gets a line's number."""
    matcher.deadline.check()
    text, lines = lead.file.text(), lead.file.line_count
    spans: Iterable[Extent] = zip(lead.starts, lead.ends, strict=True)
    if not lead.exact:
        try:
            haystack = Haystack(text, matcher.engines, matcher.deadline)
        except TooSlowError:
            give_up(1)
            return
        if len(haystack.coded) < len(text):  # the lead counts bytes
            lead = Lead(lead.file, (len(text[: max(0, lead.starts[0])].decode(errors="ignore")),))
        text, spans = haystack.coded, _spans(matcher, haystack, lead, give_up)
    line, unreported, counted, count = 1, 1, 0, byte_count(text)
    for start, end in spans:
        line += count(b"\n", counted, start)
        last, counted = line + count(b"\n", start, end - 1) if end > start else line, start
        if unreported <= last <= lines:
            yield range(line if line > unreported else unreported, last + 1)
            unreported = last + 1
        if last >= lines:
            return


def _spans(matcher: Matcher, haystack: Haystack, lead: Lead, give_up: GiveUp) -> Iterator[Extent]:
    (file, starts, ends, _), coded = lead, haystack.coded
    size, framed, hurried = len(coded), matcher.query.whole_word, matcher.deadline.seconds < math.inf
    # A match that ends where the search goes on is empty.
    upcoming = bisect_left if matcher.may_be_empty else bisect_right
    position = start = line_end = crowd = given_up = 0
    while position < size and given_up < _MOST_GIVEN_UP and (index := upcoming(ends, position)) < len(ends):
        if starts[index] > position:
            position = min(starts[index], size)
        try:
            if hurried and crowd > _MOST_ON_A_LINE:
                raise TooSlowError(start)
            if not (span := haystack.find(position, framed=framed)):
                return
        except TooSlowError as error:
            give_up(min(file.line_count, 1 + coded.count(b"\n", 0, error.position)))
            position = max(position, coded.find(b"\n", error.position) + 1 or size)
            crowd, given_up = 0, given_up + 1
            continue
        yield span
        start, end = span
        position, crowd = end + (start == end), crowd + 1
        if position > line_end:
            line_end, crowd = coded.find(b"\n", position - 1) + 1 or size, 0
