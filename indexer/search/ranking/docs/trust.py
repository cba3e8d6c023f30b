"""How far ranking by words is trusted against a model, for one question.

A model reads the beginning of a passage and knows its gist. When a question is specific and a page has it in
the same words, those are surer; when the words are few, or only scattered, they mislead.
"""

import math

import numpy as np

from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.query import WeightedQuery
from indexer.store.arrays import Array

# The logarithm of the odds for words: this, and what each sign adds for a unit of it.
WITHOUT_SIGNS = -13.6
RARITY_WEIGHT = 4.2  # the idf of the words that were found; a unit singles out one passage
PROXIMITY_WEIGHT = 5.9  # the best passage's bonus for having them close together
LEAD_WEIGHT = 9.0  # the share of its score by which the best page leads
NAME_WEIGHT, _MOST_NAMES = 1.0, 3  # for each name in the question: a model blurs those
RIVAL_PAGES = 5  # the lead is measured to the page after these
_FEW_PAGES = 24  # among fewer, any page that has a word leads

# At the least, for a subject of one word: a page that has it comes before any that lacks it.
ONE_WORD_ODDS = 1.0
_SURE_COVERAGE = 0.38


def assurance(coverage: float) -> float:
    """From 0 to 1: a passage with one stray word of a question is the best by words, and means nothing."""
    return min(1, coverage / _SURE_COVERAGE)


def trust_in_words(
    table: PageTable, query: WeightedQuery, scores: Array, coverage: float, proximity: float
) -> float:
    """From 0 to 1. `scores` are by words, before proximity."""
    if not (best := scores.max()):
        return 0.0
    idfs = sum(term.scores.idf for term in query.terms.values() if term.subject)
    rarity = coverage * idfs / math.log(max(_FEW_PAGES, table.corpus.count))
    rival = np.sort(np.maximum.reduceat(scores, table.page_starts[:-1]))[:-RIVAL_PAGES].max(initial=0)
    lead = (1 - rival / best) * min(1, table.visible_pages / _FEW_PAGES) * assurance(coverage) ** 2
    logarithm = WITHOUT_SIGNS + RARITY_WEIGHT * rarity + PROXIMITY_WEIGHT * proximity + LEAD_WEIGHT * lead
    logarithm += NAME_WEIGHT * min(_MOST_NAMES, len(query.question.names))
    count = max(1, sum(weight == 1 for weight in query.question.keywords.values()))
    odds = math.exp(min(logarithm, -WITHOUT_SIGNS)) + ONE_WORD_ODDS * (coverage / count) ** 2
    return odds / (1 + odds)
