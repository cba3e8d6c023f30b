"""A question to the best sections, and whether they cover it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.deadline import Deadline
from indexer.search.ranking.docs.coverage import Coverage
from indexer.search.ranking.docs.editions.choice import Choice
from indexer.search.ranking.docs.meaning import Meaning
from indexer.search.ranking.docs.naming import named_page
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.proximity import Proximity
from indexer.search.ranking.docs.query import WeightedQuery
from indexer.search.ranking.docs.scoring import score
from indexer.search.ranking.docs.trust import trust_in_words
from indexer.search.ranking.question import Question
from indexer.search.ranking.top import top_matches
from indexer.store.arrays import Array
from indexer.store.corpus import StoredChunk
from indexer.store.snapshot import Snapshot

POOL = 60  # passages taken from the postings' scores, or more if more results are wanted
READ_CLOSELY = 8  # of them, those whose text is read for proximity
READ_IN_ONE_PAGE = 3  # so that one long page leaves room for its rivals

JUDGED = 3  # the best hits, one of which must cover the question


@dataclass
class ScoredSection:
    """A section, by its best passage."""

    passage: int
    page: int
    score: float


class Ranking:
    def __init__(
        self,
        snapshot: Snapshot,
        text: str,
        count: int,
        choice: Choice | None = None,
        meaning: Meaning | None = None,
    ) -> None:
        self.choice = choice = choice or Choice(snapshot, text)
        self.table = table = snapshot.derived(PageTable)
        self.query = query = WeightedQuery(snapshot, Question(text))
        self.meaning, self._coverage = meaning, Coverage(snapshot, query)
        priors, pool = choice.priors(query.question.wants_history), max(POOL, 3 * count)
        scores = score(table, [(term.weight, term.scores) for term in query.searched], priors)
        self.named = named_page(table, query, scores, choice)
        hits = list(choice.collapsed(self._sections(scores, pool)))
        self._read_closely(hits, Proximity(snapshot, query))
        hits.sort(key=lambda hit: -hit.score)
        # The largest share of the question's subject that one of the best hits by words has.
        self.coverage = max(map(self._coverage.of, hits[:JUDGED]), default=0.0)
        if meaning:
            proximity = hits[0].score / scores[hits[0].passage] - 1 if hits else 0
            trust = trust_in_words(table, query, scores, self.coverage, proximity)
            scores[[hit.passage for hit in hits]] = [hit.score for hit in hits]
            scores = meaning.fused(scores, trust, self.coverage, priors)
            hits = list(choice.collapsed(self._sections(scores, pool)))
        self._judged = hits[:JUDGED]
        self.hits = self._named_first(hits)[:count]

    def chunk(self, hit: ScoredSection) -> StoredChunk:
        return self.table.corpus.chunk(hit.passage)

    @cached_property
    def found(self) -> bool:
        return self.named is not None or self._coverage.is_enough(self._judged, self.meaning, self.coverage)

    @property
    def is_translation(self) -> bool:
        return self._coverage.is_translation

    def _sections(self, scores: Array, pool: int) -> list[ScoredSection]:
        best = top_matches(self.table.corpus, scores, pool)
        best = best[np.sort(np.unique(self.table.sections_of(best), return_index=True)[1])]
        return list(
            map(ScoredSection, best.tolist(), self.table.page_of[best].tolist(), scores[best].tolist())
        )

    def _read_closely(self, hits: list[ScoredSection], proximity: Proximity) -> None:
        """Only raises scores, so the hits that are not read stay in their order below."""
        read: Counter[int] = Counter()
        for hit in hits:
            if read[hit.page] < READ_IN_ONE_PAGE:
                Deadline.current().check()
                read[hit.page] += 1
                chunk = self.chunk(hit)
                given = [term.text for term in self.query.searched if term.scores.given[hit.page]]
                hit.score *= 1 + proximity.bonus(chunk.label, given, chunk.text())
                if read.total() == READ_CLOSELY:
                    return

    def _named_first(self, hits: list[ScoredSection]) -> list[ScoredSection]:
        if self.named is None:
            return hits
        opening = ScoredSection(self.table.passages(self.named)[0], self.named, 0)
        first = next((hit for hit in hits if hit.page == self.named), opening)
        first.score = hits[0].score if hits else 1
        return [first, *(hit for hit in hits if hit is not first)]
