"""The links of one tree's pages, each with where it leads or what is wrong with it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from indexer.analysis.documents.links.model import Link, name_key
from indexer.deadline import Deadline
from indexer.search.links.anchors import Anchors
from indexer.search.links.locating import Locator
from indexer.search.links.routes import beside
from indexer.search.links.tree import Tree, is_outside

Problem = Literal["no file", "no anchor", "no label", "no local label"]

_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z\d+.-]+:|//")
_TEMPLATE = re.compile(r"\{[{%]|\$\{|<%|^\{.*\}$|^\$[A-Z_]+")
_SITE_TOP = re.compile(r"^(?:pathname://(?=/)|@site(?=/))")
# Sphinx makes these pages itself.
_BUILT_IN = frozenset({"genindex", "modindex", "py-modindex", "search"})


class Edge(NamedTuple):
    """With neither a path nor a problem, it leads out of the tree and is not checked."""

    link: Link
    path: str | None = None
    anchor: str = ""
    problem: Problem | None = None


class Graph:
    def __init__(self, tree: Tree) -> None:
        """The tree has its pages by now."""
        self.tree = tree
        self.locator = Locator(tree)
        self.anchors = Anchors(self.locator)
        self._edges: dict[str, list[Edge]] = {}

    def edges(self, source: str) -> list[Edge]:
        if source not in self._edges:
            deadline, edges = Deadline.current(), list[Edge]()
            for link in self.tree.pages[source].links:
                deadline.check()
                edges += self._follow(source, link)
            self._edges[source] = edges
        return self._edges[source]

    def _follow(self, source: str, link: Link) -> Iterator[Edge]:
        if _TEMPLATE.search(link.target):
            yield Edge(link)
        elif link.syntax == "glob":
            paths = self.locator.documents(source, link.target)
            yield from [Edge(link, path) for path in paths] or [Edge(link, problem="no file")]
        elif link.syntax == "name":
            # Sphinx's settings may define it for all pages. One that is found is listed at its target.
            site = self.locator.sites.of(source)
            if not self.anchors.has_name(source, link.target) and name_key(link.target) not in site.names:
                yield Edge(link, problem="no label")
        elif link.syntax == "wiki":
            yield self._wiki(source, link)
        elif link.syntax in ("url", "href"):
            yield self._url(source, link)
        else:
            yield self._sphinx(source, link)

    def _wiki(self, source: str, link: Link) -> Edge:
        name, _, anchor = link.target.partition("#")
        path = self.locator.wiki(source, name.strip()) if name.strip() else source
        if path is None:
            return Edge(link) if _EXTERNAL.match(name) and "//" in name else self._missing(source, link, name)
        return self._checked(source, link, path, anchor)

    def _url(self, source: str, link: Link) -> Edge:
        address, _, anchor = _SITE_TOP.sub("", link.target).partition("#")
        if _EXTERNAL.match(address):
            path = self.locator.routes.listed(address) if "//" in address else None
            return Edge(link) if path is None else self._checked(source, link, path, anchor)
        if not address.partition("?")[0]:
            return self._checked(source, link, source, anchor)
        path = self.locator.url(source, link, address)
        if path is None:
            return self._missing(source, link, unquote(address.partition("?")[0]))
        return self._checked(source, link, path, anchor)

    def _sphinx(self, source: str, link: Link) -> Edge:
        target, locator = link.target, self.locator
        if link.syntax == "ref":
            path = locator.label(source, target)
        elif link.syntax == "doc":
            path = locator.document(source, target)
        else:
            path = locator.image(source, target) if target.endswith(".*") else locator.file(source, target)
        if path:
            return Edge(link, path, target if link.syntax == "ref" else "")
        inventories = locator.sites.of(source).inventories
        borrowed = ":" in target and target.partition(":")[0] in inventories
        if borrowed or "://" in target or target.lstrip("/") in _BUILT_IN:
            return Edge(link)
        if link.syntax == "ref":
            return Edge(link, problem="no local label" if inventories else "no label")
        return self._missing(source, link, target)

    def _checked(self, source: str, link: Link, path: str, anchor: str) -> Edge:
        found = not anchor or self.anchors.has(path, anchor, wiki=link.syntax == "wiki", own=path == source)
        return Edge(link, path, anchor, None if found else "no anchor")

    def _missing(self, source: str, link: Link, written: str) -> Edge:
        path = beside("" if written.startswith("/") else source, written)
        return Edge(link) if is_outside(path) or self.tree.is_opaque(path) else Edge(link, problem="no file")
