"""How closely a passage words a question. The index has no positions, so this reads the text.

A text is turned into one string of its terms, each between spaces and with function words left out, so that
finding a term or a pair of neighbours is a substring search.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from indexer.analysis.documents.chunks import readable
from indexer.search.ranking.docs.excerpts import focus
from indexer.search.ranking.docs.question import Question
from indexer.search.ranking.docs.wordlists import FUNCTION_TERMS, core_terms
from indexer.text.terms import stem, word_terms, words

# Each is the most that it can add to a score of 1.
SENTENCE_BONUS = 1.0  # the whole question in one sentence or table row, read with the headings above it
PAIRS_BONUS = 0.5  # its words beside the same words as in the question
HEADING_BONUS = 0.4  # a heading with no word that the question lacks

_CACHED_TEXTS = 2048
_CACHED_WORDS = 100_000
_END = "\0"
_SENTENCE_ENDS = (". ", ".\n", "\n\n", "\n|", "\n+", "\n-", "\n*", "。")
_ASCII_WORDS = bytes(c if chr(c).isalnum() or chr(c) in ("_", _END) else ord(" ") for c in range(256))


class Closeness:
    def __init__(self, question: Question) -> None:
        self._shares = {_spaced(text): share for text, share in question.shares.items()}
        self._question = question
        self._asked = {term.text for term in question.searched}
        self._meant = {
            _spaced(other.text): _spaced(text)
            for text, term in question.terms.items()
            for other in term.synonyms
        }
        self._pairs = [(_spaced(one), _spaced(other)) for one, other in sorted(question.pairs)]

    def bonus(self, label: str, given: Iterable[str], text: str) -> float:
        """`given` are the terms of the page's name. Like the headings, they hold for every sentence."""
        headings, own_heading = _read_label(label)
        above = self._as_asked(_END.join([headings, *map(_spaced, given)]))
        body = self._as_asked(_read_text(focus(text, self._question.shares)))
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


class _Streams(dict[str | bytes, str]):
    def __missing__(self, word: str | bytes) -> str:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        text = word if isinstance(word, str) else word.decode()
        # Most new words are plain ones, which need no splitting.
        own = (stem(text),) if text.isascii() and text.isalpha() and text[1:].islower() else word_terms(text)
        stream = self[word] = "".join([f" {term} " for term in own if term not in FUNCTION_TERMS])
        return stream


_stream_of = _Streams().__getitem__


@lru_cache(_CACHED_TEXTS)
def _read_label(label: str) -> tuple[str, set[str]]:
    """The terms of all its headings, and the words of the last one. Numbering is no word."""
    own = set(filterfalse(str.isdigit, core_terms(label.rpartition("\n")[2])))
    return "".join(map(_stream_of, words(label))), own


@lru_cache(_CACHED_TEXTS)
def _read_text(text: str) -> str:
    """With a mark after each sentence, list item and table row. Regexes would take three times as long."""
    text = readable(text)
    for end in _SENTENCE_ENDS:
        text = text.replace(end, _END)
    if text.isascii():
        sentences = text.encode().translate(_ASCII_WORDS).split(_END.encode())
        return _END.join(["".join(map(_stream_of, sentence.split())) for sentence in sentences])
    return _END.join(["".join(map(_stream_of, words(sentence))) for sentence in text.split(_END)])
