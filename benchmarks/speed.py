"""Speed and memory through MCP, beside ripgrep and each installed peer, with every answer checked.

    python -m benchmarks.speed TREE... [--tenth] [--whoosh] [--keep DIR]

It prints one table, with a column for each tree. `rg` must be on PATH; `xg` and `rgx` are measured if they
are. One scratch file is written into each tree and removed. Memory figures need Linux. A figure that misses
its target says so, and an answer that differs from ripgrep's makes it exit with 1.
"""

import argparse
import math
import shutil
import statistics
import sys
import tempfile
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.heap import MB, PeakHeap, memory
from benchmarks.peers import build_stock_whoosh, installed_servers, places, ripgrep, wait_indexed
from benchmarks.wire import Kartoteka, timed

PAGED_LINES = 20_000
ROUNDS = 3
LARGE_TREE = 500 * MB


class Targets(NamedTuple):
    selective: int  # times faster than ripgrep
    symbols: int  # scans from spawn
    exact: int = 45
    building: float = 1500 * MB
    serving: float = 500 * MB


def against(seconds, scan):
    return f"{seconds * 1000:.1f} ms, {scan / seconds:.2f}x ripgrep"


def missed(is_missed):
    return " MISSED" * is_missed


class Trial:
    def __init__(self, root, scratch, options):
        self.root, self.scratch, self.options = root, scratch, options
        self.rows, self.growing, self.wrong = {}, {}, 0

    def show(self, what, figure):
        self.rows[what] = figure
        print(f"{self.root.name}: {what}: {figure}", file=sys.stderr, flush=True)

    def run(self):
        self.scan = self.time_a_scan()
        self.cold_start()
        with Kartoteka(self.root, self.scratch) as server:
            self.show("Restart to first answer", self.scans(server.first_answer()))
            server.wait_ready()
            queries = workload.selective(self.root, self.paths, self.options.queries, self.options.seed)
            self.selective_pages(server, queries)
            self.hard_set(server)
            self.ranked(server)
            self.save_to_answer(server)
            heap, resident = (memory(server.family(), field) for field in ("RssAnon", "VmRSS"))
            self.growing["heap while serving"] = heap
            told = f"{heap / MB:.0f} MB{missed(heap > self.targets.serving)}, {resident / MB:.0f} MB"
            self.show("Serving: heap, resident", told)
            self.exactness(server, queries)
        for kind in installed_servers():
            with kind(self.root, self.scratch) as peer:
                self.show(f"{peer.name}: spawn to indexed", self.scans(wait_indexed(peer)))
                self.show(f"{peer.name}: selective first page", self.selective(peer.search, queries)[0])

    def time_a_scan(self):
        return statistics.median(ripgrep(self.root, f"no_such_text_{n}")[0] for n in range(9))

    def scans(self, seconds, target=math.inf):
        return f"{seconds:.2f} s, {seconds / self.scan:.1f} scans{missed(seconds / self.scan > target)}"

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
        self.scan = (self.scan + self.time_a_scan()) / 2  # the machine's speed drifts during a long build
        text, size = sum((self.root / path).stat().st_size for path in self.paths), server.index_bytes()
        self.targets = targets = Targets(120, 330) if text > LARGE_TREE else Targets(35, 150)
        self.growing |= {"text": text, "to an exact answer": exact, "to symbols": whole}
        self.growing["heap while building"] = peak.bytes
        self.show("Files, text", f"{len(self.paths):,}, {text / MB:.0f} MB")
        self.show("One ripgrep scan", f"{self.scan * 1000:.0f} ms")
        self.show("Cold: spawn to a complete exact answer", self.scans(exact, targets.exact))
        told = "not measured" if reused else self.scans(whole, targets.symbols)
        self.show("Cold: spawn to documents and symbols", told)
        told = f"{peak.bytes / MB:.0f} MB{missed(peak.bytes > targets.building)}"
        self.show("Building: peak heap of all processes", told)
        self.show("Index", f"{size / MB:.0f} MB, {size / text:.2f}x the text")
        if self.options.whoosh and text < 100 * MB:
            stock, _ = timed(build_stock_whoosh, self.root, self.paths, self.scratch / "stock")
            self.show("Stock Whoosh build", self.scans(stock))

    def selective(self, search, queries):
        """The figures in words, the ratio, and the answers."""
        for pattern in ("warm_up_text", r"(?i)warm\w+up"):
            search(pattern)
        times, answers = zip(*(timed(search, pattern) for pattern, _, _ in queries), strict=True)
        ratio = statistics.geometric_mean(
            scan / ours for (_, scan, _), ours in zip(queries, times, strict=True)
        )
        median, tail = statistics.median(times) * 1000, statistics.quantiles(times, n=20)[-1] * 1000
        return f"{ratio:.1f}x ripgrep; median {median:.1f} ms, 95th percentile {tail:.1f} ms", ratio, answers

    def selective_pages(self, server, queries):
        told, ratio, pages = self.selective(lambda each: server.data("search_in_files", query=each), queries)
        self.show("Selective first page", told + missed(ratio < self.targets.selective))
        for (pattern, _, output), page in zip(queries, pages, strict=True):
            self.check_page(pattern, page, output)

    def hard_set(self, server):
        word = workload.commonest_word(self.root, self.paths)
        ours, _ = timed(server.data, "search_in_files", query=word)
        self.show("First page of the commonest word", against(ours, ripgrep(self.root, word)[0]))
        ratios = [self.hard(server, case) for case in workload.HARD]
        self.show(
            "Hard set: as fast as ripgrep; the slowest; the geometric mean",
            f"{sum(ratio >= 1 for ratio in ratios)} of {len(ratios)}; {min(ratios):.2f}x; "
            f"{statistics.geometric_mean(ratios):.1f}x",
        )

    def hard(self, server, case):
        counts, ours, theirs = case.arguments.get("output") == "count", [], []
        for _ in range(ROUNDS):
            ours.append(timed(server.data, "search_in_files", query=case.pattern, **case.arguments))
            theirs.append(ripgrep(self.root, case.pattern, *case.flags, *["-c"] * counts))
        (first, answer), output = ours[0], theirs[0][1]
        if not counts:
            self.check_page(case.pattern, answer, output)
        elif "-U" in case.flags:  # ripgrep then counts matches, not lines
            lines = places(ripgrep(self.root, case.pattern, *case.flags)[1])
            self.check(case.pattern, totals_in(answer), (len(lines), len(output)))
        else:
            self.check(case.pattern, totals_in(answer), totals_of(output))
        seconds, scan = (statistics.median(each for each, _ in side) for side in (ours, theirs))
        shown = " ".join([*case.flags, *["-c"] * counts, case.pattern]).replace("|", "\\|")
        told = f"{against(seconds, scan)}{missed(seconds > scan)}; {scan / first:.2f}x at first"
        self.show(f"Hard, {case.kind}: `{shown}`", told)
        return scan / seconds

    def ranked(self, server):
        symbols = list(islice(workload.names(self.root, self.paths, self.options.seed + 1), 21))
        for tool, argument, values in (
            ("search_code", "query", ["warm up", *workload.QUESTIONS]),
            ("get_doc_context", "topic", ["warm up", *workload.QUESTIONS]),
            ("find_symbol_usages", "symbol", symbols),
        ):
            _, *times = (timed(server.data, tool, **{argument: value})[0] for value in values)
            self.show(f"`{tool}`", against(statistics.geometric_mean(times), self.scan))

    def save_to_answer(self, server):
        times = []
        with tempfile.NamedTemporaryFile("w", dir=self.root, prefix="benchmark_", suffix=".c") as file:
            for n in range(50):
                print("int filler;\n" * 20, f"saved_word_{n}_", file=file, flush=True)
                seconds, data = timed(server.data, "search_project_files", query=f"saved_word_{n}_")
                self.check("a saved word", data["results_count"], 1)
                times.append(seconds)
        self.show("Save to answer, median", against(statistics.median(times), self.scan))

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
        self.show("Patterns with exactly ripgrep's lines", f"{same} of {len(cases)}")
        if many:
            same = sum(
                self.check(pattern, totals[pattern], totals_of(ripgrep(self.root, pattern, "-c")[1]))
                for pattern in many
            )
            self.show("Frequent patterns with ripgrep's totals", f"{same} of {len(many)}")

    def server_totals(self, server, pattern):
        return totals_in(server.data("search_in_files", query=pattern, output="count"))

    def check_page(self, pattern, page, output):
        ours, theirs = {(match["file"], match["line"]) for match in page["matches"]}, places(output)
        self.check(pattern, ours, ours & theirs if page["next_cursor"] and ours else theirs)

    def check(self, pattern, ours, theirs):
        if ours != theirs:
            self.wrong += 1
            detail = sorted(ours ^ theirs)[:3] if isinstance(ours, set) else (ours, theirs)
            self.show(f"DIFFERS: `{pattern}`", str(detail))
        return ours == theirs


def totals_in(answer):
    return answer["total_lines"], answer["total_files"]


def totals_of(counts):
    """Of ripgrep's output with -c."""
    return sum(int(line.rpartition(b"\0")[2]) for line in counts), len(counts)


def show_growth(whole, tenth):
    factors = {what: whole.growing[what] / part for what, part in tenth.growing.items()}
    for what, factor in factors.items():
        whole.show(f"Growth from a tenth: {what}", f"{factor:.1f}x{missed(factor > factors['text'])}")


def print_table(trials):
    print("| |", " | ".join(trial.root.name for trial in trials), "|\n|---|" + "---|" * len(trials))
    for what in dict.fromkeys(what for trial in trials for what in trial.rows):
        print(f"| {what} |", " | ".join(trial.rows.get(what, "") for trial in trials), "|")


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
            show_growth(*trials[-2:])
    print_table(trials)
    raise SystemExit(any(trial.wrong for trial in trials))


if __name__ == "__main__":
    main()
