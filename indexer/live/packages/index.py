"""The segments of one package's content, and the folder that every project with that content shares."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import xxhash

from indexer.analysis.model import ChunkKind
from indexer.errors import KartotekaError
from indexer.live.analysing import Analyst
from indexer.live.packages.referencing import documents_of
from indexer.live.workers import Workers
from indexer.live.workspace import OF_A_PACKAGE
from indexer.sources.packages.copies import Layer, documenting, layers_of
from indexer.sources.worktree.reading import FileRecord
from indexer.sources.worktree.tiers import GENERATED, SOURCE, TESTS
from indexer.store.files import Files, build_files
from indexer.store.folder import BusyError, IndexFolder
from indexer.store.location import index_path
from indexer.store.segment import FILES, MAX_BYTES, MAX_FILES, LiveSegment, Segment, file_name
from indexer.store.snapshot import SegmentView, Snapshot
from indexer.text.formats import is_document

R = TypeVar("R")

PACKAGE_FORMAT = 3
"""Raise it whenever the choice of a package's source, or the reference that is made of it, changes."""

UNUSED_DAYS = 30
_INLINE_BYTES = 8 * 2**20  # up to here, building takes less time than starting a worker
_AHEAD_BYTES = 16 * 2**20
_TIERS: dict[Layer, int] = {"source": SOURCE, "declarations": SOURCE, "tests": TESTS, "copies": GENERATED}
_RANKED = {"code": ("source",), "docs": ("source", "declarations")}


def digest_of(records: Sequence[FileRecord]) -> str:
    return xxhash.xxh3_128_hexdigest(ascii([(r.path, r.skip, r.digest, r.guessed) for r in records]).encode())


@dataclass(frozen=True)
class Means:
    """What all of an engine's packages share."""

    cache: Path
    workers: Workers
    tasks: Executor


