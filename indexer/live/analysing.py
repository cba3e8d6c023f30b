"""Giving segments their chunks. Parsing runs in workers, so a bad file costs only its own chunks."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import xxhash

from indexer.analysis.analyse import analyse, is_analysed
from indexer.analysis.model import Analysis, ChunkKind
from indexer.errors import KartotekaError
from indexer.live.workers import NoWorkerError, WorkerError, Workers
from indexer.sources.worktree.reading import Original
from indexer.store.arrays import Array
from indexer.store.chunks import Chunks, build_chunks, merge_chunks
from indexer.store.files import Files
from indexer.store.segment import Segment, file_name
from indexer.store.siblings import borrowed
from indexer.store.snapshot import File
from indexer.text.formats import HEAD_BYTES

if TYPE_CHECKING:  # workers import this module, and need no Whoosh
    from indexer.store.folder import IndexFolder

FileText = tuple[int, str, bytes | Original]  # a file's number, path and content

# Work is counted in bytes of text, and each file costs as much as this many more.
_FILE_WORK = 1024
_ORIGINAL_WORK = 8  # for each byte of a binary document, whose text is compressed
# Each word is looked up once a batch, so larger ones cost less.
_LEAST_BATCH_WORK, _MOST_BATCH_WORK = 128 * 1024, 3 * 1024 * 1024
_BATCHES_A_WORKER = 5
QUICK_WORK = 2 * 1024 * 1024  # done in about a second

# A parser manages megabytes a second; one that needs this long has hung.
_BASE_SECONDS = 20.0
_UNPACKING_SECONDS = 120.0  # a small binary document may hold thousands of pages
_SECONDS_PER_BYTE = 5e-6

_MOST_KNOWN = 2048
_known_work: dict[tuple[str, ChunkKind], Array] = {}


def work_of(segment: Segment, kind: ChunkKind) -> int:
    """What parsing a segment costs. 0 if it has no file of this kind."""
    return int(_work_by_file(segment, kind).sum())


class Analyst:
    def __init__(self, workers: Workers, folder: "IndexFolder | None" = None) -> None:
        """With a folder, it takes what it can from that one's siblings."""
        self._workers, self._folder = workers, folder

    def add_chunks(
        self, segment: Segment, kind: ChunkKind, advance: Callable[[int], None] = lambda _: None
    ) -> Chunks:
        """Covers dead files too: another process may share the segment and hold them live."""
        name, count = file_name(kind, segment.id), len(segment.files)
        if not (work := work_of(segment, kind)):
            return Chunks(build_chunks(name, {}, count))
        left = _work_by_file(segment, kind).copy()
        tables = (shared := self._borrowed(segment, kind, left)).copy()
        for _, renumbered in shared:
            left[renumbered[renumbered >= 0]] = 0
        advance(work - int(left.sum()))
        parse = partial(self._parse, partial(_build, name, kind, count), work <= QUICK_WORK)
        for parsed in self._workers.each(parse, self._batches(segment, np.flatnonzero(left).tolist())):
            for batch, table in parsed:
                numbers = np.arange(count)
                tables.append((table, np.where(np.isin(numbers, [text[0] for text in batch]), numbers, -1)))
                advance(_work(batch))
        if len(tables) == 1 and not shared:
            return Chunks(tables[0][0])
        return Chunks(
            self._workers.run_anywhere(merge_chunks, name, tables, count, urgent=work <= QUICK_WORK)
        )

    def _borrowed(self, segment: Segment, kind: ChunkKind, work: Array) -> list[tuple[bytes, Array]]:
        if not (self._folder and self._folder.borrows):
            return []
        fingerprints = np.fromiter(map(_fingerprint, segment.files.paths, segment.files.digests), np.uint64)
        return list(borrowed(self._folder.path, kind, fingerprints, work))

    def structures(self, kind: ChunkKind, files: Sequence[File]) -> list[bytes]:
        """Parses files whose segment has no chunks yet, for as long as the call's deadline allows."""
        missing = defaultdict(list)
        for view, number in files:
            if number not in view.segment.derived(_parsed, kind) and _is_wanted(kind, view.files, number):
                missing[view.segment].append(number)
        batches = (
            (each, batch) for each, numbers in missing.items() for batch in self._batches(each, numbers)
        )
        for _ in self._workers.each(lambda job: self._parse_early(kind, *job), batches):
            pass
        return [view.segment.derived(_parsed, kind).get(number, b"") for view, number in files]

    def _batches(self, segment: Segment, numbers: list[int]) -> Iterator[list[FileText]]:
        """Little work is cut finer, so that every worker has a share."""
        share = int(segment.files.sizes[numbers].sum()) // (_BATCHES_A_WORKER * self._workers.count)
        return _batches(segment, numbers, min(_MOST_BATCH_WORK, max(_LEAST_BATCH_WORK, share)))

    def _parse_early(self, kind: ChunkKind, segment: Segment, batch: list[FileText]) -> None:
        """Its result is kept even if the call has stopped waiting, so the next call goes on from there."""
        job = partial(_build, "", kind, len(segment.files))
        for own, table in self._parse(job, _work(batch) <= QUICK_WORK, batch):
            structures = Chunks(table).structures
            segment.derived(_parsed, kind).update((number, structures[number]) for number, _, _ in own)

    def _parse(
        self, job: Callable[..., bytes], urgent: bool, batch: list[FileText]
    ) -> list[tuple[list[FileText], bytes]]:
        """The job's result for each piece of the batch. A file that fails its worker is marked as failed."""
        base = _BASE_SECONDS if all(isinstance(each, bytes) for _, _, each in batch) else _UNPACKING_SECONDS
        run = partial(self._workers.run, job, timeout=base + _SECONDS_PER_BYTE * _work(batch))
        try:
            return [(batch, run(batch, True, urgent=urgent))]
        except NoWorkerError as error:
            raise KartotekaError(
                "unavailable",
                f"Files cannot be parsed now: {error}. If it lasts, restart the engine (`kartoteka stop`).",
            ) from error
        except WorkerError:
            if len(batch) == 1:
                with contextlib.suppress(WorkerError):
                    return [(batch, run(batch, False, urgent=urgent))]
                return [(batch, job([(*batch[0][:2], b"")], False))]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [parsed for half in halves for parsed in self._parse(job, urgent, half)]


