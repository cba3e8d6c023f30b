"""Clauses on the fields whose values are matched whole: `path`, `tag`, `lang`, `version` and `public`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

import numpy as np

from indexer.analysis.documents.chunks import without_extension
from indexer.deadline import Deadline
from indexer.search.ranking.docs.editions.languages import code_of, primary
from indexer.search.ranking.docs.editions.table import Editions
from indexer.search.ranking.docs.editions.versions import CURRENT, numbers_of
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Mask
from indexer.store.library import is_private
from indexer.store.segment import Segment
from indexer.store.snapshot import Snapshot
from indexer.store.where import Clause, is_within
from indexer.store.where_syntax import refuse, shown
from indexer.text.front_matter import MAX_CHARS, fields_of
from indexer.text.terms import folded, stem, words

_TRUTHS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
_TAG_KEYS = ("tags", "tag", "categories", "category", "keywords")
_VERSION = re.compile(r"(?:v|version-)?(\d[\d.]*?)(?:\.x)*")
_DEEPEST = 30  # folders of a path that can be named


def pages_with_value(snapshot: Snapshot, clause: Clause) -> Mask:
    index, found = (
        snapshot.derived(_index, clause.field),
        np.zeros(snapshot.derived(PageTable).count, np.bool_),
    )
    text = folded(clause.text).replace("\\", "/").removeprefix("./").strip("/#")
    if clause.field == "public" and text not in _TRUTHS:
        refuse(f"public is true or false, not {shown(clause.text)}")
    if clause.kind == "words":
        found[index.get(_KEYS[clause.field](text), [])] = True
        return found
    pattern = text.replace("[", "[[]").replace("**/", "*")
    for value, pages in index.items():
        Deadline.current().check()
        if clause.kind == "pattern" and fnmatchcase(value, pattern):
            found[pages] = True
        elif clause.kind == "fuzzy" and value.startswith(text[: clause.sure]):
            found[pages] |= is_within(value, text, clause.distance)
    return found


def _index(snapshot: Snapshot, field: str) -> dict[str, list[int]]:
    pages = defaultdict(list)
    for page in np.flatnonzero(snapshot.derived(PageTable).visible).tolist():
        Deadline.current().check()
        for value in set(_VALUES[field](snapshot, page)):
            pages[value].append(page)
    return dict(pages)


def _paths(snapshot: Snapshot, page: int) -> Iterator[str]:
    """Each run of whole names, with the extension and without."""
    path = folded(snapshot.derived(PageTable).file(page).path)
    names = path.split("/")[-_DEEPEST:]
    for start in range(len(names)):
        yield without_extension("/".join(names[start:]))
        yield from ("/".join(names[start : end + 1]) for end in range(start, len(names)))


def _tags(snapshot: Snapshot, page: int) -> list[str]:
    file = snapshot.derived(PageTable).file(page)
    known = file.view.segment.derived(_read_tags)
    if file.number not in known:
        known[file.number] = list(_tags_in(file.between(0, 4 * MAX_CHARS)))
    return known[file.number]


def _read_tags(_segment: Segment) -> dict[int, list[str]]:
    return {}


def _tags_in(text: str) -> Iterator[str]:
    """As written and as stems. A nested tag is also each tag above it."""
    fields = {key.lower(): value for key, value in (fields_of(text) or {}).items()}
    nested = fields.get("taxonomies")
    for source in (fields, nested if isinstance(nested, dict) else {}):
        for value in map(source.get, _TAG_KEYS):
            tags = re.split(r"[,#]", value) if isinstance(value, str) else value
            for tag in tags if isinstance(tags, list) else ():
                label = tag.get("label") if isinstance(tag, dict) else tag
                names = folded(label).strip("# ").split("/")[:_DEEPEST] if isinstance(label, str) else []
                for own in filter(None, ("/".join(names[: end + 1]) for end in range(len(names)))):
                    yield from (own, _tag_key(own))


def _tag_key(tag: str) -> str:
    """`how-to` is `How to`, but `c++` is not `c`."""
    return tag if re.search(r"[^\w /-]", tag) else " ".join(map(stem, words(tag.replace("_", " "))))


def _languages(snapshot: Snapshot, page: int) -> list[str]:
    code = snapshot.derived(Editions).language_of(page)
    return [code, primary(code)]


def _versions(snapshot: Snapshot, page: int) -> Iterator[str]:
    """2.1 is also of 2. A page without versions is current."""
    editions = snapshot.derived(Editions)
    if version := editions.version_of(page):
        numbers = list(map(str, numbers_of(version)))
        yield from (version, *(".".join(numbers[: end + 1]) for end in range(len(numbers))))
    if not editions.age[page]:
        yield from (CURRENT, "latest")


def _version_key(version: str) -> str:
    return match[1] if (match := _VERSION.fullmatch(version)) else version


def _publicity(snapshot: Snapshot, page: int) -> list[str]:
    return ["false" if is_private(snapshot.derived(PageTable).file(page)) else "true"]


_VALUES: dict[str, Callable[[Snapshot, int], Iterator[str] | list[str]]] = {
    "path": _paths,
    "tag": _tags,
    "lang": _languages,
    "version": _versions,
    "public": _publicity,
}
_KEYS: dict[str, Callable[[str], str]] = {
    "path": str,
    "tag": _tag_key,
    "lang": lambda text: code_of(text) or text,
    "version": _version_key,
    "public": _TRUTHS.__getitem__,
}
