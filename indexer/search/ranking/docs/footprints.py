"""What one term gives each passage and page that holds it, whatever the question.

Both scores are BM25F in its original form: a word's counts in all fields are added before they saturate,
under one rarity. So another word of the question is worth more than the same word in another field.
"""

import math
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.documents.chunks import FOLDER
from indexer.search.ranking.bm25 import K1
from indexer.search.ranking.docs.shelf import BODY, CONTEXT, NAME, PATH, Shelf
from indexer.store.arrays import Array, Mask, run_starts
from indexer.store.corpus import Postings

B = 0.5  # below the usual 0.75: a long page of a manual covers more, and is not wordier
FIELD_WEIGHTS = np.array([2.0, 1.0, 0.0, 1.0])  # mentions that a word is worth, in the order of FIELDS
HEADING_BONUS = 0.3  # beyond saturation, so that a heading still tells among passages full of the word
PAGE_WEIGHT = 0.7  # the page has a little less say than the passage
TITLE_WEIGHT = 0.6
FILE_NAME_WEIGHT = 0.4  # with the title, one mention
NAME_BONUS = 0.5  # for a page, what HEADING_BONUS is for a passage

_CACHED_ENTRIES = 1_000_000  # about 16 MB for each snapshot in use
_ENTRIES_A_TERM = 100  # what the objects themselves take


class Footprint:
    """Never changed once made. Arrays of passages are sparse; those of pages have every page."""

    def __init__(self, shelf: Shelf, term: str) -> None:
        postings = shelf.corpus.postings(term)
        starts, pages = np.flatnonzero(run_starts(postings.chunks)), shelf.page_of[postings.chunks]
        in_text = (postings.fields == BODY) | (postings.fields == NAME)
        mentions = np.bincount(pages, postings.counts * in_text, shelf.pages)
        names, folder = _name_scores(shelf, term, postings, pages), _folder_pages(shelf, term)

        self.passages: Array = postings.chunks[starts]
        self.folder_pages = folder
        self.in_text: Mask = mentions > 0
        self.in_name: Mask = names > 0  # the title or the file's name
        self.given = self.in_name.copy()  # by the name or a folder's: it holds for the whole page
        self.given[folder] = True
        self.entrances = shelf.page_starts[:-1][
            self.given & ~self.in_text
        ]  # of pages that only a name has it
        holders = int(np.count_nonzero(self.in_text | self.in_name)) or len(folder)
        self.known = holders > 0
        self.rarity = _rarity(len(starts) or holders, shelf.corpus.count)

        frequencies = mentions / (1 - B + B * shelf.page_lengths / shelf.average_page) + names
        frequencies[folder] += 1
        as_page = _rarity(holders, shelf.visible_pages) * (_saturated(frequencies) + NAME_BONUS * names)
        # What is given counts as one mention in every passage, so it is added once for the page.
        self.page_scores: Array = PAGE_WEIGHT * as_page + self.rarity * self.given
        self.scores: Array = self.rarity * _passage_scores(shelf, postings, starts, self.given[pages[starts]])

    def holds(self, passage: int) -> bool:
        place = self.passages.searchsorted(passage)
        return bool(place < len(self.passages) and self.passages[place] == passage)


class _Cache(dict[str, Footprint]):
    entries = 0


_caches: WeakKeyDictionary[Shelf, _Cache] = WeakKeyDictionary()


def footprint(shelf: Shelf, term: str) -> Footprint:
    """Kept with the shelf: the terms that cost most are those that most questions share."""
    cache = _caches.get(shelf)
    if cache is None or cache.entries > _CACHED_ENTRIES:
        cache = _caches[shelf] = _Cache()
    if (found := cache.get(term)) is None:
        found = cache[term] = Footprint(shelf, term)
        cache.entries += len(found.passages) + shelf.pages + _ENTRIES_A_TERM
    return found


def _rarity(count: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _saturated(frequencies: Array) -> Array:
    """1 for one mention, and never more than K1 + 1."""
    scores: Array = (K1 + 1) * frequencies / (frequencies + K1)
    return scores


def _passage_scores(shelf: Shelf, postings: Postings, starts: Array, given: Mask) -> Array:
    """`starts` is each passage's first posting, which is its heading's if the heading has the term."""
    if not len(starts):
        return np.empty(0)
    _, fields, counts, lengths = postings
    damping = 1 - B + (B / np.maximum(1, shelf.corpus.average_lengths)).take(fields) * lengths
    frequencies = np.add.reduceat(FIELD_WEIGHTS.take(fields) * counts / damping, starts)
    scores: Array = _saturated(frequencies + given) - given
    headed = np.flatnonzero(fields[starts] == NAME)
    scores[headed] += HEADING_BONUS / damping[starts[headed]]
    return scores


def _name_scores(shelf: Shelf, term: str, postings: Postings, pages: Array) -> Array:
    """By page, for being in its title and in its file's name; a short name is worth more."""
    opening = np.flatnonzero(shelf.opens_page[postings.chunks])
    pages, fields = pages[opening], postings.fields[opening]
    values = _saturated(1 / (1 - B + B * postings.lengths[opening] / shelf.average_opening[fields]))
    names = np.zeros(shelf.pages)
    names[shelf.listed.get(term, [])] = TITLE_WEIGHT
    titled, filed = fields == CONTEXT, fields == PATH
    names[pages[titled]] = TITLE_WEIGHT * values[titled]
    names[pages[filed]] += FILE_NAME_WEIGHT * values[filed]
    return names


def _folder_pages(shelf: Shelf, term: str) -> Array:
    if not any(FOLDER + term in known for known in shelf.corpus.vocabularies(FOLDER)):
        return np.empty(0, np.intp)
    pages: Array = shelf.page_of[shelf.corpus.postings(FOLDER + term).chunks]
    return pages
