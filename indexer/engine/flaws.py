"""Saying that a file could not be parsed whole, in each answer that may lack something for it."""

from collections.abc import Sequence
from itertools import islice

from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry
from indexer.search.exact.search import Search
from indexer.search.symbols.flaws import FlawedSearch
from indexer.search.symbols.outlines import outline_of
from indexer.store.snapshot import File, Snapshot

_MOST_NAMED = 3
_MOST_OPENED = 16


def note_flaw(inquiry: Inquiry, snapshot: Snapshot, file: File) -> None:
    if line := outline_of(snapshot, file).flaw:
        inquiry.note("flawed", line)


def flaws_holding(search: Search) -> list[str]:
    """The first few flaws of the files that have a match."""
    hits = FlawedSearch(search.snapshot, search.matcher, search.globs).hits(one_per_file=True)
    return places_of(search.snapshot, [hit.file for hit in islice(hits, _MOST_OPENED)])


def places_of(snapshot: Snapshot, files: Sequence[File]) -> list[str]:
    lines = ((file, outline_of(snapshot, file).flaw) for file in files[:_MOST_OPENED])
    return [f"{clipped(file.path)}:{line}" for file, line in lines if line][:_MOST_NAMED]
