"""`get_file_outline`: a file's definitions, a document's headings, or a map of a folder."""

from collections.abc import Iterator
from typing import Annotated, NotRequired

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from indexer.analysis.code.languages import language_of
from indexer.analysis.documents.formats import is_document
from indexer.analysis.model import Definition
from indexer.engine.paths import Resolver
from indexer.search.symbols.folder_map import folder_map
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.store.snapshot import File, Snapshot
from server.call import Call
from server.tools.answers import (
    ANSWER_CHARS,
    CUT,
    FRAME_CHARS,
    Answer,
    counted,
    cut_line,
    json_chars,
    page,
    read_cursor,
)
from server.tools.arguments import MAX_RESULTS, Cursor
from server.tools.locating import headings_of
from server.tools.places import place_of
from server.tools.registry import tool

_PLACE = TypeAdapter(tuple[int, int])  # a line, and which of the symbols on it
_SIGNATURE_CHARS = 200
_MAP_SIGNATURE_CHARS = 80


class Entry(TypedDict):
    file: NotRequired[str]
    name: str
    kind: str
    line: int
    end_line: int
    signature: str


class Outline(Answer):
    file: str
    symbols: list[Entry]
    next_cursor: str | None = None


@tool("code")
def get_file_outline(
    call: Call,
    path: Annotated[str, Field(min_length=1, description="A file, or a folder; . is the root")],
    cursor: Cursor = None,
) -> Outline:
    """List a file's definitions with their lines and signatures (a document's headings), to read only
    what you need. For a folder: a map of its most referenced definitions."""
    after = read_cursor(call, cursor, _PLACE) or (1, -1)
    snapshot = call.snapshot()
    if (folder := _folder(call, snapshot, path)) is not None:
        return _map(call.snapshot("code"), folder)
    file = place_of(call, snapshot, path).file
    entries = (each for each in _numbered(_entries(snapshot, file, max(1, after[0]))) if each[0] > after)
    symbols, next_cursor = page(call, entries, MAX_RESULTS, _room(file.path))
    hint = None if symbols or cursor else _why_empty(snapshot, file)
    return Outline(file=file.path, symbols=symbols, next_cursor=next_cursor, hint=hint)


def _room(path: str) -> int:
    return ANSWER_CHARS - FRAME_CHARS - json_chars(path)


def _folder(call: Call, snapshot: Snapshot, given: str) -> str | None:
    if given in (".", "./"):
        return ""
    workspace, below = Resolver(call.project, call.caller.role).locate(given)
    path = (workspace.prefix + below).rstrip("/")
    return path if not below or snapshot.has_folder(path) else None


def _entries(snapshot: Snapshot, file: File, from_line: int) -> Iterator[Entry]:
    if not is_document(file.path):
        outline = outline_of(snapshot, file)
        yield from (_entry(outline, each, _SIGNATURE_CHARS) for each in outline.definitions(from_line))
        return
    for section in headings_of(snapshot, file):
        name = cut_line(section.headings[-1])
        signature = f"{'#' * section.level} {name}"
        yield Entry(
            name=name, kind="heading", line=section.line, end_line=section.end_line, signature=signature
        )


def _numbered(entries: Iterator[Entry]) -> Iterator[tuple[tuple[int, int], Entry]]:
    place = (0, 0)
    for entry in entries:
        place = entry["line"], place[1] + 1 if entry["line"] == place[0] else 0
        yield place, entry


def _entry(outline: FileOutline, definition: Definition, chars: int) -> Entry:
    signature = outline.signature(definition)
    return Entry(
        name=cut_line(definition.name),
        kind=definition.kind,
        line=definition.line,
        end_line=definition.end_line,
        signature=signature if len(signature) <= chars else signature[:chars] + CUT,
    )


def _why_empty(snapshot: Snapshot, file: File) -> str:
    if is_document(file.path):
        return "The document has no headings."
    if language_of(file.path) is None:
        return "There is no grammar for this kind of file. Read it with read_file_snippet."
    if file.size and not outline_of(snapshot, file):
        return "The file could not be parsed in time. Read it with read_file_snippet."
    return "The file defines nothing."


def _map(snapshot: Snapshot, folder: str) -> Outline:
    found, total = folder_map(snapshot, folder)
    answer = Outline(file=folder or ".", symbols=[])
    chars = _room(answer.file)
    for outline, definition in found:
        entry: Entry = {"file": outline.file.path, **_entry(outline, definition, _MAP_SIGNATURE_CHARS)}
        if (chars := chars - json_chars(entry) - 1) < 0:
            break
        answer.symbols.append(entry)
    if not total:
        answer.hint = "No file here defines a function or a type. List them with list_project_files."
    elif len(answer.symbols) < total:
        answer.hint = (
            f"The most referenced {len(answer.symbols)} of {counted(total, 'definition')}. "
            "Ask for a subfolder or a file to see more."
        )
    return answer
