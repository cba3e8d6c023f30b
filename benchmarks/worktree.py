"""How much sooner a second checkout has its symbols than the first, from spawn to ready, through MCP.

    python -m benchmarks.worktree TREE [--edits N] [--strangers N] [--rounds N]

The tree is copied twice, and some source files of the second copy are edited. The cache also holds the
indexes of unrelated projects. Answers from the reused analysis are checked against a fresh index's.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.wire import Kartoteka
from indexer.analysis.code.languages import language_of
from indexer.store.siblings import SAMPLE

QUESTIONS = ("parse the configuration file", "retry after an error", "cache a result", "validate the input")


def until_ready(server):
    while server.data("index_status")["state"] == "building":
        time.sleep(0.05)
    return time.perf_counter() - server.spawned


def answers(server, edited):
    return [
        *(server.data(tool, query=each) for tool in ("search_code", "search_docs") for each in QUESTIONS),
        *(server.data("get_file_outline", path=path) for path in edited),
    ]


def add_strangers(folder, count, seeded):
    """Folders that the search for a sibling must read, and that share no file."""
    for number in range(count):
        stranger = folder.with_name(f"other{number}-{folder.name.rpartition('-')[2]}")
        stranger.mkdir(exist_ok=True)
        (stranger / SAMPLE).write_bytes(seeded.randbytes((folder / SAMPLE).stat().st_size))


def copies(tree, scratch, edits, seeded):
    first, second = (
        shutil.copytree(tree, scratch / name, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for name in ("first", "second")
    )
    paths = (each.relative_to(second).as_posix() for each in second.rglob("*") if each.is_file())
    edited = seeded.sample(sorted(filter(language_of, paths)), edits)
    for path in edited:
        (second / path).write_bytes(b"\n\n" + (second / path).read_bytes())
    return first, second, edited


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tree", type=Path)
    parser.add_argument("--edits", type=int, default=20)
    parser.add_argument("--strangers", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    options, seeded = parser.parse_args(), random.Random(0)
    cold, warm, same = [], [], True
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        first, second, edited = copies(options.tree, scratch, options.edits, seeded)
        with Kartoteka(second, scratch / "alone") as server:
            server.wait_ready()
            expected = answers(server, edited)
        for number in range(options.rounds):
            with Kartoteka(first, scratch / str(number)) as server:
                cold.append(until_ready(server))
                server.wait_saved()
            add_strangers(next(server.index.glob("first-*")), options.strangers, seeded)
            with Kartoteka(second, scratch / str(number)) as server:
                warm.append(until_ready(server))
                same &= answers(server, edited) == expected
    print(f"| Cold: spawn to ready | {statistics.median(cold):.2f} s |")
    share = statistics.median(warm) / statistics.median(cold)
    print(f"| Second checkout, {options.edits} edits | {statistics.median(warm):.2f} s, {share:.2f} of it |")
    print(f"| Its answers against a fresh index's | {'the same' if same else 'DIFFERENT'} |")
    return not same


if __name__ == "__main__":
    sys.exit(main())
