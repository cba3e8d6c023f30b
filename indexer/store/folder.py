"""The index on disk: a private folder of segment files and Whoosh tables of contents.

Every file ends with a checksum and is renamed into place, so nothing needs fsync: a torn file is
noticed, and built again. Files are written and removed only under the write lock.
"""

import contextlib
import mmap
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from whoosh.filedb.filestore import RamStorage
from whoosh.index import TOC

from indexer.analysis.model import CHUNK_KINDS
from indexer.errors import KartotekaError
from indexer.store.arrays import Arrays, Buffer, DamagedError, check_seal, seal
from indexer.store.chunks import Chunks
from indexer.store.codec import listed_segment, schema_of
from indexer.store.files import Files
from indexer.store.location import ROOT_NOTE
from indexer.store.segment import FILES, LiveSegment, Segment, file_name
from kartoteka.system import file_identity

T = TypeVar("T", Files, Chunks)

INDEXES = (*CHUNK_KINDS, FILES)
_TABLE = re.compile(r"_([a-z]+)_(\d+)\.toc")
_OURS = re.compile(r"_[a-z]+_\d+\.toc|[a-z]+_[0-9a-f]+\.arr|.+\.tmp")

Listing = dict[str, dict[str, set[int]]]
"""For each index, its segments and their deleted documents."""


class BusyError(Exception):
    """Another process is writing."""


