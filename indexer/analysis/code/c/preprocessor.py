"""Takes C's directives out of a file before it is parsed.

The grammars accept a directive only between whole statements, and lose their way at a comment inside a
macro. So macros and includes are read here, and every directive is cut out. Comments and the contents of
literals go too, since a # or a bracket inside them means nothing.

Most of C's definitions are macros of one line, so those never become objects: see `macros.py`.
"""

import re
from itertools import compress

import numpy as np

from indexer.analysis.code.c.branches import Branches
from indexer.analysis.code.c.ranges import Excerpt, Mask, Offsets, Ranges, matched
from indexer.analysis.code.c.tokens import COMMENT, LITERAL
from indexer.analysis.code.findings import Candidate, Findings, PlainMacros
from indexer.analysis.code.headers import BEFORE_BODY, MAX_VALUE_SIGNATURE

_RAW_STRING = rb'"(?<=R")(?P<fence>\w{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
_HEAD = rb"#[ \t]*+(?:define[ \t]++([\w$]++)|(\w*+))"  # of a directive
_LEXEME = re.compile(b"(%b)" % b"|".join([_HEAD, COMMENT, _RAW_STRING, LITERAL]), re.DOTALL)
_MACRO, _WORD, _FENCE, _STRIDE = range(2, 6)  # among the pieces of a split
_INCLUDES = (b"include", b"include_next", b"import")
_CONDITIONS = (b"if", b"el", b"endif")
_ENDS_NO_SIGNATURE = np.isin(np.arange(256), list(BEFORE_BODY))


class Preprocessor:
    """The text ends with a line end."""

    def __init__(self, text: bytes) -> None:
        self._text, self._bytes = text, np.frombuffer(text, np.uint8)
        self._pieces = _LEXEME.split(text)
        self.lexemes = lexemes = matched(self._pieces, _STRIDE)  # of a directive only its head
        first = self._bytes[lexemes.starts]
        self._is_comment, is_head = first == ord("/"), first == ord("#")
        self._is_literal = ~(self._is_comment | is_head)
        self._newlines = newlines = (self._bytes == ord("\n")).nonzero()[0]
        is_last = (self._bytes[newlines - 1] != ord("\\")) & ~lexemes.hold(newlines)
        is_last[-1] = True
        line_ends = newlines[is_last]
        heads = is_head.nonzero()[0]
        ends = line_ends[line_ends.searchsorted(lexemes.starts[heads])]
        is_first = heads >= 0
        is_first[1:] = ends[1:] != ends[:-1]  # a later # on its line is an operator
        self._heads = heads[is_first]
        self.directives = Ranges(lexemes.starts[self._heads], ends[is_first])
        self._is_free = ~self.directives.hold(lexemes.starts)

    def read(self, found: Findings, inner: Findings) -> tuple[Excerpt, bytes]:
        """The text without all that is added to `found`, and that without the branches that cannot stay.

        What those hold is added to `inner`, at its places in the excerpt.
        """
        found.comments += self.lexemes.only(self._is_comment).pairs()
        found.strings += self.lexemes.only(self._is_literal).pairs()
        excerpt = self._excerpt()
        branches = Branches(code := bytearray(excerpt.text), inner)
        names = self._of_directives(_MACRO)
        is_macro = np.fromiter(map(bool, names), np.bool_)
        self._read_macros(list(filter(None, names)), is_macro, found)
        others = self.directives.only(~is_macro)
        words = compress(self._of_directives(_WORD), (~is_macro).tolist())
        for word, span, place in zip(
            words, others.pairs(), excerpt.inward(others.starts).tolist(), strict=True
        ):
            if word in _INCLUDES:
                found.imports.append(span)
            elif word.startswith(_CONDITIONS):
                branches.meet(word, place)
        return excerpt, bytes(code)

    def _of_directives(self, group: int) -> list[bytes]:
        return list(map(self._pieces.__getitem__, (self._heads * _STRIDE + group).tolist()))

    def _excerpt(self) -> Excerpt:
        starts, ends, text = self.lexemes.starts, self.lexemes.ends.copy(), self._text
        ends[self._heads] = self.directives.ends
        is_cut = self._is_free.copy()
        is_cut[self._heads] = True
        if len(literals := (self._is_literal & self._is_free).nonzero()[0]):
            code, starts = self._bytes.copy(), starts.copy()
            first, last = starts[literals], ends[literals] - 1
            quotes = code[first]
            if b'R"' in text:  # the quote of a raw string moves onto its R, which makes it an ordinary one
                first -= [self._pieces[n * _STRIDE + _FENCE] is not None for n in literals.tolist()]
            code[first] = code[last] = quotes
            starts[literals], ends[literals], is_cut[literals] = first + 1, last, first + 1 < last
            text = code.tobytes()
        return Excerpt(text, Ranges(starts[is_cut], ends[is_cut]))

    def _read_macros(self, names: list[bytes], is_macro: Mask, found: Findings) -> None:
        if not names:
            return
        heads, (starts, ends) = self._heads[is_macro], self.directives.only(is_macro)
        sizes = np.fromiter(map(len, names), np.intp)
        offsets = self.lexemes.ends[heads] - sizes
        lines = self._newlines.searchsorted(starts)
        cuts = np.minimum(self._before_comments(ends), offsets + MAX_VALUE_SIGNATURE)
        is_plain = (self._newlines[lines] == ends) & (self._bytes[cuts - 1] < 0x80)
        for n in (~is_plain).nonzero()[0].tolist():
            start, end, offset = int(starts[n]), int(ends[n]), int(offsets[n])
            found.candidates[offset] = Candidate(start, end, "macro", names[n].decode(), offset, None)
        follows_comment = (self._is_comment & self._is_free)[heads - 1] & (heads > 0)
        columns = np.array([starts, offsets, sizes, cuts, follows_comment])[:, is_plain]
        starts, _, _, cuts, _ = columns
        ragged = _ENDS_NO_SIGNATURE[self._bytes[cuts - 1]].nonzero()[0]
        if len(ragged):
            spans = Ranges(starts, cuts).only(ragged).pairs()
            cuts[ragged] = [start + len(self._text[start:end].rstrip(BEFORE_BODY)) for start, end in spans]
        found.macros = PlainMacros(list(compress(names, is_plain.tolist())), *columns)

    def _before_comments(self, ends: Offsets) -> Offsets:
        """Each macro's end, or the start of the comment that ends it."""
        last = self.lexemes.starts.searchsorted(ends) - 1
        is_ended = self._is_comment[last] & (self.lexemes.ends[last] == ends)
        return np.where(is_ended, self.lexemes.starts[last], ends)
