"""Giving segments their chunks. Parsing runs in workers, so a bad file costs only its own chunks."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from indexer.analysis.analyse import analyse, has_chunks
from indexer.analysis.model import ChunkKind
from indexer.errors import KartotekaError
from indexer.live.workers import NoWorkerError, WorkerError, Workers
from indexer.store.arrays import Array
from indexer.store.chunks import Chunks, build_chunks, merge_chunks
from indexer.store.segment import Segment, file_name
from indexer.store.snapshot import File

Text = tuple[int, str, bytes]  # a file's number, path and text

_BATCH_BYTES = 1024 * 1024
_QUICK_BYTES = 2 * 1024 * 1024  # parsed in about a second
_QUICK_FILES = 4
_CACHED_BYTES = 32 * 1024 * 1024

# A parser manages megabytes a second; one that needs this long has hung.
_BASE_SECONDS = 20.0
_SECONDS_PER_BYTE = 5e-6


class Analyst:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._cache: dict[tuple[ChunkKind, str, int], bytes] = {}

    def add_chunks(
        self,
        segment: Segment,
        kind: ChunkKind,
        *,
        urgent: bool = False,
        advance: Callable[[int], None] | None = None,
    ) -> None:
        """Covers dead files too: another process may share the segment and hold them live."""
        files = segment.files
        name = file_name(kind, segment.id)
        numbers = wanted(segment, kind)
        pieces = []
        texts = ((number, files.paths[number], files.text_of(number)) for number in numbers)
        for batch, packed in self._workers.each(
            partial(self._parse, name, kind, len(files), urgent), _batches(texts)
        ):
            own = np.full(len(files), -1)
            own[[number for number, _, _ in batch]] = [number for number, _, _ in batch]
            pieces += [(buffer, own) for buffer in packed]
            if advance:
                advance(sum(len(text) for _, _, text in batch))
        segment.chunks.setdefault(kind, Chunks(self._join(name, pieces, len(files), urgent)))

    def _join(self, name: str, pieces: list[tuple[bytes, Array]], count: int, urgent: bool) -> bytes:
        if len(pieces) <= 1:
            return pieces[0][0] if pieces else build_chunks(name, {}, count)
        try:
            return self._workers.run(merge_chunks, name, pieces, count, urgent=urgent)
        except WorkerError:
            return merge_chunks(name, pieces, count)

    def _parse(
        self, name: str, kind: ChunkKind, count: int, urgent: bool, batch: list[Text]
    ) -> tuple[list[Text], list[bytes]]:
        return batch, self._surviving(partial(_build, name, kind, count), batch, urgent)

    def _surviving(self, job: Callable[..., bytes], batch: list[Text], urgent: bool) -> list[bytes]:
        """The job's result for the batch. A file that kills or hangs the worker is left unparsed."""
        limit = _BASE_SECONDS + _SECONDS_PER_BYTE * sum(len(text) for _, _, text in batch)
        try:
            return [self._workers.run(job, batch, True, timeout=limit, urgent=urgent)]
        except NoWorkerError as error:
            # No file is at fault, so nothing may be stored as unparsable.
            raise KartotekaError(
                "unavailable", f"Files cannot be parsed now: {error}. If it lasts, restart the server."
            ) from error
        except WorkerError:
            if len(batch) == 1:
                return [job(batch, False)]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [packed for half in halves for packed in self._surviving(job, half, urgent)]

    def structures(self, kind: ChunkKind, files: Sequence[File]) -> list[bytes]:
        """Parses files whose segment has no chunks yet."""
        keys = [(kind, file.view.files.paths[file.number], file.digest) for file in files]
        found = [self._cache.get(key) for key in keys]
        texts = (
            (number, path, file.text())
            for number, (file, (_, path, _)) in enumerate(zip(files, keys, strict=True))
            if found[number] is None and has_chunks(kind, path)
        )
        for batch, packed in self._workers.each(
            partial(self._parse, "", kind, len(files), True), _batches(texts)
        ):
            for chunks in map(Chunks, packed):
                for number, _, _ in batch:
                    found[number] = found[number] or chunks.structures[number]
        with self._lock:
            if sum(map(len, self._cache.values())) > _CACHED_BYTES:
                self._cache.clear()
            self._cache.update(
                (key, value) for key, value in zip(keys, found, strict=True) if value is not None
            )
        return [value or b"" for value in found]


def wanted(segment: Segment, kind: ChunkKind) -> Iterator[int]:
    files = segment.files
    return (
        number for number in np.flatnonzero(files.sizes).tolist() if has_chunks(kind, files.paths[number])
    )


def is_quick(segment: Segment, kind: ChunkKind) -> bool:
    """Whether a query that needs these chunks should parse them itself, and not wait for the background.

    A few files that have just changed always qualify: they may change again before the background
    gets to them.
    """
    files = segment.files
    if files.offsets[-1] <= _QUICK_BYTES or (files.grams is None and len(files) <= _QUICK_FILES):
        return True
    sizes = (files.sizes[number] for number in wanted(segment, kind))
    return all(total <= _QUICK_BYTES for total in accumulate(sizes))


def _batches(texts: Iterator[Text]) -> Iterator[list[Text]]:
    batch: list[Text] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text[2])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _build(name: str, kind: ChunkKind, count: int, batch: list[Text], parse: bool) -> bytes:
    return build_chunks(
        name, {number: analyse(kind, path, text, parse=parse) for number, path, text in batch}, count
    )
