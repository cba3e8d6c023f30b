"""What a broken link may have been meant for. Like the rest, it knows only the role's files."""

import posixpath
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from urllib.parse import unquote

from indexer.analysis.documents.links.slugs import words_of
from indexer.search.links.graph import Edge, Graph
from indexer.search.links.tree import is_below, nearest, parent

_LIKENESS = 0.85
_MOST_CHOICES = 5000
_ENDINGS = ("", ".md", ".mdx", ".rst", ".txt", ".html")
_TOO_COMMON = ("index", "readme", "_index")


def suggestion(graph: Graph, source: str, edge: Edge) -> str | None:
    """An anchor with its `#`, a label, or a file's path."""
    if edge.problem == "no anchor" and edge.path:
        return _anchor(graph, edge.path, unquote(edge.anchor), wiki=edge.link.syntax == "wiki")
    if edge.problem in ("no label", "no local label"):
        folder = graph.locator.sites.of(source).project
        labels = (label for project, label in graph.locator.labels if project == folder)
        page = graph.tree.pages[source]
        return _closest(edge.link.target, labels if edge.link.syntax == "ref" else page.names | page.titles)
    path = _moved(graph, source, unquote(edge.link.target).partition("#")[0].replace("\\", "/"))
    return path and graph.tree.name_of(path)


def _anchor(graph: Graph, path: str, written: str, *, wiki: bool) -> str | None:
    """One like it in the same page, or else the same in the one page nearby that has it."""
    if anchor := _closest(written.rpartition("#")[2], graph.anchors.known(path, wiki=wiki)):
        return f"#{anchor}"
    site = graph.locator.sites.of(path)
    top = graph.locator.sites.place(path)[0].folder if site.generator else parent(path)
    others = [other for other in graph.anchors.holders.get(words_of(written), ()) if is_below(other, top)]
    return f"{graph.tree.name_of(others[0])}#{written}" if len(others) == 1 else None


def _moved(graph: Graph, source: str, written: str) -> str | None:
    """A file of that name elsewhere, or in another case or format, or a page that has it as an alias."""
    name = posixpath.basename(written.rstrip("/")).lower()
    stem, ending = posixpath.splitext(name)
    if stem in _TOO_COMMON:
        return None
    names = {(stem if ending in _ENDINGS else name) + each for each in _ENDINGS}
    paths = [path for each in names for path in graph.tree.by_name.get(each, ())]
    return nearest(source, paths or graph.tree.by_alias.get(name, ()))


def _closest(written: str, choices: Iterable[str]) -> str | None:
    by_words = {words_of(choice): choice for choice in islice(sorted(choices), _MOST_CHOICES)}
    matches = get_close_matches(words_of(written), by_words, 1, _LIKENESS)
    return by_words[matches[0]] if matches else None
