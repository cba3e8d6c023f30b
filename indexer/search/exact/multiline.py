"""Matches that may span lines: a file at a time."""

import math
from collections.abc import Iterator

import numpy as np

from indexer.search.exact.candidates import HUGE_BYTES
from indexer.search.exact.haystack import Haystack, TooSlowError
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.store.arrays import Array
from indexer.store.snapshot import File, SegmentView

_MOST_ON_A_LINE = 100_000  # matches; each must be found, as the last may reach the next line
_MOST_GIVEN_UP = 20  # lines of a file; then it is the file that is slow


def files_of(view: SegmentView, blocks: Array) -> Iterator[File]:
    return (File(view, number) for number in np.unique(view.files.block_files[blocks]).tolist())


def line_ranges(matcher: Matcher, file: File, give_up: GiveUp) -> Iterator[range]:
    """The numbers of the lines that matches touch, each once. `give_up` gets a line's number."""
    matcher.deadline.check()
    text = file.text()
    scan = None if len(text) > HUGE_BYTES else matcher.engines.form(text.isascii()).scan
    if scan and scan(text, 0, len(text))[0][0] < 0:
        return
    try:
        haystack = Haystack(text, matcher.engines, matcher.deadline)
    except TooSlowError:
        give_up(1)
        return
    coded, lines, hurried = haystack.coded, file.line_count, matcher.deadline.seconds < math.inf
    line = unreported = 1
    position = counted = crowd = given_up = 0
    while position < len(coded) and unreported <= lines and given_up < _MOST_GIVEN_UP:
        try:
            if hurried and crowd > _MOST_ON_A_LINE:
                raise TooSlowError(counted)
            if not (span := haystack.find(position, framed=matcher.query.whole_word)):
                return
        except TooSlowError as error:
            give_up(min(lines, line + coded.count(b"\n", counted, error.position)))
            position = max(position, coded.find(b"\n", error.position) + 1 or len(coded))
            crowd, given_up = 0, given_up + 1
            continue
        start, end = span
        line += coded.count(b"\n", counted, start)
        last = min(lines, line + coded.count(b"\n", start, max(start, end - 1)))
        counted, position, crowd = start, end + (start == end), crowd + 1
        if touched := range(max(line, unreported), last + 1):
            yield touched
            unreported, crowd = last + 1, 0
