"""The pages that match a filter, when there is no question to rank them by."""

import numpy as np

from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.query import WeightedQuery
from indexer.search.ranking.docs.ranking import ScoredSection
from indexer.search.ranking.docs.scoring import score
from indexer.search.ranking.top import top
from indexer.store.arrays import Mask


def listed_pages(table: PageTable, pages: Mask, query: WeightedQuery, count: int) -> list[ScoredSection]:
    """Each once, by its best passage for the filter's own words; without any, by path."""
    scores = score(table, [(term.weight, term.scores) for term in query.searched], table.priors(False))
    best = np.maximum.reduceat(scores, table.page_starts[:-1])[pages] if pages.any() else np.empty(0)
    numbers = np.flatnonzero(pages)
    hits = []
    for place in top(table.corpus, table.page_starts[numbers], best, count).tolist():
        passages = table.passages(page := int(numbers[place]))
        passage = passages[int(scores[passages.start : passages.stop].argmax())]
        hits.append(ScoredSection(passage, page, float(best[place])))
    return hits
