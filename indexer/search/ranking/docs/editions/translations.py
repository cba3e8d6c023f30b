"""Which pages are translations. A name only suggests a language: the text has to bear it out."""

import re
from collections import defaultdict
from collections.abc import Iterator

from indexer.search.ranking.docs.editions.copies import (
    NEAR_COPY,
    Copy,
    above,
    home_of,
    likeness,
    name_of,
    prose_of,
    sample,
    wording_of,
)
from indexer.search.ranking.docs.editions.languages import (
    CODES,
    ENGLISH,
    LATIN,
    code_of,
    is_written_in,
    language_in,
    uses_script,
)
from indexer.search.ranking.docs.pages import PageTable

_CONTAINERS = (
    "i18n",
    "l10n",
    "lang",
    "langs",
    "languages",
    "locale",
    "locales",
    "translations",
    "translated_docs",
)
# As often a department, a region or a programming language.
_AMBIGUOUS = ("it", "id", "hr", "cs", "no", "pl", "ms", "ca", "eu", "az", "da", "et", "fi", "gl", "sl", "sw")
_DOCUSAURUS = re.compile(
    r"(?P<site>(?:.*/)?)i18n/(?P<language>[\w-]+)/docusaurus-plugin-content-(?P<kind>docs|blog|pages)"
    r"(?:-(?P<id>[^/]+))?/(?:current/|(?P<version>version-[^/]+/))?(?P<rest>.+)"
)
_CODE = r"[a-zA-Z]{2}(?:[-_](?:[Hh]an[st]|[a-zA-Z]{2}|419)){0,2}"
_FOLDER = re.compile(rf"(?<![^/])({_CODE})/")
_SUFFIX = re.compile(rf"(?<=[^/])([._-])({_CODE})$")


def may_be_translated(key: str) -> bool:
    return any(map(code_of, _FOLDER.findall(key))) or bool(_suffix(key)) or "/docusaurus-plugin-" in key


def find_translations(table: PageTable, copies: list[Copy]) -> None:
    """Gives each translation its language, and the key of its original."""
    _docusaurus(copies)
    by_key = {copy.key: copy for copy in copies}
    folders: defaultdict[tuple[str, str], list[Copy]] = defaultdict(list)
    for copy in copies:
        for match in _FOLDER.finditer(copy.key):
            if code_of(match[1]):
                folders[copy.key[: match.start()], match[1]].append(copy)
    for (site, name), own in sorted(folders.items()):
        if rests := {copy: copy.key[len(site + name) + 1 :] for copy in own if copy.site is None}:
            home = home_of(rests.values(), _homes(site), by_key)
            twins = [
                (copy, twin)
                for copy, rest in rests.items()
                if (twin := by_key.get(home + rest) or by_key.get(f"{site}{ENGLISH}/{rest}"))
            ]
            if name_of(site) in _CONTAINERS or _is_language(table, code_of(name), list(rests), twins):
                for copy, rest in rests.items():
                    copy.key, copy.language, copy.site = home + rest, code_of(name), site
    _suffixes(table, copies)


def _homes(site: str) -> Iterator[str]:
    yield site
    if name_of(site) in _CONTAINERS:
        for outer in (above(site), above(above(site))):
            yield from (outer, f"{outer}docs/")


def _docusaurus(copies: list[Copy]) -> None:
    keys = {copy.key for copy in copies}
    folders: defaultdict[tuple[str, ...], dict[Copy, str]] = defaultdict(dict)
    for copy in copies:
        if "i18n/" in copy.key and (match := _DOCUSAURUS.fullmatch(copy.key)):
            folders[match.groups("")[:-1]][copy] = match["rest"]
    for (site, language, kind, plugin, version), rests in folders.items():
        if version:
            homes = [f"{site}{plugin and plugin + '_'}versioned_docs/{version}"]
        else:
            homes = docusaurus_homes(site, plugin or kind.replace("pages", "src/pages"))
        home = home_of(rests.values(), homes, keys)
        for copy, rest in rests.items():
            copy.key, copy.language, copy.site = home + rest, code_of(language) or language.lower(), site


def docusaurus_homes(site: str, name: str) -> list[str]:
    """Where a site may keep the pages of one plugin."""
    return [
        f"{outer}{folder}/"
        for outer in (site, above(site))
        for folder in (name, f"{name}-docs", f"docs/{name}")
    ]


def _suffix(key: str) -> tuple[str, str] | None:
    """The key without it, and the language. `user-id` is a name; `README-id` may be Indonesian."""
    match = _SUFFIX.search(key, max(0, len(key) - 16))
    if match and match[2][:2].lower() not in CODES:
        match = _SUFFIX.search(key, match.end(1))  # `how-to-ru`
    if not match or not (code := code_of(match[2])):
        return None
    name = key[key.rfind("/") + 1 : match.start()]
    is_plain = match[1] == "." or name.isupper() or name.lower() == "readme"
    return (key[: match.start()], code) if is_plain or not uses_script(code, LATIN) else None


def _suffixes(table: PageTable, copies: list[Copy]) -> None:
    by_key = {copy.key: copy for copy in copies}
    named: defaultdict[str, dict[Copy, str]] = defaultdict(dict)
    for copy in copies:
        if found := _suffix(copy.key):
            named[found[1]][copy] = found[0]
    for code, keys in named.items():
        twins = [(copy, by_key[key]) for copy, key in keys.items() if key in by_key]
        if _is_language(table, code, list(keys), twins):
            for copy, key in keys.items():
                copy.key, copy.language = key, code


def _is_language(table: PageTable, code: str, own: list[Copy], twins: list[tuple[Copy, Copy]]) -> bool:
    texts = [prose_of(table, copy.page) for copy in sample(own)]
    written = sum(is_written_in(text, code) for text in texts)
    is_mirror = 2 * len(twins) > len(own)
    if 2 * written > len(texts) or (written and is_mirror):
        return True
    if not is_mirror or code in _AMBIGUOUS:
        return False
    # Its pages are too short to tell, or they still wait for a translator.
    return (uses_script(code, LATIN) and not any(map(language_in, texts))) or all(
        likeness(wording_of(table, copy.page), wording_of(table, twin.page)) >= NEAR_COPY
        for copy, twin in sample(twins)
    )
