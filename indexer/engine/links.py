"""Listing the links to and from a page, the broken ones, and those that lead readers to private pages."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from indexer.analysis.documents.links.slugs import words_of
from indexer.api import KartotekaError
from indexer.api.links import FindLinks, LinkList, LinkRow
from indexer.api.sizes import LINE_CHARS, clipped
from indexer.engine.inquiry import Inquiry
from indexer.engine.link_graphs import graphs_of
from indexer.engine.paging import Pager
from indexer.search.exact.search import LineKey
from indexer.search.links.graph import Edge, Graph
from indexer.search.links.routes import beside
from indexer.search.links.suggesting import suggestion
from indexer.search.links.tree import is_below, may_be_page
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import Snapshot
from indexer.text.decoding import compose

_UNREAD = "The pages are still being read for their links. Ask again shortly."
_MOST_NAMED = 3


class _Found(NamedTuple):
    graph: Graph
    source: str
    edge: Edge


class _Subject(NamedTuple):
    """The file, section or folder that is asked about."""

    graph: Graph
    path: str
    anchor: str = ""


def find_links(inquiry: Inquiry, request: FindLinks) -> LinkList:
    if request.kind == "private" and request.role != "editor":
        raise KartotekaError("forbidden", "Only editors can list links to private pages. Use --role editor.")
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot(reads=may_be_page, whole=True)
    try:
        graphs = graphs_of(inquiry, snapshot)
        subject = None if request.path is None else _subject(inquiry, snapshot, graphs, request.path)
        found = list(_chosen(request, graphs, subject))
    except KartotekaError as error:
        inquiry.ran_out(error, _UNREAD)
        return LinkList(links=[], total=0, next_cursor=request.cursor)
    found.sort(key=lambda each: each[0])
    following = pager.following(found, pager.resume(snapshot))
    rows = ((state, _row(inquiry, snapshot, each)) for state, each in following)
    links, cursor = pager.take(snapshot, rows, request.chars, partial=True)
    _explain(inquiry, request, graphs, subject, [each for _, each in found])
    return LinkList(links=links, total=len(found), next_cursor=cursor)


def _subject(inquiry: Inquiry, snapshot: Snapshot, graphs: list[Graph], given: str) -> _Subject:
    """A file that really has `#` in its name comes before a section."""
    try:
        return _Subject(*_located(inquiry, snapshot, graphs, given))
    except KartotekaError as error:
        path, _, anchor = given.rpartition("#")
        if error.code != "not_found" or not path:
            raise
    return _Subject(*_located(inquiry, snapshot, graphs, path), words_of(unquote(anchor)))


def _located(inquiry: Inquiry, snapshot: Snapshot, graphs: list[Graph], given: str) -> tuple[Graph, str]:
    """By its path, as it need not be text, or else by its id."""
    with suppress(KartotekaError):
        workspace, below = inquiry.resolver.locate(given)
        path = compose(shown(below)).rstrip("/")
        for graph in graphs:
            is_own = (graph.tree.origin.prefix, graph.tree.origin.external) == (workspace.prefix, False)
            if is_own and (path in graph.tree.files or path in graph.tree.folders):
                return graph, path
    for graph in graphs:
        path = compose(given).removeprefix(graph.tree.origin.prefix)
        if graph.tree.origin.external and path in graph.tree.files:
            return graph, path
    file = snapshot.documents.get(compose(given)) or inquiry.resolver.target(snapshot, given).file
    graph = next(graph for graph in graphs if graph.tree.origin is file.view.origin)
    return graph, compose(shown(file.view.files.paths[file.number]))


def _chosen(
    request: FindLinks, graphs: list[Graph], subject: _Subject | None
) -> Iterator[tuple[LineKey, _Found]]:
    """Each with its place in the answer, where incoming links come first."""
    kind = request.kind or ("broken" if subject is None else "incoming" if subject.anchor else None)
    for graph in [subject.graph] if subject else graphs:
        for source in graph.tree.pages:
            is_inside = subject is None or is_below(source, subject.path)
            is_incoming = kind in ("incoming", None) and (subject is None or not is_inside or subject.anchor)
            if not (is_incoming or (is_inside and kind != "incoming")):
                continue
            for edge in graph.edges(source):
                if is_incoming:
                    wanted = _leads_to(edge, subject) and (subject is not None or edge.path != source)
                elif kind == "private":
                    wanted = graph.tree.is_private(edge.path or source) and not graph.tree.is_private(source)
                else:
                    wanted = kind != "broken" or edge.problem is not None
                if wanted:
                    place = int(not is_incoming), graph.tree.name_of(source)
                    yield (place, edge.link.line), _Found(graph, source, edge)


def _leads_to(edge: Edge, subject: _Subject | None) -> bool:
    if edge.path is None or subject is None:
        return edge.path is not None
    anchor = subject.anchor and words_of(unquote(edge.anchor).rpartition("#")[2])
    return is_below(edge.path, subject.path) and anchor == subject.anchor


def _row(inquiry: Inquiry, snapshot: Snapshot, found: _Found) -> LinkRow:
    inquiry.deadline.check()
    (graph, source, edge), tree = found, found.graph.tree
    inquiry.cite(tree.files[source])
    row = LinkRow(
        file=tree.name_of(source), line=edge.link.line, target=clipped(edge.link.target, LINE_CHARS)
    )
    if edge.path is not None:
        row["resolved"] = tree.name_of(edge.path)
    if edge.problem:
        row["problem"] = "not indexed" if _is_left_out(inquiry, snapshot, found) else edge.problem
    if edge.problem and (meant := suggestion(graph, source, edge)):
        row["suggestion"] = clipped(meant, LINE_CHARS)
    if graph.tree.is_private(source):
        row["private"] = True
    if edge.path is not None and graph.tree.is_private(edge.path):
        row["target_private"] = True
    return row


def _is_left_out(inquiry: Inquiry, snapshot: Snapshot, found: _Found) -> bool:
    """Whether the file is on this disk but ignored, as far as the role may know."""
    origin, written = found.graph.tree.origin, unquote(found.edge.link.target.partition("#")[0])
    if found.edge.problem != "no file" or origin.external or inquiry.incomplete:
        return False
    try:
        inquiry.resolver.file(snapshot, origin.prefix + beside(found.source, written))
    except KartotekaError as error:
        return error.code == "not_indexed"
    return False


def _explain(
    inquiry: Inquiry, request: FindLinks, graphs: list[Graph], subject: _Subject | None, found: list[_Found]
) -> None:
    pages = [(graph.tree, path, page) for graph in graphs for path, page in graph.tree.pages.items()]
    if unread := sorted(tree.name_of(path) for tree, path, page in pages if not page.whole):
        inquiry.note("links_unread", len(unread), unread[:_MOST_NAMED])
    if any(each.edge.problem == "no local label" for each in found):
        inquiry.note("labels_elsewhere")
    is_file = subject is not None and subject.path in subject.graph.tree.files
    if subject and is_file and request.kind != "incoming" and subject.path not in subject.graph.tree.pages:
        inquiry.note("links_not_read")
    elif not found:
        inquiry.note("no_links", len(pages))
