"""Running the work of each request in a thread, within the server's limits, whichever way it came in."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any, TypeVar

from indexer.api import KartotekaError
from indexer.api.engine import Engine
from kartoteka.pool import Pool
from server.call import Call, Caller
from server.console import console, current
from server.envelope import Envelope, failure
from server.exhaustion import unavailable_when_exhausted
from server.log import log
from server.settings import Settings
from server.tools.registry import Lane

R = TypeVar("R")
Report = Callable[[float, str], object]
"""Sends progress: the seconds waited, since it must only rise, and a message."""

MAX_CALLS = 256
MAX_CALLS_PER_TOKEN = 64
# A caller's further calls wait their turn. That leaves processor time for everyone else, and
# keeps the threads' stacks small beside a limit on memory.
RUNNING: dict[Lane, int] = {"read": 16, "regex": 4, "write": 16}
_RUNNING_WITHOUT_TOKEN: dict[Lane, int] = RUNNING | {"regex": 12}
_TURN_SECONDS = 15.0
_PROGRESS_SECONDS = 0.5
_CANCEL_SECONDS = 1.0
_POLL_SECONDS = 0.01

_threads = Pool("call")
_threads_for_tokens = {lane: Pool("call", abreast=2) for lane in RUNNING}  # a team can keep the GIL busy


class Job(Future[R]):
    """A call's answer. Cancelling or refusing it stops the call, whether that runs or waits."""

    call: Call | None = None  # made when its turn comes, so that waiting uses none of its time

    def refuse(self, cause: str) -> None:
        with suppress(InvalidStateError):
            self.set_exception(_busy(cause))


class Service:
    def __init__(self, engine: Engine, settings: Settings, caller: Callable[[], Caller]) -> None:
        self.engine, self.settings = engine, settings
        self.caller = caller  # asked on every request
        self.jobs: dict[Job[Any], str | None] = {}  # those under way, with the names of their tokens
        self._admitting = threading.Lock()
        self._console = console()
        self.count_call: Callable[[str, str, float], None] = lambda name, outcome, seconds: None
        if settings.embeddings and "docs" in settings.toolsets:
            engine.embed_ahead(settings.embeddings, settings.role)

    def submit(
        self,
        job: Job[R],
        work: Callable[[Call], R],
        lane: Lane,
        report: Report | None,
        caller: Caller | None = None,
    ) -> None:
        """Never waits. It raises if the call is refused; otherwise the outcome goes to `job`."""
        caller = caller or self.caller()
        with self._admitting, unavailable_when_exhausted():
            if len(self.jobs) >= MAX_CALLS:
                raise _busy(f"{MAX_CALLS} calls are already under way.")
            if caller.name and list(self.jobs.values()).count(caller.name) >= MAX_CALLS_PER_TOKEN:
                raise _busy(f"Your token already has {MAX_CALLS_PER_TOKEN} calls under way.")
            most = (RUNNING if caller.name else _RUNNING_WITHOUT_TOKEN)[lane]
            job.add_done_callback(self._stop)
            self.jobs[job] = caller.name
            run = partial(Context().run, self._run, job, work, caller, report and _throttled(report))
            try:
                threads = _threads_for_tokens[lane] if caller.name else _threads
                threads.submit((id(self), caller.name, lane), most, run)
            except (RuntimeError, MemoryError):
                job.cancel()
                raise

    async def run(
        self,
        work: Callable[[Call], R],
        lane: Lane = "read",
        report: Report | None = None,
        caller: Caller | None = None,
    ) -> R:
        job: Job[R] = Job()
        self.submit(job, work, lane, report, caller)
        turn = asyncio.get_running_loop().call_later(_TURN_SECONDS, self._limit_wait, job)
        try:
            return await asyncio.wrap_future(job)
        finally:
            turn.cancel()

    async def answer(
        self,
        name: str,
        work: Callable[[Call], Envelope],
        lane: Lane,
        report: Report | None = None,
        caller: Caller | None = None,
    ) -> Envelope:
        """A refusal comes as an envelope too. The call is counted, with its wait for a turn."""
        began, outcome = time.perf_counter(), "cancelled"
        try:
            try:
                envelope = await self.run(work, lane, report, caller)
            except KartotekaError as error:
                envelope = failure(error)
            outcome = envelope["error"]["code"] if envelope["error"] else "success"
            return envelope
        finally:
            self.count_call(name, outcome, time.perf_counter() - began)

    def abandon_calls(self) -> None:
        """Makes every call under way answer now that the server is stopping."""
        for job in list(self.jobs):
            job.refuse("The server is stopping.")

    def cancel_calls(self) -> None:
        """Returns when they have ended, or have had time to end the commands that they started."""
        for job in list(self.jobs):
            job.cancel()
        end = time.monotonic() + _CANCEL_SECONDS
        while self.jobs and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)

    def log_start(self) -> None:
        roots, toolsets = ",".join(map(str, self.settings.places)), ",".join(sorted(self.settings.toolsets))
        log.info("start roots=%s role=%s toolsets=%s", roots, self.settings.role, toolsets)

    def _run(self, job: Job[R], work: Callable[[Call], R], caller: Caller, progress: Any) -> None:
        try:
            current.set(self._console)
            with unavailable_when_exhausted():
                job.call = Call(self.engine, self.settings, caller, progress)
                if job.done():
                    return
                settle = partial(job.set_result, work(job.call))
        except Exception as error:
            settle = partial(job.set_exception, error)
        finally:
            self.jobs.pop(job, None)
        with suppress(InvalidStateError):
            settle()

    def _stop(self, job: Any) -> None:
        # A running call counts until it has ended, or cancelling would get round the limits.
        if job.call:
            job.call.deadline.cancel()
        else:
            self.jobs.pop(job, None)

    def _limit_wait(self, job: Job[Any]) -> None:
        if self.jobs.get(job) and not job.call:
            job.refuse(f"Other calls kept this one waiting for {_TURN_SECONDS:g} s.")


def _busy(cause: str) -> KartotekaError:
    log.warning("call_refused %s", cause)
    return KartotekaError("unavailable", f"{cause} Try again in a moment.")


def _throttled(report: Report) -> Callable[[str, float], None]:
    began, reported = time.monotonic(), -_PROGRESS_SECONDS

    def progress(what: str, share: float) -> None:
        nonlocal reported
        if (waited := time.monotonic() - began) - reported >= _PROGRESS_SECONDS:
            reported = waited
            report(round(waited, 2), f"{what}: {share:.0%}")

    return progress
