"""Every passage's score from the postings alone: its own evidence and its page's."""

import numpy as np

from indexer.search.ranking.docs.question import Question
from indexer.search.ranking.docs.shelf import Shelf
from indexer.store.arrays import Array

FOLDER_BONUS = 0.1  # a product's name is too common to score, yet says which manual is meant


def score(shelf: Shelf, question: Question) -> Array:
    """0 for a passage that has no term or is not visible."""
    scores, matched = np.zeros(shelf.corpus.size), np.zeros(shelf.corpus.size, np.bool_)
    pages, folders = np.zeros((2, shelf.pages))
    for term in question.searched:
        found = term.footprint
        np.add.at(scores, found.passages, term.weight * found.scores)
        pages += term.weight * found.page_scores
        matched[found.entrances] = True
        if len(inside := found.folder_pages):
            # A folder that holds every page singles none out.
            share = term.weight * (1 - len(inside) / shelf.visible_pages)
            folders[inside] = np.maximum(folders[inside], share)
    matched |= scores > 0
    scores += pages.take(shelf.page_of)
    scores *= shelf.priors(question.about_history)
    scores *= matched
    if folders.any():
        scores *= (1 + FOLDER_BONUS * folders).take(shelf.page_of)
    return scores
