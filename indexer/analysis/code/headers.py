"""Where a definition begins, and which part of it is its signature."""

from indexer.analysis.code.cutting import VALUE_KINDS
from indexer.analysis.code.findings import Candidate, Findings

# Every look at the text is bounded, so that a file of one long line costs no more than any other.
_MAX_GAP = 200
_MAX_SIGNATURE = 600
MAX_VALUE_SIGNATURE = 160

BEFORE_BODY = b" \t\n:;{=\\"


class Headers:
    def __init__(self, found: Findings, text: bytes) -> None:
        self._text = text
        # A line comment takes in the blanks at its end, and in some grammars its newline.
        self._comments = {start + len(text[start:end].rstrip()): start for start, end in found.comments}
        self._modifiers = {end: start for start, end in found.modifiers}
        self._decorators = {end: start for start, end in found.decorators}
        self._ends_by_start = dict(found.decorators + found.comments)
        self._lead_ends = {*self._comments, *self._modifiers, *self._decorators}
        self._last = (-1, -1, -1)

    def locate(self, candidate: Candidate) -> tuple[int, int, int]:
        """The start of the whole definition, then the start and end of its signature."""
        first = signature_start = start = candidate.start
        # The names of `int a, b, c` share one start and one walk over the comments above it.
        if start == self._last[0]:
            _, first, signature_start = self._last
        elif start in self._ends_by_start or self._before_space(start) in self._lead_ends:
            declared = self._with_modifiers(start)
            first = self.with_preamble(declared)
            signature_start = self._past_decorators(declared, candidate.name_offset)
            self._last = start, first, signature_start
        if candidate.name_offset - signature_start > _MAX_SIGNATURE // 2:
            signature_start = self._line_start(candidate.name_offset)
        return first, signature_start, self._signature_end(candidate, signature_start)

    def _before_space(self, offset: int) -> int:
        window = offset - _MAX_GAP if offset > _MAX_GAP else 0
        return window + len(self._text[window:offset].rstrip())

    def _line_start(self, offset: int) -> int:
        """Where the line's first word starts, or `offset` itself far into a long line."""
        newline = self._text.rfind(b"\n", max(0, offset - _MAX_GAP), offset)
        if newline < 0 and offset > _MAX_GAP:
            return offset
        return offset - len(self._text[newline + 1 : offset].lstrip())

    def _with_modifiers(self, start: int) -> int:
        while self._modifiers and (earlier := self._modifiers.get(self._before_space(start), start)) < start:
            start = earlier
        return start

    def with_preamble(self, start: int) -> int:
        while True:
            end = self._before_space(start)
            if (decorator := self._decorators.get(end, start)) < start:
                start = self._with_modifiers(decorator)
            elif (comment := self._comments.get(end, start)) < start and self._documents(comment, end, start):
                start = comment
            else:
                return start

    def _documents(self, start: int, end: int, following: int) -> bool:
        """A comment belongs to what follows if no blank line parts them and it trails no other code."""
        if self._before_space(start) in self._decorators:
            return True
        if self._text.count(b"\n", end, following) > 1 or self._text.startswith((b"#!", b"//!"), start):
            return False
        return self._line_start(start) == start

    def _past_decorators(self, start: int, name_offset: int) -> int:
        while start < (end := self._ends_by_start.get(start, start)) <= name_offset:
            gap = self._text[end : end + _MAX_GAP]
            start = end + len(gap) - len(gap.lstrip())
        return start

    def _signature_end(self, candidate: Candidate, start: int) -> int:
        text, (_, whole_end, kind, _, name_offset, body_start) = self._text, candidate
        end = body_start or whole_end
        if (body_start is None and kind in VALUE_KINDS) or end <= name_offset:
            end = min(whole_end, name_offset + MAX_VALUE_SIGNATURE)
            if (newline := text.find(b"\n", name_offset, end)) >= 0:
                end = newline
        while self._comments and (comment := self._comments.get(self._before_space(end), 0)) > name_offset:
            end = comment
        if end > start + _MAX_SIGNATURE:
            end = start + _MAX_SIGNATURE
        # A cut never falls inside a character.
        while end < len(text) and text[end] & 0xC0 == 0x80:
            end -= 1
        return start + len(text[start:end].rstrip(BEFORE_BODY))
