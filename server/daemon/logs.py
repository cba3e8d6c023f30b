"""Each record goes to the log of the client that it is about. The engine's own go to those of all."""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path

from server.console import console
from server.daemon.client import Client
from server.log import log_file


class Router(logging.Handler):
    def __init__(self, clients: Callable[[], Iterable[Client]], fallback: Path) -> None:
        """The file `fallback` is for when no client has one."""
        super().__init__()
        self._clients, self._fallback = clients, fallback

    def handle(self, record: logging.LogRecord) -> bool:
        if isinstance(client := console(), Client):
            handlers = client.log_handlers
        else:
            handlers = {place: each for one in self._clients() for place, each in one.log_handlers.items()}
        for handler in handlers.values():
            if record.levelno >= handler.level:
                handler.handle(record)
        is_kept = record.levelno < logging.WARNING or any(isinstance(place, Path) for place in handlers)
        if not is_kept:
            with suppress(OSError), closing(log_file(self._fallback)) as file:
                file.handle(record)
        return True


class Notices(logging.Handler):
    """A command's warnings. Its own thread prints them, since its reader may hold up whoever writes."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(self.format(record) + "\n")
