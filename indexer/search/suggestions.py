"""Names that are spelt nearly as an unknown one. They come from visible text, never from a vocabulary."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.search.ranking.spelling import nearest
from indexer.search.symbols.definitions import code_definitions_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import SourceSearch, word_search
from indexer.store.snapshot import Snapshot

_MOST_NAMES = 5
_MOST_CHECKED = 8
_MOST_LINES = 150  # for each pattern
_SHORTEST_FIXED = 3  # letters; fewer give the index nothing to narrow by
_SLACK = 3  # letters that a name may be longer by
_SECONDS = 1.0


def similar_names(snapshot: Snapshot, name: str) -> list[str]:
    """Names that the project defines, or else any that it uses."""
    deadline = Deadline.current().sooner(_SECONDS)
    words: set[str] = set()
    defined = []
    with suppress(KartotekaError):
        for pattern in _patterns(name):
            matcher = Matcher(Query(pattern, ignore_case=True, whole_word=True), deadline)
            for hit in islice(SourceSearch(Search(snapshot, matcher)).hits(), _MOST_LINES):
                words.update(matcher.engines.pattern.findall(hit.text))
    near = nearest(name, words - {name})[:_MOST_CHECKED]
    with suppress(KartotekaError):
        for word in near:
            if any(code_definitions_of(word_search(snapshot, word, None, deadline), Symbol((), word))):
                defined.append(word)
    return (defined or near)[:_MOST_NAMES]


def _patterns(name: str) -> Iterator[str]:
    """One slip of the fingers spoils one third of a name, so each third in turn may be anything."""
    yield "_?".join(map(re.escape, re.findall(r"[A-Z]?[^A-Z_]+|[A-Z]+", name) or [name]))
    for third in range(3):
        start, end = len(name) * third // 3, min(len(name), len(name) * (third + 1) // 3 + 1)
        if max(start, len(name) - end) >= _SHORTEST_FIXED:
            yield rf"{re.escape(name[:start])}\w{{0,{end - start + _SLACK}}}{re.escape(name[end:])}"
