"""One MCP app for each transport and choice of toolsets.

A request reaches an app that holds only what its caller may use, so no listing, call, resource,
prompt or completion needs a filter.
"""

from collections.abc import Collection
from typing import Literal

import anyio
from anyio.abc import TaskGroup, TaskStatus
from fastmcp.server.http import StarletteWithLifespan, create_sse_app, create_streamable_http_app
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from server.call import Caller
from server.mcp.app import build_app
from server.mcp.commands import Commands
from server.mcp.gate import MAX_REQUEST_BYTES, Refusal
from server.mcp.messages import rejection
from server.mcp.metrics import METRICS_PATH, Metrics
from server.mcp.service import Service
from server.remote import COMMANDS_PATH

Transport = Literal["http", "sse"]

PATHS: dict[Transport, str] = {"http": "/mcp", "sse": "/sse"}

_MESSAGES_PATH = "/messages/"
_TRANSPORT_AT: dict[str, Transport] = {"/mcp": "http", "/sse": "sse", "/messages": "sse"}
_IDLE_SESSION_SECONDS = 3600


class Apps:
    """Each starts on first use and lives until `tasks` is cancelled."""

    def __init__(self, service: Service, transports: Collection[Transport], tasks: TaskGroup) -> None:
        self._service, self._transports, self._tasks = service, transports, tasks
        self._apps: dict[tuple[Transport, frozenset[str]], ASGIApp] = {}
        self._starting = anyio.Lock()
        self._plain = {METRICS_PATH: Metrics(service).route, COMMANDS_PATH: Commands(service).route}

    async def route(self, scope: Scope, caller: Caller) -> ASGIApp:
        # Starlette would redirect `/mcp/`, and behind a proxy the new address may lack its TLS.
        if (path := scope["path"].rstrip("/")) in PATHS.values():
            scope["path"] = path
        if own := self._plain.get(path):
            return await own(scope, caller)
        transport = _TRANSPORT_AT.get(path)
        if transport is None or transport not in self._transports:
            paths = " or ".join(PATHS[each] for each in self._transports)
            raise Refusal(404, f"Nothing is served at this path. Connect to {paths}.")
        if (key := (transport, caller.toolsets)) not in self._apps:
            async with self._starting:
                if key not in self._apps:
                    self._apps[key] = await self._tasks.start(_keep_running, self._build(*key))
        return self._apps[key]

    def _build(self, transport: Transport, toolsets: frozenset[str]) -> StarletteWithLifespan:
        app = build_app(self._service, toolsets)
        if transport == "sse":
            return create_sse_app(app, _MESSAGES_PATH, PATHS["sse"], middleware=[Middleware(_explaining)])
        return create_streamable_http_app(
            app,
            PATHS["http"],
            session_idle_timeout=_IDLE_SESSION_SECONDS,
            max_request_body_size=MAX_REQUEST_BYTES,
        )


def _explaining(app: ASGIApp) -> ASGIApp:
    """On SSE the SDK refuses a body that is no message with a bare 400. This says why, as /mcp does."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        body, reply = bytearray(), None

        async def keep() -> Message:
            body.extend((event := await receive()).get("body", b""))
            return event

        async def replace(event: Message) -> None:
            nonlocal reply
            if body and event.get("status") == 400 and (reply := rejection(bytes(body))):
                await JSONResponse(reply, 400)(scope, receive, send)
            if not reply:
                await send(event)

        await app(scope, keep, replace)

    return serve


async def _keep_running(app: StarletteWithLifespan, *, task_status: TaskStatus[ASGIApp]) -> None:
    async with app.lifespan(app):
        task_status.started(app)
        await anyio.sleep_forever()
