"""A question as weighted terms."""

import re
import unicodedata
from itertools import pairwise

from indexer.search.ranking.docs.footprints import footprint
from indexer.search.ranking.docs.shelf import Shelf
from indexer.search.ranking.docs.spelling import nearest_term
from indexer.search.ranking.docs.wordlists import (
    ASKS_FOR_HISTORY,
    CJK,
    CJK_FRAMING,
    FRAMING_TERMS,
    FUNCTION_TERMS,
    FUNCTION_WORDS,
    INTERROGATIVES,
    SYNONYMS,
    folded,
)
from indexer.text.terms import terms, word_terms, words

FRAMING_WEIGHT = 0.4  # such a word breaks ties and never outvotes the subject
SYNONYM_WEIGHT = 0.75  # the asker's own word comes first
MOST_TERMS = 64  # bounds the time on a pasted page
MOST_CORRECTIONS = 3  # with more unknown words the question is about something else

_MARKED = re.compile(r'`[^`]+`|"\w+"|\b\w++(?:-[^\W\d]++)*+[-.]\d')  # `with`, "for", us-east-1
_CONTRACTION = re.compile(r"\b\w+n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b")
# The answer to "how long" gives a time and need not say "long".
_MEASURE = re.compile(r"(?i)(?<=\bhow )(?:long|often|far|soon|old|big)\b|(?<=\bкак )(?:долго|часто|скоро)\b")


class Term:
    def __init__(self, shelf: Shelf, text: str, weight: float = 1.0) -> None:
        self.text, self.weight = text, weight
        self.subject = weight == 1  # the docs must have it to cover the question
        self.typed: str | None = None  # the misspelt word that it stands for
        self.synonyms: list[Term] = []
        self.footprint = footprint(shelf, text)
        self.known, self.rarity = self.footprint.known, self.footprint.rarity


class Question:
    def __init__(self, shelf: Shelf, text: str) -> None:
        self._shelf = shelf
        self.text = unicodedata.normalize("NFC", text)
        self.terms: dict[str, Term] = {}
        self.unknown: list[str] = []  # words of its subject that are in no document
        self._corrections_left = MOST_CORRECTIONS
        plain = CJK_FRAMING.sub(" ", _CONTRACTION.sub("", _MEASURE.sub("", self.text)))
        chosen = _content_words(plain) or _content_words(self.text)
        only_framing = all(map(_frames, chosen))
        for word in chosen:
            if len(self.terms) < MOST_TERMS:
                self._add(word, FRAMING_WEIGHT if _frames(word) and not only_framing else 1.0)
        for term in self.terms.values():
            term.synonyms = [other for other in term.synonyms if other.text not in self.terms]
        alike = {other.text: other for term in self.terms.values() for other in term.synonyms}
        self.searched = [*self.terms.values(), *alike.values()]
        self.pairs = set(pairwise(term for term in terms(plain) if term not in FUNCTION_TERMS))
        total = sum(term.weight * term.rarity for term in self.terms.values())
        self.shares = {text: term.weight * term.rarity / total for text, term in self.terms.items()}

    @property
    def asks(self) -> bool:
        """Whether it is put as a question, and so is not the name of a page."""
        return "?" in self.text or not INTERROGATIVES.isdisjoint(words(folded(self.text)))

    @property
    def about_history(self) -> bool:
        return bool(ASKS_FOR_HISTORY.search(self.text))

    def _add(self, word: str, weight: float) -> None:
        found = [Term(self._shelf, text, weight) for text in word_terms(word)[:MOST_TERMS]]
        for term in _unspaced(found) if CJK.search(word) else self._settled(word, found):
            if term.text not in self.terms or self.terms[term.text].weight < term.weight:
                self.terms[term.text] = term

    def _settled(self, word: str, found: list[Term]) -> list[Term]:
        """The word itself if the docs have it; else its pieces, or the word that it is a slip for."""
        whole, *pieces = found
        alike = (
            Term(self._shelf, text, whole.weight * SYNONYM_WEIGHT) for text in SYNONYMS.get(whole.text, ())
        )
        whole.synonyms = [term for term in alike if term.known]
        if whole.known or whole.synonyms:
            for piece in pieces:
                piece.weight /= len(pieces)
            return found
        if not whole.subject or (pieces and all(piece.known for piece in pieces)):
            return pieces or found
        self._corrections_left -= 1
        if self._corrections_left >= 0 and (nearest := nearest_term(self._shelf.corpus, folded(word))):
            corrected = Term(self._shelf, nearest)
            corrected.typed = word
            return [corrected]
        self.unknown.append(word)
        return pieces or found


def _frames(word: str) -> bool:
    return word_terms(word)[0] in FRAMING_TERMS


def _content_words(text: str) -> list[str]:
    """A function word counts when it is quoted, in a code name, in capitals, or all that there is."""
    every = [word for word in dict.fromkeys(words(text)) if word_terms(word)]
    marked = set(words(" ".join(_MARKED.findall(text))))
    if not text.isupper():
        marked.update(word for word in every if word.isupper() and len(word) > 1)
    return [word for word in every if word in marked or folded(word) not in FUNCTION_WORDS] or every


def _unspaced(pairs: list[Term]) -> list[Term]:
    """A pair of characters beside a known one may straddle two words, so nothing is missing without it."""
    return [
        term
        for place, term in enumerate(pairs)
        if term.known or not any(other.known for other in pairs[max(0, place - 1) : place + 2])
    ]
