"""The one owner of an index's changing state. Calls, the watcher and background tasks all post to its queue.

Jobs run one at a time, and each run of them ends with a step: look at the disk, start what is due, answer
the calls that have what they need.
"""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from functools import partial
from typing import NamedTuple, TypeVar

from indexer.analysis.model import CHUNK_KINDS, ChunkKind
from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.live.demand import Covered, Demand
from indexer.live.hints import Watcher
from indexer.live.reconciler import Reconciler
from indexer.live.scheduler import RETRY_SECONDS, Job, Scheduler
from indexer.live.views import RoleViews
from indexer.live.workers import Workers
from indexer.sources.library.access import Role
from indexer.store.folder import BusyError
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
_CLOSE_SECONDS = 1.0
_UNCOVERED = "so some files are not covered yet."


class Health(NamedTuple):
    building: bool
    problems: dict[Role, list[str]]


class Writer:
    def __init__(
        self,
        disk: Reconciler,
        views: dict[Role, RoleViews],
        workers: Workers,
        kinds: Iterable[ChunkKind],
        start_watcher: Callable[[Callable[[], None]], Watcher] | None,
        drop_snapshots: Callable[[], None],
    ) -> None:
        """Without `start_watcher` the disk is looked at once, as a command needs."""
        self._disk, self._views, self._start_watcher = disk, views, start_watcher
        self._drop_snapshots = drop_snapshots
        self._scheduler = Scheduler(disk, workers, self._post, self._release, kinds)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()  # None only says that there are hints
        self._turn = threading.Lock()  # held while jobs run
        self._new: list[Demand] = []
        self._flushes: list[Future[None]] = []
        self._failure: Exception | None = None
        self.begun = self._closed = False
        self.health = Health(True, {role: disk.access.problems(role) for role in views})
        self._thread = threading.Thread(target=self._run, name="index-writer", daemon=True)
        self._thread.start()

    # Any thread may call these five.

    def views(self, demand: Demand, waiting: Waiting) -> Covered:
        """The role's views with every finished change applied, unless `waiting` gives up first."""
        if (at_once := self._if_unchanged(demand)) is not None:
            return at_once
        self._post(partial(self._new.append, demand))
        # Each wait is a share of the time left, since a call may ask many writers in turn.
        left = Deadline.current().remaining
        while not wait([demand.answer], min(_WAIT_STEP_SECONDS, max(0.01, left() / 50))).done:
            if self._closed or not waiting(f"Indexing {demand.missing}", self._scheduler.share_done):
                self._post(partial(setattr, demand, "gives_up", True))
                # Older views are no substitute: who may see what can have changed since.
                if not wait([demand.answer], min(_GIVE_UP_SECONDS, left() / 3) * self.begun).done:
                    return [], f"The index is still being built, {_UNCOVERED}"
        return demand.answer.result()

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
        self._closed = True
        self._jobs.put(None)
        self._thread.join(_CLOSE_SECONDS if self.begun else 0)

    def _post(self, job: Job) -> None:
        if not self._closed:
            self._jobs.put(job)

    def _await(self, result: Future[R]) -> R:
        while not wait([result], _WAIT_STEP_SECONDS).done:
            Deadline.current().check()
            if self._closed:
                raise KartotekaError("unavailable", "The server is stopping. Try again in a moment.")
        return result.result()

    def _if_unchanged(self, demand: Demand) -> Covered | None:
        """The usual call finds no change. It takes an idle writer's turn, which saves two thread switches."""
        if not self._turn.acquire(blocking=False):
            return None
        try:
            disk, scheduler = self._disk, self._scheduler
            if not scheduler.loaded or not scheduler.kinds.issuperset(demand.kinds) or self._sweeps():
                return None
            demand.tick = disk.backlog.tick
            if disk.poll() or any(demand.awaited(disk.backlog)) or disk.access.gap(demand.role):
                return None
            if self._start_watcher and time.monotonic() - disk.swept_at > _SWEEP_SECONDS:
                disk.swept_at = time.monotonic()
                self._post(lambda: disk.hinted.add(""))
            views = self._views[demand.role].current()
            return None if demand.lacking(views) else (views, None)
        finally:
            self._turn.release()

    def _sweeps(self) -> bool:
        return self._start_watcher is not None and self._disk.needs_sweep()

    def _run(self) -> None:
        due = rested = 0.0
        while not self._closed:
            jobs = self._take(due)
            if not (any(jobs) or time.monotonic() >= due):
                due = min(due, rested)
                continue
            began = time.thread_time()
            with self._turn:
                due = self._try_step(filter(None, jobs))
            rested = time.monotonic() + max(_LEAST_REST_SECONDS, _REST_FACTOR * (time.thread_time() - began))
            del jobs  # they hold segments
        with self._turn:
            self._scheduler.loaded = False
            self._disk.watcher.close()
            self._disk.folder.close()
            self._disk.catalog.segments.clear()
            for views in self._views.values():
                views.clear()

    def _take(self, until: float) -> list[Job | None]:
        try:
            jobs = [self._jobs.get(timeout=None if until == math.inf else max(0, until - time.monotonic()))]
        except queue.Empty:
            return []
        return jobs + [self._jobs.get() for _ in range(self._jobs.qsize())]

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
            disk.begin(start(partial(self._jobs.put, None)))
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
            gap = f"The index is still being built, {_UNCOVERED}"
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
        self.health = Health(scheduler.is_building, by_role)
