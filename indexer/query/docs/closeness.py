"""How near to each other a question's words stand in a text. The index has no positions, so this reads it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from indexer.analysis.documents.parts import PASSAGE_BYTES, readable
from indexer.analysis.terms import terms, word_terms
from indexer.query.docs.question import Question

WINDOW_TERMS = 25  # a sentence, or a row of a table
EXCERPT_CHARS = 320
_LEAD_CHARS = 80  # how far an excerpt reaches back for the start of its sentence
_MOST_READ = 3 * PASSAGE_BYTES  # only a passage with one very long line is longer
_CUT = "…"
_WORD = re.compile(r"[^\W\u3040-\u9fff\uac00-\ud7af]+|(?=(\w\w))\w|\w")
_SENTENCE_START = re.compile(r"(?s).*(?:[.!?]\s|[。！？]|\n\s*\n|\n(?=[-*+|]))")


class Closeness(NamedTuple):
    """Shares of the question's weight."""

    window: float  # in the best stretch of WINDOW_TERMS
    pairs: float  # standing beside the same word as in the question


def shares(question: Question) -> dict[str, float]:
    weights = {text: term.weight * term.rarity for text, term in question.terms.items()}
    total = sum(weights.values())
    return {text: weight / total for text, weight in weights.items()}


def closeness(question: Question, weights: Mapping[str, float], heading: str, text: str) -> Closeness:
    found = ["", *terms(f"{heading} {readable(_focus(text, weights))}"), ""]
    places = [(place, term) for place, term in enumerate(found) if term in weights]
    met = {pair for place, term in places for pair in ((found[place - 1], term), (term, found[place + 1]))}
    paired = sum(weights.get(term, 0) for pair in sorted(met & question.pairs) for term in pair)
    return Closeness(best_window(places, weights, WINDOW_TERMS)[0], min(1.0, paired / 2))


def best_window(
    places: Sequence[tuple[int, str]], weights: Mapping[str, float], width: int
) -> tuple[float, int]:
    """The weight of the distinct terms in the best stretch of this width, and where it starts."""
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
        if weight > best + 1e-9:
            best, best_start = weight, places[first][0]
    return best, best_start


def excerpt(weights: Mapping[str, float], text: str, chars: int = EXCERPT_CHARS) -> str:
    """The stretch with the most of the question, on one line, marked where it is cut."""
    text = _focus(text, weights).strip()
    if len(text) <= chars:
        return " ".join(text.split())
    lead = min(_LEAD_CHARS, chars // 4)
    places = [
        (match.start(), term)
        for match in _WORD.finditer(text)
        for term in word_terms(match[1] or match[0])
        if term in weights
    ]
    first = best_window(places, weights, chars - lead)[1]
    start = max(0, first - lead)
    sentence = _SENTENCE_START.match(text, start, first + 1)
    start = sentence.end() if sentence else start and max(start, text.find(" ", start, first))
    end = start + chars - 2 * len(_CUT)
    if end < len(text):
        end = max(text.rfind(" ", end - lead, end), 0) or end
    return _CUT * (start > 0) + " ".join(text[start:end].split()) + _CUT * (end < len(text))


def _focus(text: str, weights: Mapping[str, float]) -> str:
    """Of a very long text, the stretch around the weightiest term that is in it."""
    if len(text) <= _MOST_READ:
        return text
    lowered = text.lower()
    places = (lowered.find(term) for term in sorted(weights, key=lambda term: -weights[term]))
    start = max(0, next((place for place in places if place >= 0), 0) - _MOST_READ // 2)
    return text[start : start + _MOST_READ]
