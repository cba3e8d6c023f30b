"""What a root's libraries say of a visible file."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

import numpy as np

from indexer.analysis.documents.chunks import FRONT_PAGES, unpack_document
from indexer.sources.library.manifest import Row
from indexer.sources.worktree.sandbox import shown
from indexer.store.arrays import Mask
from indexer.store.files import Files
from indexer.store.snapshot import File, Origin, SegmentView
from indexer.text.decoding import compose
from indexer.text.formats import HEAD_BYTES, is_document


@dataclass(frozen=True, eq=False)
class GuardedOrigin(Origin):
    """A folder with libraries. It gains the masks of new segments, and none of them is ever changed."""

    folders: tuple[str, ...] = ()  # how the paths in its libraries in place start
    private: WeakKeyDictionary[Files, Mask] = field(default_factory=WeakKeyDictionary)


def private_files(view: SegmentView) -> Mask:
    """The files that are hidden from readers. None of them is visible in a reader's view."""
    origin = view.origin
    return origin.private[view.files] if isinstance(origin, GuardedOrigin) else np.zeros_like(view.known)


def is_private(file: File) -> bool:
    origin = file.view.origin
    return isinstance(origin, GuardedOrigin) and bool(origin.private[file.view.files][file.number])


def folders_in_place(origin: Origin) -> tuple[str, ...]:
    return origin.folders if isinstance(origin, GuardedOrigin) else ()


def is_listed(origin: Origin, files: Files, number: int) -> bool:
    """Whether a file is a library's document."""
    if (path := files.paths[number]) in origin.rows:
        return True
    return path.startswith(folders_in_place(origin)) and is_document(path, files.head_of(number, HEAD_BYTES))


def row_of(file: File) -> Row | None:
    """A library document's row, written or derived, with a title. Ask `is_private`, not its `public`."""
    view, number = file
    if not is_listed(view.origin, view.files, number):
        return None
    path = view.files.paths[number]
    row, chunks = (
        file.row or Row(shown(path), "", None, path, True, False, 0),
        view.segment.chunks.get("docs"),
    )
    return (
        row if row.title else replace(row, title=title_of(file, chunks.structures[number] if chunks else b""))
    )


def title_of(file: File, structure: bytes) -> str:
    """The page's own, else its file's name, or its folder's if it is that folder's front page."""
    path = PurePosixPath(file.path)
    name = path.parent.name if path.stem.lower() in FRONT_PAGES and path.parent.name else path.stem
    return unpack_document(structure).title or compose(name)
