"""BM25F over a corpus, by Whoosh's formula. Only visible chunks count in the statistics."""

from collections.abc import Sequence

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, Postings

K1 = 1.2
B = 0.75


def idf(holders: int | Array, total: int) -> Array:
    """The inverse document frequency, in the form that is never negative."""
    value: Array = np.log(1 + (total - holders + 0.5) / (holders + 0.5))
    return value


def length_norm(lengths: Array, average: float | Array, b: float = B) -> Array:
    """What a frequency is divided by: 1 for a text of average length."""
    return 1 - b + b / average * lengths


def saturated(frequencies: Array, k1: float = K1) -> Array:
    """1 for one mention, and never more than k1 + 1."""
    return (k1 + 1) * frequencies / (frequencies + k1)


def field_scores(corpus: Corpus, postings: Postings, weights: Sequence[float]) -> Array:
    """The score that each posting gives its chunk: its field's BM25, times that field's weight."""
    frequencies = np.bincount(postings.fields, minlength=len(FIELDS))
    rarity = np.log(max(1, corpus.count) / (frequencies + 1)) + 1
    average = np.where(corpus.average_lengths > 0, corpus.average_lengths, 1)
    damping = K1 * (1 - B) + (K1 * B / average)[postings.fields] * postings.lengths
    scores: Array = (
        (rarity * weights * (K1 + 1))[postings.fields] * postings.counts / (postings.counts + damping)
    )
    return scores
