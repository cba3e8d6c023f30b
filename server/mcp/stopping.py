"""Ending the server's process, from any thread: its calls first, then the index."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from indexer.api.engine import Engine
from server.log import end_log, log
from server.mcp.service import Service

_SAVE_SECONDS = 1.0  # what is not saved by then is only read again at the next start
_stopping = threading.Lock()  # never released: the first cause decides the exit status


def stop_on_signals(service: Service) -> None:
    # Unwinding instead would wait for the thread that reads stdin.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: _stopping.locked() or stop(service))


@contextmanager
def stopping_on_failure(stop: Callable[[int], object]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        try:
            log.exception("The server failed.")
        finally:  # without memory, logging fails too
            stop(1)


def save_and_close(engine: Engine) -> None:
    saving = threading.Thread(target=engine.save, daemon=True)
    saving.start()
    saving.join(_SAVE_SECONDS)
    engine.close()


def stop(service: Service, status: int = 0) -> NoReturn:
    _stopping.acquire()
    try:
        service.cancel_calls()
        save_and_close(service.engine)
        log.info("stop")
    except Exception:
        log.exception("The index was not closed in order; the next start checks it.")
    finally:
        with suppress(Exception):
            end_log()
        # A call may still run in a thread, and nothing of its work needs saving.
        os._exit(status)
