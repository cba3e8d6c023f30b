"""Finding the engine for a command line, or starting it.

A front reads no settings. It asks the likeliest engine, which reads them and accepts, or names the right one.
"""

import marshal
import os
import sys
import time

from kartoteka import ipc
from kartoteka.front.link import ACCEPTED, ELSEWHERE, HELLO, SECRET, SILENCE_SECONDS, Link
from kartoteka.front.register import Entry, Register, own_prefix

# These use an engine that is running, and start none.
_VISITORS = ("status", "index")
_REACH_SECONDS = 40.0
_START_SECONDS = 20.0
_MOST_FAILED_STARTS = 3
_RETRY_SECONDS = 0.02
# A window outlives its engines, and by then its folder may have been renamed or removed.
_FOLDER = os.getcwd()

_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from kartoteka.ipc import leave_parent; leave_parent(); "
    "from server.daemon.resident import main; main()"
)


class Reached(Link):
    """A link to an engine that has accepted."""

    entry: Entry
    writing_tools: list[str]

    def give_up(self, error: OSError) -> None:
        """After a failure of the link. An engine that fell silent is killed."""
        if isinstance(error, TimeoutError):
            try:
                with Register() as register:
                    register.end(self.entry)
            except OSError:
                pass
        self.shut()


def reach(arguments: list[str]) -> Reached | None:
    """None if no engine can or should do this."""
    try:
        with Register() as register:
            return _reach(register, arguments)
    except ipc.UnsafeFolderError as error:
        remedy = "is not your private folder, so no engine is shared. Have it removed, or use --no-daemon."
        print(f"kartoteka: Warning: {error} {remedy}", file=sys.stderr)
    except OSError:  # no sockets, no folder for them, or no new processes
        pass
    return None


def _reach(register: Register, arguments: list[str]) -> Reached | None:
    prefix, hello, key, failures = own_prefix(), _hello(arguments), "", 0
    end = time.monotonic() + _REACH_SECONDS

    def candidates() -> list[Entry]:
        return [each for each in register.entries(prefix) if key in ("", each.key)]

    while time.monotonic() < end and failures < _MOST_FAILED_STARTS:
        if entries := candidates():
            try:
                link, kind, payload = _greet(register, _likeliest(entries, arguments), hello)
            except (ConnectionError, FileNotFoundError, TimeoutError, BlockingIOError):  # it is ending
                time.sleep(_RETRY_SECONDS)
                continue
            if kind == ACCEPTED:
                link.writing_tools = payload.decode().split()
                return link
            link.socket.close()
        elif arguments[0] in _VISITORS:
            return None
        else:
            register.check_sockets()
            # Of clients that come at once, one starts an engine and the others find it.
            is_locked = register.lock(prefix, _START_SECONDS / 2)
            reply = ELSEWHERE + key.encode() if candidates() else _start(prefix, hello)
            if is_locked:
                register.unlock(prefix)
            kind, payload = reply[:1], reply[1:]
        if kind == ELSEWHERE:
            key = payload.decode()
        elif kind:
            return None
        else:
            failures += 1
    return None


def _hello(arguments: list[str]) -> bytes:
    terminals = [os.isatty(1), os.isatty(2)]
    return marshal.dumps(
        {
            "arguments": arguments,
            "folder": _FOLDER,
            "environment": dict(os.environ),
            "terminals": terminals,
            "columns": _columns() if terminals[1] else 0,
            "is_piped": ipc.is_piped(0),
        }
    )


def _columns() -> int:
    try:
        return os.get_terminal_size(2).columns
    except OSError:
        return 0


def _likeliest(entries: list[Entry], arguments: list[str]) -> Entry:
    """A guess only saves a hop."""
    if len(entries) == 1:
        return entries[0]
    named = [after for word, after in zip(arguments, arguments[1:], strict=False) if word == "--root"]
    named += [word.removeprefix("--root=") for word in arguments if word.startswith("--root=")]
    named += filter(None, map(os.environ.get, ("PROJECT_ROOT", "CLAUDE_PROJECT_DIR")))
    place = os.path.realpath(os.path.join(_FOLDER, *named[:1])) + os.sep
    return max(entries, key=lambda each: len(each.roots[0]) * place.startswith(each.roots[0] + os.sep))


def _greet(register: Register, entry: Entry, hello: bytes) -> tuple[Reached, bytes, bytes]:
    link = Reached(ipc.connect(entry.address, SILENCE_SECONDS))
    link.entry = entry
    try:
        link.send(SECRET, entry.secrets[0])
        if link.receive(len(entry.secrets[1])) != (SECRET, entry.secrets[1]):
            raise PermissionError
        link.send(HELLO, hello)
        return link, *link.receive()
    except OSError as error:
        link.socket.close()
        if isinstance(error, TimeoutError):
            register.end(entry)
        raise


def _start(prefix: str, hello: bytes) -> bytes:
    """The new process's reply: a frame's kind and payload. Empty if it died or hangs."""
    import subprocess
    import threading

    path = map(os.path.abspath, filter(None, sys.path))
    command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _BOOT, *path]
    for flags in ipc.DETACHING:
        try:
            process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=os.path.abspath(os.sep),
                start_new_session=True,
                creationflags=flags,
            )
            break
        except OSError:
            if flags == ipc.DETACHING[-1]:
                raise
    replies = []

    def converse() -> None:
        assert process.stdin and process.stdout
        try:
            with process.stdin, process.stdout:
                process.stdin.write(marshal.dumps((prefix, hello)))
                process.stdin.close()
                replies.append(process.stdout.readline().rstrip())
        except OSError:
            pass

    thread = threading.Thread(target=converse, daemon=True)
    thread.start()
    thread.join(_START_SECONDS)
    process.poll()
    return replies[0] if replies else b""
