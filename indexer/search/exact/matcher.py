"""Finding a pattern's lines in stored text. The index only narrows; this decides."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.exact.boundaries import find_word
from indexer.search.exact.candidates import HUGE_BYTES, Run
from indexer.search.exact.haystack import FIRST_TRY_SECONDS, Engines, Extent, Haystack, TooSlowError
from indexer.search.exact.pattern import syntax
from indexer.search.exact.pattern.ast import Choice, Node
from indexer.search.exact.pattern.needles import Needles, needles_of, word_of
from indexer.search.exact.pattern.plan import flattened, plan_of
from indexer.search.exact.pattern.relaxing import ASCII_END, Relaxed
from indexer.search.exact.sieve.sieve import Sieve
from indexer.store.arrays import Buffer
from indexer.text.decoding import compose

MAX_PATTERN = 10_000

_WINDOW_BYTES = 512  # scanned by RE2 after each needle, so that a common needle costs few calls
_CALL_BYTES = 1024  # RE2 scans as many in the time of one call
_CONFIRMS_BEFORE_RE2 = 100  # they take about as long as compiling the Unicode form for RE2
# What our parser leaves to `regex` to check: properties, and the names and numbers of groups.
_UNCHECKED = re.compile(r"\\[pP1-9]|\(\?[P<(]|\{\d*,?\d{9}")
_NO_SYNTAX = re.compile(r"[\w ]+")
_SURROGATE = re.compile("[\ud800-\udfff]")

GiveUp = Callable[[int], None]
"""Is told of a line that is too slow to search."""


class Query(NamedTuple):
    text: str
    literal: bool = False
    ignore_case: bool = False
    whole_word: bool = False
    multiline: bool = False


class Matcher:
    """Three engines, fastest first: a byte search for a required literal, RE2, and `regex`.

    Each may pass on too many lines, never too few, and a line is taken without the next engine's
    word only where the two are known to agree.
    """

    def __init__(self, query: Query, deadline: Deadline) -> None:
        self.query, self.deadline = query, deadline
        parsed = _parse(query)
        self.plan = plan_of(parsed.tree)
        self.word = word_of(parsed.tree, whole_word=query.whole_word)
        self.multiline = query.multiline and _sees_line_ends(parsed.tree)
        if query.whole_word:
            parsed = syntax.whole_word(parsed, self.multiline)
        self._tree = parsed.tree
        self.engines = Engines(parsed, self.multiline)
        self._confirms, self._backtracks = 0, False
        self.scanned = 0  # bytes that searches have gone through, or as many as would take that long
        if not query.literal and _UNCHECKED.search(query.text):
            _ = self.engines.pattern  # an invalid pattern is an error even if no file is a candidate

    def needles(self, ascii_only: bool) -> Needles | None:
        return self._ascii_needles if ascii_only else self._unicode_needles

    @cached_property
    def _ascii_needles(self) -> Needles | None:
        return needles_of(self._tree, ascii_only=True)

    @cached_property
    def _unicode_needles(self) -> Needles | None:
        return needles_of(self._tree, ascii_only=False)

    def seeker(self, text: Buffer, ascii_only: bool) -> tuple[Callable[[int, int], int], bool]:
        """For a block: a place in the first line that may match, or -1; and whether that line is sure to."""
        if (needles := self.needles(ascii_only)) is None:
            return lambda start, _: start, False
        if self.word and not needles.folded:
            return partial(find_word, text, needles.texts[0]), True
        return needles.seeker(text), needles.exact and not needles.folded

    @cached_property
    def may_be_empty(self) -> bool:
        """Whether a match may have no character."""
        return _may_be_empty(self._tree)

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self._tree, self.multiline)

    def lines(self, text: Buffer, run: Run, give_up: GiveUp) -> Iterator[Extent]:
        """The start and end of each matching line, without its line end. `give_up` gets a line's start."""
        position, end, ascii_only = run
        if (needles := self.needles(ascii_only)) is None:
            yield from self._scanned(text, position, end, ascii_only, give_up)
            return
        alone = self.word is not None and not needles.folded and not run.is_huge
        find, exact = needles.finder(text, position, end, alone=alone), alone or needles.exact
        while (found := find(position)) >= 0:
            start = text.rfind(b"\n", position, found) + 1 or position
            if not exact and (ascii_only or self._confirms > _CONFIRMS_BEFORE_RE2):
                position = text.find(b"\n", min(found + _WINDOW_BYTES, end - 1)) + 1
                yield from self._scanned(text, start, position, ascii_only, give_up)
            else:
                position = text.find(b"\n", found) + 1
                if exact or self._confirm(text, start, position - 1, give_up):
                    yield start, position - 1

    def narrowed(self, text: Buffer, runs: Iterable[Run]) -> list[Run]:
        """Each run from its first line that RE2 passes, if it has one."""
        kept = []
        for start, end, ascii_only in runs:
            self.deadline.check()
            scan = self.engines.form(ascii_only).scan if end - start <= HUGE_BYTES else None
            if (found := scan(text, start, end - 1)[0][0] if scan else start) >= 0:
                kept.append(Run(text.rfind(b"\n", start, found) + 1 or start, end, ascii_only))
        return kept

    def _scanned(
        self, text: Buffer, position: int, end: int, ascii_only: bool, give_up: GiveUp
    ) -> Iterator[Extent]:
        self.scanned += _CALL_BYTES
        form = self.engines.form(ascii_only)
        scan = form.scan if end - position <= HUGE_BYTES else None
        exact = scan is not None and ascii_only and form.exact
        while position < end and (found := scan(text, position, end - 1)[0][0] if scan else position) >= 0:
            start = text.rfind(b"\n", position, found) + 1 or position
            position = text.find(b"\n", found) + 1
            if exact or self._confirm(text, start, position - 1, give_up):
                yield start, position - 1

    def _confirm(self, text: Buffer, start: int, end: int, give_up: GiveUp) -> bool:
        self.deadline.check()
        self._confirms += 1
        self.scanned += _CALL_BYTES
        line = text[start:end]
        if len(line) <= HUGE_BYTES and line.isascii():
            form = self.engines.form(True)
            if form.exact and form.scan:
                return form.scan(line, 0, len(line))[0][0] >= 0
        # On a short line `regex` is done before RE2 is ready, unless the pattern backtracks.
        if len(line) <= _WINDOW_BYTES and not self._backtracks:
            try:
                match = self.engines.pattern.search(line.decode(), timeout=FIRST_TRY_SECONDS, concurrent=True)
                return match is not None
            except TimeoutError:
                self._backtracks = True
        try:
            return Haystack(line, self.engines, self.deadline).find(0) is not None
        except TooSlowError:
            give_up(start)
            return False

    def every_span(self, text: str) -> Iterator[Extent]:
        """As in ripgrep, an empty match does not follow directly on another. May raise `TooSlowError`."""
        haystack, position, last = Haystack(text.encode(), self.engines, self.deadline), 0, -1
        while position <= len(text) and (span := haystack.find(position, framed=self.query.whole_word)):
            if span[1] != last:
                yield span
            position, last = span[1] + (span[0] == span[1]), span[1]

    def spans(self, line: str) -> Iterator[Extent]:
        """The matches in a line, to show them: it stops at one that is too slow to find."""
        with suppress(TooSlowError):
            yield from self.every_span(line)

    def span(self, line: str) -> Extent:
        """Where to look in a matching line."""
        return next(self.spans(line), (0, 0))


def _sees_line_ends(tree: Node) -> bool:
    """Any other pattern is matched line by line even with `multiline`, which is much faster."""
    across, within = Relaxed(tree, True, ASCII_END), Relaxed(tree, False, ASCII_END)
    return not across.exact or across.source != within.source


def _may_be_empty(node: Node) -> bool:
    return all(
        any(map(_may_be_empty, item.options)) if isinstance(item, Choice) else item is None
        for item in flattened(node)
    )


def _parse(query: Query) -> syntax.Parsed:
    if len(query.text) > MAX_PATTERN:
        raise KartotekaError(
            "too_large", f"The query has more than {MAX_PATTERN:,} characters. Search for a part of it."
        )
    text = compose(query.text)
    if _SURROGATE.search(text):
        raise KartotekaError("invalid_argument", "The query is not valid Unicode text. Send it as UTF-8.")
    is_plain = query.literal or _NO_SYNTAX.fullmatch(text)
    return (syntax.literal if is_plain else syntax.parse)(text, query.ignore_case)
