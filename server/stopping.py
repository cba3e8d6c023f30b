"""Ending the server's process: its calls first, then the index."""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

from indexer.api.engine import Engine
from server.call import Call
from server.log import log

R = TypeVar("R")

# Enough for a cancelled call to end the command that it started.
_CANCEL_SECONDS = 1.0
_SAVE_SECONDS = 1.0  # what is not saved by then is only read again at the next start
_POLL_SECONDS = 0.01
_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_running: dict[int, Call] = {}


def run_stoppably(work: Callable[[Call], R], call: Call) -> R:
    _running[id(call)] = call
    try:
        return work(call)
    finally:
        del _running[id(call)]


def stop_on_signals(project: Engine) -> None:
    # Unwinding instead would wait for the thread that reads stdin.
    for number in _SIGNALS:
        signal.signal(number, lambda *_: stop(project))


def stop(project: Engine, status: int = 0) -> NoReturn:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for call in _running.copy().values():
        call.deadline.cancel()
    end = time.monotonic() + _CANCEL_SECONDS
    while _running and time.monotonic() < end:
        time.sleep(_POLL_SECONDS)
    saving = threading.Thread(target=project.save, daemon=True)
    saving.start()
    saving.join(_SAVE_SECONDS)
    try:
        project.close()
    except Exception:
        log.exception("The index was not closed in order; the next start checks it.")
    log.info("stop")
    # A call may still run in a thread, and nothing of its work needs saving.
    os._exit(status)
