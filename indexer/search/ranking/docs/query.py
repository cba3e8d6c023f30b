"""A question as weighted terms of the documents."""

from indexer.search.ranking.docs.scoring import TermScores, term_scorer
from indexer.search.ranking.everyday import is_everyday
from indexer.search.ranking.question import FRAMING_WEIGHT, MOST_TERMS, Question
from indexer.search.ranking.spelling import correct, is_near_stop_word
from indexer.search.ranking.synonyms import SYNONYM_WEIGHT, other_forms
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot
from indexer.text.terms import CJK_RUN, compound_terms, compounds, folded, word_terms

WHOLE_WEIGHT = 0.5  # for a compound, on top of its pieces; a page need not join them as the asker does
MOST_CORRECTIONS = 3  # with more unknown words the question is about something else


class QueryTerm:
    def __init__(self, text: str, weight: float, scores: TermScores) -> None:
        self.text, self.weight, self.scores, self.known = text, weight, scores, scores.known
        self.subject = weight == 1  # the docs must have it to cover the question
        self.corrected = False  # it stands for a misspelt word
        self.synonyms: list[QueryTerm] = []

    @property
    def lacking(self) -> bool:
        return not (self.known or self.synonyms)


class WeightedQuery:
    def __init__(self, snapshot: Snapshot, question: Question) -> None:
        self.question = question
        self.terms: dict[str, QueryTerm] = {}
        self.unknown: list[str] = []  # words of its subject that are in no document
        self.corrections: dict[str, str] = {}  # misspelt words, and how the documents spell them
        self._corpus, self._scores_of = snapshot.derived(Corpus, "docs"), snapshot.derived(term_scorer)
        for word, weight in question.keywords.items():
            if len(self.terms) < MOST_TERMS:
                self._add(word, weight)
        for compound in dict.fromkeys(compounds(question.text)[:MOST_TERMS]):
            self._add_whole(compound)
        for term in self.terms.values():
            term.synonyms = [other for other in term.synonyms if other.text not in self.terms]
        alike = {other.text: other for term in self.terms.values() for other in term.synonyms}
        self.searched = [*self.terms.values(), *alike.values()]
        total = sum(term.weight * term.scores.idf for term in self.terms.values())
        self.shares = {text: term.weight * term.scores.idf / total for text, term in self.terms.items()}

    def _term(self, text: str, weight: float) -> QueryTerm:
        return QueryTerm(text, weight, self._scores_of(text))

    def _add(self, word: str, weight: float) -> None:
        found = [self._term(text, weight) for text in word_terms(word)[:MOST_TERMS]]
        for term in _unspaced(found) if CJK_RUN.search(word) else self._settled(word, found):
            if term.text not in self.terms or self.terms[term.text].weight < term.weight:
                self.terms[term.text] = term

    def _add_whole(self, compound: str) -> None:
        """Its pieces are terms already. The nearest form that the docs have: 3.11 for 3.11.9."""
        forms = (self._term(text, WHOLE_WEIGHT) for text in compound_terms(compound))
        if term := next((form for form in forms if form.known), None):
            self.terms.setdefault(term.text, term)

    def _settled(self, word: str, found: list[QueryTerm]) -> list[QueryTerm]:
        """The word itself if the docs have it; else its pieces, or the word that it misspells."""
        whole, *pieces = found
        forms = sorted(self._corpus.terms_among(set(other_forms(whole.text))))
        alike = (self._term(text, whole.weight * SYNONYM_WEIGHT) for text in forms)
        whole.synonyms = [term for term in alike if term.known]
        if whole.known or whole.synonyms:
            for piece in pieces:
                piece.weight /= len(pieces)
            return found
        if not whole.subject or (pieces and all(piece.known for piece in pieces)):
            return pieces or found
        if len(self.unknown) + len(self.corrections) < MOST_CORRECTIONS and not _is_well_spelt(word):
            if is_near_stop_word(folded(word)):
                # "shuold" or "witch": it finds nothing, and the docs need not have it.
                pieces = [self._term(whole.text, FRAMING_WEIGHT)]
            elif correction := correct(self._corpus, folded(word)):
                term, self.corrections[word] = self._term(correction[0], 1), correction[1]
                term.corrected = True
                return [term]
        self.unknown.append(word)
        return pieces or found


def _is_well_spelt(word: str) -> bool:
    """An acronym that is one letter from another is another thing."""
    return word.isupper() or is_everyday(word)


def _unspaced(pairs: list[QueryTerm]) -> list[QueryTerm]:
    """A pair of characters beside a known one may straddle two words, so nothing is missing without it."""
    return [
        term
        for place, term in enumerate(pairs)
        if term.known or not any(other.known for other in pairs[max(0, place - 1) : place + 2])
    ]
