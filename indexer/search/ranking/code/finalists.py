"""From every chunk's score to the few dozen that are read, each with its signals."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple

import numpy as np

from indexer.analysis.code.vocabulary import FILLERS
from indexer.search.ranking.code.forms import forms_of
from indexer.search.ranking.code.paths import names_of, templates
from indexer.search.ranking.code.query import CodeQuery
from indexer.search.ranking.code.scoring import coverage, rare_word, score_terms, summed
from indexer.search.ranking.code.weights import TEMPLATE_SHARE, Signals, Weights
from indexer.search.ranking.top import contenders, top
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import File
from indexer.text.globs import Globs
from indexer.text.terms import terms

_CONTENDERS = 10_000  # by their own score; below them, a chunk's file seldom lifts it into the answer
_CANDIDATES_PER_FINALIST = 6
_EXPECTED_REPEAT_SHARE = 0.9  # mild, since a name may yet make a file's later chunk its best
_LEAST_SCALE_SHARE = 0.7
_LOG_SCALE = 5  # brings the logarithm of a size to about 1
_SIZE_STEPS = 3  # for each factor of e, so that a few bytes do not reorder equal files
_SIZE_RANGE = 20  # a file counts as at most this many times smaller or larger than the mean


class Finalist(NamedTuple):
    number: int
    chunk: StoredChunk
    signals: Signals


class Field:
    """The chunks that have a word of the query, or a clue, within the globs."""

    def __init__(
        self,
        corpus: Corpus,
        query: CodeQuery,
        globs: Globs | None,
        tier_shares: Sequence[float],
        gains: tuple[dict[int, float], dict[int, float]],
    ) -> None:
        self._corpus, scored = corpus, score_terms(corpus, query.terms)
        self._covering = [scored[t] for t in query.title_terms if t in scored and t not in query.wholes]
        rarest = max((each.rarity for each in scored.values()), default=1)
        self._rarities = {form: own.rarity / rarest for t, own in scored.items() for form in forms_of(t)}
        self._files: dict[File, tuple[float, ...]] = {}
        self._scores = [summed(corpus, scored, query.terms)]
        self._scores += [summed(corpus, scored, query.title_terms)] if query.is_report else []

        own = self._scores[0].chunks
        numbers = np.flatnonzero(own > 0)
        clued = np.array(sorted(gains[0]), np.intp)
        if gains[1]:
            clued = np.union1d(clued, np.flatnonzero(np.isin(corpus.owners, list(gains[1]))))
        if globs:
            numbers, clued = (each[corpus.selected(each, globs)] for each in (numbers, clued))
        numbers = numbers[contenders(own.take(numbers), _CONTENDERS)]
        self._numbers = numbers = np.union1d(numbers, clued) if len(clued) else numbers
        self._owners = corpus.owners.take(numbers)
        self._shares = np.take(tier_shares, corpus.file_tiers.take(self._owners))
        # The best is that of source, unless hardly any source has the words.
        floored = np.maximum(self._shares, _LEAST_SCALE_SHARE)
        self._columns = list(self._raw(numbers))
        self._scales = [1 / float((each * floored).max(initial=0) or 1) for each in self._columns]
        if query.wants_template:
            self._shares *= np.where(templates(corpus).take(self._owners), TEMPLATE_SHARE, 1)
        self._gains = _looked_up(gains[0], numbers) + _looked_up(gains[1], self._owners)

    def _raw(self, numbers: Array) -> Iterator[Array]:
        for each in self._scores:
            yield each.chunks.take(numbers)
            yield each.files.take(self._corpus.owners.take(numbers))

    def _of_words(self, numbers: Array) -> list[Array]:
        """The first four signals. The best chunk, and the best file, has 1."""
        return [each * scale for each, scale in zip(self._raw(numbers), self._scales, strict=True)]

    def best(self, weights: Weights, count: int) -> list[int]:
        numbers, shares, corpus = self._numbers, self._shares, self._corpus
        values = sum(map(np.multiply, self._columns, map(mul, self._scales, weights.signals)), self._gains)
        kept = np.sort(top(corpus, numbers, values * shares, count * _CANDIDATES_PER_FINALIST))
        numbers = numbers[kept]
        values = values[kept] + weights.signals.coverage * coverage(self._covering, numbers)
        values += weights.signals.rare_word * rare_word(self._covering, numbers)
        repeats = _EXPECTED_REPEAT_SHARE ** _places_in_file(self._owners[kept], values)
        best: list[int] = numbers[top(corpus, numbers, values * shares[kept] * repeats, count)].tolist()
        return best

    def finalists(self, chosen: list[int]) -> Iterator[Finalist]:
        numbers = np.array(chosen, np.intp)
        columns = [*self._of_words(numbers), *[np.zeros(len(numbers))] * (4 - len(self._scales))]
        columns += [coverage(self._covering, numbers), rare_word(self._covering, numbers)]
        rows = np.column_stack(columns).tolist()
        for number, row in zip(chosen, rows, strict=True):
            chunk = self._corpus.chunk(number)
            if chunk.file not in self._files:
                self._files[chunk.file] = self._of_file(chunk.file)
            names = names_of(chunk.file)
            name = self._spelt_out(names.name if names.is_template else chunk.label.rpartition(".")[2])
            yield Finalist(number, chunk, Signals._make([*row, name, *self._files[chunk.file]]))

    def _of_file(self, file: File) -> tuple[float, ...]:
        folder, name, is_template = names_of(file)
        whole, pieces = _name_terms(name)
        spelt = self._spelt_out(name)
        rarity = max(self._rarities.get(each, 0) for each in (whole, *pieces)) if spelt else 0
        size = min(max(file.size / self._corpus.file_statistics[1] * _SIZE_RANGE, 1), _SIZE_RANGE**2)
        size = max(size, _SIZE_RANGE) if is_template else size  # they are small by nature
        return (
            spelt,
            spelt * rarity,
            self._spelt_out(folder),
            round(math.log(size) * _SIZE_STEPS) / _SIZE_STEPS / _LOG_SCALE,
        )

    def _spelt_out(self, name: str) -> float:
        """The share of a name's words that the query has."""
        whole, pieces = _name_terms(name)
        known = self._rarities
        return 1.0 if whole in known else sum(map(known.__contains__, pieces)) / max(1, len(pieces))


@lru_cache(maxsize=20_000)
def _name_terms(name: str) -> tuple[str, tuple[str, ...]]:
    found = terms(name.replace("-", "_").replace(".", "_"))
    return "".join(found[:1]), tuple(term for term in found[1:] or found if term not in FILLERS)


def _looked_up(values: dict[int, float], numbers: Array) -> Array:
    if not values:
        return np.zeros(len(numbers))
    table = np.zeros(max(*values, numbers.max(initial=0)) + 1)
    table[list(values)] = list(values.values())
    return table.take(numbers)


def _places_in_file(files: Array, values: Array) -> Array:
    """For each chunk, how many of the same file are better. Equal ones keep the order of their lines."""
    order = np.lexsort((-values, files))
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - files[order].searchsorted(files[order])
    return places
