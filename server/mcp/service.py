"""Running the work of one request, for the caller who made it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from fastmcp.server.dependencies import get_context

from indexer.api.engine import Engine
from indexer.errors import KartotekaError
from server.call import Call, Caller
from server.log import log
from server.settings import Settings
from server.stopping import run_stoppably

R = TypeVar("R")

MAX_CALLS = 256
MAX_CALLS_PER_TOKEN = 64
# A token's further calls wait their turn, which leaves processor time for everyone else. Those that
# can keep a core busy for seconds take turns apart, so they don't hold up the token's quick ones.
RUNNING_PER_TOKEN = 16
HEAVY_PER_TOKEN = 4
_TURN_SECONDS = 15.0
_PROGRESS_SECONDS = 0.5


class _Share:
    def __init__(self, calls: int, running: int, heavy: int) -> None:
        self.limit, self.under_way = calls, 0
        self.turns, self.heavy_turns = asyncio.Semaphore(running), asyncio.Semaphore(heavy)


class Service:
    """Runs each call in a thread of its own, so that a slow one holds up no other."""

    def __init__(self, project: Engine, settings: Settings, caller: Callable[[], Caller]) -> None:
        self._project, self._settings = project, settings
        self.caller = caller  # asked on every request
        self.under_way = 0
        self._threads = ThreadPoolExecutor(MAX_CALLS, "call")
        self._waits: set[asyncio.Timeout] = set()
        self._abandoned = False
        self._shares: dict[str | None, _Share] = defaultdict(
            lambda: _Share(MAX_CALLS_PER_TOKEN, RUNNING_PER_TOKEN, HEAVY_PER_TOKEN)
        )
        # Callers without a token cannot be told apart, so together they have the whole server.
        self._shares[None] = _Share(MAX_CALLS, MAX_CALLS, MAX_CALLS)

    def new_call(self, progress: Callable[[str, float], None] | None) -> Call:
        """For work that is run elsewhere."""
        return Call(self._project, self._settings, self.caller(), progress)

    async def run(self, work: Callable[[Call], R], *, heavy: bool = False) -> R:
        caller = self.caller()
        share = self._shares[caller.name]
        turns = share.heavy_turns if heavy else share.turns
        await self._enter(share, turns)
        loop = asyncio.get_running_loop()
        call = Call(self._project, self._settings, caller, _progress(loop))
        running = loop.run_in_executor(self._threads, run_stoppably, work, call)
        # A cancelled call counts until its thread ends, or cancelling would get round the limits.
        running.add_done_callback(lambda _: self._leave(share, turns))
        try:
            return await self._wait(asyncio.shield(running), None)
        except BaseException:
            call.deadline.cancel()
            raise

    def abandon_calls(self) -> None:
        """Makes every call under way answer now that the server is stopping."""
        self._abandoned = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)

    async def _enter(self, share: _Share, turns: asyncio.Semaphore) -> None:
        if self.under_way >= MAX_CALLS:
            raise _busy(f"{MAX_CALLS} calls are already under way.")
        if share.under_way >= share.limit:
            raise _busy(f"Your token already has {share.limit} calls under way.")
        self._count(share, 1)
        try:
            await (self._wait(turns.acquire(), _TURN_SECONDS) if turns.locked() else turns.acquire())
        except BaseException:
            self._count(share, -1)
            raise

    async def _wait(self, awaited: Awaitable[R], seconds: float | None) -> R:
        wait = asyncio.timeout(0 if self._abandoned else seconds)
        self._waits.add(wait)
        try:
            async with wait:
                return await awaited
        except TimeoutError:
            if not wait.expired():
                raise
            if self._abandoned:
                raise _busy("The server is stopping.") from None
            raise _busy(f"Your token's other calls kept this one waiting for {seconds:g} s.") from None
        finally:
            self._waits.remove(wait)

    def _leave(self, share: _Share, turns: asyncio.Semaphore) -> None:
        turns.release()
        self._count(share, -1)

    def _count(self, share: _Share, change: int) -> None:
        share.under_way += change
        self.under_way += change


def _busy(cause: str) -> KartotekaError:
    log.warning("call_refused %s", cause)
    return KartotekaError("unavailable", f"{cause} Try again in a moment.")


def _progress(loop: asyncio.AbstractEventLoop) -> Callable[[str, float], None]:
    request = copy_context()

    async def send(waited: float, message: str) -> None:
        await get_context().report_progress(waited, None, message)

    return throttled(lambda *report: request.run(asyncio.run_coroutine_threadsafe, send(*report), loop))


def throttled(send: Callable[[float, str], object]) -> Callable[[str, float], None]:
    """Progress must only rise, so it counts the seconds waited; the share done is in the message."""
    began, reported = time.monotonic(), -_PROGRESS_SECONDS

    def report(what: str, share: float) -> None:
        nonlocal reported
        if (waited := time.monotonic() - began) - reported >= _PROGRESS_SECONDS:
            reported = waited
            send(round(waited, 2), f"{what}: {share:.0%}")

    return report
