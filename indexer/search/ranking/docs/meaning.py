"""How near each passage is to a question in meaning, and one score from that and its words."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from indexer.search.ranking.docs.neutral import NEUTRAL_QUESTIONS
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.trust import assurance
from indexer.search.ranking.language import LATIN, script_of
from indexer.store.arrays import Array

if TYPE_CHECKING:
    from indexer.store.vectors import Vectors

Embed = Callable[[Sequence[str]], list[bytes] | None]
"""The vectors of questions; None if the model is not there in time."""

NEUTRAL_SHARE = 0.6  # of the neutral questions' mean, taken off: FAQs are near every question by their form

# Against a passage's own likeness.
OPENING_WEIGHT = 1.1  # a page's first passage says what all of it is about
PAGE_WEIGHT = 0.15  # all its passages, as independent evidence: their sum by the root of their number

# By chance the nearest of many passages is nearer than the nearest of a few.
CHANCE, CHANCE_A_DECADE = 0.19, 0.07
LEAST_OF_CHANCE = 0.5  # below this share of it, a passage with no word of the question is no result

_STEPS = 2**14  # sums are of integers, so that they do not depend on the segments' layout


class Meaning:
    """A passage's `nearness` is 0 if it is as near to the neutral questions, and NaN without a vector."""

    def __init__(self, table: PageTable, vectors: "Vectors", embed: Embed, found: list[bytes]) -> None:
        self._table, self._vectors, self._embed = table, vectors, embed
        neutral, length = vectors.mean_direction(found[1:])
        self._to_question, to_neutral = vectors.similarities(table.corpus, [found[0], neutral])
        self._to_neutral, self._unit = to_neutral * length, max(1 - length**2, 1 / _STEPS)
        self.nearness: Array = (self._to_question - self._to_neutral) / self._unit
        self.chance: float = CHANCE + CHANCE_A_DECADE * np.log10(max(1, table.corpus.count))

    @classmethod
    def of(cls, table: PageTable, vectors: "Vectors", embed: Embed, text: str) -> Self | None:
        found = embed([text, *NEUTRAL_QUESTIONS.get(script_of(text), NEUTRAL_QUESTIONS[LATIN])])
        return None if found is None else cls(table, vectors, embed, found)

    def fused(self, by_words: Array, trust: float, coverage: float, priors: Array) -> Array:
        """Out of 1, of which words have the share `trust`."""
        words, likeness = by_words, np.maximum(0, self._likeness()) * priors
        words, likeness = words / (words.max() or 1), likeness / (likeness.max() or 1)
        # A passage that has no vector yet is taken to be as near as its words promise.
        likeness = np.where(np.isnan(self.nearness), words * assurance(coverage), likeness)
        is_near = (self.nearness >= LEAST_OF_CHANCE * self.chance) & (priors > 0)
        scores = np.maximum(trust * words + (1 - trust) * likeness, 1 / _STEPS)
        return np.where((words > 0) | is_near, scores, 0)

    def gain_without(self, text: str, word: str, passage: int) -> float:
        """How much nearer a passage comes when the question lacks one of its words."""
        if (found := self._embed([re.sub(rf"\b{re.escape(word)}\b", "", text)])) is None:
            return 0
        [without] = self._vectors.similarities(self._table.corpus, found)
        return float(without[passage] - self._to_question[passage]) / self._unit

    def _likeness(self) -> Array:
        table, known = self._table, ~np.isnan(self.nearness)
        steps = np.where(known, (self._to_question - NEUTRAL_SHARE * self._to_neutral) * _STEPS, 0)
        steps, count = steps.astype(np.int64), max(1, int(known.sum()))
        steps = (steps - int(steps.sum()) // count) * known
        starts = table.page_starts[:-1]
        sizes = np.maximum(1, np.add.reduceat(known, starts, dtype=np.int64))
        pages = OPENING_WEIGHT * steps[starts] + PAGE_WEIGHT * np.add.reduceat(steps, starts) / np.sqrt(sizes)
        likeness: Array = (steps + pages.take(table.page_of)) * known
        return likeness
