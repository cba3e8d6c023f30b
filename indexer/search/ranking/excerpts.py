"""The stretch of a text that holds the most of a question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from indexer.analysis.documents.chunks import PASSAGE_BYTES
from indexer.deadline import Deadline
from indexer.text.terms import STEM_MARK, word_terms

EXCERPT_CHARS = 320
_LEAD_CHARS = 80  # how far an excerpt reaches back for the start of its sentence
_MOST_READ = 3 * PASSAGE_BYTES  # only a passage with one very long line is longer
_ROUNDING = 1e-9
_CUT = "…"
_WORD = re.compile(r"[^\W\u3040-\u9fff\uac00-\ud7af]+|(?=(\w\w))\w|\w")
_SENTENCE_START = re.compile(r"(?s).*(?:[.!?]\s|[。！？]|\n\s*\n|\n(?=[-*+|]))")


def excerpt(weights: Mapping[str, float], text: str, chars: int = EXCERPT_CHARS) -> str:
    """The stretch with the most of the question, on one line, marked where it is cut."""
    text = focus(text, weights).strip()
    if len(text) <= chars:
        return " ".join(text.split())
    lead = min(_LEAD_CHARS, chars // 4)
    places = [
        (match.start(), term)
        for match in _WORD.finditer(text)
        for term in word_terms(match[1] or match[0])
        if term in weights
    ]
    Deadline.current().check()
    first = _best_start(places, weights, chars - lead)
    start = max(0, first - lead)
    sentence = _SENTENCE_START.match(text, start, first + 1)
    start = sentence.end() if sentence else start and max(start, text.find(" ", start, first))
    end = start + chars - 2 * len(_CUT)
    if end < len(text):
        end = max(text.rfind(" ", end - lead, end), 0) or end
    return _CUT * (start > 0) + " ".join(text[start:end].split()) + _CUT * (end < len(text))


def focus(text: str, weights: Mapping[str, float]) -> str:
    """Of a very long text, the stretch around the weightiest term that is in it."""
    if len(text) <= _MOST_READ:
        return text
    lowered = text.lower()
    places = (
        lowered.find(term.rstrip(STEM_MARK)) for term in sorted(weights, key=lambda term: -weights[term])
    )
    start = max(0, next((place for place in places if place >= 0), 0) - _MOST_READ // 2)
    return text[start : start + _MOST_READ]


def _best_start(places: Sequence[tuple[int, str]], weights: Mapping[str, float], width: int) -> int:
    """Where the stretch of this width starts whose distinct terms weigh the most."""
    held: Counter[str] = Counter()
    best, best_start, weight, first = 0.0, 0, 0.0, 0
    for place, term in places:
        while places[first][0] <= place - width:
            gone = places[first][1]
            held[gone] -= 1
            weight -= 0 if held[gone] else weights[gone]
            first += 1
        weight += 0 if held[term] else weights[term]
        held[term] += 1
        if weight > best + _ROUNDING:
            best, best_start = weight, places[first][0]
    return best_start
