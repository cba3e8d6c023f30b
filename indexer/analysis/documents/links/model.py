"""A page's links and anchors, as far as its own text tells."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

MOST_LINKS = 200_000  # of one page, with its anchors

PageFormat = Literal["markdown", "mdx", "rst", "html", "notebook", "text"]
Syntax = Literal[
    "url",  # Markdown's, which starts at the file
    "href",  # one that reaches the browser as it is, and so may start at the page's address
    "wiki",
    "doc",  # Sphinx's name of a document
    "glob",  # a pattern of such names, in a toctree
    "ref",  # Sphinx's label
    "file",  # a path in a directive or an import
    "name",  # of a target in the same reStructuredText page
]
SlugRule = Literal["github", "mkdocs", "sphinx", "obsidian"]


class Link(NamedTuple):
    line: int
    target: str  # as written, less the markup's own escapes
    syntax: Syntax
    includes: bool = False  # the target's text, and with it its anchors, becomes part of the page


@dataclass
class Markup:
    """What the reader of one markup finds."""

    links: list[Link] = field(default_factory=list)
    headings: list[tuple[str, bool]] = field(default_factory=list)  # and whether it has an id of its own
    ids: set[str] = field(default_factory=set)  # a block's starts with ^
    labels: set[str] = field(default_factory=set)  # for the whole of a Sphinx project
    names: set[str] = field(default_factory=set)  # for this page alone
    generated: set[str] = field(default_factory=set)  # how the ids start that only the site's build makes


class Page(NamedTuple):
    links: tuple[Link, ...] = ()
    slugs: Mapping[SlugRule, frozenset[str]] = {}
    ids: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()  # of reStructuredText sections, which may be labels too
    generated: tuple[str, ...] = ()
    id: str = ""  # this and the next two are from front matter
    slug: str = ""
    aliases: tuple[str, ...] = ()
    is_wiki: bool = False  # nearly all of its links to files are wiki links, as in a vault
    whole: bool = True  # False if it is past a limit, or could not be read


class LineNumbers:
    def __init__(self, text: str) -> None:
        self._ends = list(accumulate(len(line) + 1 for line in text.split("\n")))

    def at(self, offset: int) -> int:
        return bisect_right(self._ends, offset) + 1


def name_key(name: str) -> str:
    """Labels and names are the same whatever their case and spacing."""
    return " ".join(name.casefold().split())
