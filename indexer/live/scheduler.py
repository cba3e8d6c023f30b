"""Deciding what background work is due: building, reading hot files, parsing, merging and saving.

A task runs in a shared thread on immutable input, and posts its results to the writer. Each lane
runs one task of a folder at a time, so that quick work never queues behind slow work.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.live import merging
from indexer.live.analysing import QUICK_WORK, Analyst, work_of
from indexer.live.backlog import Batch
from indexer.live.building import add_trigrams, cost_of, read_segments
from indexer.live.catalog import raw_segment
from indexer.live.demand import Demand
from indexer.live.reconciler import Reconciler
from indexer.live.runtime import Lane, Runtime
from indexer.live.workers import ClosedError
from indexer.sources.worktree.reading import read_record
from indexer.store.chunks import Chunks
from indexer.store.folder import BusyError
from indexer.store.segment import LiveSegment, Segment
from kartoteka.pool import Job

log = logging.getLogger(__name__)

Parse = tuple[Segment, ChunkKind]

# Two, so that the workers have the next segment's batches while one's last batch and its merge run.
_BULK_LANES: tuple[Lane, ...] = ("parse", "next parse")
_PARSE_LANES: tuple[Lane, ...] = (*_BULK_LANES, "quick parse")

_QUIET_SECONDS = 0.5  # after the last change, before merging and saving
_CROWDED_QUIET_SECONDS = 10.0  # among many roots, one or another has always just paused
_LONGEST_UNSAVED_SECONDS = 30.0
_MOST_RAW_SEGMENTS = 16
_FEW_FILES = 50
RETRY_SECONDS = 5.0
_YIELD_SECONDS = 0.1
# A file that failed its worker is tried again after this long, then after twice as long, and so on.
_FIRST_REPARSE_SECONDS, _LAST_REPARSE_SECONDS = 15.0, 3600.0


class Failure(NamedTuple):
    error: Exception
    retry_at: float


class Scheduler:
    """Its methods run on the writer's turn. Only the bodies of tasks do not."""

    def __init__(
        self,
        disk: Reconciler,
        runtime: Runtime,
        post: Callable[[Job], None],
        release: Job,
        kinds: Iterable[ChunkKind],
    ) -> None:
        self._disk, self._catalog, self._backlog, self._folder = disk, disk.catalog, disk.backlog, disk.folder
        self._runtime, self._workers, self._post, self._release = runtime, runtime.workers, post, release
        self._quiet_seconds = _CROWDED_QUIET_SECONDS if runtime.is_crowded else _QUIET_SECONDS
        self.is_closed = False  # its tasks then stop at their next result
        self.kinds = set(kinds)  # the chunks that are built without being waited for
        self.demands: list[Demand] = []
        self.loaded = False  # whether the saved index has covered what it can
        self.failures: dict[Lane, Failure] = {}
        self.unsaved_reason: str | None = None
        self.share_done = 0.0  # of the bulk work under way, from 0 to 1
        self._running: dict[Lane, set[str]] = {}  # with the segments that each reads
        self._tasks: dict[Lane, Job] = {}  # of those lanes; each may still wait for its turn
        self._is_awaited = False  # whether a call waits for chunks
        self._building: Batch = {}
        self._scanned: list[str] = []  # the segments that a build has read, and that wait for trigrams
        self._saved_version, self._unsaved_since, self._save_now = -1, math.inf, False
        self._reparse_at, self._reparse_pause = 0.0, _FIRST_REPARSE_SECONDS

    def read(self) -> None:
        """Brings the text up to date, or starts to."""
        if not self.loaded and self._is_free("store"):
            self._start("store", self._load())
        if self.loaded:
            self._backlog.cool()
            self._read_backlog()
            self._retry_failed_files()

    def run(self, *, flush: bool) -> float:
        """Starts what else is due, and returns when to look again. `flush` waits for no pause."""
        now = time.monotonic()
        if self.loaded:
            self._index(flush)
            self._parse()
            self._tidy(flush)
        self._is_awaited = any(demand.lacking() for demand in self.demands)
        for lane, task in self._tasks.items() if self.demands else ():
            self._runtime.hasten(lane, task)
        # What has not been started again by its time is no longer needed.
        self.failures = {
            lane: each for lane, each in self.failures.items() if each.retry_at > now or lane in self._running
        }
        quiet_at = self._disk.changed_at + self._quiet_seconds
        times = [quiet_at, self._reparse_at, *(failure.retry_at for failure in self.failures.values())]
        return min([self._backlog.cools_at, *(each for each in times if each > now)])

    def admit(self, demand: Demand) -> None:
        """A call that has just come need not sit out the pause after a failure."""
        demand.tick = self._backlog.tick
        self.kinds.update(demand.kinds)
        self.demands.append(demand)
        for lane in _PARSE_LANES if demand.kinds else ():
            self.failures.pop(lane, None)

    def obstacle(self, demand: Demand) -> Exception | None:
        """The failure of the work that a call waits for."""
        if not (stopped := self.failures.keys() - self._running.keys()):
            return None
        text = {"hot" if path in self._backlog.hot else "build" for path in demand.awaited(self._backlog)}
        lanes = _PARSE_LANES if demand.views is not None else text if self.loaded else {"store"}
        return next((self.failures[lane].error for lane in stopped if lane in lanes), None)

    def end(self) -> None:
        """A task that was cut short holds its segments."""
        self.loaded = False
        self._tasks.clear()

    def begin_flush(self) -> None:
        self._saved_version = -1
        self.failures.pop("store", None)

    @property
    def is_flushed(self) -> bool:
        return not self.loaded or self._running.keys().isdisjoint(("trigrams", "merge", "store"))

    @property
    def is_building(self) -> bool:
        """The chunks of a few edited files are made on demand, so only larger arrears count."""
        if not self.loaded or self._backlog.has_cold or self._scanned:
            return True
        return sum(work_of(*each) for each in self._lacking(self._cold())) > QUICK_WORK

    def _is_free(self, lane: Lane) -> bool:
        failure = self.failures.get(lane)
        return lane not in self._running and (failure is None or failure.retry_at <= time.monotonic())

    def _start(self, lane: Lane, task: Iterator[Job], reads: Iterable[Segment] = ()) -> None:
        """The task yields what the writer is to do with its results."""

        def work() -> None:
            try:
                while self._runtime.is_early(lane) and not (self.is_closed or self._is_awaited):
                    time.sleep(_YIELD_SECONDS)
                while not self.is_closed and (job := next(task, None)):
                    self._post(job)
                self._post(partial(self._end, lane, None))
            except Exception as error:
                if not isinstance(error, ClosedError | BusyError):
                    log.exception("Indexing failed")
                self._post(partial(self._end, lane, error.with_traceback(None)))

        self._runtime.start(lane, work)
        self._tasks[lane] = work
        self._running[lane] = {segment.id for segment in reads}

    def _end(self, lane: Lane, error: Exception | None) -> None:
        del self._running[lane], self._tasks[lane]
        self.failures.pop(lane, None)
        if lane == "build":
            self._building = {}
        if error:
            self.failures[lane] = Failure(error, time.monotonic() + RETRY_SECONDS)

    def _load(self) -> Iterator[Job]:
        def adopt(saved: list[LiveSegment]) -> None:
            for each in saved:
                self._disk.adopt(each)
            self.loaded = True

        yield partial(adopt, self._folder.load())

    def _read_backlog(self) -> None:
        backlog = self._backlog
        unclaimed = self._unclaimed()
        # Hundreds of small roots, each read on the spot, would fill the heap and hold the GIL.
        is_first = self._runtime.is_crowded and not self._catalog.segments
        if unclaimed and not (is_first and len(unclaimed) > _FEW_FILES):
            self._disk.read_if_few(unclaimed)
        if unclaimed and self._is_free("build") and (rest := self._unclaimed()):
            self._start("build", self._build(rest, backlog.tick))
            self._building, self.share_done = rest, 0.0
        if backlog.hot and self._is_free("hot"):
            wanted = {path for each in self.demands for path in each.awaited(backlog) if path in backlog.hot}
            if wanted:
                self._start(
                    "hot", self._read_hot({path: backlog.changes[path] for path in wanted}, backlog.tick)
                )

    def _unclaimed(self) -> Batch:
        """The changes that are due to be read, and that no task is reading."""
        changes, hot, building = self._backlog.changes.items(), self._backlog.hot, self._building
        return {
            path: change for path, change in changes if path not in hot and building.get(path) is not change
        }

    def _build(self, batch: Batch, tick: int) -> Iterator[Job]:
        total = cost_of(batch.values())

        def add(segment: Segment) -> None:
            self._disk.add_built(segment, batch, tick)
            self.share_done += cost_of(map(batch.__getitem__, segment.files.paths)) / total
            self._scanned.append(segment.id)

        root, selection = str(self._disk.root), self._disk.selection
        for segment in read_segments(root, selection, batch, self._workers, self._folder.path):
            yield partial(add, segment)

    def _index(self, flush: bool) -> None:
        """Reading comes first, since calls wait for it."""
        segments = self._catalog.segments
        self._scanned = [each for each in self._scanned if each in segments and segments[each].segment.is_raw]
        if self._scanned and self._is_free("trigrams") and (flush or "build" not in self._running):
            self._start(
                "trigrams", self._add_trigrams(deque(segments[each].segment for each in self._scanned))
            )

    def _add_trigrams(self, raw: deque[Segment]) -> Iterator[Job]:
        def add(segment: Segment) -> None:
            self._catalog.update(segment)
            self._save_now = True  # which moves it from the heap to a mapping

        # None is held here once it is done, so that its file can go.
        for segment in add_trigrams((raw.popleft() for _ in range(len(raw))), self._workers):
            yield partial(add, segment)

    def _read_hot(self, batch: Batch, tick: int) -> Iterator[Job]:
        for path, (found, _) in batch.items():
            segment = raw_segment([read_record(str(self._disk.root), path, found, self._disk.selection)])
            yield partial(self._disk.add_built, segment, batch, tick)

    def _cold(self) -> list[LiveSegment]:
        """The segments that are worth indexing: all but the raw ones of hot files."""
        hot = self._backlog.hot
        return [
            each
            for each in self._catalog.segments.values()
            if not (each.segment.is_raw and hot.issuperset(each.segment.files.paths))
        ]

    def _idle(self) -> list[LiveSegment]:
        """The cold segments that no task reads and no call waits for."""
        awaited = {segment.id for demand in self.demands for segment, _ in demand.lacking()}
        busy = awaited.union(self._scanned, *self._running.values())
        return [each for each in self._cold() if each.segment.id not in busy]

    def _lacking(self, segments: Sequence[LiveSegment]) -> list[Parse]:
        """Documents first, as they are few."""
        kinds = [kind for kind in CHUNK_KINDS if kind in self.kinds]
        return [(segment, kind) for kind in kinds for segment, _ in segments if kind not in segment.chunks]

    def _parse(self) -> None:
        awaited = list(dict.fromkeys(each for demand in self.demands for each in demand.lacking()))
        for segment, kind in awaited:
            if not work_of(segment, kind):
                self._attach(segment.id, kind, Analyst(self._workers).add_chunks(segment, kind))
        awaited = [each for each in awaited if work_of(*each)]
        quick = [each for each in awaited if work_of(*each) <= QUICK_WORK]
        if quick and self._is_free("quick parse"):
            self._start("quick parse", self._add_chunks(quick, 0), (segment for segment, _ in quick))
        for lane in filter(self._is_free, _BULK_LANES):
            if due := self._next_bulk([each for each in awaited if each not in quick]):
                total = sum(each.live_bytes for each in self._catalog.segments.values()) + 1
                left = sum(each.live_bytes for each in self._cold() if due[1] not in each.segment.chunks)
                self.share_done = max(0.0, 1 - left / total)
                self._start(lane, self._add_chunks([due], 1 / total), [due[0]])

    def _next_bulk(self, awaited: list[Parse]) -> Parse | None:
        """Unless a call waits for it, parsing follows building, and a raw segment waits to be merged."""
        begun = {each for lane in _BULK_LANES for each in self._running.get(lane, ())}
        idle = [each for each in self._idle() if not each.segment.is_raw]
        due = awaited or ([] if self._backlog.has_cold or self._scanned else self._lacking(idle))
        return next((each for each in due if each[0].id not in begun), None)

    def _add_chunks(self, due: list[Parse], share_a_byte: float) -> Iterator[Job]:
        def advance(work: int) -> None:
            self.share_done = min(1.0, self.share_done + work * share_a_byte)

        for segment, kind in due:
            chunks = Analyst(self._workers, self._folder).add_chunks(
                segment, kind, lambda n: self._post(partial(advance, n))
            )
            yield partial(self._attach, segment.id, kind, chunks)

    def _attach(self, segment_id: str, kind: ChunkKind, chunks: Chunks) -> None:
        if held := self._catalog.segments.get(segment_id):
            self._catalog.update(held.segment.with_chunks(kind, chunks))
            self._save_now |= not held.segment.is_raw
        if chunks.failed.any():
            self._reparse_at = max(self._reparse_at, time.monotonic() + self._reparse_pause)
        for demand in self.demands:
            demand.attach(segment_id, kind, chunks)

    def _retry_failed_files(self) -> None:
        """In a raw segment again they lack their chunks. A new process does this at once."""
        if time.monotonic() < self._reparse_at:
            return
        records = [
            segment.files.record(number)
            for segment, live in self._catalog.segments.values()
            for chunks in segment.chunks.values()
            for number in np.flatnonzero(live & chunks.failed).tolist()
        ]
        if records:
            self._disk.add_raw(records)
            self._reparse_pause = min(2 * self._reparse_pause, _LAST_REPARSE_SECONDS)
        elif time.monotonic() > self._reparse_at + _LAST_REPARSE_SECONDS:
            self._reparse_pause = _FIRST_REPARSE_SECONDS

    def _tidy(self, flush: bool) -> None:
        now, unsaved = time.monotonic(), self._catalog.version != self._saved_version
        self._unsaved_since = min(self._unsaved_since, now) if unsaved else math.inf
        overdue = now - self._unsaved_since >= _LONGEST_UNSAVED_SECONDS
        due = flush or overdue or now >= self._disk.changed_at + self._quiet_seconds
        idle = self._idle()
        crowded = sum(each.segment.is_raw for each in idle) > _MOST_RAW_SEGMENTS
        if (due or crowded) and self._is_free("merge") and (group := merging.choose(idle)):
            self._start("merge", self._merge(group, overdue), (each.segment for each in group))
        if unsaved and self._is_free("store") and (self._save_now or (due and "merge" not in self._running)):
            indexed = [each for each in self._catalog.segments.values() if not each.segment.is_raw]
            self._start("store", self._save(indexed, self._catalog.version))
            self._save_now, self._unsaved_since = False, math.inf

    def _merge(self, group: list[LiveSegment], then_save: bool) -> Iterator[Job]:
        def add(merged: Segment) -> None:
            self._disk.poll()  # drops a source that was damaged while we copied from it
            current = (self._catalog.segments.get(each.segment.id) for each in group)
            paths = [each.segment.files.paths[n] for each in current if each for n in each.numbers]
            self._catalog.add(merged, [merged.files.numbers[path] for path in paths])
            self._save_now |= then_save

        yield partial(add, merging.merge(group, str(self._disk.root), self._disk.selection, self._workers))

    def _save(self, segments: list[LiveSegment], version: int) -> Iterator[Job]:
        """If the disk refuses we go on from memory, and try again after the next change."""

        def note(mapped: list[Segment], reason: str | None) -> None:
            self._saved_version, self.unsaved_reason = version, reason
            for segment in mapped:
                self._catalog.update(segment)

        try:
            mapped = self._commit(segments)
        except OSError as error:
            yield partial(note, [], error.strerror or str(error))
        else:
            yield partial(note, mapped, None)
            if mapped:
                segments.clear()
                yield self._release

    def _commit(self, segments: list[LiveSegment]) -> list[Segment]:
        try:
            return self._folder.commit(segments)
        finally:
            if self.is_closed:  # it may have taken the lock after the writer gave that up
                self._folder.close()
