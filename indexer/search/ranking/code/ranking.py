"""Ranked search over code: arrays choose a few dozen chunks, and rules put those in order."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from indexer.analysis.code.chunks import BETWEEN, FUNCTION, TYPE, VALUE, tag_of
from indexer.analysis.code.vocabulary import FILLERS
from indexer.deadline import Deadline
from indexer.search.ranking.code.scoring import Scores, forms_asked, score
from indexer.search.ranking.question import Question
from indexer.search.ranking.top import contenders, top
from indexer.search.symbols.definitions import Defined, code_definitions_of
from indexer.search.symbols.words import word_search
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs
from indexer.text.terms import terms

# A chunk's own score is 1 at best; the rest are on that scale.
FILE_WEIGHT = 1.2  # a file that is about the question lifts all its chunks
COVERAGE_WEIGHT = 0.8  # BM25 favours a short chunk with one word over a long one with all of them
FILE_NAME_WEIGHT = 0.4  # the question spells out the file's name
NAME_WEIGHT = 0.3  # the question spells out the definition's name
IDENTIFIER_WEIGHT = 0.5  # the chunk defines an identifier that the question quotes
VERBATIM_WEIGHT = 1.0  # the question is a name, and the chunk has it as written
DEFINITION_WEIGHT = 5.0  # the question is a name, and this defines it: more than any mention can earn
# Of several definitions of a name, the type is meant before the function, and a member last.
KIND_SHARES = {TYPE: 1.0, FUNCTION: 0.8, VALUE: 0.7}
MEMBER_SHARE = 0.6  # for each owner that the question does not name

TIER_SHARES = (1.0, 0.4, 0.3)  # source, tests, generated and vendored code
ASIDE_SHARE = 0.6  # examples, shims for old versions and declarations rarely hold the answer
REPEAT_SHARE = 0.6  # for each better chunk of the same file, so that one file does not fill the answer

ASIDE = re.compile(
    r"(?:^|/)_?(?:examples?|samples?|demos?|docs?|docs_src|benchmarks?|compat|legacy|deprecated)[/.]|\.d\.ts$|\.pyi$"
)
_NAMELESS = frozenset({"__init__", "index", "mod", "main", "lib", "base"})  # their folder names them
_SCORE = attrgetter("score")
_CONTENDERS = 10_000  # by their own score; below them, a chunk's file seldom lifts it into the answer
_CANDIDATES_PER_FINALIST = 6
_FINALISTS = 40  # only these are read from the index, and meet the rules that need their names
_FINALISTS_PER_RESULT = 3
_EXPECTED_REPEAT_SHARE = 0.9  # mild, since a name may yet make a file's later chunk its best
_MOST_DEFINITIONS = 30
_VERBATIM_BYTES = 64 * 1024


class ScoredChunk(NamedTuple):
    score: float
    chunk: StoredChunk
    own: float = 0  # before it loses for the better chunks of its file


def rank(snapshot: Snapshot, question: Question, globs: Globs | None, limit: int) -> list[ScoredChunk]:
    """The best `limit` come first, and the other finalists after them."""
    corpus = snapshot.derived(Corpus, "code")
    scores = score(corpus, question)
    boosts = _Boosts(question)
    found = {
        (chunk.file, chunk.line): ScoredChunk(boosts.adjust(chunk, value), chunk)
        for value, chunk in _candidates(corpus, scores, globs, limit, boosts.tier_shares)
    }
    if symbol := question.symbol:
        # Views that are still being parsed are left out here too: the answer says it is incomplete.
        search = word_search(replace(snapshot, views=corpus.views), symbol.name, globs, Deadline.current())
        for defined in islice(code_definitions_of(search, symbol), max(limit, _MOST_DEFINITIONS)):
            # A short value has no chunk of its own.
            chunk = _as_chunk(defined)
            if (known := found.get((chunk.file, chunk.line))) is None or known.chunk.label != chunk.label:
                found[chunk.file, chunk.line] = ScoredChunk(boosts.adjust(chunk, 1.0, defines=True), chunk)
    return _spread(list(found.values()))


def _candidates(
    corpus: Corpus, scores: Scores, globs: Globs | None, limit: int, tier_shares: tuple[float, ...]
) -> Iterator[tuple[float, StoredChunk]]:
    numbers = np.flatnonzero(scores.chunks > 0)
    if globs:
        numbers = numbers[corpus.selected(numbers, globs)]
    if not len(numbers):
        return
    numbers = numbers[contenders(scores.chunks.take(numbers), _CONTENDERS)]
    own = scores.chunks.take(numbers)
    files = corpus.owners.take(numbers)
    shares = np.take(tier_shares, corpus.file_tiers).take(files)
    around = scores.files.take(files)
    values = own / (own * shares).max() + around * (FILE_WEIGHT / ((around * shares).max() or 1))
    finalists = max(_FINALISTS, limit * _FINALISTS_PER_RESULT)
    kept = np.sort(top(corpus, numbers, values * shares, finalists * _CANDIDATES_PER_FINALIST))
    numbers, values = numbers[kept], values[kept] + COVERAGE_WEIGHT * scores.coverage(numbers[kept])
    expected = values * shares[kept] * _EXPECTED_REPEAT_SHARE ** _places_in_file(files[kept], values)
    best = top(corpus, numbers, expected, finalists)
    yield from zip(values[best].tolist(), map(corpus.chunk, numbers[best].tolist()), strict=True)


def _places_in_file(files: Array, values: Array) -> Array:
    """For each chunk, how many of the same file are better. Equal ones keep the order of their lines."""
    order = np.lexsort((-values, files))
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - files[order].searchsorted(files[order])
    return places


def _as_chunk(defined: Defined) -> StoredChunk:
    file, definition = defined.outline.file, defined.definition
    start = definition.signature_start
    end = file.view.files.line_offset(file.number, definition.end_line + 1) - file.offset
    return StoredChunk(
        file, definition.line, definition.end_line, start, end, definition.name, tag_of(definition.kind)
    )


class _Boosts:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._terms = {form for forms in forms_asked(question).values() for form in forms}
        self._files: dict[File, tuple[float, float]] = {}
        source, tests, generated = TIER_SHARES
        self.tier_shares = source, source if question.wants_tests else tests, generated

    def adjust(self, chunk: StoredChunk, value: float, *, defines: bool = False) -> float:
        if chunk.file not in self._files:
            self._files[chunk.file] = self._of_file(chunk.file)
        bonus, share = self._files[chunk.file]
        name = chunk.label.rpartition(".")[2]
        value += bonus + NAME_WEIGHT * self._spelt_out(name)
        if symbol := self._question.symbol:
            if defines or symbol.names(chunk.label):
                member = MEMBER_SHARE ** max(0, chunk.label.count(".") - len(symbol.owners))
                # However far down its file is, a definition stays above every mention.
                return DEFINITION_WEIGHT * (1 + KIND_SHARES[chunk.tag] * member * share) + value * share
            if self._question.identifiers and symbol.name in _beginning(chunk):
                value += VERBATIM_WEIGHT
        elif chunk.tag != BETWEEN and name in self._question.identifiers:
            value += IDENTIFIER_WEIGHT
        return value * share

    def _of_file(self, file: File) -> tuple[float, float]:
        *folders, name = file.path.split("/")
        stem = name.partition(".")[0]
        named = self._spelt_out(folders[-1] if folders and stem in _NAMELESS else stem)
        aside = ASIDE_SHARE if ASIDE.search(file.path) else 1
        return FILE_NAME_WEIGHT * named, self.tier_shares[file.tier] * aside

    def _spelt_out(self, name: str) -> float:
        """The share of a name's words that the question has."""
        whole, pieces = _name_terms(name)
        return (
            1.0 if whole in self._terms else sum(map(self._terms.__contains__, pieces)) / max(1, len(pieces))
        )


@lru_cache(maxsize=20_000)
def _name_terms(name: str) -> tuple[str, tuple[str, ...]]:
    found = terms(name.replace("-", "_"))
    return "".join(found[:1]), tuple(term for term in found[1:] or found if term not in FILLERS)


def _beginning(chunk: StoredChunk) -> str:
    return chunk.file.between(chunk.start, min(chunk.end, chunk.start + _VERBATIM_BYTES))


def _spread(ranked: list[ScoredChunk]) -> list[ScoredChunk]:
    """Sorting is stable, so ties stay in the order of files and lines."""
    ranked.sort(key=lambda each: (each.chunk.file.key, each.chunk.start))
    ranked.sort(key=_SCORE, reverse=True)
    shares: dict[File, float] = {}
    spread = []
    for value, chunk, _ in ranked:
        share = shares.get(chunk.file, 1.0)
        shares[chunk.file] = share * REPEAT_SHARE
        spread.append(ScoredChunk(value if value > DEFINITION_WEIGHT else value * share, chunk, value))
    return sorted(spread, key=_SCORE, reverse=True)
