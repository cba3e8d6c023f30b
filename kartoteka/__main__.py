"""The entry point of the `kartoteka` command and of `python -m kartoteka`."""

import os
import sys

_SHARED_COMMANDS = (
    "search",
    "find",
    "docs",
    "symbol",
    "outline",
    "links",
    "show",
    "status",
    "index",
    "serve",
)
# The engine declines these too; knowing them here saves asking it.
_OWN_WORK = frozenset(("--no-daemon", "--http", "--sse", "--prune", "--help", "-h"))
_OWN_FILES = ("/dev/std", "/dev/fd/", "/proc/self/")  # they would be other files in the engine


def main() -> None:
    # A served project may have its own server.py, indexer/ or numpy.py, and `python -m` or
    # PYTHONPATH may have put its folder on the path.
    home = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    try:
        here = os.path.realpath(os.curdir)
    except FileNotFoundError:
        print("kartoteka: The current folder was removed. Change to one that exists.", file=sys.stderr)
        sys.exit(2)
    inherited = {os.path.realpath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    sys.path.sort(key=lambda entry: os.path.realpath(entry) in inherited)
    if home not in map(os.path.realpath, sys.path):
        sys.path.insert(0, home)
    # numpy would start a pool of threads for linear algebra, which we never use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    try:
        _try_engine(sys.argv[1:])
        from server.cli.main import run

        run()
    except KeyboardInterrupt:  # before any command has begun
        sys.exit(130)


def _try_engine(arguments: list[str]) -> None:
    """Returns only if this process is to do the work itself."""
    if not arguments or arguments[0] not in _SHARED_COMMANDS or not _OWN_WORK.isdisjoint(arguments):
        return
    if os.environ.get("KARTOTEKA_NO_DAEMON", "").lower() in ("1", "true", "yes", "on"):
        return
    if any(word.startswith("--url") or any(name in word for name in _OWN_FILES) for word in arguments):
        return
    if arguments[0] == "find" and "-" in arguments:  # the engine has another stdin
        return
    if arguments[0] == "serve":
        from kartoteka.front.reaching import reach

        if link := reach(arguments):
            from kartoteka.front.relay import Relay

            Relay(arguments, link).run()
    else:
        from kartoteka.front.command import run_command

        if (status := run_command(arguments)) is not None:
            os._exit(status)


if __name__ == "__main__":
    main()
