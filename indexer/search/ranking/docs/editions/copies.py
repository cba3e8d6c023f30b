"""A page while its place among versions and translations is worked out, and how alike two pages are."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from indexer.analysis.documents.chunks import readable
from indexer.deadline import Deadline
from indexer.search.ranking.docs.pages import PageTable
from indexer.text.terms import words

T = TypeVar("T")

NEAR_COPY = 0.85  # of two pages' pairs of words
_SAMPLES = 5
_OPENING_CHARS = 2000
_FENCED = re.compile(r"```.*?(?:```|$)", re.DOTALL)


@dataclass(eq=False)
class Copy:
    page: int
    key: str  # its path without the extension, and then without what names its language and its version
    language: str = ""  # if its path or its front matter names one
    site: str | None = None  # the folder that holds its language's folder
    series: str | None = None  # the folder that its versions stand for
    version: str = ""
    age: int = 0  # its version's place in the series; 0 is the current one


def prose_of(table: PageTable, page: int) -> str:
    """The start of a page's text, without its code."""
    Deadline.current().check()
    text = ""
    for chunk in map(table.corpus.chunk, table.passages(page)):
        text += chunk.label.rpartition("\n")[2] + "\n" + chunk.text()[:_OPENING_CHARS] + "\n"
        if len(text) >= _OPENING_CHARS:
            break
    return readable(_FENCED.sub(" ", text))


def wording_of(table: PageTable, page: int) -> frozenset[int]:
    """The pairs of words that stand side by side in a page, hashed."""
    pairs: set[int] = set()
    for chunk in map(table.corpus.chunk, table.passages(page)):
        Deadline.current().check()
        pairs.update(map(hash, pairwise(words(chunk.label.rpartition("\n")[2] + "\n" + chunk.text()))))
    return frozenset(pairs)


def likeness(one: frozenset[int], other: frozenset[int]) -> float:
    return len(one & other) / max(1, len(one), len(other))


def sample(items: Sequence[T]) -> Sequence[T]:
    return items[:: -(-len(items) // _SAMPLES) or 1]


def home_of(rests: Collection[str], folders: Iterable[str], keys: Collection[str]) -> str:
    """The folder that has most of these pages; the first, if none has any."""
    return max(folders, key=lambda folder: sum(folder + rest in keys for rest in rests))


def above(folder: str) -> str:
    """A folder is empty or ends with a slash."""
    return folder[: folder.rfind("/", 0, -1) + 1]


def name_of(folder: str) -> str:
    return folder[len(above(folder)) : -1].lower()
