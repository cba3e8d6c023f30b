"""The one owner of an index's changing state. Calls, the watcher and background tasks all post to its queue.

Jobs run one at a time, in a shared thread, and each run of them ends with a step: look at the disk, start
what is due, answer the calls that have what they need.
"""

import logging
import queue
import random
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import NamedTuple, TypeVar

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.live.demand import Covered, Demand
from indexer.live.hints import Watcher
from indexer.live.reconciler import Reconciler
from indexer.live.runtime import Runtime
from indexer.live.scheduler import RETRY_SECONDS, Scheduler
from indexer.live.views import RoleViews
from indexer.sources.library.access import Role
from indexer.store.folder import BusyError
from indexer.store.snapshot import SegmentView
from kartoteka.pool import Job
from kartoteka.system import release_freed_memory

log = logging.getLogger(__name__)

R = TypeVar("R")

Waiting = Callable[[str, float], bool]
"""Told what is awaited and the share of it that is done; returns whether to go on waiting."""

_REST_FACTOR = 10  # following changes that nobody asks about takes at most a tenth of a core
_LEAST_REST_SECONDS = 0.25
_SWEEP_SECONDS = 600.0  # between comparisons with the disk, while queries come
_WAIT_STEP_SECONDS = 0.1
_GIVE_UP_SECONDS = 1.0  # for the writer to finish its step
_HOLD_STEP_SECONDS = 0.05
_MOST_LOOKS = 5  # in one step, if the rules never stop changing
# How long calls on many folders wait for the build of one: since it began, or since the engine did.
_AWAITED_BUILD_SECONDS, _AWAITED_START_SECONDS = 2.0, 10.0
_UNCOVERED = "so some files are not covered yet."
_UNBUILT = f"The index is still being built, {_UNCOVERED}"


class Health(NamedTuple):
    building_since: float | None
    unread_since: float | None  # while changed files wait to be read
    problems: dict[Role, list[str]]


class _Rest(NamedTuple):
    """Views that stay current for as long as the tripwire has this epoch."""

    epoch: object
    views: list[SegmentView]


