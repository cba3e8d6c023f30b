"""A snapshot's documents as pages, sections and passages, with what ranking needs of each as arrays."""

from collections import defaultdict
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.documents.chunks import DOCS_PLACE, HISTORY, LINK_LIST, OPENS_PAGE, OPENS_SECTION
from indexer.analysis.model import FIELDS
from indexer.store.arrays import Array
from indexer.store.corpus import Corpus
from indexer.store.snapshot import File, Snapshot
from indexer.text.terms import terms

NAME, CONTEXT, PATH, BODY = map(FIELDS.index, ("name", "context", "path", "body"))

TIER_PRIORS = np.array([1.0, 0.7, 0.5])  # Markdown among tests is a fixture; a vendored page is not ours
STRAY_PRIOR = 0.95  # outside the usual places of documentation: enough to settle a near tie
LINK_LIST_PRIOR = 0.6  # a table of contents names every topic and explains none
HISTORY_PRIOR = 0.6  # release notes mention a feature; a guide explains it

_TAGS = 256
_FRONT_PAGES = 10

_shelves: WeakKeyDictionary[Snapshot, "Shelf"] = WeakKeyDictionary()


def shelf_of(snapshot: Snapshot) -> "Shelf":
    if (shelf := _shelves.get(snapshot)) is None:
        shelf = _shelves[snapshot] = Shelf(snapshot)
    return shelf


class Shelf:
    """A file's passages have consecutive numbers. Hidden ones are numbered too, but are in no statistic."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.corpus = Corpus(snapshot, "docs")
        self.documents = snapshot.documents
        visible, self._tiers, self.tags, lengths = self.corpus.columns()
        self._visible = visible
        self._priors: dict[bool, Array] = {}
        self.opens_page = self.tags & OPENS_PAGE > 0
        self.page_of = np.cumsum(self.opens_page) - 1
        self.page_starts = np.append(np.flatnonzero(self.opens_page), len(self.tags))
        self._section_starts = np.append(np.flatnonzero(self.tags & OPENS_SECTION), len(self.tags))
        self.pages = len(self.page_starts) - 1
        self.page_lengths = np.bincount(self.page_of, lengths[:, BODY], self.pages)
        firsts = self.page_starts[:-1]
        self.visible_pages = int(np.count_nonzero(visible[firsts]))
        divisor = max(1, self.visible_pages)
        self.average_page = max(1.0, float(self.page_lengths[visible[firsts]].sum()) / divisor)
        self.average_opening: Array = np.maximum(1, lengths[firsts[visible[firsts]]].sum(axis=0) / divisor)

    def priors(self, about_history: bool) -> Array:
        """What each passage's score is multiplied by."""
        if about_history not in self._priors:
            tags = np.arange(_TAGS)
            by_tag = (
                np.where(tags & DOCS_PLACE, 1, STRAY_PRIOR)
                * np.where(tags & LINK_LIST, LINK_LIST_PRIOR, 1)
                * np.where(tags & HISTORY, 1 if about_history else HISTORY_PRIOR, 1)
            )
            self._priors[about_history] = TIER_PRIORS.take(self._tiers) * by_tag.take(self.tags)
        return self._priors[about_history]

    @cached_property
    def listed(self) -> dict[str, list[int]]:
        """For each term of the manifest's titles and ids, which are not in the index, its pages."""
        pages = defaultdict(list)
        for file in self.documents.values():
            if (page := self.page(file)) is not None and (row := file.row):
                for term in set(terms(f"{row.title} {row.id}")):
                    pages[term].append(page)
        return dict(pages)

    def page(self, file: File) -> int | None:
        first = self.corpus.first_chunk(file)
        return None if first is None else int(self.page_of[first])

    def passages(self, page: int) -> range:
        return range(*self.page_starts[page : page + 2].tolist())

    def section(self, passage: int) -> range:
        """The passages of the section that holds this one."""
        place = int(self._section_starts.searchsorted(passage, "right"))
        return range(*self._section_starts[place - 1 : place + 1].tolist())

    def sections_of(self, passages: Array) -> Array:
        return self._section_starts.searchsorted(passages, "right")

    def file(self, page: int) -> File:
        return self.corpus.chunk(int(self.page_starts[page])).file

    def title(self, page: int) -> str:
        """The manifest's title, else the page's own; empty if it has none."""
        chunk = self.corpus.chunk(int(self.page_starts[page]))
        return row.title if (row := chunk.file.row) else chunk.label.partition("\n")[0]

    def best(self, scores: Array, count: int) -> list[int]:
        """The passages with the highest positive scores. Equal ones go by file and line, never by number."""
        numbers = np.flatnonzero(scores > 0)
        if len(numbers) > count:
            own = scores[numbers]
            numbers = numbers[own >= np.partition(own, -count)[-count]]
        own, pages = scores[numbers], self.page_of[numbers]
        order = np.argsort(-own, kind="stable")
        tied = np.flatnonzero(np.diff(own[order]) == 0)
        if len(tied):
            rivals = np.unique(pages[order[np.append(tied, tied + 1)]]).tolist()
            places = np.zeros(self.pages, np.intp)
            places[sorted(rivals, key=self._key)] = np.arange(len(rivals))
            order = np.lexsort((numbers, places[pages], -own))
        best: list[int] = numbers[order[:count]].tolist()
        return best

    def _key(self, page: int) -> tuple[tuple[int, str], bool]:
        file = self.file(page)
        return file.key, file.view.origin.external

    def front_pages(self, count: int) -> list[int]:
        """What to show of the documents when nothing matches: featured ones, the library, then the rest."""
        listed = sorted(self.documents.values(), key=lambda file: not (file.row and file.row.featured))
        pages = [page for page in map(self.page, listed[:count]) if page is not None]
        return pages or self._first_pages[:count]

    @cached_property
    def _first_pages(self) -> list[int]:
        openings = self.best(self.priors(False) * self.opens_page * self._visible, _FRONT_PAGES)
        return [int(self.page_of[opening]) for opening in openings]
