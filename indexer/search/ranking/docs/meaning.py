"""How near each passage is to a question in meaning, and one score from that and its words."""

import re
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from indexer.search.ranking.docs.neutral import NEUTRAL_QUESTIONS
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.language import LATIN, script_of
from indexer.store.arrays import Array
from indexer.store.vectors import Vectors, mean_direction

Embed = Callable[[Sequence[str]], list[bytes] | None]
"""The vectors of questions; None if the model is not there in time."""

NEUTRAL_SHARE = 0.6  # of the neutral questions' mean, taken off: FAQs are near every question by their form

# A passage's own likeness is in standard deviations, and the rest are on that scale.
OPENING_WEIGHT = 0.9  # a page's first passage says what all of it is about
PAGE_WEIGHT = 0.2  # all its passages, as independent evidence: their sum by the root of their number
WORDS_WEIGHT = 6.0  # for the best passage by words, if it has all of the question
LEAD_WEIGHT = 45.0  # and if no other page comes near: such words are surer than any model
RIVAL_PAGES = 5  # the lead is measured to the page after these

# By chance the nearest of many passages is nearer than the nearest of a few.
CHANCE, CHANCE_A_DECADE = 0.17, 0.075
LEAST_OF_CHANCE = 0.5  # below this share of it, a passage with no word of the question is no result

_STEPS = 2**14  # sums are of integers, so that they do not depend on the segments' layout


class Meaning:
    """A passage's `nearness` is 0 if it is as near to the neutral questions, and NaN without a vector."""

    def __init__(self, table: PageTable, vectors: Vectors, embed: Embed, found: list[bytes]) -> None:
        self._table, self._vectors, self._embed = table, vectors, embed
        neutral, length = mean_direction(found[1:])
        self._to_question, to_neutral = vectors.similarities(table.corpus, [found[0], neutral])
        self._to_neutral, self._unit = to_neutral * length, max(1 - length**2, 1 / _STEPS)
        self.nearness: Array = (self._to_question - self._to_neutral) / self._unit
        self.chance: float = CHANCE + CHANCE_A_DECADE * np.log10(max(1, table.corpus.count))

    @classmethod
    def of(cls, table: PageTable, vectors: Vectors, embed: Embed, text: str) -> Self | None:
        found = embed([text, *NEUTRAL_QUESTIONS.get(script_of(text), NEUTRAL_QUESTIONS[LATIN])])
        return None if found is None else cls(table, vectors, embed, found)

    def fused(self, by_words: Array, read: Array, coverage: float, priors: Array) -> Array:
        """`read` is `by_words` after proximity, and `coverage` that of its best passages."""
        words, read = (each / (each.max() or 1) for each in (by_words, read))
        likeness = np.maximum(0, self._likeness()) * priors
        # A passage that has no vector yet is taken to be as near as its words promise.
        lacks = np.isnan(self.nearness)
        likeness[lacks] = likeness.max() * coverage * words[lacks]
        pages = np.sort(np.maximum.reduceat(words, self._table.page_starts[:-1]))
        lead = coverage * (1 - pages[: max(0, len(pages) - RIVAL_PAGES)].max(initial=0))
        scores: Array = likeness + WORDS_WEIGHT * coverage * words + LEAD_WEIGHT * lead**2 * read
        is_near = (self.nearness >= LEAST_OF_CHANCE * self.chance) & (priors > 0)
        return np.where((words > 0) | is_near, np.maximum(scores, 1 / _STEPS), 0)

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
        likeness: Array = (steps + pages.take(table.page_of)) / max(1, np.sqrt((steps**2).sum() / count))
        return likeness * known
