"""The entry point of the `kartoteka` command and of `python -m kartoteka`."""

import os
import sys


def main() -> None:
    # A served project may have its own server.py, indexer/ or numpy.py, and `python -m` or
    # PYTHONPATH may have put its folder on the path.
    home = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    here = os.path.realpath(os.curdir)
    inherited = {os.path.realpath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    sys.path.sort(key=lambda entry: os.path.realpath(entry) in inherited)
    if home not in map(os.path.realpath, sys.path):
        sys.path.insert(0, home)
    # numpy would start a pool of threads for linear algebra, which we never use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    try:
        from server.cli.main import run

        run()
    except KeyboardInterrupt:  # before any command has begun
        sys.exit(130)


if __name__ == "__main__":
    main()
