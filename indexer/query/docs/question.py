"""A question as weighted terms."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from indexer.analysis.terms import terms, word_terms, words
from indexer.query.docs.shelf import Shelf
from indexer.query.docs.spelling import nearest_term
from indexer.query.docs.wordlists import ASKS_FOR_HISTORY, FRAMING_TERMS, FUNCTION_WORDS, INTERROGATIVES
from indexer.store.arrays import run_starts
from indexer.store.corpus import Postings

FRAMING_WEIGHT = 0.4  # such a word breaks ties and never outvotes the subject
MOST_WORDS = 48  # bounds the time on a pasted page
MOST_CORRECTIONS = 3  # with more unknown words the question is about something else

_QUOTED = re.compile(r'`([^`]+)`|"(\w+)"')
_CONTRACTION = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff]")


@dataclass
class Term:
    text: str
    weight: float
    postings: Postings
    rarity: float  # among the visible passages
    subject: bool  # the docs must have it to cover the question
    typed: str | None = None  # the misspelt word that it stands for


@dataclass
class Question:
    text: str
    terms: dict[str, Term] = field(default_factory=dict)
    pairs: set[tuple[str, str]] = field(default_factory=set)  # neighbouring terms, function words included
    unknown: list[str] = field(default_factory=list)  # words of its subject that are in no document

    @property
    def asks(self) -> bool:
        """Whether it is put as a question, and so is not the name of a page."""
        return "?" in self.text or not INTERROGATIVES.isdisjoint(words(_folded(self.text)))

    @property
    def about_history(self) -> bool:
        return bool(ASKS_FOR_HISTORY.search(self.text))


def rarity(count: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def read_question(shelf: Shelf, text: str) -> Question:
    question = Question(unicodedata.normalize("NFC", text))
    plain = _CONTRACTION.sub("", question.text)
    question.pairs = set(pairwise(terms(plain)))
    chosen = _content_words(plain)
    only_framing = all(word_terms(word)[0] in FRAMING_TERMS for word in chosen)
    for word in chosen:
        subject = only_framing or word_terms(word)[0] not in FRAMING_TERMS
        for term in _terms_of(shelf, question, word, subject):
            if term.text not in question.terms or question.terms[term.text].weight < term.weight:
                question.terms[term.text] = term
    return question


def _folded(text: str) -> str:
    return text.casefold().replace("ё", "е")


def _content_words(text: str) -> list[str]:
    """A function word counts when it is quoted, in capitals among other words, or all that there is."""
    every = [word for word in dict.fromkeys(words(text)) if word_terms(word)]
    marked = set(words(" ".join(map("".join, _QUOTED.findall(text)))))
    if not text.isupper():
        marked.update(word for word in every if word.isupper() and len(word) > 1)
    return ([word for word in every if word in marked or _folded(word) not in FUNCTION_WORDS] or every)[
        :MOST_WORDS
    ]


def _terms_of(shelf: Shelf, question: Question, word: str, subject: bool) -> list[Term]:
    weight = 1.0 if subject else FRAMING_WEIGHT
    found = [_term(shelf, text, weight, subject) for text in word_terms(word)[:MOST_WORDS]]
    whole, *pieces = found
    if _CJK.search(word):
        # Unspaced text gives pairs that straddle two words; nothing is missing when those are unknown.
        known = [_known(shelf, term) for term in found]
        for place, term in enumerate(found):
            term.subject = known[place] or not any(known[max(0, place - 1) : place + 2])
        return found
    if _known(shelf, whole):
        for piece in pieces:
            piece.weight /= len(pieces)
        return found
    tried = len(question.unknown) + sum(term.typed is not None for term in question.terms.values())
    if subject and tried < MOST_CORRECTIONS and (nearest := nearest_term(shelf.corpus, _folded(word))):
        corrected = _term(shelf, nearest, weight, subject)
        corrected.typed = word
        return [corrected]
    if subject and not (pieces and all(_known(shelf, piece) for piece in pieces)):
        question.unknown.append(word)
    return pieces or found


def _known(shelf: Shelf, term: Term) -> bool:
    return len(term.postings.parts) > 0 or term.text in shelf.listed


def _term(shelf: Shelf, text: str, weight: float, subject: bool) -> Term:
    postings = shelf.corpus.postings(text)
    count = int(np.count_nonzero(run_starts(postings.parts))) or len(shelf.listed.get(text, ()))
    return Term(text, weight, postings, rarity(count, shelf.corpus.count), subject)
