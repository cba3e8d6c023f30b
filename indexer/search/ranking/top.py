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
    """The best of these ascending chunk numbers, as places in them, best first. Ties go by file and line."""
    places = contenders(scores, count)
    # A view's files are numbered in the fixed order, and a file's chunks in the order of their lines.
    best: Array = places[np.lexsort((corpus.owners.take(numbers[places]), -scores[places]))]
    views = np.searchsorted(corpus.bases, numbers[best], "right") - 1
    if not np.diff(views)[np.diff(scores[best]) == 0].any():
        return best[:count]
    # Only paths can settle a tie between views.
    leaders: list[tuple[float, object, bool, int]] = []
    for place in np.unique(views).tolist():
        view, own = corpus.views[place], best[views == place][:count]
        keys = map(view.key, (corpus.owners[numbers[own]] - corpus.file_bases[place]).tolist())
        leaders += zip((-scores[own]).tolist(), keys, repeat(view.origin.external), own.tolist())
    return np.array([leader[-1] for leader in sorted(leaders)[:count]], np.intp)


def top_matches(corpus: Corpus, scores: Array, count: int) -> Array:
    """Given every chunk's score, the numbers of the best that are above 0."""
    numbers = np.flatnonzero(scores > 0)
    best: Array = numbers[top(corpus, numbers, scores[numbers], count)]
    return best