def _work_by_file(segment: Segment, kind: ChunkKind) -> Array:
    """0 for a file that is not of this kind. It is kept by id, since each new table makes a new `Segment`."""
    if (work := _known_work.get((segment.id, kind))) is None:
        if len(_known_work) >= _MOST_KNOWN:
            _known_work.clear()
        work = _known_work[segment.id, kind] = _weigh(segment.files, kind)
    return work


def _weigh(files: Files, kind: ChunkKind) -> Array:
    sizes = np.where(
        files.original_sizes, _ORIGINAL_WORK * files.original_sizes.astype(np.int64), files.sizes
    )
    numbers = [number for number in np.flatnonzero(sizes).tolist() if _is_wanted(kind, files, number)]
    work = np.zeros(len(files), np.int64)
    work[numbers] = sizes[numbers] + _FILE_WORK
    return work


def _fingerprint(path: str, digest: int) -> int:
    return xxhash.xxh3_64_intdigest(os.fsencode(path), digest)


def _is_wanted(kind: ChunkKind, files: Files, number: int) -> bool:
    return is_analysed(kind, files.paths[number], files.head_of(number, HEAD_BYTES), int(files.sizes[number]))


def _parsed(segment: Segment, kind: ChunkKind) -> dict[int, bytes]:
    """The structures that calls have needed so far. They go when the segment gains its chunks."""
    return {}


def _work(batch: list[FileText]) -> int:
    sizes = (len(each) if isinstance(each, bytes) else _ORIGINAL_WORK * each.size for _, _, each in batch)
    return sum(sizes) + _FILE_WORK * len(batch)


def _batches(segment: Segment, numbers: Iterable[int], size: int) -> Iterator[list[FileText]]:
    files = segment.files
    batch: list[FileText] = []
    work = 0
    for number in numbers:
        batch.append((number, files.paths[number], files.original(number) or files.text_of(number)))
        work += _work(batch[-1:])
        if work >= size:
            yield batch
            batch, work = [], 0
    if batch:
        yield batch


def _build(name: str, kind: ChunkKind, count: int, batch: list[FileText], parse: bool) -> bytes:
    return build_chunks(name, {n: _analyse(kind, path, content, parse) for n, path, content in batch}, count)


def _analyse(kind: ChunkKind, path: str, content: bytes | Original, parse: bool) -> Analysis:
    """A binary document that has changed since it was recorded fails. Its next record is on the way."""
    data = content if isinstance(content, bytes) else content.read() if parse else None
    if data is None:
        return Analysis([], set(), b"", failed=True)
    found = analyse(kind, path, data, parse=parse)
    if not parse:
        return found._replace(failed=True)
    return found._replace(fingerprint=_fingerprint(path, xxhash.xxh3_64_intdigest(data)))
