"""The small process between the server and a command, which sees that nothing of the command stays.

Its stdin is a pipe that the server never writes to. The pipe closes when the server wants the command
ended, and also when the server itself ends in any way, a kill included.
"""

import os
import signal
import subprocess
import sys
import threading

from kartoteka.system import NO_WINDOW, adopt_descendants, end_descendants, kill_group, wait_for_child

# As in a shell.
_NOT_STARTED = 127
_SIGNALLED = 128


def main() -> None:
    adopt_descendants()
    try:
        child = subprocess.Popen(
            sys.argv[1:],
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=NO_WINDOW,
            stdout=sys.stdout,
            stderr=sys.stderr,
        )
    except OSError as error:
        print(f"Cannot start {sys.argv[1]}: {error.strerror}.", file=sys.stderr)
        sys.exit(_NOT_STARTED)
    signal.signal(signal.SIGTERM, lambda *_: kill_group(child))
    threading.Thread(target=_kill_when_stdin_closes, args=(child,), daemon=True).start()
    code = wait_for_child(child)
    kill_group(child)
    end_descendants()
    os._exit(code if code >= 0 else _SIGNALLED - code)


def _kill_when_stdin_closes(child: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    kill_group(child)
