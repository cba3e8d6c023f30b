"""Whether a page has an anchor, with all that it includes."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from indexer.analysis.documents.links.model import Page, SlugRule, name_key
from indexer.analysis.documents.links.slugs import words_of
from indexer.search.links.locating import Locator
from indexer.text.decoding import compose

# The top of a page, GitHub's lines and footnotes, a stretch of text, and a script's own routes.
_OF_ANY_PAGE = re.compile(r"_?top|readme|L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|fn(?:ref)?[:-].+|[/!].*|")


class Anchors:
    def __init__(self, locator: Locator) -> None:
        self._locator, self._pages = locator, locator.tree.pages

    def has(self, path: str, written: str, *, wiki: bool, own: bool) -> bool:
        """Only a page's anchors are known. Its `own` links also see the pages that include it."""
        if path not in self._pages:
            return True
        pages = list(self._parts(path, own=own))
        if not all(page.whole for page in pages):
            return True
        anchor = compose(unquote(written)).partition(":~:")[0]
        if wiki:
            return self._has(path, pages, anchor) or _has_headings(pages, written)
        is_vault = self._locator.sites.of(path).generator == "obsidian"
        return (
            bool(_OF_ANY_PAGE.fullmatch(anchor))
            or self._has(path, pages, anchor.removeprefix("user-content-"))
            or ((is_vault or " " in anchor) and _has_headings(pages, anchor))
        )

    def _has(self, path: str, pages: list[Page], anchor: str) -> bool:
        # GitHub finds a heading by an anchor in capitals too.
        spellings = {anchor} if self._locator.sites.of(path).generator else {anchor, anchor.lower()}
        return any(
            anchor in page.ids
            or anchor.startswith(page.generated)
            or any(spellings & page.slugs.get(rule, frozenset()) for rule in self._rules(path))
            for page in pages
        )

    def _rules(self, path: str) -> tuple[SlugRule, ...]:
        return ("sphinx", "github") if self._pages[path].titles else self._locator.sites.of(path).rules

    def has_name(self, path: str, name: str) -> bool:
        key = name_key(name)
        return any(key in page.names or key in page.titles for page in self._parts(path, own=True))

    def known(self, path: str, *, wiki: bool) -> set[str]:
        rule = "obsidian" if wiki else self._rules(path)[0]
        return {
            each for page in self._parts(path, own=False) for each in (*page.slugs.get(rule, ()), *page.ids)
        }

    @cached_property
    def holders(self) -> dict[str, list[str]]:
        """The pages that have a heading, by its words."""
        paths: dict[str, list[str]] = {}
        for path, page in self._pages.items():
            for heading in page.slugs.get("obsidian", ()):
                paths.setdefault(heading, []).append(path)
        return paths

    def _parts(self, path: str, *, own: bool) -> Iterator[Page]:
        paths = _reached([path], self._includers) if own else [path]
        return (self._pages[each] for each in _reached(paths, self._included))

    @cached_property
    def _included(self) -> dict[str, list[str]]:
        included: dict[str, list[str]] = {}
        for source, page in self._pages.items():
            for link in page.links:
                if link.includes and (path := self._locator.file(source, link.target)) in self._pages:
                    included.setdefault(source, []).append(path)
        return included

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        includers: dict[str, list[str]] = {}
        for source, paths in self._included.items():
            for path in paths:
                includers.setdefault(path, []).append(source)
        return includers


def _has_headings(pages: list[Page], anchor: str) -> bool:
    """Obsidian's form: a block's id, or headings from the outer to the inner."""
    if anchor.startswith("^"):
        return any(anchor.lower() in page.ids for page in pages)
    headings = filter(None, map(words_of, anchor.split("#")))
    return all(any(each in page.slugs.get("obsidian", ()) for page in pages) for each in headings)


def _reached(starts: list[str], edges: dict[str, list[str]]) -> list[str]:
    paths, seen = list(starts), set(starts)
    for path in paths:
        paths += (new := [each for each in edges.get(path, ()) if each not in seen])
        seen.update(new)
    return paths
