"""The log: to stderr and a rotated file, never to stdout, one line for each record."""

import contextlib
import json
import logging
import os
import re
import sys
from collections.abc import Mapping
from logging.handlers import RotatingFileHandler
from pathlib import Path

log = logging.getLogger("kartoteka")

_FILE_BYTES = 5 * 1024 * 1024
_KEPT_FILES = 2
_LONGEST_PARAMS = 2000
_LONGEST_VALUE = 500
_MASK = "***"
_SECRET_NAME = (
    r"(?:passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key|credential|authorization|пароль)"
)
_ASSIGNED = re.compile(
    rf"""(?i)({_SECRET_NAME}\w{{0,40}}["']?\s*[=:]\s*(?:(?:bearer|basic)\s+)?"""
    r"""|\bbearer\s+|://[^/\s:@]+:(?=[^/\s]+@))"""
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
            line = super().format(record)
            vars(record)["line"] = line if line.isprintable() else _BREAKS.sub(_escaped, line)
        return str(vars(record)["line"])


def _escaped(match: re.Match[str]) -> str:
    return json.dumps(match[0])[1:-1]


class _SharedFile(RotatingFileHandler):
    """Several servers write one log, and any of them may rotate it."""

    def _open(self):  # type: ignore[no-untyped-def]
        return open(
            self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)
        )

    def shouldRollover(self, record: logging.LogRecord) -> bool:
        try:
            status = os.stat(self.baseFilename)
        except OSError:
            status = None
        if self.stream and (status is None or status.st_ino != os.fstat(self.stream.fileno()).st_ino):
            self.stream.close()
            self.stream = self._open()  # type: ignore[no-untyped-call]
        return status is not None and status.st_size >= _FILE_BYTES

    def doRollover(self) -> None:
        with contextlib.suppress(OSError):  # Windows refuses while another server has it open
            super().doRollover()


def start_log(path: Path) -> None:
    logging.raiseExceptions = False  # a full disk or a closed stderr must not fail a call
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None  # the documented way to skip looking up each record's caller
    handlers: list[logging.Handler] = [logging.StreamHandler(sys.stderr)]
    fault = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handlers.append(_SharedFile(path, maxBytes=_FILE_BYTES, backupCount=_KEPT_FILES))
    except OSError as error:
        fault = error
    for handler in handlers:
        handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    log.setLevel(logging.INFO)
    if fault:
        log.warning("Cannot write the log to %s: %s. Choose another --log-file.", path, fault.strerror)


def params_for_log(arguments: Mapping[str, object], public: frozenset[str]) -> str:
    """Only the values of `public` arguments are shown, and secrets in those are masked."""
    shown = {name: _masked(value) if name in public else _MASK for name, value in arguments.items()}
    text = json.dumps(shown, ensure_ascii=False)
    return text if len(text) <= _LONGEST_PARAMS else text[:_LONGEST_PARAMS] + "…"


def _masked(value: object) -> object:
    if isinstance(value, str):
        text = _KNOWN_FORMS.sub(_MASK, _ASSIGNED.sub(rf"\1{_MASK}", value[: 2 * _LONGEST_VALUE]))
        return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
    if isinstance(value, list):
        return [
            _MASK if isinstance(item, list) or _SECRET_OPTION.fullmatch(str(before)[:100]) else _masked(item)
            for before, item in zip(["", *value], value[:_LONGEST_VALUE], strict=False)
        ]
    return _MASK if isinstance(value, dict) else value
