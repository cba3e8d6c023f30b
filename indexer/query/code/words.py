"""Exact search, kept to the files that have a grammar or to those that have none."""

from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.code.languages import language_of
from indexer.deadline import Deadline
from indexer.files.globs import Globs
from indexer.query.matcher import Matcher, Query
from indexer.query.search import Search
from indexer.store.arrays import Array
from indexer.store.files import Files
from indexer.store.snapshot import Shard, Snapshot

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

    def blocks(self, shard: Shard) -> Array:
        if not len(blocks := self._whole.blocks(shard)):
            return blocks
        kept: Array = blocks[have_grammar(shard.files, shard.files.block_files[blocks]) == self._grammar]
        return kept


def word_search(snapshot: Snapshot, name: str, globs: Globs | None, deadline: Deadline) -> Search:
    return Search(snapshot, Matcher(Query(name, literal=True, whole_word=True), deadline), globs)
