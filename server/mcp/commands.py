"""Answering the commands that are run with --url. They pass the same gate, rights and queues as tools."""

import asyncio
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import cache, partial
from typing import Annotated, Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.api import Deadline, KartotekaError, requests
from indexer.api.changes import GetChanges
from indexer.api.links import FindLinks
from server import __version__
from server.call import Call, Caller
from server.envelope import Envelope, enveloped, failure
from server.mcp.gate import MAX_REQUEST_BYTES, Refusal
from server.mcp.service import Service
from server.remote import SERVER_FIELDS
from server.tools import code, docs
from server.tools.arguments import LONGEST_GLOB, LONGEST_PACKAGE, MAX_RESULTS
from server.tools.changes import LONGEST_BASE

STREAM_SECONDS = 120.0
_QUEUED_BATCHES = 64
_PATIENCE_SECONDS = 8.0
_STEP_SECONDS = 0.1


class _Kind(NamedTuple):
    request: type[requests.Request[Any]]
    toolsets: set[str]  # a caller needs one of them
    most: dict[str, int]  # the greatest value of a number, or length of a text, as the tool has it


_PAGE = {"limit": MAX_RESULTS, "chars": 2 * docs.MOST_CHARS}
_QUESTION = dict.fromkeys(("query", "topic", "where"), docs.LONGEST_QUESTION)
_KINDS = {
    kind.request.__name__: kind
    for kind in (
        _Kind(requests.StreamLines, {"code"}, {}),
        _Kind(requests.SearchText, {"code"}, _PAGE | dict.fromkeys(("before", "after"), code.MAX_CONTEXT)),
        _Kind(requests.SearchCode, {"code"}, _PAGE | {"query": code.LONGEST_REPORT}),
        _Kind(requests.FindUsages, {"code"}, _PAGE | {"depth": code.DEEPEST_CHAIN}),
        _Kind(requests.ReadSnippet, {"code"}, {"path": code.LONGEST_TRACE}),
        _Kind(requests.ListSymbols, {"code"}, {}),
        _Kind(requests.Survey, {"code"}, _PAGE),
        _Kind(GetChanges, {"code"}, {}),
        _Kind(requests.SearchDocs, {"docs"}, _PAGE | _QUESTION),
        _Kind(requests.GatherContext, {"docs"}, _PAGE | _QUESTION | {"content_chars": docs.MOST_CHARS}),
        _Kind(FindLinks, {"docs"}, {}),
        _Kind(requests.ReportStatus, {"code", "docs"}, {}),
    )
}
_IN_ANY = {
    "symbol": requests.LONGEST_SYMBOL,
    "scope": LONGEST_GLOB,
    "package": LONGEST_PACKAGE,
    "base": LONGEST_BASE,
}
_LEAST = dict.fromkeys(("limit", "chars", "start_line", "end_line"), 1)


class Commands:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def route(self, scope: Scope, caller: Caller) -> ASGIApp:
        if scope["method"] != "POST":
            raise Refusal(405, "This path is for the commands with --url. An MCP client connects to /mcp.")
        return partial(self._serve, caller)

    async def _serve(self, caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(line: object, *, more: bool = True) -> None:
            body = json.dumps(line, separators=(",", ":")).encode() + b"\n"
            await send({"type": "http.response.body", "body": body, "more_body": more})

        body = bytearray()
        with suppress(ClientDisconnect):
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > MAX_REQUEST_BYTES:
                    break
        headers = [(b"content-type", b"application/x-ndjson")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        try:
            request = _request_in(bytes(body), caller)
        except KartotekaError as error:
            return await write(failure(error), more=False)
        lines: asyncio.Queue[object] = asyncio.Queue()
        room, loop = threading.Semaphore(_QUEUED_BATCHES), asyncio.get_running_loop()
        work = partial(
            _answer, request, room, lambda batch: loop.call_soon_threadsafe(lines.put_nowait, batch)
        )
        is_exact = isinstance(request, requests.ExactPattern)
        answering = asyncio.ensure_future(
            self._service.answer(_name_of(request), work, "regex" if is_exact else "read", caller=caller)
        )
        hanging_up = asyncio.ensure_future(receive())
        hanging_up.add_done_callback(lambda _: answering.cancel())
        answering.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            while batch := await lines.get():
                await write({"batch": batch})
                room.release()
            if not answering.cancelled():
                await write(answering.result(), more=False)
        finally:
            hanging_up.cancel()
        return None


def _name_of(request: object) -> str:
    return f"command:{type(request).__name__}"


def _answer(request: Any, room: threading.Semaphore, put: Callable[[object], object], call: Call) -> Envelope:
    def work() -> list[object]:
        if not isinstance(request, requests.StreamLines):
            return [call.relay(request), call.findings, call.incomplete]
        call.deadline, call.patience = Deadline(STREAM_SECONDS, call.deadline.cancellation), _PATIENCE_SECONDS
        for batch in call.stream(request):
            while not room.acquire(timeout=_STEP_SECONDS):
                call.deadline.check()
            put(batch)
        return [None, call.findings, call.incomplete]

    asked = {name: value for name, value in vars(request).items() if value and name not in SERVER_FIELDS}
    return enveloped(_name_of(request), call, asked, frozenset(asked), work)


def _request_in(body: bytes, caller: Caller) -> requests.Request[Any]:
    try:
        message = json.loads(body)
        kind = _KINDS[message["request"]]
        values = vars(_model_of(kind.request.__name__).model_validate(message["fields"]))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        fault = error.errors()[0] if isinstance(error, ValidationError) else None
        cause = f" ({ascii(fault['loc'][:1])[1:-2][:40]}: {fault['msg']})" if fault else ""
        raise KartotekaError(
            "invalid_argument",
            f"The server cannot take this request{cause}. It runs Kartoteka {__version__}; use that version.",
        ) from None
    if kind.toolsets.isdisjoint(caller.toolsets):
        needed = min(kind.toolsets)
        raise KartotekaError("forbidden", f"This command needs the {needed} toolset. Ask the server's owner.")
    return kind.request(**values)


@cache
def _model_of(name: str) -> type[BaseModel]:
    kind = _KINDS[name]
    types, most, own = get_type_hints(kind.request), _IN_ANY | kind.most, dict[str, Any]()
    for each in (each for each in fields(kind.request) if each.name not in SERVER_FIELDS):
        shape, limit = types[each.name], most.get(each.name)
        if shape in (int, int | None):
            shape = Annotated[shape, Field(ge=_LEAST.get(each.name, 0), le=limit or 2**63)]
        elif limit:
            shape = Annotated[shape, Field(max_length=limit)]
        default = each.default_factory() if each.default_factory is not MISSING else each.default
        own[each.name] = shape, ... if default is MISSING else default
    model: type[BaseModel] = create_model(name, __config__=ConfigDict(extra="forbid", strict=True), **own)
    return model