class PackageIndex:
    """Any thread may use it. Only what a call needs is parsed, which is mostly its source alone."""

    def __init__(self, name: str, records: Sequence[FileRecord], means: Means, *, saved: bool) -> None:
        self._means, self._digest = means, digest_of(records)
        self._folder = self._open_folder(name) if saved else None
        self._is_damaged = self._is_ahead = False
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._parses: dict[tuple[str, ChunkKind], Future[None]] = {}
        self._snapshots: dict[tuple[ChunkKind, bool, bool], Snapshot] = {}
        stored = {each.id: each for each, _ in (self._folder.load() if self._folder else ())}
        groups = {f"{self._digest[:12]}{n:04x}": group for n, group in enumerate(_groups(records))}
        self._layers = {key: layer for key, (layer, _) in groups.items()}
        self._segments = {key: stored.get(key) or self._build(key, *group) for key, group in groups.items()}
        told = [each for layer, own in groups.values() if layer in _RANKED["docs"] for each in own]
        self._documenting = documenting(told)
        self._save()

    def _open_folder(self, name: str) -> IndexFolder | None:
        cache = self._means.cache
        path = index_path(cache, Path(name.replace("/", "_")), self._digest, PACKAGE_FORMAT)
        with suppress(OSError, KartotekaError):  # it is kept in memory then
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder = IndexFolder(path, cache)
            os.utime(path)
            for other in cache.iterdir():
                if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                    shutil.rmtree(other, ignore_errors=True)
            return folder
        return None

    def _build(self, segment_id: str, layer: Layer, records: list[FileRecord]) -> Segment:
        name = file_name(FILES, segment_id)
        if sum(len(each.text) for each in records) <= _INLINE_BYTES:
            return Segment(segment_id, Files(_packed(name, records, layer)))
        return Segment(segment_id, Files(self._means.workers.run_anywhere(_packed, name, records, layer)))

    @property
    def is_damaged(self) -> bool:
        """Whether a file that it has mapped was written to. It stays so."""
        self._is_damaged |= self._folder is not None and any(self._folder.altered().values())
        return self._is_damaged

    def snapshot(
        self, kind: ChunkKind = "code", *, whole: bool = False, documents_only: bool = False
    ) -> Snapshot:
        """It has one kind of chunks, since only in ranking documents may a source file seem to be one."""

        def view(segment: Segment) -> SegmentView:
            if segment.chunks.keys() - {kind}:
                own = {kind: segment.chunks[kind]} if kind in segment.chunks else {}
                segment = Segment(segment.id, segment.files, own)
            known = [not documents_only or is_document(path) for path in segment.files.paths]
            return SegmentView(segment, np.array(known), OF_A_PACKAGE)

        with self._lock:
            if (key := (kind, whole, documents_only)) not in self._snapshots:
                views = list(map(view, self._chosen(kind, whole)))
                self._snapshots[key] = Snapshot(views, [], Analyst(self._means.workers).structures)
            return self._snapshots[key]

    def _chosen(self, kind: ChunkKind, whole: bool) -> list[Segment]:
        ranked = [each for key, each in self._segments.items() if self._layers[key] in _RANKED[kind]]
        return list(self._segments.values()) if whole or not ranked else ranked

    def parse(
        self, kind: ChunkKind, *, whole: bool = False, workers: Workers | None = None
    ) -> list[Future[None]]:
        """Starts what is not under way. A parse that failed is tried again."""
        with self._lock:
            keys = [(each.id, kind) for each in self._chosen(kind, whole) if kind not in each.chunks]
            for key in keys:
                if key not in self._parses or self._parses[key].done():
                    self._parses[key] = self._means.tasks.submit(
                        self._parse, *key, workers or self._means.workers
                    )
            return [self._parses[key] for key in keys]

    def parse_ahead(self) -> None:
        """Once, and only if it is soon done."""
        was_asked, self._is_ahead = self._is_ahead, True
        if (
            not was_asked
            and sum(each.files.offsets[-1] for each in self._chosen("code", False)) <= _AHEAD_BYTES
        ):
            self.parse("code", workers=_Unhurried(self._means.workers))

    def _parse(self, segment_id: str, kind: ChunkKind, workers: Workers) -> None:
        segment = self._segments[segment_id]
        if kind == "docs":
            chunks = documents_of(segment, self._documenting, workers)
        else:
            chunks = Analyst(workers).add_chunks(segment, kind)
        with self._saving, self._lock:
            self._segments[segment_id] = self._segments[segment_id].with_chunks(kind, chunks)
            self._snapshots = {key: each for key, each in self._snapshots.items() if key[0] != kind}
        if not chunks.failed.any():
            self._save()

    def _save(self) -> None:
        """The folder's lock is held only meanwhile, so that any process can add to what another began."""
        with self._saving, suppress(OSError, BusyError):
            if folder := self._folder:
                live = [
                    LiveSegment(each, np.ones(len(each.files), np.bool_)) for each in self._segments.values()
                ]
                try:
                    mapped = folder.commit(live)
                finally:
                    folder.close()
                with self._lock:
                    self._segments |= {each.id: each for each in mapped}


class _Unhurried(Workers):
    """The same workers, for what no call waits for."""

    def __init__(self, pool: Workers) -> None:
        self._pool, self.count = pool, pool.count

    def run(self, function: Callable[..., R], *args: object, timeout: float = 600, urgent: bool = False) -> R:
        return self._pool.run(function, *args, timeout=timeout)


def _packed(name: str, records: list[FileRecord], layer: Layer) -> bytes:
    return build_files(name, records, tier=_TIERS[layer])


def _groups(records: Sequence[FileRecord]) -> Iterator[tuple[Layer, list[FileRecord]]]:
    """Each is of one layer and fits a segment. Nothing in them tells where the files lay."""
    layers = layers_of(records)
    for layer in _TIERS:
        group, size = list[FileRecord](), 0
        for each in (record for record, own in zip(records, layers, strict=True) if own == layer):
            if group and (size + len(each.text) > MAX_BYTES or len(group) == MAX_FILES):
                yield layer, group
                group, size = [], 0
            group.append(each._replace(stamp=0, inode=0, linked=False, original=None))
            size += len(each.text)
        yield from [(layer, group)] if group else ()
