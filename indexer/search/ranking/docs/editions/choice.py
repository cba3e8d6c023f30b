"""The pages that one question is answered from: a prior for each passage, and the collapsing of copies."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial
from typing import Protocol, Self, TypeVar
from zlib import crc32

import numpy as np

from indexer.analysis.documents.chunks import FRONT_PAGES, OPENS_PAGE, without_extension
from indexer.search.ranking.docs.editions.asking import asked_language, asked_versions, holders_of_names
from indexer.search.ranking.docs.editions.copies import NEAR_COPY, likeness, wording_of
from indexer.search.ranking.docs.editions.languages import script_in, uses_script
from indexer.search.ranking.docs.editions.table import Editions
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Array, Mask
from indexer.store.corpus import joined
from indexer.store.segment import Segment
from indexer.store.snapshot import Snapshot

UNVERSIONED_PRIOR = 0.7  # beside an old version that was asked for: a blog or a README speaks of the present
AS_GOOD = 0.85  # of a family's best score: a newer copy that has this much says the same

_WANTED, _DEFAULT, _OTHER = range(3)  # a page's language
_CACHED_PAGES = 256


class Hit(Protocol):
    page: int
    score: float


H = TypeVar("H", bound=Hit)


class Choice:
    """Of the allowed pages, those in the right version and language. The rest are set aside.

    `open_fields` may hold "version" and "lang": the caller has chosen those, and gets all that are allowed.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        text: str,
        allowed: Mask | None = None,
        open_fields: frozenset[str] = frozenset(),
    ) -> None:
        self._snapshot = snapshot
        self._table = table = snapshot.derived(PageTable)
        self.editions = editions = snapshot.derived(Editions)
        self._wording, self._open_fields = snapshot.derived(_wording_reader), open_fields
        self.allowed = table.visible if allowed is None else allowed & table.visible
        self.text, self.language, self.is_second = text, "", False
        self.pages: Array = self.allowed  # each one's prior; 0 if it is left out
        self._ages: dict[int, int] = {}
        if not editions.is_plain:
            self._ages, self.text = asked_versions(snapshot, text)
            self.language = asked_language(snapshot, self.text)
            self.pages = self._in_language(self._in_version())
            if any(self._ages.values()):
                self.pages = self.pages * np.where(editions.series, 1, UNVERSIONED_PRIOR)
        self._is_all = allowed is None and editions.is_plain

    @property
    def is_translated(self) -> bool:
        """Whether some pages are known to be in the question's language."""
        return self.language in self.editions.languages and uses_script(self.language, script_in(self.text))

    @property
    def set_aside(self) -> Mask:
        mask: Mask = self.allowed & (self.pages == 0)
        return mask

    def second(self, among: Mask | bool = True) -> Self:
        """The pages that were set aside, for when the others have no answer."""
        other = copy(self)
        other.pages, other.is_second = self.set_aside & among, True
        return other

    def by_lost_name(self) -> Self | None:
        """A removed option is in old pages alone, though the current ones may have each of its words."""
        for holders in holders_of_names(self._snapshot, self.text):
            if (holders & self.allowed).any() and not self.pages[holders].any():
                return self.second(holders)
        return None

    def priors(self, wants_history: bool) -> Array:
        """What any score of each passage is multiplied by; 0 for those that are left out."""
        priors = self._table.priors(wants_history)
        return priors if self._is_all else priors * self.pages.take(self._table.page_of)

    def collapsed(self, hits: list[H]) -> list[H]:
        """Given hits from the best on, those of one page from each family and each set of near copies."""
        hits = self._newest(hits) if self.is_second else hits
        return hits if self._open_fields else self._distinct(hits)

    def _in_version(self) -> Mask:
        series, ages = self.editions.series, self.editions.age
        if "version" in self._open_fields:
            return self.allowed
        wanted = _least(series, ages, self.allowed)
        for own, age in self._ages.items():
            if (self.allowed & (series == own) & (ages == age)).any():
                wanted[series == own] = age
        mask: Mask = self.allowed & (ages == wanted)
        return mask

    def _in_language(self, pages: Mask) -> Mask:
        editions, ranks = self.editions, self._language_ranks()
        if "lang" in self._open_fields:
            return pages
        copies = editions.family * (editions.age.max() + 1) + editions.age
        is_best = ranks == _least(copies, ranks, pages)
        # A page that nobody has translated yet stands in for its translation, as it does on the site.
        stands_in = (editions.site == 0) | (editions.is_mirrored & (ranks == _DEFAULT))
        mask: Mask = pages & is_best & (stands_in | (ranks == _least(editions.site, ranks, pages)))
        return mask

    def _language_ranks(self) -> Array:
        editions = self.editions
        known = {"": _DEFAULT, editions.default_language: _DEFAULT, self.language: _WANTED}
        ranks = np.array([known.get(code, _OTHER + place) for place, code in enumerate(editions.languages)])
        own = ranks[editions.language]
        return np.where(editions.is_original, np.minimum(own, _DEFAULT), own)

    def _newest(self, hits: list[H]) -> list[H]:
        ranks, families = self._language_ranks(), defaultdict[int, list[H]](list)
        for hit in hits:
            families[self.editions.family[hit.page]].append(hit)
        kept = {
            min(
                (hit.page for hit in own if hit.score >= AS_GOOD * own[0].score),
                key=lambda page: (self.editions.age[page], ranks[page]),
            )
            for own in families.values()
        }
        return [hit for hit in hits if hit.page in kept]

    def _distinct(self, hits: list[H]) -> list[H]:
        """Near copies have one root, one name and one title, wherever they lie."""
        pages = list(dict.fromkeys(hit.page for hit in hits))
        names, lengths = (
            self._snapshot.derived(_names)[pages].tolist(),
            self._table.page_lengths[pages].tolist(),
        )
        namesakes: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
        dropped = set()
        for page, name, length in zip(pages, names, lengths, strict=True):
            for other, size in namesakes[name]:
                if min(length, size) >= NEAR_COPY * max(length, size) and self._is_near_copy(page, other):
                    dropped.add(page)
                    break
            else:
                namesakes[name].append((page, length))
        return [hit for hit in hits if hit.page not in dropped]

    def _is_near_copy(self, page: int, other: int) -> bool:
        is_namesake = self._table.title(page) == self._table.title(other)
        return is_namesake and likeness(self._wording(page), self._wording(other)) >= NEAR_COPY


