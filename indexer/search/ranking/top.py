"""Choosing the best chunks."""

from itertools import repeat

import numpy as np

from indexer.store.arrays import Array
from indexer.store.corpus import Corpus


def contenders(scores: Array, count: int) -> Array:
    """The places of the highest scores, with all that equal the last of them."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])


def top(corpus: Corpus, numbers: Array, scores: Array, count: int) -> Array:
    """The best of these sorted chunk numbers, as places in them, best first. Ties go by file and line."""
    places = contenders(scores, count)
    leaders: list[tuple[float, object, bool, int]] = []
    for view, own, files in corpus.by_view(numbers[places]):
        # A view's files are in the fixed order, and a file's chunks are in the order of their lines.
        losses = -scores[places[own]]
        first = np.lexsort((files, losses))[:count]
        keys = map(view.key, files[first].tolist())
        leaders += zip(
            losses[first].tolist(), keys, repeat(view.origin.external), places[own][first].tolist()
        )
    return np.array([leader[-1] for leader in sorted(leaders)[:count]], np.intp)


def top_matches(corpus: Corpus, scores: Array, count: int) -> Array:
    """Given every chunk's score, the numbers of the best that are above 0."""
    numbers = np.flatnonzero(scores > 0)
    best: Array = numbers[top(corpus, numbers, scores[numbers], count)]
    return best
