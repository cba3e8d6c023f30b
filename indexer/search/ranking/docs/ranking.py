"""A question to the best sections, and whether they cover it."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from indexer.search.ranking.docs.closeness import Closeness
from indexer.search.ranking.docs.excerpts import focus
from indexer.search.ranking.docs.naming import named_page
from indexer.search.ranking.docs.question import SYNONYM_WEIGHT, Question, Term
from indexer.search.ranking.docs.scoring import score
from indexer.search.ranking.docs.shelf import shelf_of
from indexer.store.corpus import StoredChunk
from indexer.store.snapshot import Snapshot
from indexer.text.globs import Globs
from indexer.text.terms import word_terms, words

POOL = 60  # passages taken from the postings' scores, or more if more results are wanted
READ_CLOSELY = 8  # of them, those whose text is read for closeness
READ_IN_ONE_PAGE = 3  # so that one long page leaves room for its rivals

LEAST_COVERAGE = 0.45  # nearly half of the subject: askers seldom use all of a page's own words
ELSEWHERE_CREDIT = 0.5  # for a word that the page has, but not this passage
CORRECTED_CREDIT = 0.7  # a word that the docs lack is as often foreign to them as misspelt
JUDGED = 3  # the best hits, one of which must cover the question


@dataclass
class Hit:
    """A section, by its best passage."""

    passage: int
    page: int
    score: float


class Ranking:
    def __init__(self, snapshot: Snapshot, text: str, count: int, globs: Globs | None = None) -> None:
        self.shelf = shelf_of(snapshot)
        self.question = Question(self.shelf, text)
        self._scores = score(self.shelf, self.question)
        self._narrow(globs)
        self.named = named_page(self.shelf, self.question, self._scores)
        if self.named is not None and globs and not self._selected(self.named, globs):
            self.named = None
        hits = self._sections(max(POOL, 3 * count))
        self._read_closely(hits)
        hits.sort(key=lambda hit: -hit.score)
        self.hits = self._named_first(hits)[:count]

    def chunk(self, hit: Hit) -> StoredChunk:
        return self.shelf.corpus.chunk(hit.passage)

    @cached_property
    def found(self) -> bool:
        return self.named is not None or any(
            self.coverage(hit) >= LEAST_COVERAGE for hit in self.hits[:JUDGED]
        )

    def coverage(self, hit: Hit) -> float:
        """The share of the question's subject, by rarity, that a hit has. Unknown words are the rarest."""
        subject = [term for term in self.question.terms.values() if term.subject]
        total = sum(self.question.shares[term.text] for term in subject)
        return sum(self.question.shares[term.text] * self._credit(term, hit) for term in subject) / (
            total or 1
        )

    def corrections(self) -> dict[str, str]:
        """Each misspelt word, and the word that was searched for as the documents spell it."""
        return {term.typed: self._spelling(term) for term in self.question.terms.values() if term.typed}

    def _credit(self, term: Term, hit: Hit) -> float:
        found = term.footprint
        here = found.given[hit.page] or found.holds(hit.passage)
        credit = 1.0 if here else ELSEWHERE_CREDIT * bool(found.in_text[hit.page])
        alike = [SYNONYM_WEIGHT * self._credit(other, hit) for other in term.synonyms]
        return max([credit * CORRECTED_CREDIT if term.typed else credit, *alike])

    def _spelling(self, term: Term) -> str:
        """A term is a stem; of the words that give it in its best passages, the most like the typed one."""
        holders, own = np.zeros(self.shelf.corpus.size), term.footprint.passages
        holders[own] = 1 + self._scores[own]
        chunks = map(self.shelf.corpus.chunk, self.shelf.best(holders, JUDGED))
        text = " ".join(f"{chunk.label} {focus(chunk.text(), {term.text: 1})}" for chunk in chunks)
        spellings = {word.lower() for word in words(text) if word_terms(word) == (term.text,)}
        return next(iter(get_close_matches((term.typed or "").lower(), spellings, 1, 0)), term.text)

    def _narrow(self, globs: Globs | None) -> None:
        if globs:
            scores = self._scores
            numbers = np.flatnonzero(scores)
            scores[numbers[~self.shelf.corpus.selected(numbers, globs)]] = 0

    def _selected(self, page: int, globs: Globs) -> bool:
        return bool(self.shelf.corpus.selected(self.shelf.page_starts[page : page + 1], globs)[0])

    def _sections(self, pool: int) -> list[Hit]:
        scores = self._scores
        best = np.array(self.shelf.best(scores, pool), np.intp)
        best = best[np.sort(np.unique(self.shelf.sections_of(best), return_index=True)[1])]
        return list(map(Hit, best.tolist(), self.shelf.page_of[best].tolist(), scores[best].tolist()))

    def _read_closely(self, hits: list[Hit]) -> None:
        """Only raises scores, so the hits that are not read stay in their order below."""
        closeness = Closeness(self.question)
        read: Counter[int] = Counter()
        for hit in hits:
            if read[hit.page] < READ_IN_ONE_PAGE:
                read[hit.page] += 1
                chunk = self.chunk(hit)
                given = [term.text for term in self.question.searched if term.footprint.given[hit.page]]
                hit.score *= 1 + closeness.bonus(chunk.label, given, chunk.text())
                if read.total() == READ_CLOSELY:
                    return

    def _named_first(self, hits: list[Hit]) -> list[Hit]:
        if self.named is None:
            return hits
        opening = Hit(self.shelf.passages(self.named)[0], self.named, 0)
        first = next((hit for hit in hits if hit.page == self.named), opening)
        first.score = hits[0].score if hits else 1
        return [first, *(hit for hit in hits if hit is not first)]