def _names(snapshot: Snapshot) -> Array:
    """Each page's name with its root's, hashed: another project's page is no copy."""
    views = snapshot.derived(PageTable).corpus.views
    return joined((view.segment.derived(_names_in) ^ _hash(view.origin.prefix) for view in views), np.uint32)


def _names_in(segment: Segment) -> Array:
    chunks = segment.chunks["docs"]
    paths = (segment.files.paths[number] for number in chunks.files[chunks.tags & OPENS_PAGE > 0].tolist())
    return np.array([_hash(_name(path)) for path in paths], np.uint32)


def _name(path: str) -> list[str]:
    """A README or an index is about its folder, and goes by that name too."""
    names = path.split("/")
    return names[-2:] if without_extension(names[-1]).lower() in FRONT_PAGES else names[-1:]


def _hash(value: object) -> int:
    return crc32(ascii(value).encode())


def _least(groups: Array, values: Array, among: Mask) -> Array:
    """For each page, the least value that a page of its group has."""
    least = np.full(groups.max() + 1, values.max())
    np.minimum.at(least, groups[among], values[among])
    own: Array = least[groups]
    return own


def _wording_reader(snapshot: Snapshot) -> Callable[[int], frozenset[int]]:
    return lru_cache(_CACHED_PAGES)(partial(wording_of, snapshot.derived(PageTable)))
