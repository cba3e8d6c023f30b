"""What it costs to reach a running engine: a whole command, a further window, and the relay of a call.

    python -m benchmarks.resident TREE... [--keep DIR] [--release PROGRAM]

It times the `kartoteka` beside this Python, which should be installed with its bytecode. PROGRAM is the
command of another installation, whose calls are timed in turn with ours. `rg` must be on PATH. Memory
figures need Linux.
"""

import argparse
import statistics
import subprocess
import sysconfig
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import workload
from benchmarks.heap import MB, memory
from benchmarks.wire import Kartoteka, show, timed

PROGRAM = Path(sysconfig.get_path("scripts"), "kartoteka")
WINDOWS = 9


def whole_command(command, root, environment):
    seconds, done = timed(
        subprocess.run, command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    return seconds, {
        b":".join(line.split(b":", 2)[:2]).removeprefix(b"./") for line in done.stdout.splitlines()
    }


def commands(server, root, words):
    """Returns the time of a scan."""
    ours, theirs = [], []
    for word in words:
        scan, expected = whole_command(
            ["rg", "-n", "--hidden", "--no-require-git", "-g", "!.git", word], root, None
        )
        seconds, lines = whole_command([PROGRAM, "search", word], root, server.environment)
        assert lines == expected, (word, sorted(lines ^ expected)[:3])
        ours.append(seconds)
        theirs.append(scan)
    ratio = statistics.geometric_mean(scan / own for scan, own in zip(theirs, ours, strict=True))
    times = f"{statistics.median(ours) * 1000:.0f} ms against {statistics.median(theirs) * 1000:.0f}"
    show("`kartoteka search WORD`", f"**{ratio:.1f}x ripgrep**; median {times}")
    return statistics.median(theirs)


def further_windows(server, root, scratch, scan):
    before, times = memory(server.family(), "VmRSS"), []
    with ExitStack() as stack:
        windows = []
        for _ in range(WINDOWS):
            windows.append(stack.enter_context(Kartoteka(root, scratch, PROGRAM)))
            times.append(windows[-1].first_answer())
        family = [process for each in (server, *windows) for process in each.family()]
        each = (memory(family, "VmRSS") - before) / WINDOWS
    seconds = statistics.median(times)
    show("A further window: spawn to first answer", f"{seconds * 1000:.0f} ms, {seconds / scan:.1f} scans")
    show("A further window: resident memory, front and engine", f"{each / MB:.0f} MB")


def calls(servers, patterns):
    """Each pattern is asked once of each server, and the order rotates."""
    names, times = list(servers), {name: [] for name in servers}
    for number, pattern in enumerate(["warm_up_text", r"(?i)warm\w+up", *patterns]):
        for name in names[number % len(names) :] + names[: number % len(names)]:
            times[name].append(timed(servers[name].call, "search_in_files", query=pattern)[0])
    ours = statistics.geometric_mean(times.pop(names[0])[2:])
    for name, own in times.items():
        theirs = statistics.geometric_mean(own[2:])
        show(f"A selective call, against {name}", f"{ours * 1000:.2f} ms, {ours / theirs:.2f} of its time")


def trial(root, scratch, options):
    print(f"\n| {root.name} | |\n|---|---|")
    with ExitStack() as stack:
        server = stack.enter_context(Kartoteka(root, scratch, PROGRAM))
        server.wait_saved()
        paths = server.all_paths()
        words = dict.fromkeys(
            word for word, _ in zip(workload.names(root, paths, 2), range(32), strict=False)
        )
        further_windows(server, root, scratch, commands(server, root, list(words)))
        servers = {"ours": server}
        others = {
            "`--no-daemon`": (scratch, PROGRAM, "--no-daemon"),
            "the release": (scratch, options.release),
        }
        for name, arguments in others.items():
            if arguments[1]:
                servers[name] = stack.enter_context(Kartoteka(root, *arguments))
                servers[name].wait_saved()
        calls(servers, [pattern for pattern, _, _ in workload.selective(root, paths, options.queries, 1)])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="keep indexes here, for later runs")
    parser.add_argument("--release", type=Path, metavar="PROGRAM")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for tree in options.trees:
            trial(tree.resolve(), (options.keep or Path(scratch)).resolve() / tree.name, options)


if __name__ == "__main__":
    main()
