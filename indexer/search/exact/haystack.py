"""Matching in one text, a line or a file: in linear time where RE2 can say it, else for a limited time."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial

import regex

from indexer.deadline import Deadline
from indexer.search.exact.candidates import HUGE_BYTES
from indexer.search.exact.pattern.alphabet import Alphabet
from indexer.search.exact.pattern.relaxing import ASCII_END, PLANE_END, Relaxed, Scan, alphabet_end
from indexer.search.exact.pattern.syntax import Parsed, invalid

FIRST_TRY_SECONDS, _LAST_TRY_SECONDS, _GROWTH = 1 / 64, 1.25, 4
_SECONDS_PER_CHARACTER = 2e-7  # what a pattern that does not backtrack needs, at most
_RESERVE = 0.6  # of a call's time, in which no slow text gets a second try
_SAMPLE_BYTES, _SAMPLED = 64 * 1024, 8  # one piece in so many of a huge text is timed

Extent = tuple[int, int]


class TooSlowError(Exception):
    """From this character on, a text would take the time of all the others."""

    def __init__(self, position: int) -> None:
        self.position = position


class Engines:
    """A pattern for RE2 and for `regex`, each compiled when it is first needed."""

    def __init__(self, parsed: Parsed, multiline: bool) -> None:
        self._parsed, self._multiline = parsed, multiline

    def form(self, ascii_only: bool) -> Relaxed:
        return self._ascii_form if ascii_only else self._unicode_form

    @cached_property
    def _ascii_form(self) -> Relaxed:
        return Relaxed(self._parsed.tree, self._multiline, ASCII_END)

    @cached_property
    def _unicode_form(self) -> Relaxed:
        return Relaxed(self._parsed.tree, self._multiline, PLANE_END)

    @cached_property
    def alphabet(self) -> Callable[[int], Alphabet]:
        return cache(partial(Alphabet, self._parsed.tree, self._multiline))

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self._parsed.source, regex.VERSION0, cache_pattern=False)
        except (regex.error, OverflowError, ValueError) as error:
            raise invalid(getattr(error, "msg", str(error))) from None


class Haystack:
    """Positions count characters, and `coded` has one byte for each."""

    def __init__(self, text: bytes, engines: Engines, deadline: Deadline) -> None:
        self._text, self._engines, self._deadline = text, engines, deadline
        if text.isascii():
            self._form, self.coded = engines.form(True), text
        else:
            alphabet = engines.alphabet(alphabet_end(text))
            self._form, self.coded = alphabet, alphabet.encode(text)
        if len(self.coded) > HUGE_BYTES and self._form.scan:
            self._rehearse(self._form.scan)

    def find(self, position: int, *, framed: bool = False) -> Extent | None:
        """The next match. The RE2 form of a `framed` pattern takes in a character on each side."""
        self._deadline.check()
        if not (scan := self._form.scan):
            return self._backtrack(position)
        *frame, (start, end) = scan(self.coded, max(0, position - framed), len(self.coded))
        if start < 0:
            return None
        if self._form.exact and start >= position and framed == bool(frame):
            return start, end
        return self._backtrack(max(start, position))

    @cached_property
    def _decoded(self) -> str:
        return self._text.decode()

    def _backtrack(self, position: int) -> Extent | None:
        """`regex` cannot be interrupted, so it gets growing slices of time with a check between them."""
        pattern, deadline = self._engines.pattern, self._deadline
        linear = (len(self.coded) - position) * _SECONDS_PER_CHARACTER
        allowance = FIRST_TRY_SECONDS + min(linear, _LAST_TRY_SECONDS / _GROWTH)
        # A hint's short search would rather fail than name lines that the real search can manage.
        reserve = (
            deadline.seconds * _RESERVE if _LAST_TRY_SECONDS < deadline.seconds < math.inf else -math.inf
        )
        while True:
            began = time.monotonic()
            with suppress(TimeoutError):
                timeout = min(allowance, deadline.remaining())
                match = pattern.search(self._decoded, position, timeout=timeout, concurrent=True)
                return match.span() if match else None
            deadline.check()
            allowance *= _GROWTH
            foreseen = (time.monotonic() - began) * _GROWTH  # a slice is processor time, longer under load
            if allowance > _LAST_TRY_SECONDS + linear or foreseen > deadline.remaining() - reserve:
                raise TooSlowError(position)

    def _rehearse(self, scan: Scan) -> None:
        """RE2 cannot be interrupted at all, and a pattern with many states slows it a hundredfold."""
        allowance = max(_LAST_TRY_SECONDS, self._deadline.remaining() * (1 - _RESERVE))
        end = time.monotonic() + allowance / _SAMPLED
        for start in range(0, len(self.coded), _SAMPLE_BYTES * _SAMPLED):
            scan(self.coded, start, min(start + _SAMPLE_BYTES, len(self.coded)))
            if time.monotonic() > end:
                raise TooSlowError(0)
