"""Ranking entries for a question: BM25 over keys and values, with the index's own terms."""

import math
from collections import Counter

from indexer.text.decoding import compose
from indexer.text.terms import terms
from server.memory.format import MemoryRecord, MemoryRecords
from server.memory.keys import DEFAULT_NAMESPACE
from server.memory.values import walk

# A key is the title that its author chose for the value.
_KEY_WEIGHT = 3
# BM25's usual constants: how soon repeats stop counting, and how much length counts against a text.
_SATURATION = 1.2
_LENGTH_SHARE = 0.75

_Counted = tuple[Counter[str], int]


class Ranker:
    """Analyses an entry once for as long as its text stays the same."""

    def __init__(self) -> None:
        self._known: dict[bytes, _Counted] = {}

    def best(self, entries: MemoryRecords, query: str, prefix: str) -> list[str]:
        """The keys with this prefix whose entries share a term with the query, best first."""
        known = self._known
        known = self._known = {
            entry.text: known.get(entry.text) or _count(key, entry) for key, entry in entries.items()
        }
        # Other namespaces have no say in the statistics either.
        texts = {key: known[entry.text] for key, entry in entries.items() if key.startswith(prefix)}
        scores = _scores(texts, sorted(set(terms(compose(query)))))
        return sorted(scores, key=lambda key: (-scores[key], key))


def _count(key: str, entry: MemoryRecord) -> _Counted:
    leaves = (item for item, _ in walk(entry.value) if isinstance(item, str | int | float))
    counts = Counter(terms(compose(" ".join(map(str, leaves)))))
    counts.update(terms(compose(key.removeprefix(f"{DEFAULT_NAMESPACE}:"))) * _KEY_WEIGHT)
    return counts, counts.total()


def _scores(texts: dict[str, _Counted], wanted: list[str]) -> dict[str, float]:
    scores: dict[str, float] = {}
    all_terms = sum(length for _, length in texts.values())
    for term in wanted:
        holders = [(key, counts[term], length) for key, (counts, length) in texts.items() if term in counts]
        rarity = math.log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for key, times, length in holders:
            damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length * len(texts) / all_terms)
            scores[key] = scores.get(key, 0.0) + rarity * times / (times + damping)
    return scores
