"""Every passage's score from the postings alone: its own evidence and its page's.

Both are BM25F in its original form: a word's counts in all fields are added before they saturate, under one
rarity. So another word of the question is worth more than the same word in another field.
"""

from typing import NamedTuple

import numpy as np

from indexer.query.bm25 import K1
from indexer.query.docs.question import Question, Term, rarity
from indexer.query.docs.shelf import BODY, CONTEXT, NAME, PATH, Shelf
from indexer.store.arrays import Array, Mask

B = 0.5  # below the usual 0.75: a long page of a manual covers more, and is not wordier
FIELD_WEIGHTS = np.array([2.0, 1.0, 0.0, 1.0])  # mentions that a word is worth, in the order of FIELDS
HEADING_BONUS = 0.3  # beyond saturation, so that a heading still tells among passages full of the word
PAGE_WEIGHT = 0.7  # the page has a little less say than the passage
TITLE_WEIGHT = 0.6
FILE_NAME_WEIGHT = 0.4
NAME_BONUS = 0.5  # for a page, what HEADING_BONUS is for a passage
FOLDER_BONUS = 0.1  # a product's name is too common to score, yet says which manual is meant


class Evidence(NamedTuple):
    """Where one term is, by page."""

    in_text: Mask
    in_name: Mask  # the title or the file's name
    given: Mask  # the name or a folder's: it holds for every passage of the page


class Scores:
    def __init__(self, shelf: Shelf, question: Question) -> None:
        self._shelf = shelf
        self._own = np.zeros(shelf.corpus.size)
        self._pages, self._folders = np.zeros((2, shelf.pages))
        self._damping = 1 - B + B * shelf.page_lengths / shelf.average_page
        self.evidence: dict[str, Evidence] = {}
        for term in question.terms.values():
            for each in (term, *term.synonyms):
                if each.text not in self.evidence:
                    self.evidence[each.text] = self._add(each)
        matched = self._own > 0
        for found in self.evidence.values():
            # A page that only its name speaks for is entered at the top.
            matched[shelf.page_starts[:-1][found.given & ~found.in_text]] = True
        numbers = np.flatnonzero(matched)
        pages = shelf.page_of[numbers]
        self.passages = np.zeros(shelf.corpus.size)  # 0 for one that has no term or is not visible
        self.passages[numbers] = (
            (self._own[numbers] + self._pages[pages])
            * (1 + FOLDER_BONUS * self._folders)[pages]
            * shelf.priors(question.about_history)[numbers]
        )

    def _add(self, term: Term) -> Evidence:
        shelf = self._shelf
        parts, fields, counts, _ = term.postings
        pages = shelf.page_of[parts]
        mentions = np.bincount(pages, counts * ((fields == BODY) | (fields == NAME)), shelf.pages)
        names = self._names(term, pages)
        given = names > 0
        holders = int(np.count_nonzero(given | (mentions > 0)))
        frequencies = mentions / self._damping + names
        if len(inside := term.folder_pages):
            given[inside] = True
            frequencies[inside] += 1
            share = term.weight * (1 - len(inside) / shelf.visible_pages)
            self._folders[inside] = np.maximum(self._folders[inside], share)
        page_weight = PAGE_WEIGHT * term.weight * rarity(holders or len(inside), shelf.visible_pages)
        self._pages += page_weight * (_saturated(frequencies) + NAME_BONUS * names)
        # What is given counts as one mention in every passage, which is added once for the page.
        self._pages += term.weight * term.rarity * given
        if len(parts):
            self._add_passages(term, given[pages[term.starts]])
        return Evidence(mentions > 0, names > 0, given)

    def _add_passages(self, term: Term, given: Mask) -> None:
        weight = term.weight * term.rarity
        parts, fields, counts, lengths = term.postings
        slopes = B / np.maximum(1, self._shelf.corpus.average_lengths)
        damping = 1 - B + slopes.take(fields) * lengths
        frequencies = np.add.reduceat(FIELD_WEIGHTS.take(fields) * counts / damping, term.starts)
        self._own[parts[term.starts]] += weight * (_saturated(frequencies + given) - given)
        headed = np.flatnonzero(fields == NAME)
        self._own[parts[headed]] += weight * HEADING_BONUS / damping[headed]

    def _names(self, term: Term, pages: Array) -> Array:
        """By page, for being in its title and in its file's name; a short name is worth more."""
        shelf = self._shelf
        opening = np.flatnonzero(shelf.opens_page[term.postings.parts])
        pages, fields = pages[opening], term.postings.fields[opening]
        values = _saturated(1 / (1 - B + B * term.postings.lengths[opening] / shelf.average_opening[fields]))
        names = np.zeros(shelf.pages)
        names[shelf.listed.get(term.text, [])] = TITLE_WEIGHT
        titled, filed = fields == CONTEXT, fields == PATH
        names[pages[titled]] = TITLE_WEIGHT * values[titled]
        names[pages[filed]] += FILE_NAME_WEIGHT * values[filed]
        return names


def _saturated(frequencies: Array) -> Array:
    """1 for one mention, and never more than K1 + 1."""
    scores: Array = (K1 + 1) * frequencies / (frequencies + K1)
    return scores
