"""Finding a pattern's lines in stored text. The index only narrows; this decides."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import regex

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.exact.pattern import syntax
from indexer.search.exact.pattern.engine import Scan, compile_scan
from indexer.search.exact.pattern.needles import Needles, needles_of, word_of
from indexer.search.exact.pattern.plan import plan_of
from indexer.search.exact.pattern.relaxing import Relaxed
from indexer.search.exact.pattern.tree import Anchor, CharSet, Choice, Sequence
from indexer.store.arrays import Buffer
from indexer.text.decoding import compose

MAX_PATTERN = 10_000

_WINDOW_BYTES = 512  # scanned by RE2 after each needle, so that a common needle costs few calls
_CONFIRMS_BEFORE_RE2 = 100  # they take about as long as compiling the Unicode form for RE2
_FIRST_TRY_SECONDS, _LAST_TRY_SECONDS = 0.25, 1.0
_SECONDS_PER_CHARACTER = 2e-7  # what a pattern that does not backtrack needs, at most
# What our parser leaves to `regex` to check: sets, properties, and the names and numbers of groups.
_UNCHECKED = re.compile(r"\[|\\[pP1-9]|\(\?[P<(]|\{\d*,?\d{9}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_WORD = CharSet(r"\W")


class Query(NamedTuple):
    text: str
    literal: bool = False
    ignore_case: bool = False
    whole_word: bool = False
    multiline: bool = False


class Run(NamedTuple):
    """Whole lines of a segment's text; `end` is just past a line end."""

    start: int
    end: int
    ascii: bool


