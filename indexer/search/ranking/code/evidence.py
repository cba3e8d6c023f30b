"""Gathering a query's clues, and laying them on the chunks that they point to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from indexer.search.ranking.code.clues import Clue, Kind
from indexer.search.ranking.code.messages import code_lines_in, messages_in, quoted, uses, windows_of
from indexer.search.ranking.code.names import modules, named
from indexer.search.ranking.code.query import CodeQuery
from indexer.search.ranking.code.routes import handlers, routes_in
from indexer.search.ranking.code.weights import Weights
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus
from indexer.store.snapshot import File, Snapshot

_SHORTEST_IDENTIFIER = 6
_FEWEST_MESSAGE_WORDS = 5
_MESSAGE_MARK = re.compile(r"""^[A-Z][a-z]+ [a-z]|["':]|\.$""")
_SHOWN: tuple[Kind, ...] = ("frame", "path", "route", "message", "line")  # their lines are worth quoting
_MOST_MARKED = 3


def clues_of(snapshot: Snapshot, query: CodeQuery) -> Iterator[Clue]:
    if query.symbol:
        return
    text, tests = query.text, query.wants_tests
    for route in routes_in(text) if "/" in text else ():
        yield from handlers(snapshot, route)
    # A message is often pasted alone. Without a capital or punctuation, it is rather a list of keywords.
    is_bare = not query.asks and query.title.count(" ") + 1 >= _FEWEST_MESSAGE_WORDS
    messages = messages_in(text) or [query.title] * bool(is_bare and _MESSAGE_MARK.search(query.title))
    yield from quoted(snapshot, "message", windows_of(messages), tests=tests)
    yield from named(snapshot, f"{query.title}\n{query.prose}", tests=tests, callees=query.is_report)
    if query.is_report:
        yield from modules(snapshot, f"{query.title}\n{query.prose}")
        yield from quoted(snapshot, "line", code_lines_in(f"{query.prose}\n{query.code}"), tests=tests)
        for identifier in (each for each in query.identifiers if len(each) >= _SHORTEST_IDENTIFIER):
            yield from uses(snapshot, identifier, tests=tests)


class Evidence:
    """Chunks and files go by their numbers in the corpus."""

    def __init__(self, corpus: Corpus, clues: Iterable[Clue]) -> None:
        self._corpus, self._chunks = corpus, dict[File, tuple[int, Array, Array]]()
        self.of_chunks = defaultdict[tuple[int, Kind], float](float)
        self.of_files = defaultdict[tuple[int, Kind], float](float)
        self._marked = defaultdict[int, list[int]](list)
        for kind, file, line, strength in clues:
            if file.view not in corpus.views:
                continue
            self.of_files[self._chunks_of(file)[0], kind] += strength
            if (number := self.chunk_at(file, line)) is not None:
                self.of_chunks[number, kind] += strength
                self._marked[number] += [line] * (kind in _SHOWN)

    def marked(self, number: int) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self._marked.get(number, ())))[:_MOST_MARKED]

    def gains(self, weights: Weights) -> tuple[dict[int, float], dict[int, float]]:
        """Of chunks, and of files. Many weak clues of a kind never outweigh a sure one by much."""
        chunks, files = defaultdict[int, float](float), defaultdict[int, float](float)
        for (number, kind), strength in self.of_chunks.items():
            chunks[number] += weights.clues[kind].chunk * min(1.0, strength)
        for (number, kind), strength in self.of_files.items():
            files[number] += weights.clues[kind].file * float(np.log1p(strength))
        return chunks, files

    def chunk_at(self, file: File, line: int) -> int | None:
        """The innermost that holds a line, which may be a decorator's."""
        _, numbers, places = self._chunks_of(file)
        offset = file.view.files.line_offset(file.number, line) - file.offset if line else -1
        around = np.flatnonzero((places[:, 0] <= offset) & (offset < places[:, 1]))
        return int(numbers[around[-1]]) if len(around) else None

    def _chunks_of(self, file: File) -> tuple[int, Array, Array]:
        """The file's number, and its chunks' numbers and offsets, by their starts."""
        if file not in self._chunks:
            corpus, place = self._corpus, self._corpus.views.index(file.view)
            own = np.flatnonzero(corpus.chunks[place].files == file.number)
            offsets = corpus.chunks[place].places[own, 2:].astype(np.int64)
            self._chunks[file] = corpus.file_bases[place] + file.number, own + corpus.bases[place], offsets
        return self._chunks[file]
