"""Exact search for a name, in the files that have a grammar or in those that have none."""

import numpy as np

from indexer.analysis.code.languages import HEAD_BYTES, language_of
from indexer.analysis.code.symbols import reference_key
from indexer.deadline import Deadline
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.store.arrays import Array
from indexer.store.snapshot import SegmentView, Snapshot
from indexer.text.globs import Globs

_UNKNOWN = -1


def _grammar_marks(view: SegmentView) -> Array:
    return np.full(len(view.files), _UNKNOWN, np.int8)


def have_grammar(view: SegmentView, numbers: Array) -> Array:
    """A path is looked at when it is first asked about, so the first query pays only for its own files."""
    known = view.derived(_grammar_marks)
    for number in set(numbers[known[numbers] == _UNKNOWN].tolist()):
        known[number] = (
            language_of(view.files.paths[number], view.files.head_of(number, HEAD_BYTES)) is not None
        )
    return known[numbers].astype(np.bool_)


class SourceSearch(Search):
    def __init__(self, search: Search, *, grammar: bool = True) -> None:
        super().__init__(search.snapshot, search.matcher, search.globs)
        self._whole, self._grammar = search, grammar

    def blocks(self, view: SegmentView) -> Array:
        if not len(blocks := self._whole.blocks(view)):
            return blocks
        kept: Array = blocks[have_grammar(view, view.files.block_files[blocks]) == self._grammar]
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


def word_search(snapshot: Snapshot, name: str, globs: Globs | None, deadline: Deadline) -> Search:
    return Search(snapshot, Matcher(Query(name, literal=True, whole_word=True), deadline), globs)
