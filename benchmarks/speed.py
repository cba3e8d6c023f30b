"""Speed and memory through MCP, beside ripgrep and each installed peer, with every answer checked.

    python -m benchmarks.speed TREE... [--whoosh] [--tenth] [--keep DIR]

`rg` must be on PATH; `xg` and `rgx` are measured if they are. One scratch file is written into each
tree and removed. Memory figures need Linux.
"""

import argparse
import contextlib
import math
import re
import shutil
import statistics
import tempfile
import threading
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import workload
from benchmarks.peers import build_stock_whoosh, installed_servers, places, ripgrep, wait_indexed
from benchmarks.wire import Kartoteka, engines, timed

MB = 1e6
PAGED_LINES = 20_000


def show(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def against(seconds, scan):
    return f"{seconds * 1000:.1f} ms, {scan / seconds:.2f}x ripgrep"


def memory(processes, field):
    total = 0
    for process in processes:
        with contextlib.suppress(OSError, TypeError):
            total += int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
    return total * 1024


class PeakHeap(threading.Thread):
    """Samples the heap of a root's front, engine and workers, until the block ends."""

    def __init__(self, root):
        super().__init__()
        self._root = root

    def __enter__(self):
        self.bytes, self._done = 0, threading.Event()
        self.start()
        return self

    def run(self):
        while not self._done.wait(0.2):
            with contextlib.suppress(psutil.Error):
                resident = engines(self._root)
                below = [
                    each for one in (psutil.Process(), *resident) for each in one.children(recursive=True)
                ]
                self.bytes = max(self.bytes, memory(resident + below, "RssAnon"))

    def __exit__(self, *_):
        self._done.set()
        self.join()


class Trial:
    def __init__(self, root, scratch, options):
        self.root, self.scratch, self.options = root, scratch, options
        self.wrong = 0

    def run(self):
        print(f"\n| {self.root.name} | |\n|---|---|")
        self.scan = statistics.median(ripgrep(self.root, f"no_such_text_{n}")[0] for n in range(9))
        show("One ripgrep scan", f"{self.scan * 1000:.0f} ms")
        self.cold_start()
        with Kartoteka(self.root, self.scratch) as server:
            show("Restart to first answer", self.scans(server.first_answer()))
            queries = workload.selective(self.root, self.paths, self.options.queries, self.options.seed)
            self.selective(
                "Kartoteka", lambda pattern: server.call("search_in_files", query=pattern), queries
            )
            self.worst_cases(server)
            self.ranked(server)
            self.save_to_answer(server)
            family = server.family()
            show(
                "Serving: heap, resident",
                f"{memory(family, 'RssAnon') / MB:.0f} MB, {memory(family, 'VmRSS') / MB:.0f} MB",
            )
            self.exactness(server, queries)
        for kind in installed_servers():
            with kind(self.root, self.scratch) as peer:
                show(f"{peer.name}: cold to indexed", self.scans(wait_indexed(peer)))
                self.selective(peer.name, peer.search, queries)

    def scans(self, seconds):
        return f"{seconds:.2f} s, {seconds / self.scan:.1f} scans"

    def cold_start(self):
        kept = self.options.keep and self.options.keep / self.root.name
        reused = kept and kept.exists()
        if reused:
            with PeakHeap(self.root) as text_peak, Kartoteka(self.root, self.scratch) as server:
                cold = server.first_answer()
        self.scratch = kept or self.scratch
        with PeakHeap(self.root) as peak, Kartoteka(self.root, self.scratch) as server:
            exact, whole = server.first_answer(), server.wait_ready()
            exact, peak = (cold, text_peak) if reused else (exact, peak)
            self.paths = server.all_paths()
            server.wait_saved()
        text = sum((self.root / path).stat().st_size for path in self.paths)
        size = server.index_bytes()
        show("Files, text", f"{len(self.paths):,}, {text / MB:.0f} MB")
        show("Cold: spawn to exact search", self.scans(exact))
        show("Cold: spawn to docs and symbols", "not measured" if reused else self.scans(whole))
        show("Building: peak heap of all processes", f"{peak.bytes / MB:.0f} MB")
        show("Index", f"{size / MB:.0f} MB, {size / text:.2f}x the text")
        if self.options.whoosh and text < 100 * MB:
            stock, _ = timed(build_stock_whoosh, self.root, self.paths, self.scratch / "stock")
            show("Stock Whoosh build", f"{stock:.1f} s, {stock / exact:.1f}x ours to exact search")

    def selective(self, name, search, queries):
        for pattern in ("warm_up_text", r"(?i)warm\w+up"):
            search(pattern)
        times = [timed(search, pattern)[0] for pattern, _, _ in queries]
        ratio = statistics.geometric_mean(
            scan / ours for (_, scan, _), ours in zip(queries, times, strict=True)
        )
        median, tail = statistics.median(times) * 1000, statistics.quantiles(times, n=20)[-1] * 1000
        show(
            f"{name}: selective first page",
            f"**{ratio:.1f}x ripgrep**; median {median:.1f} ms, 95th percentile {tail:.1f} ms",
        )

    def worst_cases(self, server):
        word = workload.commonest_word(self.root, self.paths)
        for pattern in (word, *workload.NO_LITERAL):
            ours, _ = timed(server.data, "search_in_files", query=pattern)
            show(f"First page of `{pattern}`", against(ours, ripgrep(self.root, pattern)[0]))
        for pattern in (word, f"(?i){word}", workload.FREQUENT_WITHOUT_LITERAL, workload.NO_LITERAL[0]):
            ours, totals = timed(self.server_totals, server, pattern)
            scan, expected = self.ripgrep_totals(pattern)
            self.check(pattern, totals, expected)
            show(f"Count of `{pattern}`, {expected[0]:,} lines", against(ours, scan))

    def ranked(self, server):
        symbols = list(islice(workload.names(self.root, self.paths, self.options.seed + 1), 21))
        for tool, argument, values in (
            ("search_code", "query", ["warm up", *workload.QUESTIONS]),
            ("get_doc_context", "topic", ["warm up", *workload.QUESTIONS]),
            ("find_symbol_usages", "symbol", symbols),
        ):
            _, *times = (timed(server.data, tool, **{argument: value})[0] for value in values)
            show(f"`{tool}`", against(statistics.geometric_mean(times), self.scan))

    def save_to_answer(self, server):
        times = []
        with tempfile.NamedTemporaryFile("w", dir=self.root, prefix="benchmark_", suffix=".c") as file:
            for n in range(50):
                print("int filler;\n" * 20, f"saved_word_{n}_", file=file, flush=True)
                seconds, data = timed(server.data, "search_project_files", query=f"saved_word_{n}_")
                self.check("a saved word", data["results_count"], 1)
                times.append(seconds)
        show("Save to answer, median", against(statistics.median(times), self.scan))

    def exactness(self, server, queries):
        cases = [(pattern, output) for pattern, _, output in queries]
        totals = {pattern: self.server_totals(server, pattern) for pattern in workload.VARIED}
        # Paging through more lines than this takes minutes, so their totals are compared instead.
        many = [pattern for pattern in totals if totals[pattern][0] > PAGED_LINES]
        cases += [(pattern, ripgrep(self.root, pattern)[1]) for pattern in totals if pattern not in many]
        same = sum(
            self.check(pattern, set(server.all_lines(query=pattern)), places(output))
            for pattern, output in cases
        )
        show("Patterns with exactly ripgrep's lines", f"{same} of {len(cases)}")
        if many:
            same = sum(
                self.check(pattern, totals[pattern], self.ripgrep_totals(pattern)[1]) for pattern in many
            )
            show("Frequent patterns with ripgrep's totals", f"{same} of {len(many)}")

    def server_totals(self, server, pattern):
        data = server.call("search_in_files", query=pattern, output="count")["structuredContent"]["data"]
        return (data["total_lines"], data["total_files"]) if data else (math.inf, "timeout")

    def ripgrep_totals(self, pattern):
        seconds, output = ripgrep(self.root, pattern, "-c")
        return seconds, (sum(int(line.rpartition(b"\0")[2]) for line in output), len(output))

    def check(self, pattern, ours, theirs):
        if ours != theirs:
            self.wrong += 1
            detail = sorted(ours ^ theirs)[:3] if isinstance(ours, set) else (ours, theirs)
            show(f"DIFFERS: `{pattern}`", detail)
        return ours == theirs


def tenth_of(trial, scratch):
    folder = scratch / f"a tenth of {trial.root.name}"
    for path in trial.paths[::10]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(trial.root / path, folder / path)
    return folder


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--queries", type=int, default=64)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--whoosh", action="store_true", help="also build trees under 100 MB with stock Whoosh"
    )
    parser.add_argument("--tenth", action="store_true", help="also run on every tenth file of the last tree")
    parser.add_argument(
        "--keep", type=Path, help="keep indexes here; a later run builds only their text anew"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trials = []

        def run(root):
            trials.append(Trial(root.resolve(), Path(tempfile.mkdtemp(dir=scratch)), options))
            trials[-1].run()

        for tree in options.trees:
            run(tree)
        if options.tenth:
            run(tenth_of(trials[-1], Path(scratch)))
    raise SystemExit(any(trial.wrong for trial in trials))


if __name__ == "__main__":
    main()
