"""The log: to stderr and a rotated file, never to stdout, one line for each record."""

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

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
            line = super().format(record)
            vars(record)["line"] = line if line.isprintable() else _BREAKS.sub(_escaped, line)
        return str(vars(record)["line"])


def _escaped(match: re.Match[str]) -> str:
    return json.dumps(match[0])[1:-1]


class _SharedFile(logging.Handler):
    """Several servers write one log, and any of them may rotate it. Windows renames no file that is
    open, so it is open only while a line is written."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = str(path)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._append(b"")

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk must not fail a call
            if self._append(self.format(record).encode() + b"\n") >= _FILE_BYTES:
                # The older files move only once this one has; if it is busy, the next line tries again.
                os.replace(self._path, f"{self._path}.0")
                with suppress(FileNotFoundError):
                    os.replace(f"{self._path}.1", f"{self._path}.2")
                os.replace(f"{self._path}.0", f"{self._path}.1")

    def _append(self, line: bytes) -> int:
        with open(self._path, "ab", buffering=0, opener=partial(os.open, mode=0o600)) as file:
            file.write(line)
            return os.fstat(file.fileno()).st_size


def start_log(path: Path) -> None:
    """Whoever starts it calls `end_log` before the process ends."""
    logging.raiseExceptions = logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None  # the documented way to skip looking up each record's caller
    formatter, stderr = _Formatter("%(asctime)s %(levelname)s %(message)s"), Stderr(log)
    stderr.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[stderr], force=True)
    log.setLevel(logging.INFO)
    try:
        file = _SharedFile(path)
        file.setFormatter(formatter)
        logging.root.addHandler(file)
    except OSError as error:
        log.warning("Cannot write the log to %s: %s. Choose another --log-file.", path, error.strerror)


def end_log() -> None:
    # `logging.shutdown` would hold each handler's lock, which the thread that it waits for may need.
    for handler in logging.root.handlers:
        handler.close()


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