class IndexFolder:
    """A cache that any number of processes share. None waits for another, and any may die."""

    def __init__(self, path: Path, root: Path, rebuild: bool = False) -> None:
        self.path = path
        self._root = root
        self._mapped: dict[str, tuple[int, ...]] = {}
        self._generations: dict[str, int] = {}  # of the commit that we last loaded or made
        self._sound: Listing = {}  # what that commit lists, less damaged files
        try:
            self._prepare()
        except OSError as error:
            raise KartotekaError(
                "unavailable",
                f"Cannot write the index to {path}: {error.strerror or error}. "
                "Choose a writable folder with --index-dir or KARTOTEKA_INDEX_DIR.",
            ) from error
        self._ignored = set(self._listing()[FILES] if rebuild else ())

    def _prepare(self) -> None:
        """Makes the folder if it is gone. Whoosh unpickles its tables, so no one else may write here."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if hasattr(os, "getuid") and self.path.stat().st_uid != os.getuid():
            raise PermissionError("it belongs to another user")
        if self.path.stat().st_mode & 0o777 != 0o700:
            self.path.chmod(0o700)
        note = self.path / ROOT_NOTE
        if not os.access(self.path, os.W_OK):
            raise PermissionError("it is read-only")
        with contextlib.suppress(OSError):  # a full disk must not keep the server from answering
            if not note.exists() or note.read_bytes() != os.fsencode(self._root):
                note.write_bytes(os.fsencode(self._root))

    def has_news(self) -> bool:
        """Whether another process has made a commit since our last load or commit."""
        return self._latest() != self._generations

    def load(self, held: Iterable[Segment]) -> list[LiveSegment]:
        """The latest commit's segments, mapped. Files that the held ones map are not opened again."""
        known = {segment.id: segment for segment in held}
        listing, saved = self._listing(), []
        for segment_id, deleted in listing[FILES].items():
            if segment := self._load(segment_id, listing, known.get(segment_id)):
                live = np.ones(len(segment.files), np.bool_)
                live[list(deleted)] = False
                saved.append(LiveSegment(segment, live))
        self._sound = {index: _table_of(_entries(index, saved)) for index in INDEXES}
        return saved

    def _load(self, segment_id: str, listing: Listing, held: Segment | None) -> Segment | None:
        if (files := self._table(FILES, segment_id, Files, held.files if held else None)) is None:
            return None
        chunks = {}
        for kind in (kind for kind in CHUNK_KINDS if segment_id in listing[kind]):
            table = self._table(kind, segment_id, Chunks, held.chunks.get(kind) if held else None)
            if table is not None:
                chunks[kind] = table
        return (
            held
            if held and (held.files, held.chunks) == (files, chunks)
            else Segment(segment_id, files, chunks)
        )

    def _latest(self) -> dict[str, int]:
        latest: dict[str, int] = {}
        with contextlib.suppress(OSError):
            for match in filter(None, map(_TABLE.fullmatch, os.listdir(self.path))):
                latest[match[1]] = max(latest.get(match[1], 0), int(match[2]))
        return latest

    def _listing(self) -> Listing:
        """What the latest commit lists. A damaged table lists nothing."""
        while True:
            self._generations = latest = self._latest()
            listing = {index: self._read_table(index, latest.get(index, 0)) or {} for index in INDEXES}
            if not self.has_news():
                return listing

    def _read_table(self, index: str, generation: int) -> dict[str, set[int]] | None:
        name = f"_{index}_{generation}.toc"
        try:
            table = (self.path / name).read_bytes()
            check_seal(table)
            storage = RamStorage()
            storage.files[name] = table
            segments = TOC.read(storage, index, generation).segments
        except (OSError, DamagedError, AssertionError):
            return None
        return _table_of(segments)

    def _table(self, index: str, segment_id: str, kind: type[T], held: T | None) -> T | None:
        """A segment's file, mapped, or None if it is missing or damaged."""
        if held is not None and self._maps(held):
            return held
        buffer = None if segment_id in self._ignored else self._open(index, segment_id)
        with contextlib.suppress(KeyError):  # it lacks an array, so other code wrote it
            return None if buffer is None else kind(buffer)
        return None

    def _maps(self, table: Files | Chunks) -> bool:
        arrays = table.arrays
        is_mapped = isinstance(arrays.buffer, mmap.mmap) and arrays.name in self._mapped
        return is_mapped and os.path.exists(self.path / arrays.name)

    def _open(self, index: str, segment_id: str, *, check: bool = True) -> Buffer | None:
        name = file_name(index, segment_id)
        try:
            with open(self.path / name, "rb") as file:
                identity = _identity(os.fstat(file.fileno()))
                buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            if check:
                check_seal(buffer)
            if Arrays(buffer).name != name:
                return None
        except (OSError, ValueError, DamagedError):
            return None
        self._mapped[name] = identity
        return buffer

    def altered(self) -> set[str]:
        """The segments with a file that was written to while we had it mapped."""
        found = set()
        for name, identity in list(self._mapped.items()):
            now: tuple[int, ...]
            try:
                now = _identity(os.stat(f"{self.path}/{name}"))
            except OSError:
                now = (-1,)
            if now != identity:
                self._mapped.pop(name, None)
                # A file that is removed or replaced leaves our mapping as it was.
                if now[0] == identity[0]:
                    found.add(Path(name).stem.partition("_")[2])
        return found

    def commit(self, segments: Sequence[LiveSegment], seconds: float) -> list[Segment] | None:
        """Makes these segments the index, and returns those that it has moved to mappings.

        None if there is news, which must be loaded first. Raises OSError or BusyError.
        """
        entries = {index: list(_entries(index, segments)) for index in INDEXES}
        listing = {index: _table_of(own) for index, own in entries.items()}
        unsaved = [
            each
            for each, _ in segments
            if not (self._maps(each.files) and all(map(self._maps, each.chunks.values())))
        ]
        if not unsaved and listing == self._sound and not self.has_news():
            return []
        self._prepare()
        try:
            with FileLock(self.path / "write.lock").acquire(seconds):
                if self.has_news():
                    return None
                mapped = list(map(self._save, unsaved))
                self._list(entries)
        except Timeout:
            raise BusyError from None
        self._sound = listing
        return mapped

    def _save(self, segment: Segment) -> Segment:
        chunks = {kind: self._saved(kind, segment.id, each) for kind, each in segment.chunks.items()}
        return Segment(segment.id, self._saved(FILES, segment.id, segment.files), chunks)

    def _saved(self, index: str, segment_id: str, table: T) -> T:
        # Another process may have saved these chunks first, and may have them mapped.
        if (mapped := self._table(index, segment_id, type(table), table)) is not None:
            return mapped
        self._write(file_name(index, segment_id), table.arrays.buffer)
        buffer = self._open(index, segment_id, check=False)
        return table if buffer is None else type(table)(buffer)

    def _list(self, entries: dict[str, list[Any]]) -> None:
        """Writes the tables of contents that differ, and clears away all that they do not list."""
        keep = set()
        for index, own in entries.items():
            generation = self._generations.get(index, 0)
            if self._read_table(index, generation) != _table_of(own):
                generation += 1
                storage = RamStorage()
                TOC(schema_of(index), own, generation).write(storage, index)
                [(name, table)] = storage.files.items()
                self._write(name, seal([table]))
                self._generations = self._generations | {index: generation}
            keep |= {f"_{index}_{generation}.toc", *(file_name(index, each.segid) for each in own)}
        self._remove(name for name in os.listdir(self.path) if name not in keep and _OURS.fullmatch(name))

    def _write(self, name: str, content: Buffer) -> None:
        temporary = self.path / f"{name}.tmp"
        try:
            temporary.write_bytes(content)
            temporary.replace(self.path / name)
        except OSError:
            self._remove([temporary.name])
            raise

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            self._mapped.pop(name, None)
            # Windows keeps a file that some process has mapped; a later commit removes it.
            with contextlib.suppress(OSError):
                (self.path / name).unlink()

    def size(self) -> int:
        total = 0
        with contextlib.suppress(OSError):
            for entry in os.scandir(self.path):
                with contextlib.suppress(OSError):
                    total += entry.stat().st_size
        return total


def _entries(index: str, segments: Sequence[LiveSegment]) -> Iterator[Any]:
    for segment, live in segments:
        masks = {FILES: live} | {
            kind: live[chunks.files] for kind, chunks in segment.chunks.items() if kind == index
        }
        if (mask := masks.get(index)) is not None:
            yield listed_segment(index, segment.id, len(mask), set(np.flatnonzero(~mask).tolist()))


def _table_of(segments: Iterable[Any]) -> dict[str, set[int]]:
    return {segment.segid: set(segment.deleted_docs()) for segment in segments}


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, *file_identity(status)
