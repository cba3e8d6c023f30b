"""Counting matching lines and files."""

from typing import NamedTuple

from indexer.query.search import Search


class Count(NamedTuple):
    lines: int
    files: int


def count(search: Search) -> Count:
    lines = 0
    files = set()
    for hit in search.hits():
        lines += 1
        files.add(hit.file)
    return Count(lines, len(files))