class Matcher:
    """Three engines, fastest first: a byte search for a required literal, RE2, and `regex`.

    Each may pass on too many lines, never too few, and a line is taken without the next engine's
    word only where the two are known to agree.
    """

    def __init__(self, query: Query, deadline: Deadline) -> None:
        self.query, self.deadline = query, deadline
        tree, self._source = _parse(query)
        self.plan = plan_of(tree)
        self.bounded_word = word_of(tree, whole_word=query.whole_word)
        if query.whole_word:
            tree = Sequence((Choice((Anchor("^"), _NOT_WORD)), tree, Choice((_NOT_WORD, Anchor("$")))))
            self._source = rf"(?<!\w)(?:{self._source})(?!\w)"
        self._tree = tree
        self._needles: dict[bool, Needles | None] = {}
        self._confirms = 0
        if not query.literal and _UNCHECKED.search(query.text):
            _ = self.pattern  # an invalid pattern is an error even if no file is a candidate

    def needles(self, ascii_only: bool) -> Needles | None:
        if ascii_only not in self._needles:
            self._needles[ascii_only] = needles_of(self._tree, ascii_only=ascii_only)
        return self._needles[ascii_only]

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self._source, regex.VERSION0, cache_pattern=False)
        except (regex.error, OverflowError, ValueError) as error:
            raise _invalid(getattr(error, "msg", str(error))) from None

    @cached_property
    def ascii_form(self) -> Relaxed:
        return Relaxed(self._tree, ascii_only=True, multiline=self.query.multiline)

    @cached_property
    def _ascii_scan(self) -> Scan | None:
        return compile_scan(self.ascii_form.source)

    @cached_property
    def unicode_form(self) -> Relaxed:
        return Relaxed(self._tree, ascii_only=False, multiline=self.query.multiline)

    @cached_property
    def _unicode_scan(self) -> Scan | None:
        return compile_scan(self.unicode_form.source)

    def scan(self, ascii_only: bool) -> Scan | None:
        return self._ascii_scan if ascii_only else self._unicode_scan

    def lines(self, text: Buffer, run: Run) -> Iterator[tuple[int, int]]:
        """The start and end of each matching line, without its line end."""
        position, end, ascii_only = run
        if (needles := self.needles(ascii_only)) is None:
            yield from self._scanned(text, position, end, ascii_only)
            return
        find = _finder(needles, text, position, end)
        while (found := find(position)) >= 0:
            start = text.rfind(b"\n", position, found) + 1 or position
            if not needles.exact and (ascii_only or self._confirms > _CONFIRMS_BEFORE_RE2):
                position = text.find(b"\n", min(found + _WINDOW_BYTES, end - 1)) + 1
                yield from self._scanned(text, start, position, ascii_only)
            else:
                position = text.find(b"\n", found) + 1
                if needles.exact or self._confirm(text[start : position - 1]):
                    yield start, position - 1

    def _scanned(self, text: Buffer, position: int, end: int, ascii_only: bool) -> Iterator[tuple[int, int]]:
        scan = self.scan(ascii_only)
        exact = scan is not None and ascii_only and self.ascii_form.exact
        while position < end:
            found = scan(text, position, end - 1)[0][0] if scan else position
            if found < 0:
                return
            start = text.rfind(b"\n", position, found) + 1 or position
            position = text.find(b"\n", found) + 1
            if exact or self._confirm(text[start : position - 1]):
                yield start, position - 1

    def _confirm(self, line: bytes) -> bool:
        self._confirms += 1
        if line.isascii() and self.ascii_form.exact and self._ascii_scan:
            return self._ascii_scan(line, 0, len(line))[0][0] >= 0
        # `regex` may take quadratic time to refuse a long line.
        scan = self.scan(line.isascii()) if len(line) > _WINDOW_BYTES else None
        if scan and scan(line, 0, len(line))[0][0] < 0:
            return False
        return self.search(line.decode()) is not None

    def search(self, text: str, position: int = 0) -> regex.Match[str] | None:
        """`regex` cannot be interrupted, so it gets growing slices of time with a check between them."""
        allowance = _FIRST_TRY_SECONDS
        while allowance <= _LAST_TRY_SECONDS + len(text) * _SECONDS_PER_CHARACTER:
            self.deadline.check()
            try:
                timeout = min(allowance, self.deadline.remaining())
                return self.pattern.search(text, position, timeout=timeout, concurrent=True)
            except TimeoutError:
                allowance *= 2
        raise KartotekaError(
            "timeout",
            "The regex backtracks for seconds on a single text. Remove nested repeats such as (a+)+, "
            "or make the pattern more specific.",
        )

    def file_lines(self, text: bytes) -> Iterator[tuple[int, str]]:
        """For `multiline`: the number and text of each line that a match touches."""
        line = counted = unreported = 0
        lines: list[str] = []
        for match in self._matches(text):
            decoded = match.string
            lines = lines or decoded.removesuffix("\n").split("\n")
            line += decoded.count("\n", counted, match.start())
            counted = match.start()
            last = min(line + decoded.count("\n", counted, max(counted, match.end() - 1)), len(lines) - 1)
            yield from ((number + 1, lines[number]) for number in range(max(line, unreported), last + 1))
            unreported = last + 1

    def _matches(self, text: bytes) -> Iterator[regex.Match[str]]:
        """RE2 says where each next match can start at the earliest, and whether there is one at all."""
        scan, decoded = self.scan(text.isascii()), ""
        offset = position = 0  # one place, in bytes and in characters
        while offset <= len(text) and (found := scan(text, offset, len(text))[0][0] if scan else offset) >= 0:
            decoded = decoded or text.decode()
            if not (
                match := self.search(decoded, position + len(text[offset:found].decode(errors="ignore")))
            ):
                return
            yield match
            end = match.end() + (match.end() == match.start())
            offset, position = offset + len(decoded[position:end].encode()) + (end > len(decoded)), end

    def span(self, line: str) -> tuple[int, int]:
        """Where to look in a matching line."""
        scan = self.scan(True) if line.isascii() and self.ascii_form.exact else None
        if scan:
            return max(scan(line.encode(), 0, len(line))[0], (0, 0))
        match = self.search(line)
        return match.span() if match else (0, 0)


def _finder(needles: Needles, text: Buffer, start: int, end: int) -> Callable[[int], int]:
    """Gives the first needle at or after a place, or -1. Places must not go back."""
    if not needles.folded and len(needles.texts) == 1:
        return lambda position: text.find(needles.texts[0], position, end)
    searched = text[start:end].lower() if needles.folded else text[start:end]
    upcoming = dict.fromkeys(needles.texts, -1)

    def find(position: int) -> int:
        for needle, place in upcoming.items():
            if place < position:
                found = searched.find(needle, position - start)
                upcoming[needle] = end if found < 0 else start + found
        return -1 if (first := min(upcoming.values())) == end else first

    return find


def _parse(query: Query) -> syntax.Parsed:
    if len(query.text) > MAX_PATTERN:
        raise KartotekaError(
            "too_large", f"The query has more than {MAX_PATTERN:,} characters. Search for a part of it."
        )
    text = compose(query.text)
    if _SURROGATE.search(text):
        raise KartotekaError("invalid_argument", "The query is not valid Unicode text. Send it as UTF-8.")
    try:
        return (
            syntax.literal(text, query.ignore_case)
            if query.literal
            else syntax.parse(text, query.ignore_case)
        )
    except syntax.PatternError as error:
        raise _invalid(str(error)) from None


def _invalid(reason: str) -> KartotekaError:
    return KartotekaError(
        "invalid_regex",
        f"The regex is not valid: {reason}. Escape special characters with a backslash, or search for "
        "literal text with search_project_files (-F on the command line).",
    )
