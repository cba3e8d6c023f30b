"""Running the work of one request, for the caller who made it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from fastmcp.server.dependencies import get_context

from indexer.errors import KartotekaError
from indexer.live.project import Project
from server.call import Call, Caller
from server.settings import Settings

R = TypeVar("R")

MAX_CALLS = 128
_PROGRESS_SECONDS = 0.5


class Service:
    """Runs each call in a thread of its own, so that a slow one holds up no other."""

    def __init__(self, project: Project, settings: Settings, caller: Callable[[], Caller]) -> None:
        self._project, self._settings = project, settings
        self.caller = caller  # asked on every request
        self._threads = ThreadPoolExecutor(MAX_CALLS, "call")
        self._under_way = 0

    async def run(self, work: Callable[[Call], R]) -> R:
        if self._under_way >= MAX_CALLS:
            raise KartotekaError(
                "unavailable", f"{MAX_CALLS} calls are already under way. Try again in a moment."
            )
        loop = asyncio.get_running_loop()
        call = Call(self._project, self._settings, self.caller(), _progress(loop))
        self._under_way += 1
        try:
            return await loop.run_in_executor(self._threads, work, call)
        except asyncio.CancelledError:
            call.deadline.cancel()
            raise
        finally:
            self._under_way -= 1


def _progress(loop: asyncio.AbstractEventLoop) -> Callable[[str, float], None]:
    """Progress must only rise, so it counts the seconds waited; the share done is in the message."""
    request, began, reported = copy_context(), time.monotonic(), -_PROGRESS_SECONDS

    async def send(waited: float, message: str) -> None:
        await get_context().report_progress(round(waited, 2), None, message)

    def report(what: str, share: float) -> None:
        nonlocal reported
        if (waited := time.monotonic() - began) - reported >= _PROGRESS_SECONDS:
            reported = waited
            request.run(asyncio.run_coroutine_threadsafe, send(waited, f"{what}: {share:.0%}"), loop)

    return report
