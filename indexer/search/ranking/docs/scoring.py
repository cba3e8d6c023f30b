"""Every passage's score from the postings alone: its own evidence and its page's.

Both are BM25F in its original form: a word's counts in all fields are added before they saturate, under one
idf. So another word of the question is worth more than the same word in another field.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import numpy as np

from indexer.analysis.documents.chunks import FOLDER
from indexer.search.ranking.bm25 import BODY, CONTEXT, NAME, PATH, idf, length_norm, saturated
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.codec import Postings
from indexer.store.snapshot import Snapshot

B = 0.5  # below the usual 0.75: a long page of a manual covers more, and is not wordier
FIELD_WEIGHTS = np.array([2.0, 1.0, 0.0, 1.0])  # mentions that a word is worth, in the order of FIELDS
HEADING_BONUS = 0.3  # beyond saturation, so that a heading still tells among passages full of the word
PAGE_WEIGHT = 0.7  # the page has a little less say than the passage
TITLE_WEIGHT = 0.6
FILE_NAME_WEIGHT = 0.4  # with the title, one mention
NAME_BONUS = 0.5  # for a page, what HEADING_BONUS is for a passage
FOLDER_BONUS = 0.1  # a product's name is too common to score, yet says which manual is meant

_CACHED_BYTES = 16 * 2**20  # for each snapshot in use
_TERM_BYTES, _PAGE_BYTES = 2000, 12  # what one term's scores take, beside a byte or so a passage


class TermScores:
    """What one term gives, whatever the question. Arrays of passages are sparse; those of pages are full."""

    def __init__(self, table: PageTable, term: str) -> None:
        postings = table.corpus.postings(term)
        starts, pages = np.flatnonzero(run_starts(postings.chunks)), table.page_of[postings.chunks]
        in_text = (postings.fields == BODY) | (postings.fields == NAME)
        mentions = np.bincount(pages, postings.counts * in_text, table.count)
        names = _name_scores(table, term, postings, pages)
        folder = table.page_of[table.corpus.postings(FOLDER + term).chunks]

        self.passages: Array = postings.chunks[starts]
        self.folder_pages = folder
        self.in_text: Mask = mentions > 0
        self.in_name: Mask = names > 0  # the title or the file's name
        self.given = self.in_name.copy()  # by the name or a folder's: it holds for the whole page
        self.given[folder] = True
        # The first passages of the pages that have it in a name alone.
        self.entrances = table.page_starts[:-1][self.given & ~self.in_text]
        holders = int(np.count_nonzero(self.in_text | self.in_name)) or len(folder)
        self.known = holders > 0
        self.idf = float(idf(len(starts) or holders, table.corpus.count))

        frequencies = mentions / length_norm(table.page_lengths, table.average_page, B) + names
        frequencies[folder] += 1
        as_page = idf(holders, table.visible_pages) * (saturated(frequencies) + NAME_BONUS * names)
        # What is given counts as one mention in every passage, so it is added once for the page.
        self.page_scores: Array = PAGE_WEIGHT * as_page + self.idf * self.given
        self.scores: Array = self.idf * _passage_scores(table, postings, starts, self.given[pages[starts]])

    def holds(self, passage: int) -> bool:
        place = self.passages.searchsorted(passage)
        return bool(place < len(self.passages) and self.passages[place] == passage)


def term_scorer(snapshot: Snapshot) -> Callable[[str], TermScores]:
    """Derived from a snapshot, with its cache: the terms that cost most are those that questions share."""
    table = snapshot.derived(PageTable)
    size = _TERM_BYTES + _PAGE_BYTES * table.count + table.corpus.size
    return lru_cache(_CACHED_BYTES // size)(partial(TermScores, table))


def score(table: PageTable, weighted: Iterable[tuple[float, TermScores]], priors: Array) -> Array:
    """0 for a passage that has no term or is not visible."""
    scores, matched = np.zeros(table.corpus.size), np.zeros(table.corpus.size, np.bool_)
    pages, folders = np.zeros((2, table.count))
    for weight, found in weighted:
        np.add.at(scores, found.passages, weight * found.scores)
        pages += weight * found.page_scores
        matched[found.entrances] = True
        if len(inside := found.folder_pages):
            # A folder that holds every page singles none out.
            folders[inside] = np.maximum(folders[inside], weight * (1 - len(inside) / table.visible_pages))
    matched |= scores > 0
    scores += pages.take(table.page_of)
    scores *= priors
    scores *= matched
    if folders.any():
        scores *= (1 + FOLDER_BONUS * folders).take(table.page_of)
    return scores


def _passage_scores(table: PageTable, postings: Postings, starts: Array, given: Mask) -> Array:
    """`starts` is each passage's first posting, which is its heading's if the heading has the term."""
    if not len(starts):
        return np.empty(0)
    _, fields, counts, lengths = postings
    norms = length_norm(lengths, np.maximum(1, table.corpus.average_lengths).take(fields), B)
    frequencies = np.add.reduceat(FIELD_WEIGHTS.take(fields) * counts / norms, starts)
    scores: Array = saturated(frequencies + given) - given
    headed = np.flatnonzero(fields[starts] == NAME)
    scores[headed] += HEADING_BONUS / norms[starts[headed]]
    return scores


def _name_scores(table: PageTable, term: str, postings: Postings, pages: Array) -> Array:
    """By page, for being in its title and in its file's name; a short name is worth more."""
    opening = np.flatnonzero(table.opens_page[postings.chunks])
    pages, fields = pages[opening], postings.fields[opening]
    values = saturated(1 / length_norm(postings.lengths[opening], table.average_opening[fields], B))
    names = np.zeros(table.count)
    names[table.listed.get(term, [])] = TITLE_WEIGHT
    titled, filed = fields == CONTEXT, fields == PATH
    names[pages[titled]] = TITLE_WEIGHT * values[titled]
    names[pages[filed]] += FILE_NAME_WEIGHT * values[filed]
    return names
