"""The index on disk: a private folder of segment files and Whoosh tables of contents.

Every file ends with a checksum and is renamed into place, so nothing needs fsync: a torn file is
noticed, and built again. Files are written and removed only under the write lock.
"""

import contextlib
import mmap
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock
from whoosh.filedb.filestore import RamStorage
from whoosh.index import TOC

from indexer.analysis.model import CHUNK_KINDS
from indexer.errors import KartotekaError
from indexer.store.arrays import Arrays, Buffer, DamagedError, Mask, check_seal, seal
from indexer.store.chunks import Chunks
from indexer.store.codec import listed_segment, schema_of
from indexer.store.files import Files
from indexer.store.location import ROOT_NOTE
from indexer.store.segment import FILES, Holding, file_name
from kartoteka.system import file_identity

INDEXES = (*CHUNK_KINDS, FILES)
_TABLE = re.compile(r"_([a-z]+)_(\d+)\.toc")
_OURS = re.compile(r"_[a-z]+_\d+\.toc|[a-z]+_[0-9a-f]+\.arr|.+\.tmp")

Listing = dict[str, dict[str, set[int]]]
"""For each index, its segments and their deleted documents."""


class IndexFolder:
    def __init__(self, path: Path, root: Path) -> None:
        self.path = path
        self._root = root
        self._mapped: dict[str, tuple[int, ...]] = {}
        try:
            self.prepare()
        except OSError as error:
            raise KartotekaError(
                "unavailable",
                f"Cannot write the index to {path}: {error.strerror or error}. "
                "Choose a writable folder with --index-dir or KARTOTEKA_INDEX_DIR.",
            ) from error

    def prepare(self) -> None:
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

    def lock(self, name: str) -> BaseFileLock:
        """A lock across processes that ends with its holder."""
        return FileLock(self.path / f"{name}.lock")

    def generations(self) -> dict[str, int]:
        latest: dict[str, int] = {}
        with contextlib.suppress(OSError):
            for match in filter(None, map(_TABLE.fullmatch, os.listdir(self.path))):
                latest[match[1]] = max(latest.get(match[1], 0), int(match[2]))
        return latest

    def listing(self) -> Listing:
        """What the latest commit lists. A damaged table lists nothing."""
        while True:
            generations = self.generations()
            listing = {index: self._read_table(index, generations.get(index, 0)) or {} for index in INDEXES}
            if generations == self.generations():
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

    def open(self, index: str, segment_id: str, *, check: bool = True) -> Buffer | None:
        """Maps a segment file, or gives None if it is missing or damaged."""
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

    def commit(self, holdings: Sequence[Holding]) -> None:
        """Makes these segments the index, and clears away all else. The caller holds the write lock."""
        generations = self.generations()
        keep = set()
        for index in INDEXES:
            entries = []
            for holding in holdings:
                if (dead := self._save(index, holding)) is not None:
                    deleted = set(np.flatnonzero(dead).tolist())
                    entries.append(listed_segment(index, holding.segment.id, len(dead), deleted))
                    keep.add(file_name(index, holding.segment.id))
            generation = generations.get(index, 0)
            if self._read_table(index, generation) != _table_of(entries):
                generation += 1
                storage = RamStorage()
                TOC(schema_of(index), entries, generation).write(storage, index)
                [(name, table)] = storage.files.items()
                self._write(name, seal([table]))
            keep.add(f"_{index}_{generation}.toc")
        self._remove(name for name in os.listdir(self.path) if name not in keep and _OURS.fullmatch(name))

    def _save(self, index: str, holding: Holding) -> Mask | None:
        """Writes one of a segment's files unless it is there, and tells which of its documents are dead."""
        segment, live = holding
        kind = next((kind for kind in CHUNK_KINDS if kind == index), None)
        content = segment.chunks.get(kind) if kind else segment.files
        if content is None:
            return None
        name = file_name(index, segment.id)
        if name not in self._mapped or not (self.path / name).exists():
            # Another process may have saved these chunks first, and may have them mapped.
            if (mapped := self.open(index, segment.id)) is None:
                self._write(name, content.arrays.buffer)
                mapped = self.open(index, segment.id, check=False)
            if mapped is not None and kind:
                content = segment.chunks[kind] = Chunks(mapped)
            elif mapped is not None:
                segment.files = Files(mapped)
        return ~live[content.files] if isinstance(content, Chunks) else ~live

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


def _table_of(segments: Iterable[Any]) -> dict[str, set[int]]:
    return {segment.segid: set(segment.deleted_docs()) for segment in segments}


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, *file_identity(status)
