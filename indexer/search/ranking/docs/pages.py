"""A snapshot's documents as pages, sections and passages, with what ranking needs of each as arrays."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

import numpy as np

from indexer.analysis.documents.chunks import DOCS_PLACE, HISTORY, LINK_LIST, OPENS_PAGE, OPENS_SECTION
from indexer.analysis.model import FIELDS
from indexer.search.ranking.bm25 import BODY
from indexer.search.ranking.top import top_matches
from indexer.store.arrays import Array, Mask
from indexer.store.corpus import Corpus, joined
from indexer.store.snapshot import File, Snapshot
from indexer.text.terms import terms

TIER_PRIORS = np.array([1.0, 0.7, 0.5])  # Markdown among tests is a fixture; a vendored page is not ours
STRAY_PRIOR = 0.95  # outside the usual places of documentation: enough to settle a near tie
LINK_LIST_PRIOR = 0.6  # a table of contents names every topic and explains none
HISTORY_PRIOR = 0.6  # release notes mention a feature; a guide explains it

_FRONT_PAGES = 10


class PageTable:
    """A file's passages have consecutive numbers. Hidden ones are numbered too, but are in no statistic."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.corpus = corpus = snapshot.derived(Corpus, "docs")
        self.documents = snapshot.documents
        self.tags = joined((chunks.tags for chunks in corpus.chunks), np.uint8)
        lengths = joined((chunks.lengths for chunks in corpus.chunks), np.uint16).reshape(-1, len(FIELDS))
        self.opens_page = self.tags & OPENS_PAGE > 0
        self.page_of = np.cumsum(self.opens_page) - 1
        self.page_starts = np.append(np.flatnonzero(self.opens_page), len(self.tags))
        self._section_starts = np.append(np.flatnonzero(self.tags & OPENS_SECTION), len(self.tags))
        self.count = len(self.page_starts) - 1
        self.page_lengths = np.bincount(self.page_of, lengths[:, BODY], self.count)
        firsts = self.page_starts[:-1]
        self.visible: Mask = corpus.visible[firsts]
        self._files = corpus.owners[firsts]
        self.visible_pages = int(np.count_nonzero(self.visible))
        divisor = max(1, self.visible_pages)
        self.average_page = max(1.0, float(self.page_lengths[self.visible].sum()) / divisor)
        self.average_opening: Array = np.maximum(1, lengths[firsts[self.visible]].sum(axis=0) / divisor)

    def priors(self, wants_history: bool) -> Array:
        """What each passage's score is multiplied by."""
        return self._priors_for_history if wants_history else self._priors

    @cached_property
    def _priors_for_history(self) -> Array:
        tiers = TIER_PRIORS.take(self.corpus.file_tiers).take(self.corpus.owners)
        places = np.where(self.tags & DOCS_PLACE, 1, STRAY_PRIOR)
        priors: Array = tiers * places * np.where(self.tags & LINK_LIST, LINK_LIST_PRIOR, 1)
        return priors

    @cached_property
    def _priors(self) -> Array:
        return self._priors_for_history * np.where(self.tags & HISTORY, HISTORY_PRIOR, 1)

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
        if file.view not in self.corpus.views:
            return None
        return self._by_file.get(self.corpus.file_bases[self.corpus.views.index(file.view)] + file.number)

    @cached_property
    def _by_file(self) -> dict[int, int]:
        return {file: page for page, file in enumerate(self._files.tolist())}

    def passages(self, page: int) -> range:
        return range(*self.page_starts[page : page + 2].tolist())

    def section(self, passage: int) -> range:
        """The passages of the section that holds this one."""
        place = int(self._section_starts.searchsorted(passage, "right"))
        return range(*self._section_starts[place - 1 : place + 1].tolist())

    def sections_of(self, passages: Array) -> Array:
        return self._section_starts.searchsorted(passages, "right")

    def file(self, page: int) -> File:
        number, bases = int(self._files[page]), self.corpus.file_bases
        place = bisect_right(bases, number) - 1
        return File(self.corpus.views[place], number - bases[place])

    def title(self, page: int) -> str:
        """The manifest's title, else the page's own; empty if it has none."""
        chunk = self.corpus.chunk(int(self.page_starts[page]))
        return (chunk.file.row and chunk.file.row.title) or chunk.label.partition("\n")[0]

    def front_pages(self, count: int) -> list[int]:
        """What to show of the documents when nothing matches: featured ones, the library, then the rest."""
        listed = sorted(self.documents.values(), key=lambda file: not (file.row and file.row.featured))
        pages = [page for page in map(self.page, listed[:count]) if page is not None]
        return pages or self._first_pages[:count]

    @cached_property
    def _first_pages(self) -> list[int]:
        openings = top_matches(
            self.corpus, self._priors * self.opens_page * self.corpus.visible, _FRONT_PAGES
        )
        return [int(self.page_of[opening]) for opening in openings]
