"""Listing and reading the library's documents."""

from difflib import get_close_matches

from indexer.analysis.documents.chunks import without_extension
from indexer.api import KartotekaError
from indexer.api.requests import FetchDocument, ListDocuments, ListTitles, ReadDocument
from indexer.api.results import DocumentList, DocumentPage, DocumentRow
from indexer.api.sizes import clipped, json_chars
from indexer.engine.bookmarks import Bookmark
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.probes import library_fault, note_library_fault
from indexer.search.ranking.docs.reading import document_of, page_end, read_text
from indexer.sources.library.manifest import Row
from indexer.store.library import folders_in_place, is_listed, is_private, row_of, title_of
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.decoding import compose
from indexer.text.formats import may_be_document

_HEADINGS_IN_ERROR = 20
_CURSOR_CHARS = 200
_UTF8_BYTES = 4
_MOST_COMPARED = 2000  # ids, for a misspelt one: each takes up to half a millisecond


def list_documents(inquiry: Inquiry, request: ListDocuments) -> DocumentList:
    pager, snapshot = Pager(inquiry, request), _with_titles(inquiry)
    if not (every := snapshot.derived(_documents)):
        inquiry.note("empty_library")
        note_library_fault(inquiry, snapshot)
    featured = {id for id, file in snapshot.documents.items() if file.row and file.row.featured}
    ids = [id for id in every if request.featured in (None, id in featured)]
    # The manifest's order is not a sort, so a cursor names the rows on both sides of its place.
    first = min(
        (ids.index(id) + step for id, step in zip(pager.stored, (1, 0), strict=False) if id in ids), default=0
    )
    entries = (
        (tuple(ids[number : number + 2]), _listed(inquiry, id, every[id], row))
        for number, id in enumerate(ids[first:], first)
        if (row := row_of(every[id]))
    )
    documents, cursor = pager.take(snapshot, entries, request.chars)
    return DocumentList(documents=documents, next_cursor=cursor)


def list_titles(inquiry: Inquiry, request: ListTitles) -> dict[str, str]:
    start, every = compose(request.id_start).casefold(), _with_titles(inquiry).derived(_documents)
    chosen = (each for each in every.items() if compose(each[0]).casefold().startswith(start))
    return {id: row.title for id, file in chosen if (row := row_of(file))}


def fetch_document(inquiry: Inquiry, request: FetchDocument) -> DocumentPage | None:
    snapshot = inquiry.snapshot(reads=may_be_document)
    if not (file := _by_id(snapshot, request.id)):
        return None
    inquiry.cite(file)
    page = _page(snapshot, file)
    page["content"] = _text(inquiry, snapshot, file, None)
    return page


def read_document(inquiry: Inquiry, request: ReadDocument) -> DocumentPage:
    pager, snapshot = Pager(inquiry, request), inquiry.snapshot(reads=may_be_document)
    file = _by_id(snapshot, request.id.strip()) or _by_path(inquiry, snapshot, request.id.strip())
    text = _text(inquiry, snapshot, file, request.section).encode()
    start = pager.offset(text, Bookmark(*pager.stored)) if pager.stored else 0
    page = _page(snapshot, file)
    page["title"] = clipped(page["title"])
    chars = max(_CURSOR_CHARS, request.chars - json_chars(page) - _CURSOR_CHARS)
    rest = text[start : start + _UTF8_BYTES * (chars + 1)].decode(errors="ignore")[: chars + 1]
    page["content"] = rest[: page_end(inquiry.cite(file), rest, chars, json_chars)]
    if (end := start + len(page["content"].encode())) < len(text):
        page["next_cursor"] = pager.cursor(Bookmark.at(text, end))
    return page


def _with_titles(inquiry: Inquiry) -> Snapshot:
    """A manifest has its own titles, so only a library in place waits for its pages to be parsed."""
    snapshot = inquiry.snapshot()
    if any(folders_in_place(view.origin) for view in snapshot.all_views):
        return inquiry.snapshot("docs")
    return snapshot


