"""Listing and reading the library's documents."""

from difflib import get_close_matches

from indexer.analysis.documents.chunks import unpack_document
from indexer.analysis.model import Document
from indexer.api import KartotekaError
from indexer.api.requests import FetchDocument, ListDocuments, ListTitles, ReadDocument
from indexer.api.results import DocumentList, DocumentPage, DocumentRow
from indexer.api.sizes import clipped, json_chars
from indexer.engine.bookmarks import Bookmark
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.probes import library_fault, note_library_fault
from indexer.search.ranking.docs.reading import find_section, page_end
from indexer.sources.library.manifest import Row
from indexer.store.snapshot import File, Snapshot
from indexer.text.decoding import compose
from indexer.text.formats import is_document

_HEADINGS_IN_ERROR = 20
_CURSOR_CHARS = 200
_UTF8_BYTES = 4


def list_documents(inquiry: Inquiry, request: ListDocuments) -> DocumentList:
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot()
    if not (every := _rows(snapshot)):
        inquiry.note("empty_library")
        note_library_fault(inquiry, snapshot)
    rows = [
        DocumentRow(id=id, title=clipped(row.title), url=row.url, public=row.public, featured=row.featured)
        for id, row in every.items()
        if request.featured in (None, row.featured)
    ]
    # The manifest's order is not a sort, so a cursor names the rows on both sides of its place.
    ids = [row["id"] for row in rows]
    first = min(
        (ids.index(id) + step for id, step in zip(pager.stored, (1, 0), strict=False) if id in ids), default=0
    )
    entries = ((tuple(ids[number : number + 2]), row) for number, row in enumerate(rows[first:], first))
    documents, cursor = pager.take(snapshot, entries, request.chars)
    return DocumentList(documents=documents, next_cursor=cursor)


def list_titles(inquiry: Inquiry, request: ListTitles) -> dict[str, str]:
    start = compose(request.id_start).casefold()
    return {id: row.title for id, row in _rows(inquiry.snapshot()).items() if id.casefold().startswith(start)}


def fetch_document(inquiry: Inquiry, request: FetchDocument) -> DocumentPage | None:
    id = compose(request.id)
    if not (file := inquiry.snapshot(reads=is_document).documents.get(id)) or not (row := file.row):
        return None
    inquiry.cite(file)
    return DocumentPage(id=id, title=row.title, url=row.url, content=file.text().decode(), next_cursor=None)


def read_document(inquiry: Inquiry, request: ReadDocument) -> DocumentPage:
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot(reads=is_document)
    id = compose(request.id.strip())
    if not (file := snapshot.documents.get(id)) or not (row := file.row):
        raise _unknown(inquiry, snapshot, id)
    text = file.text() if request.section is None else _section(snapshot, file, request.section).encode()
    start = pager.offset(text, Bookmark(*pager.stored)) if pager.stored else 0
    page = DocumentPage(id=id, title=clipped(row.title), url=row.url, content="", next_cursor=None)
    chars = max(_CURSOR_CHARS, request.chars - json_chars(page) - _CURSOR_CHARS)
    rest = text[start : start + _UTF8_BYTES * (chars + 1)].decode(errors="ignore")[: chars + 1]
    page["content"] = rest[: page_end(inquiry.cite(file), rest, chars, json_chars)]
    if (end := start + len(page["content"].encode())) < len(text):
        page["next_cursor"] = pager.cursor(Bookmark.at(text, end))
    return page


def _rows(snapshot: Snapshot) -> dict[str, Row]:
    return {id: row for id, file in snapshot.documents.items() if (row := file.row)}


def _unknown(inquiry: Inquiry, snapshot: Snapshot, id: str) -> KartotekaError:
    """A private id is not in the snapshot, so it fails exactly as an unknown one."""
    if inquiry.incomplete:
        return KartotekaError(
            "not_indexed",
            f"The index is still being built and has no document {clipped(id)!r} yet. Try again shortly.",
        )
    by_path = [
        own for own, file in snapshot.documents.items() if id in (file.path, file.row and file.row.file)
    ]
    near = by_path or get_close_matches(id.lower(), sorted(snapshot.documents), 1)
    guess = f" Did you mean {clipped(near[0])!r}?" if near else ""
    remedy = library_fault(inquiry, snapshot) or "See the ids with list_documents."
    return KartotekaError("not_found", f"There is no document {clipped(id)!r}.{guess} {remedy}")


def _section(snapshot: Snapshot, file: File, name: str) -> str:
    (structure,) = snapshot.structures("docs", [file])
    document = unpack_document(structure) if structure else Document("", [])
    if lines := find_section(document, name):
        return "\n".join(file.lines(*lines)) + "\n"
    headings = list(dict.fromkeys(clipped(s.headings[-1], 80) for s in document.sections if s.headings))
    known = ", ".join(map(repr, headings[:_HEADINGS_IN_ERROR])) + ", …" * (len(headings) > _HEADINGS_IN_ERROR)
    remedy = f"Its headings: {known}." if headings else "It has no headings; leave section out."
    raise KartotekaError("not_found", f"The document has no section {clipped(name)!r}. {remedy}")
