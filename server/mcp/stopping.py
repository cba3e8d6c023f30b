"""Ending the server's process, from any thread: its calls first, then the index."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from server.log import end_log, log
from server.mcp.service import Service

# Enough for a cancelled call to end the command that it started.
_CANCEL_SECONDS = 1.0
_SAVE_SECONDS = 1.0  # what is not saved by then is only read again at the next start
_POLL_SECONDS = 0.01
_stopping = threading.Lock()  # never released: the first cause decides the exit status


def stop_on_signals(service: Service) -> None:
    # Unwinding instead would wait for the thread that reads stdin.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: _stopping.locked() or stop(service))


@contextmanager
def stopping_on_failure(service: Service) -> Iterator[None]:
    try:
        yield
    except BaseException:
        try:
            log.exception("The server failed.")
        finally:  # without memory, logging fails too
            stop(service, 1)


def stop(service: Service, status: int = 0) -> NoReturn:
    _stopping.acquire()
    try:
        for job in list(service.jobs):
            job.cancel()
        end = time.monotonic() + _CANCEL_SECONDS
        while service.jobs and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
        saving = threading.Thread(target=service.engine.save, daemon=True)
        saving.start()
        saving.join(_SAVE_SECONDS)
        service.engine.close()
        log.info("stop")
    except Exception:
        log.exception("The index was not closed in order; the next start checks it.")
    finally:
        with suppress(Exception):
            end_log()
        # A call may still run in a thread, and nothing of its work needs saving.
        os._exit(status)
