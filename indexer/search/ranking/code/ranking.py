"""Ranked search over code: arrays choose a few dozen chunks, and rules put those in order."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter, mul
from typing import NamedTuple

from indexer.analysis.code.chunks import TYPE
from indexer.search.ranking.code import defining
from indexer.search.ranking.code.clues import Clue
from indexer.search.ranking.code.evidence import Evidence
from indexer.search.ranking.code.finalists import Field
from indexer.search.ranking.code.paths import names_of
from indexer.search.ranking.code.query import CodeQuery
from indexer.search.ranking.code.weights import ASIDE_SHARE, QUESTION, REPORT, TEMPLATE_SHARE, TIER_SHARES
from indexer.search.symbols.symbol import Symbol
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs

ASIDE = re.compile(r"(?:^|/)_?(?:examples?|samples?|demos?|docs?|benchmarks?)/|\.d\.ts$|\.pyi$")
_is_aside = lru_cache(maxsize=20_000)(ASIDE.search)
_SCORE = attrgetter("score")
_FINALISTS_PER_RESULT = 3
_TYPE_LINES = 20  # the rest of a type's lines are its members'


class ScoredChunk(NamedTuple):
    score: float
    chunk: StoredChunk
    own: float = 0  # before it loses for the better chunks of its file
    marked: tuple[int, ...] = ()  # the lines that a frame, a message or a route points to


def rank(
    snapshot: Snapshot, query: CodeQuery, globs: Globs | None, limit: int, clues: Sequence[Clue] = ()
) -> list[ScoredChunk]:
    """The best `limit` come first, and the other finalists after them."""
    scorer = _Scorer(snapshot.derived(Corpus, "code"), query, globs, clues)
    found = scorer.finalists(limit)
    if symbol := query.symbol:
        found = list(scorer.for_name(symbol, found, defining.defining_chunks(snapshot, symbol, globs, limit)))
    else:
        found = _favouring_long(found, scorer.weights.length) if scorer.weights.length else found
        found = [
            ScoredChunk(v * scorer.share_of(chunk.file), chunk, 0, marked) for v, chunk, _, marked in found
        ]
    return _spread(found, scorer.weights.repeat_share)


class _Scorer:
    def __init__(self, corpus: Corpus, query: CodeQuery, globs: Globs | None, clues: Sequence[Clue]) -> None:
        self._corpus, self._query, self.weights = corpus, query, REPORT if query.is_report else QUESTION
        source, tests, generated = TIER_SHARES
        self._tier_shares = source, source if query.wants_tests else tests, generated
        self._evidence = Evidence(corpus, clues)
        self._gains = self._evidence.gains(self.weights)
        self._field = Field(corpus, query, globs, self._tier_shares, self._gains)

    def finalists(self, limit: int) -> list[ScoredChunk]:
        count = max(self.weights.finalists, limit * _FINALISTS_PER_RESULT)
        return list(self._scored(self._field.best(self.weights, count)))

    def _scored(self, numbers: list[int]) -> Iterator[ScoredChunk]:
        of_chunks, of_files = self._gains
        for number, chunk, signals in self._field.finalists(numbers):
            value = sum(map(mul, signals, self.weights.signals))
            if of_files:
                value += of_chunks.get(number, 0) + of_files.get(int(self._corpus.owners[number]), 0)
            yield ScoredChunk(value, chunk, 0, self._evidence.marked(number) if of_files else ())

    def share_of(self, file: File) -> float:
        asked = TEMPLATE_SHARE if self._query.wants_template and names_of(file).is_template else 1
        return asked * self._tier_shares[file.tier] * (ASIDE_SHARE if _is_aside(file.path) else 1)

    def for_name(
        self, symbol: Symbol, finalists: list[ScoredChunk], definitions: Iterable[StoredChunk]
    ) -> Iterator[ScoredChunk]:
        found = {(each.chunk.file, each.chunk.line): each for each in finalists}
        defined = {key for key, each in found.items() if symbol.names(each.chunk.label)}
        for chunk in definitions:
            defined.add(key := (chunk.file, chunk.line))
            if key not in found or found[key].chunk.label != chunk.label:
                around = self._evidence.chunk_at(*key)
                found[key] = ScoredChunk(0 if around is None else next(self._scored([around])).score, chunk)
        seen = {file for file, _ in defined}
        for value, chunk, *_ in _in_order(found.values()):
            share, standing = self.share_of(chunk.file), 0.0
            if (chunk.file, chunk.line) in defined:
                standing = defining.standing_of(symbol, chunk)
            elif chunk.file not in seen and share == 1 and defining.is_module(symbol, chunk.file):
                standing = defining.MODULE_SHARE
            elif self._query.identifiers and defining.has_verbatim(symbol, chunk):
                value += defining.VERBATIM_WEIGHT
            seen.add(chunk.file)
            # However far down its file is, a definition stays above every mention.
            lift = defining.DEFINITION_WEIGHT * (1 + standing * share) if standing else 0
            yield ScoredChunk(value * share + lift, chunk)


def _favouring_long(found: list[ScoredChunk], weight: float) -> list[ScoredChunk]:
    """Length chooses among the chunks of a file, and not among files: each keeps its best score."""
    lifted = [each.score + weight * math.log1p(_own_lines(each.chunk)) for each in found]
    before, after = dict[File, float](), dict[File, float]()
    for (score, chunk, *_), value in zip(found, lifted, strict=True):
        before[chunk.file] = max(score, before.get(chunk.file, 0))
        after[chunk.file] = max(value, after.get(chunk.file, 0))
    return [
        each._replace(score=max(0, value - after[each.chunk.file] + before[each.chunk.file]))
        for each, value in zip(found, lifted, strict=True)
    ]


def _own_lines(chunk: StoredChunk) -> int:
    lines = chunk.end_line - chunk.line
    return min(lines, _TYPE_LINES) if chunk.tag == TYPE else lines


def _in_order(found: Iterable[ScoredChunk]) -> list[ScoredChunk]:
    """Sorting is stable, so ties stay in the order of files and lines."""
    return sorted(
        sorted(found, key=lambda each: (each.chunk.file.key, each.chunk.start)), key=_SCORE, reverse=True
    )


def _spread(found: list[ScoredChunk], repeat_share: float) -> list[ScoredChunk]:
    shares: dict[File, float] = {}
    spread = []
    for value, chunk, _, marked in _in_order(found):
        share = shares.get(chunk.file, 1.0)
        shares[chunk.file] = share * repeat_share
        is_definition = value > defining.DEFINITION_WEIGHT
        spread.append(ScoredChunk(value if is_definition else value * share, chunk, value, marked))
    return sorted(spread, key=_SCORE, reverse=True)
