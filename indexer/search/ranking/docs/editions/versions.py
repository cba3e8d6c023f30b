"""Which folders are versions of one manual, and their order."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from indexer.analysis.documents.chunks import FRONT_PAGES, HISTORY
from indexer.deadline import Deadline
from indexer.search.ranking.docs.editions.copies import (
    Copy,
    above,
    home_of,
    likeness,
    name_of,
    sample,
    wording_of,
)
from indexer.search.ranking.docs.editions.translations import docusaurus_homes
from indexer.search.ranking.docs.pages import PageTable

CURRENT = "current"
REVISED = 0.5  # of its wording is what a page keeps from one version to the next

Folders = dict[str, dict[Copy, str]]  # for each version its pages, with their keys below its folder
Read = Callable[[str], bytes]  # a visible file's text; empty if there is none

_RELEASED = (CURRENT, "latest", "stable")
_UNRELEASED = ("next", "dev", "devel", "develop", "main", "master", "nightly", "canary", "unstable")
_MANUALS = ("", "doc", "docs", "documentation", "content", "manual", "site", "source")
_ARCHIVES = ("archive", "archived", "archives", "legacy", "old", "version", "versions", "versioned")
_DOCUSAURUS = re.compile(r"((?:.*/)?)(?:([^/]+)_)?versioned_docs[^/]*/version-([^/]+)/(.+)")
# A bare number is a year or a lesson.
_NUMBERED = (
    r"(?:v|version[-_]?|release-|(?=\d+\.[\dx]))\d{1,8}(?:\.(?:\d{1,8}|x))*(?:-?(?:alpha|beta|rc|pre)[.\d]*)?"
)
_FOLDER = re.compile(rf"(?<![^/])({_NUMBERED}|{'|'.join(_RELEASED + _UNRELEASED)})/", re.IGNORECASE)
_NUMBERS = re.compile(r"\d{1,8}(?:\.\d{1,8})*")
_PREVIEW = re.compile("alpha|beta|rc|pre")


def may_be_versioned(key: str) -> bool:
    return "versioned_docs" in key or bool(_FOLDER.search(key))


def numbers_of(version: str) -> tuple[int, ...]:
    match = _NUMBERS.search(version)
    return tuple(map(int, match[0].split("."))) if match else ()


def find_versions(table: PageTable, copies: list[Copy], read: Read) -> None:
    """Gives each page of a series its version, and the key that it has in all of them."""
    _docusaurus(copies, read)
    parents: defaultdict[str, Folders] = defaultdict(lambda: defaultdict(dict))
    for copy in copies:
        if copy.series is None:
            for match in _FOLDER.finditer(copy.key):
                version = re.sub(r"^(?:version[-_]?|release-)", "", match[1].lower())
                parents[copy.key[: match.start()]][version][copy] = copy.key[match.end() :]
    for parent, folders in sorted(parents.items()):
        Deadline.current().check()
        if all(copy.series is None for own in folders.values() for copy in own):
            _folders(table, copies, parent, folders, _listed(read(f"{parent}versions.json")))


def _docusaurus(copies: list[Copy], read: Read) -> None:
    sites: defaultdict[tuple[str, str], Folders] = defaultdict(lambda: defaultdict(dict))
    for copy in copies:
        if "versioned_docs" in copy.key and (match := _DOCUSAURUS.fullmatch(copy.key)):
            sites[match[1], match[2] or ""][match[3].lower()][copy] = match[4]
    for (site, plugin), folders in sorted(sites.items()):
        rests = {rest for own in folders.values() for rest in own.values()}
        home = home_of(rests, docusaurus_homes(site, plugin or "docs"), {copy.key for copy in copies})
        listed = _listed(read(f"{site}{plugin and plugin + '_'}versions.json"))
        order = _ordered(folders, listed)
        if current := _unversioned(copies, home, folders):
            # A site that lists a version without a folder builds it from these pages.
            name = next((name for name in list(listed)[:1] if name not in folders), CURRENT)
            folders[name] |= current
            order = list(dict.fromkeys([name, *order]))
        _mark(home, folders, order)


def _folders(
    table: PageTable, copies: list[Copy], parent: str, folders: Folders, listed: dict[str, list[str]]
) -> None:
    """Folders side by side, as mike and Read the Docs make them, perhaps beside the current pages."""
    order = _ordered(folders, listed)
    is_archive = name_of(parent) in _ARCHIVES
    is_manual = is_archive or name_of(parent) in _MANUALS

    def follows(newer: dict[Copy, str], older: dict[Copy, str]) -> bool:
        return _is_revision(table, newer, older, is_manual)

    if len(listed.keys() & folders.keys()) < 2:
        # `docs/dev` and `docs/main` are as often subjects.
        numbered = [name for name in order if name not in _UNRELEASED]
        order = [
            name
            for name in order
            if name in numbered or any(follows(folders[name], folders[other]) for other in numbered[:1])
        ]
        steps = [follows(folders[newer], folders[older]) for newer, older in pairwise(order)]
        if 2 * sum(steps) < len(steps) or not order:
            return
    home = parent
    if is_archive:
        homes = [parent, above(parent), f"{above(parent)}docs/"]
        home = home_of(folders[order[0]].values(), homes, {copy.key for copy in copies})
    current = _unversioned(copies, home, folders)
    if CURRENT not in folders and follows(current, folders[order[0]]):
        folders[CURRENT], order = current, [CURRENT, *order]
    if len(order) > 1:
        _mark(home, folders, order)


def _unversioned(copies: list[Copy], home: str, folders: Folders) -> dict[Copy, str]:
    return {
        copy: copy.key[len(home) :]
        for copy in copies
        if copy.key.startswith(home)
        and copy.series is None
        and not any(copy in own for own in folders.values())
    }


def _is_revision(table: PageTable, newer: dict[Copy, str], older: dict[Copy, str], is_manual: bool) -> bool:
    """They share most pages. At the top of a manual the same titles show it; elsewhere, the text."""
    pages = {(rest, copy.language): copy.page for copy, rest in newer.items()}
    shared = [
        (pages[rest, copy.language], copy.page, rest.lower() not in FRONT_PAGES)
        for copy, rest in older.items()
        if (rest, copy.language) in pages
    ]
    # Release notes that are named by version are alike in all but what they say.
    guides = [each for each in shared if not table.tags[table.page_starts[each[1]]] & HISTORY]
    if not guides or 2 * len(shared) < min(len(newer), len(older)):
        return False
    verdicts = [
        (is_manual and is_inner and table.title(one) == table.title(other))
        or likeness(wording_of(table, one), wording_of(table, other)) >= REVISED
        for one, other, is_inner in sample(guides)
    ]
    return 2 * sum(verdicts) >= len(verdicts)


def _listed(text: bytes) -> dict[str, list[str]]:
    """The versions in a `versions.json`, newest first, with mike's aliases. None if it is unreadable."""
    try:
        rows = json.loads(re.sub(rb",(?=\s*[\]}])", b"", text))
    except (ValueError, RecursionError):
        return {}
    listed = {}
    for row in rows if isinstance(rows, list) else ():
        name, aliases = (row.get("version"), row.get("aliases")) if isinstance(row, dict) else (row, None)
        if isinstance(name, str):
            listed[name.lower()] = list(map(str, aliases)) if isinstance(aliases, list) else []
    return listed


def _ordered(folders: Folders, listed: dict[str, list[str]]) -> list[str]:
    """The current one, the other releases from the newest on, then what is not released."""

    def place(name: str) -> tuple[object, ...]:
        numbers = numbers_of(name)
        return (
            not any(alias in _RELEASED for alias in listed.get(name, ())),
            _RELEASED.index(name) if name in _RELEASED else len(_RELEASED),
            name in _UNRELEASED or bool(numbers and _PREVIEW.search(name)),
            list(listed).index(name) if name in listed else len(listed),
            [-number for number in numbers] + [1],
            name,
        )

    return sorted(folders, key=place)


def _mark(home: str, folders: Folders, order: list[str]) -> None:
    for age, version in enumerate(order):
        for copy, rest in folders[version].items():
            copy.key, copy.series, copy.version, copy.age = home + rest, home, version, age
