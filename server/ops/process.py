"""Running one program: no shell, no stdin, a time limit, and nothing left running afterwards."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from indexer.api import KartotekaError
from kartoteka.system import NO_WINDOW
from server.call import Call
from server.ops.output import Output

# Each call holds a thread, and searches need theirs.
MOST_COMMANDS = 8

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5.0
_PARTIAL_CHARS = 1500
# -I keeps the project off the path, and -S saves time.
_SUPERVISOR = (
    *(sys.executable, "-I", "-S", "-c"),
    "import sys; sys.path.append(sys.argv.pop(1)); from server.ops.supervisor import main; main()",
    str(Path(__file__).resolve().parents[2]),
)
_slots = threading.BoundedSemaphore(MOST_COMMANDS)

Reader = Callable[[BufferedReader], Iterable[bytes]]


def _chunks(stream: BufferedReader) -> Iterable[bytes]:
    return iter(stream.read1, b"")


class Launch(NamedTuple):
    line: Sequence[str]  # begins with the program's full path
    environment: Mapping[str, str]
    seconds: float
    read_stdout: Reader = _chunks


class Finished(NamedTuple):
    exit_code: int
    stdout: Output
    stderr: Output


def run(call: Call, launch: Launch) -> Finished:
    if not _slots.acquire(blocking=False):
        raise KartotekaError("unavailable", f"{MOST_COMMANDS} commands are running. Try again when one ends.")
    try:
        return _run(call, launch)
    finally:
        _slots.release()


def _run(call: Call, launch: Launch) -> Finished:
    process = _start(call.settings.places[0], launch)
    stdout, stderr = Output(), Output()
    readers = [
        _collect(process.stdout, launch.read_stdout, stdout),
        _collect(process.stderr, _chunks, stderr),
    ]
    try:
        in_time = _wait(call, process, launch)
    finally:
        _stop(process)
    for reader in readers:
        # Where a daemon can escape the supervisor, it may hold the pipe open for ever.
        reader.join(_GRACE_SECONDS)
    if in_time:
        return Finished(process.returncode, stdout, stderr)
    if call.deadline.cancelled:
        raise KartotekaError("timeout", "The call was cancelled, and the command was ended.")
    raise KartotekaError(
        "timeout",
        f"The command took more than {launch.seconds:g} s and was ended with its children. Give it less to "
        "do; the user can raise its seconds with --commands. Its output so far:\n"
        + stdout.text(_PARTIAL_CHARS)
        + stderr.text(_PARTIAL_CHARS),
    )


def _start(root: Path, launch: Launch) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [*_SUPERVISOR, *launch.line],
            cwd=root,
            env=launch.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A client may kill the server's whole process group, and the supervisor must outlive that.
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    except OSError as error:
        raise KartotekaError(
            "unavailable", f"Cannot start a command in {root}: {error.strerror}. Check that folder."
        ) from None


def _collect(stream: object, read: Reader, output: Output) -> threading.Thread:
    def drain() -> None:
        assert isinstance(stream, BufferedReader)
        with stream:
            output.take(read(stream))

    thread = threading.Thread(target=drain, name="command output", daemon=True)
    thread.start()
    return thread


def _wait(call: Call, process: subprocess.Popen[bytes], launch: Launch) -> bool:
    """Whether the command ended by itself."""
    began = time.monotonic()
    while not _ends_within(process, _POLL_SECONDS):
        share = (time.monotonic() - began) / launch.seconds
        if share >= 1 or call.deadline.cancelled:
            return False
        if call.progress:
            call.progress("The command is running; time used", share)
    return True


def _stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    process.stdin.close()
    if not _ends_within(process, _GRACE_SECONDS):
        process.kill()
        process.wait()


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True
