"""How closely a passage words a question. The index has no positions, so this reads the text.

A text is turned into one string of its terms, each between spaces and with stop words left out, so that
finding a term or a pair of neighbours is a substring search.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import filterfalse

from indexer.analysis.documents.chunks import readable
from indexer.search.ranking.docs.query import WeightedQuery
from indexer.search.ranking.excerpts import focus
from indexer.search.ranking.wordlists import core_terms
from indexer.store.snapshot import Snapshot
from indexer.text.terms import CACHED_WORDS, STOP_TERMS, stem, word_terms, words

# Each is the most that it can add to a score of 1.
SENTENCE_BONUS = 1.0  # the whole question in one sentence or table row, read with the headings above it
PAIRS_BONUS = 0.5  # its words beside the same words as in the question
HEADING_BONUS = 0.4  # a heading with no word that the question lacks

_CACHED_TEXTS = 2048
_END = "\0"
_SENTENCE_ENDS = (". ", ".\n", "\n\n", "\n|", "\n+", "\n-", "\n*", "。")
_ASCII_WORDS = bytes(c if chr(c).isalnum() or chr(c) in ("_", _END) else ord(" ") for c in range(256))


class Proximity:
    def __init__(self, snapshot: Snapshot, query: WeightedQuery) -> None:
        self._read = snapshot.derived(_passage_reader)
        self._shares = {_spaced(text): share for text, share in query.shares.items()}
        self._query = query
        self._asked = {term.text for term in query.searched}
        self._meant = {
            _spaced(other.text): _spaced(text)
            for text, term in query.terms.items()
            for other in term.synonyms
        }
        self._pairs = [(_spaced(one), _spaced(other)) for one, other in query.question.pairs]

    def bonus(self, label: str, given: Iterable[str], text: str) -> float:
        """`given` are the terms of the page's name. Like the headings, they hold for every sentence."""
        headings, own_heading, stream = self._read(label, focus(text, self._query.shares))
        above = self._as_asked(_END.join([headings, *map(_spaced, given)]))
        body = self._as_asked(stream)
        return (
            SENTENCE_BONUS * self._best_sentence(above, body)
            + PAIRS_BONUS * self._paired(above, body)
            + HEADING_BONUS * len(own_heading & self._asked) / max(1, len(own_heading))
        )

    def _as_asked(self, stream: str) -> str:
        for synonym, meant in self._meant.items():
            stream = stream.replace(synonym, meant)
        return stream

    def _best_sentence(self, above: str, body: str) -> float:
        sentences = body.split(_END)
        held, weights = 0.0, [0.0] * len(sentences)
        for term, share in self._shares.items():
            if term in above:
                held += share
            elif term in body:
                weights = [w + share if term in s else w for w, s in zip(weights, sentences, strict=True)]
        return held + max(weights)

    def _paired(self, above: str, body: str) -> float:
        paired = sum(
            self._shares.get(one, 0) + self._shares.get(other, 0)
            for one, other in self._pairs
            if (one in above and other in above) or one + other in body or other + one in body
        )
        return min(1, paired / 2)


def _spaced(term: str) -> str:
    return f" {term} "


@lru_cache(CACHED_WORDS)
def _stream_of(word: str) -> str:
    # Most new words are plain ones, which need no splitting.
    own = (stem(word),) if word.isascii() and word.isalpha() and word[1:].islower() else word_terms(word)
    return "".join([f" {term} " for term in own if term not in STOP_TERMS])


def _passage_reader(_snapshot: Snapshot) -> Callable[[str, str], tuple[str, set[str], str]]:
    return lru_cache(_CACHED_TEXTS)(_read_passage)


def _read_passage(label: str, text: str) -> tuple[str, set[str], str]:
    """The terms of all its headings, the words of the last one, and its text. Numbering is no word."""
    own = set(filterfalse(str.isdigit, core_terms(label.rpartition("\n")[2])))
    return "".join(map(_stream_of, words(label))), own, _read_text(text)


def _read_text(text: str) -> str:
    """With a mark after each sentence, list item and table row. Regexes would take three times as long."""
    text = readable(text)
    for end in _SENTENCE_ENDS:
        text = text.replace(end, _END)
    if text.isascii():
        sentences = text.encode().translate(_ASCII_WORDS).decode().split(_END)
        return _END.join(["".join(map(_stream_of, sentence.split())) for sentence in sentences])
    return _END.join(["".join(map(_stream_of, words(sentence))) for sentence in text.split(_END)])
