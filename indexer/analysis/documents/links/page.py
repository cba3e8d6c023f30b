"""One page to its links and anchors. This runs in a worker."""

import re
from collections import Counter
from collections.abc import Mapping

from indexer.analysis.documents import plain
from indexer.analysis.documents.conversion.cells import read_notebook
from indexer.analysis.documents.links import html, markdown, rst
from indexer.analysis.documents.links.model import MOST_LINKS, Link, Markup, Page, PageFormat, name_key
from indexer.analysis.documents.links.slugs import slugs_of
from indexer.analysis.documents.refusals import RefusedError
from indexer.analysis.limits import is_parsable_document
from indexer.text import front_matter
from indexer.text.decoding import compose

_LONGEST_TARGET = 2000  # anything longer is data
_WIKI_LINKS_TO_ONE = 3
_DIRECTIVE = re.compile(r"^\.\. (?:_|[\w-]+::)", re.MULTILINE)
_PROPERTY_LINK = re.compile(r"""["']\[\[([^\[\]|\n]++)(?:\|[^\[\]\n]*+)?\]\]["']""")


def read_page(kind: PageFormat, content: bytes) -> Page:
    if not is_parsable_document(content):
        return Page(whole=False)
    text = compose(content.decode())
    lines = text.split("\n")
    if kind == "text" and _DIRECTIVE.search(text):
        kind = "rst"
    markup = plain.markup_of(lines) if kind == "text" else kind
    try:
        found = _read(markup, text, lines)
    except RefusedError:
        return Page(whole=False)
    links = [
        link
        for link in found.links
        if 0 < len(link.target) <= _LONGEST_TARGET and not link.target.startswith(("data:", "javascript:"))
    ]
    if len(links) + len(found.headings) + len(found.ids) + len(found.names) > MOST_LINKS:
        return Page(whole=False)
    fields = front_matter.fields_of(text) or {}
    return Page(
        links=tuple(sorted(dict.fromkeys(links), key=lambda link: link.line)),
        slugs=slugs_of(found.headings),
        ids=frozenset(found.ids),
        labels=frozenset(found.labels),
        names=frozenset(found.names),
        titles=frozenset(name_key(title) for title, _ in found.headings if markup == "rst"),
        generated=tuple(sorted(found.generated)),
        is_wiki=_is_wiki(links),
        id="".join(_texts(fields, "id")[:1]),
        slug="".join(_texts(fields, "slug", "permalink", "url")[:1]),
        aliases=tuple(_texts(fields, "aliases", "alias", "redirect_from")),
    )


def _read(markup: str, text: str, lines: list[str]) -> Markup:
    if markup == "html":
        return html.read(text)
    if markup == "notebook":
        return _read_notebook(text)
    if markup == "rst":
        return rst.read(lines)
    if markup not in ("markdown", "mdx", "text"):
        return Markup(generated={""})
    # Of front matter only Obsidian's links count.
    start = front_matter.end_of(lines)
    properties = [" ".join(f"[[{name}]]" for name in _PROPERTY_LINK.findall(line)) for line in lines[:start]]
    return markdown.read(properties + lines[start:], mdx=markup == "mdx")


def _read_notebook(text: str) -> Markup:
    """Its Markdown cells, with the lines on disk. Jupyter's anchors keep a heading's case."""
    cells = (cell.lines for cell in read_notebook(text).cells if cell.kind == "markdown")
    lines = [line for cell in cells for line in (*cell, ("", 0))]
    found = markdown.read([each for each, _ in lines], mdx=False)
    found.links = [link._replace(line=lines[link.line - 1][1]) for link in found.links]
    found.ids.update(heading.replace(" ", "-") for heading, _ in found.headings)
    return found


def _is_wiki(links: list[Link]) -> bool:
    syntaxes = Counter(link.syntax for link in links if ":" not in link.target)
    return syntaxes["wiki"] > _WIKI_LINKS_TO_ONE * syntaxes["url"]


def _texts(fields: Mapping[str, object], *keys: str) -> list[str]:
    return list(filter(None, map(str.strip, front_matter.texts_in(fields, *keys))))
