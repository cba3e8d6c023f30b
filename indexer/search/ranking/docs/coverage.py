"""Whether the best hits answer a question, or are only the least unlike it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from indexer.search.ranking.docs.meaning import Meaning
from indexer.search.ranking.docs.query import QueryTerm, WeightedQuery
from indexer.search.ranking.everyday import EVERYDAY_TERMS, may_name_a_subject
from indexer.search.ranking.language import language_of_docs, script_of
from indexer.search.ranking.synonyms import SYNONYM_WEIGHT
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot
from indexer.text.terms import word_terms

# Askers seldom use all of a page's own words. Among many passages, some have more of any question by chance.
LEAST_COVERAGE, COVERAGE_A_DECADE, FEW_PASSAGES = 0.38, 0.08, 300
ELSEWHERE_CREDIT = 0.5  # for a word that the page has, but not this passage
CORRECTED_CREDIT = 0.7  # a word that the docs lack is as often foreign to them as misspelt
EVERYDAY_WEIGHT = 0.4  # for such a word that the docs lack

# Shares of the subject from which what no document has is what the question is about.
NAMES_SHARE = 0.2
WORD_SHARE = 0.34  # of one plain word

# With a model, nearness decides, and coverage moves it by this much for each unit above or below the usual.
COVERAGE_WEIGHT, USUAL_COVERAGE = 0.8, 0.37
LEAST_GAIN = 0.03  # of nearness, without a word that is then no paraphrase of anything in the passage


class Hit(Protocol):
    passage: int
    page: int


class Coverage:
    def __init__(self, snapshot: Snapshot, query: WeightedQuery) -> None:
        self._snapshot, self._query = snapshot, query
        subject = [term for term in query.terms.values() if term.subject]
        weights = [
            query.shares[term.text] * (EVERYDAY_WEIGHT if term.lacking and term.text in EVERYDAY_TERMS else 1)
            for term in subject
        ]
        self._shares = {term: weight / sum(weights) for term, weight in zip(subject, weights, strict=True)}
        lacking = {term.text: share for term, share in self._shares.items() if term.lacking}
        self._lacking_share = sum(lacking.values())
        # The words that no document has and that could name a subject, with their shares of it.
        self._unknown = {
            word: sum(lacking.get(term, 0) for term in dict.fromkeys(word_terms(word)))
            for word in query.unknown
            if may_name_a_subject(word)
        }

    def of(self, hit: Hit) -> float:
        """The share of the question's subject, by idf, that a hit has. Unknown words are the rarest."""
        return sum(share * _credit(term, hit) for term, share in self._shares.items())

    def is_enough(self, hits: Sequence[Hit], meaning: Meaning | None, best: float) -> bool:
        """`best` is the coverage that ranking by words reached: the docs speak of those words together."""
        if sum(share for word, share in self._unknown.items() if self._is_name(word)) >= NAMES_SHARE:
            return False
        if not any(map(str.isalpha, self._query.question.text)):
            meaning = None  # to a model, any number is like any other
        return any(
            self._by_meaning(hit, meaning, best)
            if meaning and not math.isnan(meaning.nearness[hit.passage])
            else self._by_words(hit)
            for hit in hits
        )

    def _by_words(self, hit: Hit) -> bool:
        decades = math.log10(max(1, self._snapshot.derived(Corpus, "docs").count / FEW_PASSAGES))
        is_foreign = max(self._unknown.values(), default=0) >= WORD_SHARE
        return not is_foreign and self.of(hit) >= LEAST_COVERAGE + COVERAGE_A_DECADE * decades

    def _by_meaning(self, hit: Hit, meaning: Meaning, best: float) -> bool:
        """A word that no document has may be a paraphrase, so it counts neither for nor against."""
        own = self.of(hit)
        coverage = own + ELSEWHERE_CREDIT * max(0, best - own) + USUAL_COVERAGE * self._lacking_share
        if meaning.nearness[hit.passage] + COVERAGE_WEIGHT * (coverage - USUAL_COVERAGE) < meaning.chance:
            return False
        doubtful = [word for word, share in self._unknown.items() if share >= NAMES_SHARE]
        text = self._query.question.text
        return self.is_translation or all(
            meaning.gain_without(text, word, hit.passage) < LEAST_GAIN for word in doubtful
        )

    def _is_name(self, word: str) -> bool:
        """In a translation the docs would spell most names otherwise, but not those of technologies."""
        question = self._query.question
        if word not in question.names:
            return False
        is_borrowed = script_of(word) != script_of(question.text)
        return is_borrowed or not self.is_translation or (word.isascii() and not word.istitle())

    @cached_property
    def is_translation(self) -> bool:
        """Whether the question is in another script than the docs."""
        script = script_of(self._query.question.text)
        others = (term for term in self._shares if not term.lacking and script_of(term.text) == script)
        return 2 * sum(map(self._shares.__getitem__, others)) < self._lacking_share and (
            script != self._snapshot.derived(language_of_docs)[0]
        )


def _credit(term: QueryTerm, hit: Hit) -> float:
    found = term.scores
    here = found.given[hit.page] or found.holds(hit.passage)
    credit = 1.0 if here else ELSEWHERE_CREDIT * bool(found.in_text[hit.page])
    alike = [SYNONYM_WEIGHT * _credit(other, hit) for other in term.synonyms]
    return max([credit * CORRECTED_CREDIT if term.corrected else credit, *alike])
