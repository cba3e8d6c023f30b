"""Serving many clients over HTTP."""

import time
from collections.abc import Collection
from types import FrameType

import anyio
import uvicorn

from server.call import Caller
from server.listening import Listener
from server.log import log
from server.mcp.gate import Gate, current_caller
from server.mcp.routing import PATHS, Apps, Transport
from server.mcp.service import Service
from server.tools.registry import tools_of

_FINISH_CALLS_SECONDS = 2.0
_CLOSE_STREAMS_SECONDS = 1
# Longer than nginx keeps an idle connection, so that it never sends on one that is being closed.
_KEEP_ALIVE_SECONDS = 75


class _Server(uvicorn.Server):
    """uvicorn's own stop cuts every event stream, so the calls under way get time to answer first."""

    def __init__(self, gate: Gate, service: Service) -> None:
        config = uvicorn.Config(
            gate,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_CLOSE_STREAMS_SECONDS,
        )
        super().__init__(config)
        self._gate, self._service = gate, service
        self._stop_by = 0.0
        self._answered = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._stop_by = 0.0 if self._gate.stopping else time.monotonic() + _FINISH_CALLS_SECONDS
        self._gate.stopping = True

    async def on_tick(self, counter: int) -> bool:
        if self._answered:
            self.should_exit = True
        elif self._gate.stopping and (not self._service.jobs or time.monotonic() >= self._stop_by):
            self._service.abandon_calls()
            self._answered = True  # the answers are sent before the next tick
        return await super().on_tick(counter)


async def serve_http(service: Service, listener: Listener, transports: Collection[Transport]) -> None:
    """Returns after SIGTERM or SIGINT."""
    settings = service.settings
    tools_of(settings.toolsets)  # imported now, so that no request waits for it
    service.caller = current_caller  # each request brings its own
    if keyring := listener.keyring:
        log.info("tokens file=%s count=%d; each has its own role", settings.tokens, len(keyring.tokens))
    if keyring and not keyring.tokens:
        log.warning("There are no tokens yet, so no one can come in. Add one with `kartoteka token add`.")
    async with anyio.create_task_group() as tasks:
        apps = Apps(service, transports, tasks)
        gate = Gate(listener, Caller(settings.role, settings.toolsets), apps.route)
        for transport in transports:
            log.info("listening url=%s%s", listener.url, PATHS[transport])
        await _Server(gate, service).serve([listener.socket])
        tasks.cancel_scope.cancel()
