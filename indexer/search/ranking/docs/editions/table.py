"""Each visible page's family, version and language, as arrays."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import partial

import numpy as np

from indexer.analysis.documents.chunks import without_extension
from indexer.search.ranking.docs.editions.copies import Copy, prose_of
from indexer.search.ranking.docs.editions.languages import ENGLISH, code_of, language_in, primary
from indexer.search.ranking.docs.editions.translations import find_translations, may_be_translated
from indexer.search.ranking.docs.editions.versions import find_versions, may_be_versioned
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Array
from indexer.store.segment import Segment
from indexer.store.snapshot import File, Snapshot
from indexer.text.front_matter import fields_of

_OPENER_BYTES = 16
_HEAD_BYTES = 8000
_LANGUAGE_KEYS = ("lang", "language", "locale")
_LANGUAGE_ENTRY = re.compile(rf"""(?i)\n["']?(?:{"|".join(_LANGUAGE_KEYS)})["']?[ \t]*[:=]""".encode())


class Editions:
    """Get it by `snapshot.derived(Editions)`. A family is one page in all its versions and languages.

    It is made of the visible pages alone, in the order of their paths. 0 is no series, site or language.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._table = table = snapshot.derived(PageTable)
        copies = _copies(snapshot, table)
        self.copies = {copy.page: copy for copy in copies}
        self.is_plain = not any(copy.language or copy.version for copy in copies)
        translated = {copy.key: copy.site for copy in copies if copy.language}
        originals = [copy for copy in copies if not copy.language and copy.key in translated]
        self.is_original = np.isin(np.arange(table.count), [copy.page for copy in originals])
        for copy in originals:
            copy.language, copy.site = self.language_of(copy.page), translated[copy.key]
        counts = Counter(copy.language for copy in originals or copies if copy.language)
        commonest = min(counts, key=lambda code: (-counts[code], code), default=ENGLISH)
        english = (code for code in sorted(counts) if primary(code) == ENGLISH and not originals)
        self.default_language = next(english, commonest)
        self.languages = sorted({"", *(copy.language for copy in copies)})
        self.language = self._column(self.languages.index(copy.language) for copy in copies)
        self.age = self._column(copy.age for copy in copies)
        self.family = self._column(_numbered(copy.key for copy in copies))
        self.series = self._column(_numbered(copy.series for copy in copies))
        self.site = self._column(_numbered(copy.site for copy in copies))
        self.versions = {(int(self.series[c.page]), c.age): c.version for c in copies if c.version}
        # Where translators rename the files, a page's translations cannot be told.
        languages = Counter(key for key, _ in {(copy.key, copy.language) for copy in copies})
        paired = np.bincount(self.site, self._column(languages[copy.key] > 1 for copy in copies))
        self.is_mirrored = (2 * paired >= np.bincount(self.site))[self.site]

    def version_of(self, page: int) -> str:
        return self.copies[page].version if page in self.copies else ""

    def language_of(self, page: int) -> str:
        """The one that its path or its front matter names, else that of its text."""
        if page in self.copies and self.copies[page].language:
            return self.copies[page].language
        file = self._table.file(page)
        known = file.view.segment.derived(_guessed_languages)
        if file.number not in known:
            known[file.number] = language_in(prose_of(self._table, page)) or ENGLISH
        return known[file.number]

    def labels(self, page: int) -> tuple[str, str]:
        """Its version and its language, each empty if it is the default."""
        language = self.languages[self.language[page]]
        return self.version_of(page) * bool(self.age[page]), language * (language != self.default_language)

    def _column(self, values: Iterable[int]) -> Array:
        column = np.zeros(self._table.count, np.intp)
        column[list(self.copies)] = list(values)
        return column


def _numbered(values: Iterable[Hashable]) -> Iterator[int]:
    numbers: dict[Hashable, int] = {None: 0}
    return (numbers.setdefault(value, len(numbers)) for value in values)


def _copies(snapshot: Snapshot, table: PageTable) -> list[Copy]:
    """None in an ordinary tree, where nothing names a version or a language."""
    if not any(view.visible[view.segment.derived(_marked)].any() for view in table.corpus.views):
        return []
    files = [(page, table.file(page)) for page in np.flatnonzero(table.visible).tolist()]
    files.sort(key=lambda item: _path(item[1]))
    copies = [Copy(page, _key(_path(file))) for page, file in files]
    find_translations(table, copies)
    for copy, (_, file) in zip(copies, files, strict=True):
        declared = file.view.segment.derived(_declared_languages).get(file.number)
        # A translator often leaves the original's front matter as it is.
        copy.language = copy.language or declared or ""
    find_versions(table, copies, partial(_read, snapshot))
    return copies


def _path(file: File) -> str:
    """A library outside the root has paths of its own."""
    return "/" * file.view.origin.external + file.path


def _key(path: str) -> str:
    """README.ru has no extension."""
    return path if code_of(path.rpartition(".")[2]) else without_extension(path)


def _read(snapshot: Snapshot, path: str) -> bytes:
    file = snapshot.file(path)
    return file.text() if file else b""


def _guessed_languages(_segment: Segment) -> dict[int, str]:
    return {}


def _pages_in(segment: Segment) -> list[int]:
    numbers: list[int] = np.unique(segment.chunks["docs"].files).tolist()
    return numbers


def _marked(segment: Segment) -> Array:
    """The files whose path or front matter may name a version or a language."""
    keys = ((number, _key(segment.files.paths[number])) for number in _pages_in(segment))
    named = [number for number, key in keys if may_be_translated(key) or may_be_versioned(key)]
    return np.array([*named, *segment.derived(_declared_languages)], np.intp)


def _declared_languages(segment: Segment) -> dict[int, str]:
    files, found = segment.files, {}
    for number in _pages_in(segment):
        start, end = files.offsets[number : number + 2]
        if files.text[start : start + _OPENER_BYTES].lstrip().startswith((b"---", b"+++")):
            head = files.text[start : min(end, start + _HEAD_BYTES)]
            if _LANGUAGE_ENTRY.search(head) and (code := _declared(head.decode(errors="ignore"))):
                found[number] = code
    return found


def _declared(head: str) -> str:
    """`language: go` is about the page's examples."""
    fields = {key.lower(): value for key, value in (fields_of(head) or {}).items()}
    values = (fields.get(key) for key in _LANGUAGE_KEYS)
    return next(filter(None, (code_of(value) for value in values if isinstance(value, str))), "")
