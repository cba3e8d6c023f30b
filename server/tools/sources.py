"""How an answer names a stretch of a document."""

from typing import NotRequired

from typing_extensions import TypedDict

from indexer.search.ranking.docs.pieces import Piece
from indexer.store.snapshot import File
from server.tools.answers import CUT

NAME_CHARS = 200
SEPARATOR = " > "


class Source(TypedDict):
    file: str | None  # null in a library outside the root
    heading: str
    line: int
    end_line: int
    id: NotRequired[str]
    title: NotRequired[str]
    url: NotRequired[str | None]


def clipped(text: str, chars: int = NAME_CHARS) -> str:
    return text if len(text) <= chars else text[: chars - len(CUT)] + CUT


def id_of(file: File) -> str | None:
    return file.view.origin.prefix + file.row.id if file.row else None


def name_of(file: File) -> str:
    """What reaches a document: its path, or its id if it lies outside the root."""
    return (file.view.origin.external and id_of(file)) or file.path


def source_of(piece: Piece) -> Source:
    file = piece.file
    source: Source = {
        "file": None if file.view.origin.external else file.path,
        "heading": clipped("".join(piece.headings[-1:])),
        "line": piece.line,
        "end_line": piece.end_line,
    }
    if row := file.row:
        source["id"], source["title"] = file.view.origin.prefix + row.id, clipped(row.title)
        source["url"] = row.url
    return source
