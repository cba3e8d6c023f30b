"""How closely a passage words a question. The index has no positions, so this reads the text."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, filterfalse, pairwise

from indexer.analysis.documents.parts import readable
from indexer.analysis.terms import terms, word_terms, words
from indexer.query.docs.excerpts import focus
from indexer.query.docs.question import Question
from indexer.query.docs.wordlists import FUNCTION_TERMS, core_terms

# Each is the most that it can add to a score of 1.
SENTENCE_BONUS = 1.0  # the whole question in one sentence or table row, read with the headings above it
PAIRS_BONUS = 0.5  # its words beside the same words as in the question
HEADING_BONUS = 0.4  # a heading with no word that the question lacks

_CACHED_LABELS = 4096
_END = "\0"
_SENTENCE_ENDS = (". ", ".\n", "\n\n", "\n|", "\n+", "\n-", "\n*", "。")
_ASCII_WORDS = "".join(c if c.isalnum() or c in ("_", _END) else " " for c in map(chr, range(128)))


class Closeness:
    def __init__(self, question: Question) -> None:
        self._shares = question.shares
        self._meant = {other.text: text for text, term in question.terms.items() for other in term.synonyms}
        self._meant |= {text: text for text in question.terms}
        self._asked = set(self._meant)
        self._pairs = sorted(question.pairs)

    def bonus(self, label: str, given: Iterable[str], text: str) -> float:
        """`given` are the terms of the page's name. Like the headings, they hold for every sentence."""
        headings, own_heading = _read_label(label)
        held = self._held([*given, *headings])
        best, met = self._weight(held), self._neighbours(headings)
        for sentence in _sentences(readable(focus(text, self._shares))):
            if not self._asked.isdisjoint(sentence):
                own = self._held(sentence)
                if not own <= held:
                    best = max(best, self._weight(held | own))
                    if len(own) > 1:
                        met |= self._neighbours(sentence)
        pairs = [pair for pair in self._pairs if pair in met or pair[::-1] in met or held.issuperset(pair)]
        paired = sum(self._shares.get(term, 0) for pair in pairs for term in pair) / 2
        asked_share = len(own_heading & self._asked) / max(1, len(own_heading))
        return SENTENCE_BONUS * best + PAIRS_BONUS * min(1, paired) + HEADING_BONUS * asked_share

    def _held(self, found: Iterable[str]) -> set[str]:
        return set(map(self._meant.__getitem__, self._asked.intersection(found)))

    def _weight(self, held: set[str]) -> float:
        # In the question's order: a set's order differs between processes, and rounding with it.
        return sum([share for term, share in self._shares.items() if term in held])

    def _neighbours(self, found: list[str]) -> set[tuple[str, str]]:
        kept = list(filterfalse(FUNCTION_TERMS.__contains__, found))
        return set(pairwise(map(self._meant.get, kept, kept)))


@lru_cache(_CACHED_LABELS)
def _read_label(label: str) -> tuple[list[str], set[str]]:
    """The terms of all its headings, and the words of the last one. Numbering is no word."""
    return terms(label), set(filterfalse(str.isdigit, core_terms(label.rpartition("\n")[2])))


def _sentences(text: str) -> list[list[str]]:
    """The terms of each sentence, list item and table row. Regexes would take three times as long."""
    for end in _SENTENCE_ENDS:
        text = text.replace(end, _END)
    if text.isascii():
        found = map(str.split, text.translate(_ASCII_WORDS).split(_END))
    else:
        found = map(words, text.split(_END))
    return [list(chain.from_iterable(map(word_terms, sentence))) for sentence in found]
