"""Ranking texts that are in no index, such as saved facts."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from indexer.deadline import Deadline
from indexer.search.ranking.bm25 import idf, length_norm, saturated
from indexer.search.ranking.question import Question
from indexer.text.decoding import compose
from indexer.text.terms import terms

NAME_WEIGHT = 3  # a name is the title that its author chose for the text
_CACHED_TEXTS = 100_000


def rank_texts(query: str, texts: Mapping[str, tuple[str, str]]) -> list[str]:
    """The keys whose name or body shares a term with the query, best first. Equal ones go by key."""
    keys, counted = list(texts), list(map(_counted, texts.values()))
    lengths = np.array([length for _, length in counted])
    scores = np.zeros(len(keys))
    for term in sorted(Question(query).terms):
        Deadline.current().check()
        if holders := [number for number, (counts, _) in enumerate(counted) if term in counts]:
            frequencies = np.array([counted[number][0][term] for number in holders])
            norms = length_norm(lengths[holders], lengths.mean())
            scores[holders] += idf(len(holders), len(keys)) * saturated(frequencies / norms)
    found = np.flatnonzero(scores)
    return [
        key for _, key in sorted(zip((-scores[found]).tolist(), map(keys.__getitem__, found), strict=True))
    ]


@lru_cache(_CACHED_TEXTS)
def _counted(text: tuple[str, str]) -> tuple[Counter[str], int]:
    Deadline.current().check()
    name, body = text
    counts = Counter(terms(compose(name)) * NAME_WEIGHT + terms(compose(body)))
    return counts, counts.total()
