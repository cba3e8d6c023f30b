"""Listing and reading the library's documents."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated

from pydantic import Field, NonNegativeInt, TypeAdapter
from typing_extensions import TypedDict

from indexer.analysis.documents.chunks import unpack_document
from indexer.analysis.model import Document
from indexer.api.sizes import clipped
from indexer.errors import KartotekaError
from indexer.search.ranking.docs.reading import find_section, page_end
from indexer.sources.library.manifest import Row
from indexer.store.snapshot import File, Snapshot
from indexer.text.decoding import compose
from server.call import Call
from server.tools.answers import Answer, json_chars, make_cursor, page, read_cursor, room
from server.tools.arguments import Cursor, MaxResults
from server.tools.registry import tool

_DEFAULT_RESULTS = 50
_LONGEST_NAME = 1000
_HEADINGS_IN_ERROR = 20
_ANCHOR_CHARS = 24
_CURSOR_CHARS = 200

_LIST_PLACE = TypeAdapter(tuple[str, str | None, NonNegativeInt])  # the last id, the next, and its position
_TEXT_PLACE = TypeAdapter(tuple[NonNegativeInt, str])  # an offset, and the text that starts there


class Entry(TypedDict):
    id: str
    title: str
    url: str | None
    public: bool
    featured: bool


class Listing(Answer):
    documents: list[Entry]
    next_cursor: str | None


class Reading(Answer):
    id: str
    title: str
    url: str | None
    content: str
    next_cursor: str | None = None


@tool("docs")
def list_documents(
    call: Call,
    featured: Annotated[bool | None, Field(description="Only the featured ones, or only the others")] = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    cursor: Cursor = None,
) -> Listing:
    """List the documents of the library (corpus/ and its manifest) with their ids, titles and urls."""
    after = read_cursor(call, cursor, _LIST_PLACE)
    every = rows_of(call.snapshot())
    rows = {id: row for id, row in every.items() if featured in (None, row.featured)}
    entries = _entries(rows, _resumed(list(rows), after))
    documents, next_cursor = page(call, entries, max_results, room(max_results, _DEFAULT_RESULTS))
    hint = None if every else "The library lists no documents. search_docs covers the project's other docs."
    return Listing(documents=documents, next_cursor=next_cursor, hint=hint)


@tool("docs")
def read_document(
    call: Call,
    id: Annotated[
        str, Field(min_length=1, max_length=_LONGEST_NAME, description="From list_documents or a source")
    ],
    section: Annotated[
        str | None,
        Field(max_length=_LONGEST_NAME, description="A heading: only that section and its subsections"),
    ] = None,
    cursor: Cursor = None,
) -> Reading:
    """Read a library document, or one section of it, by id."""
    place = read_cursor(call, cursor, _TEXT_PLACE)
    snapshot = call.snapshot()
    id, file, row = document_of(call, snapshot, id)
    text = file.text().decode() if section is None else _section(snapshot, file, section)
    start = _offset(text, *place) if place else 0
    answer = Reading(id=id, title=clipped(row.title), url=row.url, content="")
    chars = max(_CURSOR_CHARS, room(0, 0) - json_chars(answer.model_dump()) - _CURSOR_CHARS)
    end = start + page_end(file.path, text[start : start + chars + 1], chars, json_chars)
    answer.content = text[start:end]
    if end < len(text):
        answer.next_cursor = make_cursor(call, (end, text[end : end + _ANCHOR_CHARS]))
    return answer


def rows_of(snapshot: Snapshot) -> dict[str, Row]:
    return {id: row for id, file in snapshot.documents.items() if (row := file.row)}


def document_of(call: Call, snapshot: Snapshot, given: str) -> tuple[str, File, Row]:
    """A private id is not in the snapshot, so it fails exactly as an unknown one."""
    id = compose(given.strip())
    if (file := snapshot.documents.get(id)) and (row := file.row):
        return id, file, row
    shown = clipped(given)
    if call.incomplete:
        raise KartotekaError(
            "not_indexed",
            f"The index is still being built and has no document {shown!r} yet. Try again shortly.",
        )
    by_path = [
        own for own, file in snapshot.documents.items() if id in (file.path, file.row and file.row.file)
    ]
    near = by_path or get_close_matches(id.lower(), sorted(snapshot.documents), 1)
    guess = f" Did you mean {clipped(near[0])!r}?" if near else ""
    raise KartotekaError(
        "not_found", f"There is no document {shown!r}.{guess} See the ids with list_documents."
    )


def _entries(rows: dict[str, Row], first: int) -> Iterator[tuple[object, Entry]]:
    ids: list[str | None] = [*rows, None]
    for number, (id, row) in list(enumerate(rows.items()))[first:]:
        entry = Entry(id=id, title=clipped(row.title), url=row.url, public=row.public, featured=row.featured)
        yield (id, ids[number + 1], number), entry


def _resumed(ids: list[str], after: tuple[str, str | None, int] | None) -> int:
    """The manifest's order is not a sort, so a cursor names the rows on both sides of its place."""
    if after is None:
        return 0
    last, following, position = after
    if last in ids:
        return ids.index(last) + 1
    return ids.index(following) if following in ids else position


def _offset(text: str, offset: int, anchor: str) -> int:
    """After an edit, the nearest place where the next page's first words stand."""
    places = (text.find(anchor, offset), text.rfind(anchor, 0, offset + len(anchor)))
    return min(
        (place for place in places if place >= 0), key=lambda place: abs(place - offset), default=offset
    )


def _section(snapshot: Snapshot, file: File, name: str) -> str:
    (structure,) = snapshot.structures("docs", [file])
    document = unpack_document(structure) if structure else Document("", [])
    if lines := find_section(document, name):
        return "\n".join(file.lines(*lines)) + "\n"
    headings = list(dict.fromkeys(clipped(s.headings[-1], 80) for s in document.sections if s.headings))
    known = ", ".join(map(repr, headings[:_HEADINGS_IN_ERROR])) + ", …" * (len(headings) > _HEADINGS_IN_ERROR)
    remedy = f"Its headings: {known}." if headings else "It has no headings; leave section out."
    raise KartotekaError("not_found", f"The document has no section {clipped(name)!r}. {remedy}")
