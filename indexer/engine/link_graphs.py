"""A snapshot's graphs of links, which live and die with it."""

from indexer.engine.inquiry import Inquiry
from indexer.search.links.graph import Graph
from indexer.search.links.tree import Tree
from indexer.store.snapshot import Snapshot


def graphs_of(inquiry: Inquiry, snapshot: Snapshot) -> list[Graph]:
    """One for each root, and one for each library outside them. No link leads from one to another."""
    graphs: list[Graph] = snapshot.derived(_graphs)
    if not graphs:
        trees: list[Tree] = snapshot.derived(_trees)
        files = [(kind, tree.files[path]) for tree in trees for path, kind in tree.sources]
        # Reading is a wait for the index, and has that time.
        with inquiry.wait.applied():
            pages = iter(
                inquiry.engine.link_reader.pages((inquiry.request.role, inquiry.roots.identity), files)
            )
        if inquiry.request.patience is not None:
            inquiry.deadline.restart()
        for tree in trees:
            tree.pages = {path: next(pages) for path, _ in tree.sources}
        graphs[:] = list(map(Graph, trees))
    return graphs


def _graphs(snapshot: Snapshot) -> list[Graph]:
    return []


def _trees(snapshot: Snapshot) -> list[Tree]:
    views = snapshot.all_views
    origins = dict.fromkeys(view.origin for view in views)
    return [Tree([view for view in views if view.origin is origin]) for origin in origins]
