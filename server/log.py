"""The log: to stderr and a rotated file, never to stdout, one line for each record."""

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import Any

from kartoteka.system import WINDOWS
from server.stderr import Stderr

log = logging.getLogger("kartoteka")

_FILE_BYTES = 5 * 1024 * 1024
_LONGEST_PARAMS = 2000
_LONGEST_VALUE = 500
_MASK = "***"
_SECRET_NAME = (
    r"(?:passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key|credential|authorization|пароль)"
)
_ASSIGNED = re.compile(
    rf"""(?i)({_SECRET_NAME}\w{{0,40}}["']?\s*[=:]\s*(?:(?:bearer|basic)\s+)?"""
    rf"""|{_SECRET_NAME}"\s*,\s*|\bbearer\s+|://[^/\s:@]+:(?=[^/\s]+@))"""
    r"""(?:"[^"]*"|'[^']*'|[^\s@]+)"""
)
_SECRET_OPTION = re.compile(rf"(?i)--?[\w-]*{_SECRET_NAME}")
_KNOWN_FORMS = re.compile(
    r"\b(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|kartoteka)[-_][\w-]{16,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]{8,})|PRIVATE KEY-----(?s:.+)"
)
_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if "line" not in vars(record):  # made once for both handlers
            time = datetime.fromtimestamp(record.created).isoformat(" ", "milliseconds").replace(".", ",")
            line = f"{time} {record.levelname} {super().format(record)}"
            record.line = line if line.isprintable() else _BREAKS.sub(lambda m: json.dumps(m[0])[1:-1], line)
        return str(vars(record)["line"])


class _SharedFile(WatchedFileHandler):
    """Several servers write one log, and any of them may rotate it."""

    def _open(self) -> Any:
        private = partial(os.open, mode=0o600)
        return open(self.baseFilename, "a", encoding="utf-8", newline="\n", opener=private)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk must not fail a call
            super().emit(record)
            assert self.stream
            is_full, path = os.fstat(self.stream.fileno()).st_size >= _FILE_BYTES, self.baseFilename
            if is_full or WINDOWS:  # there no file can be renamed while any server has it open
                stream, self.stream = self.stream, None
                stream.close()
            if is_full:
                # The older files move only once this one has; if it is busy, the next line tries again.
                os.replace(path, f"{path}.0")
                with suppress(FileNotFoundError):
                    os.replace(f"{path}.1", f"{path}.2")
                os.replace(f"{path}.0", f"{path}.1")


def start_log(path: Path) -> None:
    """Whoever starts it calls `end_log` before the process ends."""
    log_through(formatted(Stderr(log)))
    if file := log_file_or_warning(path):
        logging.root.addHandler(file)


def log_through(handler: logging.Handler) -> None:
    logging.raiseExceptions = logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None  # the documented way to skip looking up each record's caller
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(logging.INFO)


def formatted(handler: logging.Handler) -> logging.Handler:
    handler.setFormatter(_Formatter())
    return handler


def log_file(path: Path) -> logging.Handler:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return formatted(_SharedFile(path))


def log_file_or_warning(path: Path) -> logging.Handler | None:
    try:
        return log_file(path)
    except OSError as error:
        log.warning("Cannot write the log to %s: %s. Choose another --log-file.", path, error.strerror)
        return None


def end_log() -> None:
    # `logging.shutdown` would hold each handler's lock, which the thread that it waits for may need.
    logging.root.handlers[0].close()


def params_for_log(arguments: Mapping[str, object], public: frozenset[str]) -> str:
    """Only the values of `public` arguments are shown, and secrets in those are masked."""
    shown = {name: masked(value) if name in public else _MASK for name, value in arguments.items()}
    text = json.dumps(shown, ensure_ascii=False)
    return text if len(text) <= _LONGEST_PARAMS else text[:_LONGEST_PARAMS] + "…"


def masked(value: object) -> object:
    if isinstance(value, str):
        text = _KNOWN_FORMS.sub(_MASK, _ASSIGNED.sub(lambda m: m[1] + _MASK, value[: 2 * _LONGEST_VALUE]))
        return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
    if isinstance(value, list):
        return [
            _MASK if isinstance(item, list) or _SECRET_OPTION.fullmatch(str(before)[:100]) else masked(item)
            for before, item in zip(["", *value], value[:_LONGEST_VALUE], strict=False)
        ]
    return _MASK if isinstance(value, dict) else value