def _documents(snapshot: Snapshot) -> dict[str, File]:
    """By id: those with written rows in their order, then the others by path."""
    views = snapshot.all_views
    derived = {view.paths[number]: File(view, number) for view in views for number in view.derived(_rowless)}
    return snapshot.documents | dict(sorted(derived.items()))


def _rowless(view: SegmentView) -> list[int]:
    origin, files = view.origin, view.files
    numbers = view.visible.nonzero()[0].tolist() if folders_in_place(origin) else []
    return [n for n in numbers if files.paths[n] not in origin.rows and is_listed(origin, files, n)]


def _listed(inquiry: Inquiry, id: str, file: File, row: Row) -> DocumentRow:
    inquiry.cite(file)
    public = not is_private(file)
    return DocumentRow(id=id, title=clipped(row.title), url=row.url, public=public, featured=row.featured)


def _page(snapshot: Snapshot, file: File) -> DocumentPage:
    row = file.row
    title = (row and row.title) or title_of(file, *snapshot.structures("docs", [file]))
    id = file.view.origin.prefix + row.id if row else file.path
    page = DocumentPage(id=id, title=title, url=row.url if row else None, content="", next_cursor=None)
    if is_private(file):
        page["public"] = False
    return page


def _by_id(snapshot: Snapshot, id: str) -> File | None:
    """A page of a library in place answers to its path too, unless that is spelt in another way."""
    if file := snapshot.documents.get(compose(id)):
        return file
    for view in snapshot.all_views:
        path = id.removeprefix(view.origin.prefix)
        if id.startswith(view.origin.prefix) and path.startswith(folders_in_place(view.origin)):
            number = view.files.numbers.get(path)
            if number is not None and view.visible[number] and is_listed(view.origin, view.files, number):
                return File(view, number)
    return None


def _by_path(inquiry: Inquiry, snapshot: Snapshot, given: str) -> File:
    try:
        file = inquiry.resolver.file(snapshot, given)
    except KartotekaError as error:
        if error.code == "not_indexed" and may_be_document(given) and not inquiry.incomplete:
            raise
        raise _unknown(inquiry, snapshot, compose(given)) from None
    if not file.format:
        raise KartotekaError(
            "not_found", f"{clipped(given)!r} is a file, but not a document. Read it as a file."
        )
    return file


def _unknown(inquiry: Inquiry, snapshot: Snapshot, id: str) -> KartotekaError:
    """A private id is not in the snapshot, so it fails exactly as an unknown one."""
    if inquiry.incomplete:
        return KartotekaError(
            "not_indexed",
            f"The index is still being built and has no document {clipped(id)!r} yet. Try again shortly.",
        )
    every = snapshot.derived(_documents)
    near = [own for own, file in every.items() if _ends_with(file.path, id)]
    if not near and len(every) <= _MOST_COMPARED:
        near = get_close_matches(id.lower(), sorted(every), 1)
    guess = f" Did you mean {clipped(near[0])!r}?" if near else ""
    remedy = library_fault(inquiry, snapshot) or "See the ids with list_documents."
    return KartotekaError("not_found", f"There is no document {clipped(id)!r}.{guess} {remedy}")


def _ends_with(path: str, ending: str) -> bool:
    return any(f"/{compose(each)}".endswith(f"/{ending}") for each in (path, without_extension(path)))


def _text(inquiry: Inquiry, snapshot: Snapshot, file: File, section: str | None) -> str:
    if (text := read_text(snapshot, file, section, inquiry.cited)) is not None:
        return text
    sections = document_of(snapshot, file).sections
    headings = list(dict.fromkeys(clipped(each.headings[-1], 80) for each in sections if each.headings))
    known = ", ".join(map(repr, headings[:_HEADINGS_IN_ERROR])) + ", …" * (len(headings) > _HEADINGS_IN_ERROR)
    remedy = f"Its headings: {known}." if headings else "It has no headings; leave section out."
    raise KartotekaError("not_found", f"The document has no section {clipped(section or '')!r}. {remedy}")