class Writer:
    def __init__(
        self,
        disk: Reconciler,
        views: dict[Role, RoleViews],
        runtime: Runtime,
        kinds: Iterable[ChunkKind],
        start_watcher: Callable[[Callable[[], None]], Watcher] | None,
        drop_snapshots: Callable[[], None],
    ) -> None:
        """Without `start_watcher` the disk is looked at once, as a command needs."""
        self._disk, self._views, self._start_watcher = disk, views, start_watcher
        self._runtime, self._drop_snapshots = runtime, drop_snapshots
        self._scheduler = Scheduler(disk, runtime, self._post, self._release, kinds)
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._turn = threading.Lock()  # held while jobs run
        self._queued = threading.Lock()  # held from asking for a thread until that has done its run
        self._new: list[Demand] = []
        self._flushes: list[Future[None]] = []
        self._rests: dict[tuple[object, ...], _Rest] = {}
        self._failure: Exception | None = None
        self._rested_at, self._ended = 0.0, threading.Event()
        self.begun = self._closed = self._has_hints = False
        now = time.monotonic()
        self.health = Health(now, now, {role: disk.access.problems(role) for role in views})
        self._step_soon()

    # Any thread may call these.

    def resting(self, role: Role, kinds: Sequence[ChunkKind]) -> list[SegmentView] | None:
        """The views, if nothing has happened up to the last draining of the watchers. No system call."""
        rest, disk = self._rests.get((role, *kinds)), self._disk
        is_same = rest and rest.epoch is disk.watcher.tripwire.epoch
        return rest.views if rest and is_same and time.monotonic() - disk.swept_at <= _SWEEP_SECONDS else None

    def views(self, demand: Demand, waiting: Waiting) -> Covered:
        """The role's views with every finished change applied, unless `waiting` gives up first."""
        if (at_once := self._if_unchanged(demand)) is not None:
            return at_once
        demand.gives_up = self._is_overdue(demand)
        if demand.gives_up and not self.begun:
            return [], _UNBUILT
        self._post(partial(self._new.append, demand))
        # Each wait is a share of the time left, since a call may ask many writers in turn.
        left = Deadline.current().remaining
        while not wait([demand.answer], min(_WAIT_STEP_SECONDS, max(0.01, left() / 50))).done:
            is_over = self._closed or self._is_overdue(demand)
            if is_over or not waiting(f"Indexing {demand.missing}", self._scheduler.share_done):
                self._post(partial(setattr, demand, "gives_up", True))
                # Older views are no substitute: who may see what can have changed since.
                seconds = min(_GIVE_UP_SECONDS, left() / 3) * (self.begun and not self._closed)
                if not wait([demand.answer], seconds).done:
                    return [], _UNBUILT
        return demand.answer.result()

    def _is_overdue(self, demand: Demand) -> bool:
        if not demand.is_one_of_many or (since := self.health.building_since) is None:
            return False
        end = max(since + _AWAITED_BUILD_SECONDS, self._runtime.started + _AWAITED_START_SECONDS)
        return time.monotonic() > end

    def call(self, job: Callable[[], R]) -> R:
        """Runs a job that reads or changes the state, within the deadline of the call."""
        result: Future[R] = Future()

        def run() -> None:
            try:
                result.set_result(job())
            except Exception as error:
                result.set_exception(error)

        self._post(run)
        return self._await(result)

    def parse_ahead(self) -> None:
        """From now on chunks are built before a call needs them."""
        self._post(partial(self._scheduler.kinds.update, CHUNK_KINDS))

    def flush(self) -> None:
        """Returns once what is in memory is saved, as far as that can be done now."""
        flushed: Future[None] = Future()
        if self.begun:
            self._post(self._scheduler.begin_flush)
            self._post(partial(self._flushes.append, flushed))
            self._await(flushed)

    def close(self) -> None:
        self._closed = self._scheduler.is_closed = True
        self._rests = {}
        self._step_soon()

    def await_closed(self, until: float) -> None:
        self._ended.wait(max(0, until - time.monotonic()) * self.begun)

    def _post(self, job: Job) -> None:
        if not self._closed:
            self._jobs.put(job)
            self._ask_for_thread()

    def _step_soon(self) -> None:
        self._jobs.put(lambda: None)
        self._ask_for_thread()

    def _hinted(self) -> None:
        self._has_hints = True
        if not self._queued.locked():  # else that run's end sees to it
            self._runtime.call_by(self._rested_at, self._step_soon)

    def _ask_for_thread(self) -> None:
        if self._queued.acquire(blocking=False):
            try:
                self._runtime.start("step" if self.begun or self._closed else "first walk", self._run)
            except BaseException:
                self._queued.release()
                raise

    def _await(self, result: Future[R]) -> R:
        while not wait([result], _WAIT_STEP_SECONDS).done:
            Deadline.current().check()
            if self._closed:
                raise KartotekaError(
                    "unavailable",
                    "The server is stopping, or a root was just removed. Try again in a moment.",
                )
        return result.result()

    def _if_unchanged(self, demand: Demand) -> Covered | None:
        """The usual call finds no change. It takes an idle writer's turn, which saves two thread switches."""
        if not self._turn.acquire(blocking=False):
            return None
        try:
            disk, scheduler = self._disk, self._scheduler
            if not scheduler.loaded or not scheduler.kinds.issuperset(demand.kinds) or self._sweeps():
                return None
            # The wire is laid before the look, so that no change falls between the two.
            tripwire, polled = disk.watcher.tripwire, None
            epoch, demand.tick = tripwire.epoch, disk.backlog.tick
            may_rest = disk.watcher.barrier and not (disk.backlog.changes or disk.hinted)
            may_rest = may_rest and (polled := disk.polled()) is not None and tripwire.cover(polled)
            if disk.poll() or any(demand.awaited(disk.backlog)) or disk.access.gap(demand.role):
                self._rests = {}
                return None
            if self._start_watcher and time.monotonic() - disk.swept_at > _SWEEP_SECONDS:
                disk.swept_at = time.monotonic()
                if self._runtime.may_sweep():
                    self._post(lambda: disk.hinted.add(""))
                else:
                    disk.swept_at -= random.uniform(0, _SWEEP_SECONDS)
            if demand.lacking(views := self._views[demand.role].current()):
                return None
            if may_rest and disk.polled() == polled:
                self._rests[demand.role, *demand.kinds] = _Rest(epoch, views)
            return views, None
        finally:
            self._turn.release()

    def _sweeps(self) -> bool:
        return self._start_watcher is not None and self._disk.needs_sweep()

    def _run(self) -> None:
        try:
            with self._turn:
                self._rests, self._has_hints = {}, False
                jobs = [self._jobs.get() for _ in range(self._jobs.qsize())]
                self._runtime.cancel(self._step_soon)
                self._try(self._end) if self._closed else self._work(jobs)
        finally:
            self._queued.release()
        if not self._jobs.empty():
            self._ask_for_thread()
        elif self._has_hints:
            self._hinted()

    def _work(self, jobs: list[Job]) -> None:
        began = time.thread_time()
        due = self._try_step(jobs)
        rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * (time.thread_time() - began))
        self._rested_at = time.monotonic() + rest
        self._runtime.call_by(due, self._step_soon)

    def _end(self) -> None:
        self._scheduler.end()
        self._disk.watcher.close()
        self._disk.folder.close()
        self._disk.catalog.segments.clear()
        for views in self._views.values():
            views.clear()
        self._ended.set()

    def _try_step(self, jobs: Iterable[Job]) -> float:
        """Returns when the next step is due."""
        due, self._failure = time.monotonic() + RETRY_SECONDS, None
        for job in jobs:
            self._try(job)
        due = self._try(self._step) or due
        if self._failure:
            self._try(self._publish)
        return due

    def _try(self, job: Callable[[], R]) -> R | None:
        try:
            return job()
        except Exception as error:
            log.exception("Indexing failed")
            self._failure = error
            for each in [*self._new, *self._scheduler.demands]:
                each.answer.set_exception(error)
            self._new.clear()
            self._scheduler.demands.clear()
            self._end_flushes()
            return None

    def _step(self) -> float:
        disk, scheduler = self._disk, self._scheduler
        if not self.begun:
            start = self._start_watcher or (lambda _: Watcher())
            disk.begin(start(self._hinted))
            self.begun = True
        elif self._new and self._sweeps():
            disk.hinted.add("")
        # A text is served only under rules that were the same before and after it was read.
        for _ in range(_MOST_LOOKS):
            disk.poll()
            disk.look()
            while self._new:
                scheduler.admit(self._new.pop())
            scheduler.read()
            if not disk.access.refresh():
                break
        self._answer()
        due = scheduler.run(flush=bool(self._flushes))
        self._answer()
        self._publish()
        if scheduler.is_flushed:
            self._end_flushes()
        # No event ends the hold on a folder that may be a library.
        is_held = scheduler.demands and disk.access.undecided_for()
        return min(due, time.monotonic() + _HOLD_STEP_SECONDS) if is_held else due

    def _answer(self) -> None:
        scheduler, access = self._scheduler, self._disk.access
        for demand in list(scheduler.demands):
            gap = access.gap(demand.role)
            undecided = gap and access.undecided_for()
            if scheduler.loaded and not undecided and not any(demand.awaited(self._disk.backlog)):
                views = self._views[demand.role].current()
                if demand.views is None or not demand.lacking(views):
                    demand.views, demand.gap = views, gap
                if not demand.lacking():
                    self._publish()  # so that no status lags behind an answer
                    scheduler.demands.remove(demand)
                    demand.answer.set_result((demand.views, demand.gap))
                    continue
            if (error := scheduler.obstacle(demand)) or demand.gives_up:
                self._give_up(demand, error)

    def _give_up(self, demand: Demand, error: Exception | None) -> None:
        self._publish()
        views, gap = demand.views, f"The {demand.missing} are still being indexed, {_UNCOVERED}"
        if views is None:
            views = self._views[demand.role].despite(self._disk.backlog.changes)
            gap = _UNBUILT
        if self._is_overdue(demand):  # or the call would parse for itself what it needs of them
            views = [view for view in views if not demand.lacking([view])]
        self._scheduler.demands.remove(demand)
        if isinstance(error, KartotekaError):
            demand.answer.set_exception(error)
        else:
            demand.answer.set_result((views, gap))

    def _release(self) -> None:
        """Segments have moved from the heap to mappings. Older views must not keep them there."""
        for views in self._views.values():
            views.drop_replaced()
        self._drop_snapshots()
        release_freed_memory()

    def _end_flushes(self) -> None:
        while self._flushes:
            self._flushes.pop().set_result(None)

    def _publish(self) -> None:
        scheduler, problems = self._scheduler, self._disk.problems()
        errors = [self._failure, *(failure.error for failure in scheduler.failures.values())]
        if error := next((each for each in errors if each and not isinstance(each, BusyError)), None):
            problems.append(f"Indexing failed ({type(error).__name__}) and is being retried; see the log.")
        if scheduler.unsaved_reason:
            problems.append(
                f"The index cannot be saved ({scheduler.unsaved_reason}), so it is kept in memory. "
                "Free some space, or choose another --index-dir."
            )
        by_role = {role: [*problems, *views.problems(self._disk.tree)] for role, views in self._views.items()}
        now, before = time.monotonic(), self.health
        self.health = Health(
            (before.building_since or now) if scheduler.is_building else None,
            (before.unread_since or now) if not scheduler.loaded or self._disk.backlog.has_cold else None,
            by_role,
        )
