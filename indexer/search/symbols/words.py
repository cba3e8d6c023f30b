"""Exact search for a name, in the files that have a grammar or in those that have none."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.code.languages import language_of
from indexer.analysis.code.symbols import reference_key
from indexer.deadline import Deadline
from indexer.search.exact.boundaries import BEYOND_ASCII, BYTE_KINDS, stands_alone
from indexer.search.exact.matcher import Matcher, Query, Run
from indexer.search.exact.search import Search
from indexer.store.arrays import Array, Buffer
from indexer.store.files import Files
from indexer.store.snapshot import SegmentView, Snapshot
from indexer.text.globs import Globs

_UNKNOWN = -1
_has_grammar: WeakKeyDictionary[Files, Array] = WeakKeyDictionary()


def have_grammar(files: Files, numbers: Array) -> Array:
    """A path is looked at when it is first asked about, so the first query pays only for its own files."""
    if (known := _has_grammar.get(files)) is None:
        known = _has_grammar[files] = np.full(len(files), _UNKNOWN, np.int8)
    for number in set(numbers[known[numbers] == _UNKNOWN].tolist()):
        known[number] = language_of(files.paths[number]) is not None
    return known[numbers].astype(np.bool_)


class SourceSearch(Search):
    def __init__(self, search: Search, *, grammar: bool = True) -> None:
        super().__init__(search.snapshot, search.matcher, search.globs)
        self._whole, self._grammar = search, grammar

    def blocks(self, view: SegmentView) -> Array:
        if not len(blocks := self._whole.blocks(view)):
            return blocks
        kept: Array = blocks[have_grammar(view.files, view.files.block_files[blocks]) == self._grammar]
        return kept


class CallerSearch(SourceSearch):
    """Passes over the files that the index knows not to call the word."""

    def blocks(self, view: SegmentView) -> Array:
        name, chunks = self.matcher.query.text, view.segment.chunks.get("code")
        if chunks is None or not (name.isascii() and name.isidentifier()):
            return super().blocks(view)
        if not len(callers := chunks.files_defining(reference_key(name))):
            return np.empty(0, np.intp)
        blocks = self._whole.blocks(view)
        return blocks[np.isin(view.files.block_files[blocks], callers)]


class WordMatcher(Matcher):
    """A whole word by a byte search alone: compiling the two regex engines costs more than a first page."""

    def __init__(self, name: str, deadline: Deadline) -> None:
        super().__init__(Query(name, literal=True, whole_word=True), deadline)
        self.word = name.encode()

    def lines(self, text: Buffer, run: Run) -> Iterator[tuple[int, int]]:
        if self.needles(run.ascii) is None:  # a short word is inside too many others
            yield from super().lines(text, run)
            return
        position, end, _ = run
        while (found := self.find(text, position, end)) >= 0:
            start = text.rfind(b"\n", position, found) + 1 or position
            position = text.find(b"\n", found) + 1
            yield start, position - 1

    def find(self, text: Buffer, position: int, end: int) -> int:
        """Where the word next stands alone, or -1. The text goes on after it, if only with a line end."""
        while (found := text.find(self.word, position, end)) >= 0:
            after = found + len(self.word)
            sides = BYTE_KINDS[text[after]] | (BYTE_KINDS[text[found - 1]] if found else 0)
            if not sides or (sides == BEYOND_ASCII and stands_alone(text, found, after)):
                return found
            position = found + 1
        return -1


def word_search(snapshot: Snapshot, name: str, globs: Globs | None, deadline: Deadline) -> Search:
    return Search(snapshot, WordMatcher(name, deadline), globs)
