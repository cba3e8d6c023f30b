"""The index on disk: a private folder of segment files and Whoosh tables of contents.

Every file ends with a checksum and is renamed into place, so nothing needs fsync: a torn file is
noticed, and built again. Only the holder of the write lock writes segments.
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
from indexer.store.siblings import SAMPLE, sample_of
from kartoteka.system import file_identity, read_regular_file

T = TypeVar("T", Files, Chunks)

INDEXES = (*CHUNK_KINDS, FILES)
_EPOCH = "epoch"  # a file whose content changes whenever the index is discarded
_TABLE = re.compile(r"_([a-z]+)_(\d+)\.toc")
_OURS = re.compile(r"_[a-z]+_\d+\.toc|[a-z]+_[0-9a-f]+\.arr|.+\.tmp")

Listing = dict[str, dict[str, set[int]]]
"""For each index, its segments and their deleted documents."""


class BusyError(Exception):
    """Another process is the folder's writer."""


class IndexFolder:
    """A cache with one writer: the first process that saves, for as long as it lives.

    Any other process loads it once, and keeps its changes in memory until the lock is free.
    """

    def __init__(self, path: Path, root: Path) -> None:
        self.path = path
        self._root = root
        self.borrows = True  # whether it may take analyses from its siblings: not once it has been discarded
        self._mapped: dict[str, tuple[int, ...]] = {}
        self._sound: Listing = {}  # what our last load or commit lists, less damaged files
        self._lock = FileLock(path / "write.lock", blocking=False, thread_local=False)
        self._locked: int | None = None  # the inode of the lock's file
        try:
            self._prepare()
        except OSError as error:
            raise self._unwritable(error) from error
        self._epoch = self._read_epoch()

    def _unwritable(self, error: OSError) -> KartotekaError:
        return KartotekaError(
            "unavailable",
            f"Cannot write the index to {self.path}: {error.strerror or error}. "
            "Choose a writable folder with --index-dir or KARTOTEKA_INDEX_DIR.",
        )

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

    def discard(self) -> None:
        """Makes every process that uses this folder build its index anew."""
        self.borrows = False
        try:
            self._prepare()
            self._remove([SAMPLE, *filter(_TABLE.fullmatch, os.listdir(self.path))])
            (self.path / _EPOCH).write_bytes(os.urandom(8))
        except OSError as error:
            raise self._unwritable(error) from error

    def was_discarded(self) -> bool:
        """Since this was last asked."""
        before, self._epoch = self._epoch, self._read_epoch() or self._epoch
        if self._epoch != before:
            self.borrows = False
        return self._epoch != before

    def _read_epoch(self) -> bytes | None:
        return read_regular_file(self.path / _EPOCH, 8)

    def load(self) -> list[LiveSegment]:
        """The latest commit's segments, mapped."""
        listing, saved = self._listing(), []
        for segment_id, deleted in listing[FILES].items():
            if segment := self._load(segment_id, listing):
                live = np.ones(len(segment.files), np.bool_)
                live[list(deleted)] = False
                saved.append(LiveSegment(segment, live))
        self._sound = {index: _table_of(_entries(index, saved)) for index in INDEXES}
        return saved

    def _load(self, segment_id: str, listing: Listing) -> Segment | None:
        if (files := self._table(FILES, segment_id, Files)) is None:
            return None
        listed = (kind for kind in CHUNK_KINDS if segment_id in listing[kind])
        tables = {kind: self._table(kind, segment_id, Chunks) for kind in listed}
        return Segment(segment_id, files, {kind: each for kind, each in tables.items() if each is not None})

    def _latest(self) -> dict[str, int]:
        latest: dict[str, int] = {}
        with contextlib.suppress(OSError):
            for match in filter(None, map(_TABLE.fullmatch, os.listdir(self.path))):
                latest[match[1]] = max(latest.get(match[1], 0), int(match[2]))
        return latest

    def _listing(self) -> Listing:
        """What the latest commit lists. A damaged table lists nothing."""
        while True:
            latest = self._latest()
            listing = {index: self._read_table(index, latest.get(index, 0)) or {} for index in INDEXES}
            if self._latest() == latest:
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

    def _table(self, index: str, segment_id: str, kind: type[T]) -> T | None:
        """A segment's file, mapped, or None if it is missing or damaged."""
        buffer = self._open(index, segment_id)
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

    def altered(self) -> dict[str, bool]:
        """The segments with a file that is no longer the one we mapped, and whether it was written to."""
        found: dict[str, bool] = {}
        for name, identity in list(self._mapped.items()):
            now: tuple[int, ...]
            try:
                now = _identity(os.stat(f"{self.path}/{name}"))
            except OSError:
                now = (-1,)
            if now != identity:
                self._mapped.pop(name, None)
                # A file that is removed or replaced leaves our mapping as it was.
                segment_id = Path(name).stem.partition("_")[2]
                found[segment_id] = found.get(segment_id) or now[0] == identity[0]
        return found

    def commit(self, segments: Sequence[LiveSegment]) -> list[Segment]:
        """Makes these segments the index, and returns those that it has moved to mappings.

        Raises OSError or BusyError.
        """
        entries = {index: list(_entries(index, segments)) for index in INDEXES}
        listing = {index: _table_of(own) for index, own in entries.items()}
        unsaved = [
            each
            for each, _ in segments
            if not (self._maps(each.files) and all(map(self._maps, each.chunks.values())))
        ]
        if not unsaved and listing == self._sound:
            return []
        self._prepare()
        self._claim()
        mapped = list(map(self._save, unsaved))
        sample = sample_of(chunks for each, _ in segments for chunks in each.chunks.values())
        if sample != (read_regular_file(self.path / SAMPLE, len(sample) + 1) or b""):
            self._write(SAMPLE, sample)
        self._list(entries)
        self._sound = listing
        return mapped

    def _claim(self) -> None:
        # The lock of a folder that was deleted keeps nobody out of the new one.
        with contextlib.suppress(FileNotFoundError):
            if os.stat(self._lock.lock_file).st_ino == self._locked:
                return
        self.close()
        try:
            self._lock.acquire()
        except Timeout:
            raise BusyError from None
        self._locked = os.stat(self._lock.lock_file).st_ino

    def close(self) -> None:
        self._locked = None
        self._lock.release()

    def _save(self, segment: Segment) -> Segment:
        chunks = {kind: self._saved(kind, segment.id, each) for kind, each in segment.chunks.items()}
        return Segment(segment.id, self._saved(FILES, segment.id, segment.files), chunks)

    def _saved(self, index: str, segment_id: str, table: T) -> T:
        if self._maps(table):
            return table
        self._write(file_name(index, segment_id), table.arrays.buffer)
        buffer = self._open(index, segment_id, check=False)
        return table if buffer is None else type(table)(buffer)

    def _list(self, entries: dict[str, list[Any]]) -> None:
        """Writes the tables of contents that differ, and clears away all that they do not list."""
        keep, latest = set(), self._latest()
        for index, own in entries.items():
            generation = latest.get(index, 0)
            if self._read_table(index, generation) != _table_of(own):
                generation += 1
                storage = RamStorage()
                TOC(schema_of(index), own, generation).write(storage, index)
                [(name, table)] = storage.files.items()
                self._write(name, seal([table]))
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
