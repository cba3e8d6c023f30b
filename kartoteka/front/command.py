"""Running a command in the engine, and passing its output on."""

import os
import sys
from zlib import crc32

from kartoteka import ipc
from kartoteka.front.link import EXIT, STDERR, STDOUT
from kartoteka.front.reaching import Reached, reach

INTERRUPTED = 130  # as a shell reports SIGINT

_MOST_TRIES = 5
_TIDYING_SECONDS = 0.25
_CUT_SHORT = "The engine ended during this command, so its output is incomplete. Run it again."


class _Stop(Exception):
    """With the exit status, and a message if there is one."""


def run_command(arguments: list[str]) -> int | None:
    """The exit status. None if nothing was printed, and this process is to run the command itself."""
    output = _Output()
    try:
        for _ in range(_MOST_TRIES):
            if (link := reach(arguments)) is None:
                break
            try:
                return _pass_on(link, output)
            except OSError as error:
                link.give_up(error)
                output.begin_again()
        if output.size:
            raise _Stop(2, _CUT_SHORT)
    except _Stop as stop:
        status, *messages = stop.args
        for message in messages:
            _write(STDERR, f"kartoteka: {message}\n".encode())
        return int(status)
    return None


def _pass_on(link: Reached, output: "_Output") -> int:
    try:
        while (frame := link.receive())[0] != EXIT:
            output.write(frame[1]) if frame[0] == STDOUT else _write(*frame)
    except KeyboardInterrupt:
        _let_tidy(link)
        return INTERRUPTED
    output.check_whole()
    return frame[1][0]


def _let_tidy(link: Reached) -> None:
    """A progress bar has hidden the cursor. That the command was cancelled is no news."""
    link.shut(1)
    link.socket.settimeout(_TIDYING_SECONDS)
    try:
        while os.isatty(2) and (frame := link.receive())[0] == STDERR:
            if not frame[1].startswith(b"kartoteka: "):
                _write(*frame)
    except (OSError, KeyboardInterrupt):
        pass


class _Output:
    """Stdout. A command that is run again goes on where it was, if it has printed the same up to there."""

    def __init__(self) -> None:
        self.size = self._checksum = 0
        self.begin_again()

    def begin_again(self) -> None:
        self._repeated, self._new_checksum = self.size, 0

    def write(self, data: bytes) -> None:
        if self._repeated:
            old, data = data[: self._repeated], data[self._repeated :]
            self._repeated, self._new_checksum = self._repeated - len(old), crc32(old, self._new_checksum)
            if not self._repeated and self._new_checksum != self._checksum:
                raise _Stop(2, _CUT_SHORT)
        _write(STDOUT, data)
        self.size, self._checksum = self.size + len(data), crc32(data, self._checksum)

    def check_whole(self) -> None:
        if self._repeated:
            raise _Stop(2, _CUT_SHORT)


def _write(kind: bytes, data: bytes) -> None:
    if (stream := sys.stdout if kind == STDOUT else sys.stderr) is None:
        return
    try:
        if b"\x1b" in data:
            ipc.allow_colour(stream.fileno())
        while data:  # under PYTHONUNBUFFERED a write may be partial
            data = data[stream.buffer.write(data) :]
        stream.buffer.flush()
    except OSError as error:
        if kind == STDOUT:
            raise (_Stop(0) if ipc.is_closed_pipe(error) else _Stop(2, str(error))) from None
