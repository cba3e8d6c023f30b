"""What the engine does for a front that it has accepted: run one command, or hold an MCP conversation."""

import asyncio
import gc
import importlib
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from indexer.api.engine import Engine
from kartoteka.front.link import ACCEPTED, EXIT, PING, STDERR, STDOUT, Link
from server.call import Caller
from server.cli.calling import Lent
from server.cli.main import exit_status
from server.cli.terminal import tell
from server.daemon.client import Client, Intent
from server.daemon.logs import Notices
from server.log import formatted, log, log_file_or_warning
from server.mcp.service import Service
from server.mcp.stopping import stopping_on_failure
from server.settings import Settings
from server.stderr import QueuedLines
from server.tools.registry import tools_of


@cache
def import_mcp() -> None:
    """It takes a second, and makes objects that no collection need look at."""
    gc.disable()
    try:
        importlib.import_module("server.mcp.stdio")
        gc.freeze()
    finally:
        gc.enable()


def _accept(link: Link, client: Client, writing_tools: str = "") -> None:
    link.send(ACCEPTED, writing_tools.encode())
    client.send = link.send
    for frame in client.held:
        link.send(*frame)


def run_command(engine: Engine, link: Link, client: Client, intent: Intent, *, then_save: bool) -> None:
    def cancel_at_hang_up() -> None:
        with suppress(OSError):
            link.receive()
        client.cancellation.requested = True

    _accept(link, client)
    threading.Thread(target=cancel_at_hang_up, daemon=True).start()
    client.log_handlers = {id(client): (notices := Notices())}
    with intent.context as context:
        context.obj = Lent(engine, intent.place, client.cancellation)
        try:
            status = exit_status(partial(context.command.invoke, context))
        except OSError as error:  # if it is the link's, this fails too
            tell(str(error))
            status = 2
    if then_save:
        engine.save()
    client.write("".join(notices.texts), err=True)
    link.send(EXIT, bytes([status]))


class Conversation:
    def __init__(self, engine: Engine, link: Link, client: Client, settings: Settings) -> None:
        caller = Caller(settings.role, settings.toolsets)
        self.service = Service(engine, settings, lambda: caller)
        self._link, self._client = link, client
        self._ending = threading.Lock()  # never released
        self._has_ended = threading.Event()

    def run(self) -> None:
        service, link, client = self.service, self._link, self._client
        settings = service.settings
        service.engine.attach(settings.own_files, parse_ahead=True, rebuild=False)
        tools = tools_of(settings.toolsets).values()
        _accept(link, client, " ".join(tool.name for tool in tools if not tool.read_only))
        client.log_handlers = {id(client): formatted(QueuedLines(log, partial(link.send, STDERR)))}
        if file := log_file_or_warning(settings.log_file):
            client.log_handlers = client.log_handlers | {settings.log_file: file}
        with stopping_on_failure(self._end):
            import_mcp()
            from server.mcp.stdio import converse

            service.log_start()
            asyncio.run(converse(service, self._lines(), partial(link.send, STDOUT), self._end))
        self._end(0)
        self._has_ended.wait()

    def _lines(self) -> Iterator[bytes]:
        with suppress(OSError):
            while (frame := self._link.receive())[0] == PING or frame[1]:
                if frame[0] == PING:
                    self._link.send(PING)
                else:
                    yield frame[1]

    def _end(self, status: int) -> None:
        if not self._ending.acquire(blocking=False):
            return
        try:
            self.service.cancel_calls()
            log.info("stop")
            for handler in self._client.log_handlers.values():
                handler.close()
            self._client.log_handlers = {}
            with suppress(OSError):
                self._link.send(EXIT, bytes([status]))
        finally:
            self._link.shut()
            self._has_ended.set()
