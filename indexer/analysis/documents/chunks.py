"""A document as chunks for ranking, with its sections packed for the index.

A chunk is a passage: a section, or a stretch of a long one, so that words far apart do not count as one
match. Its lines include the heading and its bytes do not. Its label is the title and the path of headings.
Only a page's first passage has the `path` field, and its `context` is the page's title.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

from indexer.analysis.model import Analysis, Chunk, Document, Section
from indexer.text.terms import terms

# The bits of a chunk's tag.
OPENS_PAGE = 1
OPENS_SECTION = 2
INSIDE_BLOCK = 4  # it starts in the middle of a table or code block
LINK_LIST = 8  # a table of contents
HISTORY = 16  # release notes
DOCS_PLACE = 32  # a README, a page at the top, or one in a documentation folder

FOLDER = "/"  # starts a term that comes from a folder's name
FRONT_PAGES = ("index", "_index", "readme")

PASSAGE_BYTES = 1500  # a few paragraphs
_FEWEST_LINKS = 3

_NOT_READ = re.compile(r"\]\([^()\s]*\)|<a (?:name|id)=[^<>]*>")
_LINK_LINE = re.compile(r"^[ \t]*+(?:[-*+]|\d++\.)[ \t]++(?:\[[^\n\]]*\]\([^\n)]*\)|:doc:`.*`)[ \t]*$", re.M)
_HISTORY = re.compile(
    r"(?:^|/)(?:releases|(?:change[_-]?logs?|release[_-]?notes|whats[_-]?new|relnotes)(?:\.d)?|\.changeset)/"
    r"|(?:^|/)(?:changes|history|news|releases)(?:\.[\w-]+)?\.\w+$"
    r"|(?:^|[/_-])(?:change[_-]?log|release[_-]?notes|whats[_-]?new|doc(?:ument)?[_-]?history)[^/]*$"
)
_HISTORY_TITLE = re.compile(
    r"\b(?:change ?log|release notes|(?:document|release|version) history|releases$)\b", re.I
)
_DOCS_PLACE = re.compile(r"^[^/]*$|(?:^|/)readme[^/]*$|(?:^|[/_-])(?:docs?|documentation|corpus|guides?)/")


def analyse_document(path: str, text: bytes, *, parse: bool) -> Analysis:
    from indexer.analysis.documents.split import split_document

    offsets = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    whole = Document("", [Section((), 0, 1, 1, len(offsets) - 1 - text.endswith(b"\n"))])
    document = split_document(path, text.decode()) if parse else whole
    page_tag = _page_tag(path.lower(), document.title)
    chunks: list[Chunk] = []
    for section in document.sections:
        headings = heading_path(document.title, section)
        name, context = terms(" ".join(section.headings[-1:])), terms(" ".join(headings[:-1] or headings))
        for line, end_line, tag in _passages(path, text, offsets, section):
            end = min(offsets[end_line], len(text))
            start = min(offsets[max(line, section.body_line) - 1], end)
            body = text[start:end].decode()
            tag |= page_tag | LINK_LIST * _is_link_list(body) | OPENS_PAGE * (not chunks)
            around = (context, []) if chunks else (terms(document.title), _path_terms(path))
            fields = name, *around, terms(readable(body))
            chunks.append(Chunk(line, end_line, start, end, "\n".join(headings), tag, fields))
    return Analysis(chunks, set(), json.dumps(document, ensure_ascii=False).encode())


def unpack_document(structure: bytes) -> Document:
    title, sections = json.loads(structure)
    return Document(title, [Section(tuple(headings), *rest) for headings, *rest in sections])


def heading_path(title: str, section: Section) -> tuple[str, ...]:
    return section.headings if not title or section.headings[:1] == (title,) else (title, *section.headings)


def readable(text: str) -> str:
    """Without the link targets, anchors and escapes that a reader of the page does not see."""
    return (_NOT_READ.sub(" ", text) if "](" in text or "<a " in text else text).replace("\\_", "_")


def without_extension(path: str) -> str:
    return path.rpartition(".")[0] if "." in path.rpartition("/")[2] else path


def page_name(path: str) -> str:
    """The file's name without its extension; for a folder's front page, with the folder's."""
    *folders, name = without_extension(path).split("/")
    return " ".join([*folders[-1:], name]) if name.lower() in FRONT_PAGES else name


def _path_terms(path: str) -> list[str]:
    return [*terms(page_name(path)), *(FOLDER + term for term in terms(path.rpartition("/")[0]))]


def _page_tag(path: str, title: str) -> int:
    history = _HISTORY.search(path) or _HISTORY_TITLE.search(title)
    return HISTORY * bool(history) | DOCS_PLACE * bool(_DOCS_PLACE.search(path))


def _is_link_list(body: str) -> bool:
    links = _LINK_LINE.findall(body)
    return len(links) >= _FEWEST_LINKS and 4 * sum(map(len, links)) > 3 * len(body)


def _passages(path: str, text: bytes, offsets: list[int], section: Section) -> Iterator[tuple[int, int, int]]:
    """Each passage's first and last line, and its tag. Passages of a section are about equally long."""
    start, end = offsets[section.body_line - 1], offsets[section.end_line]
    line, tag = section.line, OPENS_SECTION
    if end - start > PASSAGE_BYTES:
        size = (end - start) / -(-(end - start) // PASSAGE_BYTES)
        for cut, inside in _cuts(path, text[start:end].decode(), offsets, section.body_line):
            if offsets[cut - 1] - start >= size and end - offsets[cut - 1] >= size / 2:
                yield line, cut - 1, tag
                line, tag, start = cut, INSIDE_BLOCK * inside, offsets[cut - 1]
    yield line, section.end_line, tag


def _cuts(path: str, body: str, offsets: list[int], body_line: int) -> Iterator[tuple[int, bool]]:
    """The lines where a passage may start: between blocks, and anywhere in a block that is too long."""
    from indexer.analysis.documents.blocks import blocks

    for first, last in blocks(path, body):
        first, last = first + body_line - 1, last + body_line - 1
        yield first, False
        if offsets[last] - offsets[first - 1] > PASSAGE_BYTES:
            yield from ((line, True) for line in range(first + 1, last + 1))
