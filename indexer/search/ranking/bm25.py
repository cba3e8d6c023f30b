"""BM25F over a corpus, by Whoosh's formula. Only visible chunks count in the statistics."""

from collections.abc import Sequence

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus, Postings

K1 = 1.2
B = 0.75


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
