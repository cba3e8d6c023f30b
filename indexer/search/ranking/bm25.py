"""BM25F. Its parts are here alone: a profile only chooses weights, and what counts as a text."""

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array
from indexer.store.codec import Postings
from indexer.store.corpus import Corpus

NAME, CONTEXT, PATH, BODY = map(FIELDS.index, ("name", "context", "path", "body"))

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


def field_scores(corpus: Corpus, postings: Postings, weights: Array) -> Array:
    """What each posting gives its chunk if each field is scored alone, as Whoosh scores them."""
    idfs = 1 + idf(np.bincount(postings.fields, minlength=len(FIELDS)), corpus.count)
    norms = length_norm(postings.lengths, corpus.average_lengths.take(postings.fields))
    scores: Array = (idfs * weights).take(postings.fields) * saturated(postings.counts / norms)
    return scores
