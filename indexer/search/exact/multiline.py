"""Matches that may span lines: a file at a time."""

import math
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from indexer.search.exact import sifting
from indexer.search.exact.candidates import HUGE_BYTES
from indexer.search.exact.haystack import Extent, Haystack, TooSlowError
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.search.exact.sieve.scout import Sighted
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, Buffer, run_starts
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
    lines: int = 0  # if these are its matches, how many lines they touch


def files_of(view: SegmentView, blocks: Array) -> Iterator[File]:
    return (File(view, number) for number in np.unique(view.files.block_files[blocks]).tolist())


def leads_in(matcher: Matcher, view: SegmentView, blocks: Array) -> Iterator[Lead]:
    """In order. Once a scan proves long, all cores look ahead."""
    return leads_in_all(matcher, [(view, blocks)])


def leads_in_all(matcher: Matcher, candidates: Iterable[tuple[SegmentView, Array]]) -> Iterator[Lead]:
    """No core waits at the end of a view, so the views interleave."""
    rests = []
    for view, blocks in candidates:
        owners = view.files.block_files[blocks]
        numbers = owners[run_starts(owners)]
        sizes = view.files.sizes[numbers]
        head = int(sizes.cumsum().searchsorted(sifting.SIFTED_BYTES, "right"))
        for number in numbers[:head].tolist():
            yield from _scanned(matcher, File(view, number))
        rests.append(zip(repeat(view), sifting.pieces_of(numbers[head:], sizes[head:])))

    def look(job: tuple[SegmentView, Array]) -> list[Lead]:
        with matcher.sieve.turn():
            return _leads(matcher, *job)

    for leads in ahead(look, chain.from_iterable(rests)):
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
    offsets, ends = view.files.arrays["offsets"], sighted.ends
    firsts, stops = offsets[numbers].astype(np.intp), offsets[numbers + 1]
    lows, highs = ends.searchsorted(firsts), ends.searchsorted(stops, "right")
    if not (held := lows < highs).any():
        return
    numbers, firsts, stops, lows, highs = (each[held] for each in (numbers, firsts, stops, lows, highs))
    lines = np.zeros_like(lows)
    if sighted.exact:
        inside = (sighted.starts[lows] >= firsts) & (ends[highs - 1] < stops)
        lines = _lines_touched(view.files.text, sighted, lows, highs, ascii_only) * inside
    earliest = np.minimum.accumulate(sighted.starts[::-1])[::-1]
    columns = (each.tolist() for each in (numbers, firsts, lows, highs, lines))
    for number, first, low, high, touched in zip(*columns, strict=True):
        starts = (sighted.starts if touched else earliest)[low:high]
        yield Lead(File(view, number), (starts - first).data, (ends[low:high] - first).data, touched)


def _lines_touched(text: Buffer, sighted: Sighted, lows: Array, highs: Array, ascii_only: bool) -> Array:
    """By each range of the possible matches. 0 if some overlap, as they may then not be the matches."""
    starts, ends, _ = sighted
    is_unclear = (starts >= ends) | (starts < np.append(0, ends[:-1]))
    clear = (~is_unclear).nonzero()[0]  # these do not overlap, so no byte is read twice
    firsts, lasts = starts[clear].tolist(), (ends[clear] - 1).tolist()
    if not ascii_only:
        spans = zip(firsts, lasts, strict=True)
        is_unclear[clear] = [not text[first : last + 1].isascii() for first, last in spans]
    breaks, follows = np.zeros_like(ends), np.zeros(len(ends), np.bool_)
    breaks[clear] = list(map(byte_count(text), repeat(b"\n"), firsts, lasts))
    # A match shares its first line with the one before it, unless a line ends between them.
    follows[clear[1:]] = np.fromiter(map(text.find, repeat(b"\n"), lasts, firsts[1:]), np.intp) >= 0
    follows[lows] = True
    lines, unclear = (np.append(0, each.cumsum()) for each in (breaks + follows, is_unclear))
    touched: Array = (lines[highs] - lines[lows]) * (unclear[lows] == unclear[highs])
    return touched


def count_lines(matcher: Matcher, lead: Lead, give_up: GiveUp) -> int:
    return lead.lines or sum(map(len, line_ranges(matcher, lead, give_up)))


def line_ranges(matcher: Matcher, lead: Lead, give_up: GiveUp) -> Iterator[range]:
    """The numbers of the lines that matches touch, each once. `give_up` gets a line's number."""
    matcher.deadline.check()
    text, lines = lead.file.text(), lead.file.line_count
    spans: Iterable[Extent] = zip(lead.starts, lead.ends, strict=True)
    if not lead.lines:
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
