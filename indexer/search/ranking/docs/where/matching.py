"""A `where` to its pages."""

from functools import partial

from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.where.values import pages_with_value
from indexer.search.ranking.docs.where.words import Prose
from indexer.store.arrays import Mask
from indexer.store.snapshot import Snapshot
from indexer.store.where import Clause, Where

PROSE_FIELDS = ("text", "title", "heading")


def matching_pages(snapshot: Snapshot, where: Where) -> Mask:
    return where.matches(snapshot.derived(PageTable).visible, partial(_pages_with, snapshot))


def _pages_with(snapshot: Snapshot, clause: Clause) -> Mask:
    if clause.field in PROSE_FIELDS:
        return Prose(snapshot.derived(PageTable), clause.field).pages(clause)
    return pages_with_value(snapshot, clause)
