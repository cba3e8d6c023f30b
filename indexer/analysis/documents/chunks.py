"""A document as chunks for ranking, with its sections packed for the index.

A chunk is a passage: a section, or a stretch of a long one, so that words far apart do not count as one
match. Its lines include the heading and its bytes do not. Its label is the title and the path of headings.
Only a page's first passage has the `path` field, and its `context` is the page's title and aliases.
If the page has a rendition, the bytes are the rendition's, and the lines are still those on disk.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from indexer.analysis.documents.about import about_of
from indexer.analysis.documents.blocks import blocks
from indexer.analysis.documents.parts import in_parts, with_part
from indexer.analysis.documents.refusals import RefusedError, refusal_in
from indexer.analysis.documents.rendition import Rendition, rendition_in
from indexer.analysis.limits import is_parsable_document, within_limits
from indexer.analysis.model import Analysis, Chunk, Document, Section
from indexer.analysis.prose import Lexicon, Prose
from indexer.text.terms import Memo, terms, whole_terms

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

# No word or compound spans any other byte.
_ONLY_WORDS = bytes(n if n >= 0x80 or chr(n).isalnum() or chr(n) in "_.-" else ord(" ") for n in range(256))
_NOT_READ = re.compile(r"\]\([^()\s]*\)|<a (?:name|id)=[^<>]*>")
_LINK_LINE = re.compile(
    r"^[ \t]*+(?:[-*+]|\d++\.)[ \t]++(?:\[[^\n\]]*\]\([^\n)]*\)|:doc:`.*`)[ \t]*$|^[^\n…]*+… \d[\d, ]*$", re.M
)
_HISTORY = re.compile(
    r"(?:^|/)(?:releases|(?:change[_-]?logs?|release[_-]?notes|whats[_-]?new|relnotes)(?:\.d)?|\.changeset)/"
    r"|(?:^|/)(?:changes|history|news|releases)(?:\.[\w-]+)?\.\w+$"
    r"|(?:^|[/_-])(?:change[_-]?log|release[_-]?notes|whats[_-]?new)[^/]*$"
)
_HISTORY_TITLE = re.compile(r"\b(?:change ?log|release notes|(?:release|version) history|releases$)\b", re.I)
_DOCS_PLACE = re.compile(r"^[^/]*$|(?:^|/)readme[^/]*$|(?:^|[/_-])(?:docs?|documentation|corpus|guides?)/")


class _Passage(NamedTuple):
    line: int
    end_line: int
    start: int
    end: int
    tag: int
    name: str = ""  # its own heading
    headings: tuple[str, ...] = ()


def analyse_document(path: str, text: bytes, *, parse: bool) -> Analysis:
    """A page past a limit has no sections: it is cut into passages of its bytes."""
    from indexer.analysis.documents.conversion.convert import convert
    from indexer.analysis.documents.split import split_document

    try:
        if parse and (packed := convert(path, text)):
            return _analyse_rendition(path, packed)
    except RefusedError as error:
        return error.analysis()
    if parse and is_parsable_document(text):
        document = split_document(path, text.decode())
        chunks, oversized = within_limits(
            _chunks(path, text, document.title, _passages(path, text, document))
        )
        if not oversized:
            return Analysis(chunks, set(), json.dumps(document, ensure_ascii=False).encode())
        del document, chunks
    return Analysis(
        within_limits(_chunks(path, text, "", _plain_passages(text)))[0], set(), b"", oversized=parse
    )


def _analyse_rendition(path: str, packed: bytes) -> Analysis:
    rendition = Rendition(packed, 0, len(packed))
    text, document = rendition.text(), in_parts(rendition)
    chunks, oversized = within_limits(_chunks(path, text, document.title, _passages(path, text, document)))
    return Analysis([_cited(rendition, chunk) for chunk in chunks], set(), packed, oversized=oversized)


def _cited(rendition: Rendition, chunk: Chunk) -> Chunk:
    line, end_line = rendition.cited(chunk.line, chunk.end_line)
    label = with_part(chunk.label, rendition.part_name, rendition.part_at(chunk.end_line))
    return chunk._replace(line=line, end_line=end_line, label=label)


def _chunks(path: str, text: bytes, title: str, passages: Iterator[_Passage]) -> Iterator[Chunk]:
    page_tag, about = _page_tag(path.lower(), title), about_of(text)
    for number, (line, end_line, start, end, tag, name, headings) in enumerate(passages):
        body = text[start:end].decode(errors="ignore")
        tag |= page_tag | LINK_LIST * _is_link_list(body) | OPENS_PAGE * (not number)
        context = " ".join(headings[:-1] or headings) if number else f"{title}\n{about.names}"
        body = body if number else f"{body}\n{about.subjects}"
        prose = Prose(_LEXICON, readable(body).encode(errors="replace"))
        fields = _terms(name), _terms(context), [] if number else _path_terms(path), prose
        yield Chunk(line, end_line, start, end, "\n".join(headings), tag, fields)


def _terms(text: str) -> list[str]:
    return terms(text) + whole_terms(text)


_LEXICON = Lexicon(
    _ONLY_WORDS, Memo[bytes, tuple[str, ...]](lambda word: tuple(_terms(word.decode()))).__getitem__
)


def unpack_document(structure: bytes) -> Document:
    """With the lines on disk."""
    if rendition := rendition_in(structure):
        return rendition.cited_document()
    title, sections = json.loads(structure) if structure and not refusal_in(structure) else ("", [])
    return Document(title, [Section(tuple(headings), *rest) for headings, *rest in sections])


def heading_paths(document: Document) -> Iterator[tuple[str, ...]]:
    """Each section's headings, from the page's title on. A heading is never above its siblings."""
    title, sections = document
    is_heading = title == next((each.headings[-1] for each in sections if any(each.headings[-1:])), "")
    for headings, *_ in sections:
        has_title = not title or (headings and is_heading) or headings[:1] == (title,)
        yield headings if has_title else (title, *headings)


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


def _plain_passages(text: bytes) -> Iterator[_Passage]:
    """Each is a section of its own, so that no answer reads far beyond it."""
    line, start = 1, 0
    while start < len(text):
        least, most = start + PASSAGE_BYTES, min(len(text), start + 2 * PASSAGE_BYTES)
        end = text.find(b"\n", least, most) + 1 or text.find(b" ", least, most) + 1 or most
        yield _Passage(line, line + text.count(b"\n", start, end - 1), start, end, OPENS_SECTION)
        line, start = line + text.count(b"\n", start, end), end


def _passages(path: str, text: bytes, document: Document) -> Iterator[_Passage]:
    if not document.sections and any(about_of(text)):  # front matter is all that it has
        document = document._replace(sections=[Section((), 0, 1, 1, text.rstrip().count(b"\n") + 1)])
    offsets = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
    for section, headings in zip(document.sections, heading_paths(document), strict=True):
        for line, end_line, tag in _split_section(path, text, offsets, section):
            end = min(offsets[end_line], len(text))
            start = min(offsets[max(line, section.body_line) - 1], end)
            yield _Passage(line, end_line, start, end, tag, "".join(section.headings[-1:]), headings)


def _split_section(
    path: str, text: bytes, offsets: list[int], section: Section
) -> Iterator[tuple[int, int, int]]:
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
    for first, last in blocks(path, body):
        first, last = first + body_line - 1, last + body_line - 1
        yield first, False
        if offsets[last] - offsets[first - 1] > PASSAGE_BYTES:
            yield from ((line, True) for line in range(first + 1, last + 1))
