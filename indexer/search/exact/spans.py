"""Where in the matching lines the matches are, and those lines with each match replaced."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain

from indexer.errors import KartotekaError
from indexer.search.exact.haystack import Extent, TooSlowError
from indexer.search.exact.matcher import Matcher
from indexer.store.snapshot import File

Spans = list[int]
"""Each match's start and end in turn, in characters."""

_REFERENCE = re.compile(r"\$(?:(\$)|\{([^}]+)\}|([0-9A-Za-z_]+))")
_GROUP_SECONDS = 5.0


class Marker:
    """`replacement` is in ripgrep's form: $1, $name, ${name} and $$. An unknown group is empty."""

    def __init__(self, matcher: Matcher, replacement: str | None) -> None:
        self._matcher, self._replacement = matcher, replacement
        self.unsearched: list[tuple[str, int]] = []  # the path and number of each line given up as too slow

    def in_lines(
        self, file: File, numbers: Sequence[int], texts: Sequence[str], matching: Sequence[bool]
    ) -> tuple[list[str], list[Spans]]:
        self._matcher.deadline.check()
        lines = zip(numbers, texts, matching, strict=True)
        found = [self._found(file, number, text) if matches else [] for number, text, matches in lines]
        if self._replacement is None:
            return list(texts), [[edge for span in own for edge in span] for own in found]
        marked = [self._marked(text, own, 0, len(text)) for text, own in zip(texts, found, strict=True)]
        return [text for text, _ in marked], [spans for _, spans in marked]

    def across_lines(
        self, file: File, numbers: Sequence[int], texts: Sequence[str], matching: set[int] | None
    ) -> tuple[list[int], list[str], list[Spans]]:
        """Neighbouring matching lines are joined into one text, under the number of the first."""
        runs: list[tuple[int, int, bool]] = []
        for number in numbers:
            matches = matching is None or number in matching
            joins = matches and runs and runs[-1][1:] == (number - 1, True)
            runs.append((runs.pop()[0] if joins else number, number, matches))
        whole = file.text().decode()
        starts = [0, *accumulate(len(line) + 1 for line in whole.split("\n"))]
        found = self._found(file, numbers[0], whole)
        begins = [start for start, _ in found]
        marked = []
        for first, last, matches in runs:
            start, end = starts[first - 1], starts[last] - 1
            own = found[bisect_right(begins, start - 1) : bisect_right(begins, end)] if matches else []
            marked.append(self._marked(whole, own, start, end))
        return [run[0] for run in runs], [text for text, _ in marked], [spans for _, spans in marked]

    def _found(self, file: File, number: int, text: str) -> list[Extent]:
        found: list[Extent] = []
        try:
            found.extend(self._matcher.every_span(text))
        except TooSlowError:
            self.unsearched.append((file.path, number))
        return found

    def _marked(self, text: str, found: Sequence[Extent], start: int, end: int) -> tuple[str, Spans]:
        """A part of the text, and where in that part its matches are."""
        if self._replacement is None:
            edges = chain.from_iterable(found)
            return text[start:end], [min(edge, end) - start for edge in edges]
        pieces = []
        for span in found:
            pieces += [text[start : span[0]], self._expanded(self._replacement, text, span)]
            start = span[1]
        return "".join(pieces) + text[start:end], list(accumulate(map(len, pieces)))

    def _expanded(self, replacement: str, text: str, span: Extent) -> str:
        def value(reference: re.Match[str]) -> str:
            if (name := reference[2] or reference[3]) in (None, "0"):
                return reference[1] or text[span[0] : span[1]]
            try:
                match = self._matcher.engines.pattern.match(text, span[0], timeout=_GROUP_SECONDS)
            except TimeoutError:
                raise KartotekaError(
                    "timeout",
                    "The regex is too slow to fill in its groups. Remove nested repeats such as (a+)+.",
                ) from None
            with suppress(IndexError, OverflowError, ValueError):
                return (match and match[int(name) if name.isdecimal() else name]) or ""
            return ""

        return _REFERENCE.sub(value, replacement)
