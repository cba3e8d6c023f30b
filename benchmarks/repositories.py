"""Many repositories on one HTTP server: building, restarting, latency, and 32 clients while files change.

    python -m benchmarks.repositories FOLDER [--tenth] [--keep DIR] [--seconds 60] [--queries 21]

FOLDER is served with --roots-in. One scratch file is written into some of its repositories and removed.
Each client has a token that is limited to some roots, or to none. Every answer under load is checked: it
holds each write that finished before it was asked, and nothing of a root that the token may not see.
It needs Linux and `rg`, and exits with 1 on a wrong answer. A figure that misses its target says so.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks import workload
from benchmarks.bare_client import BareClient
from benchmarks.heap import MB, memory
from benchmarks.peers import places, ripgrep
from benchmarks.speed import missed, print_table
from benchmarks.team_load import CLIENTS, load, running
from indexer.sources.worktree.repositories import find_repositories
from server.tokens.editing import add_token

MOST_QUEUES, MOST_THREADS, LEAST_RATIO, MOST_COST = 4, 64, 100, 2
LARGE_BYTES = 5000 * MB  # of text; the ratio is a target from here on
SCRATCH = "benchmark_scratch.txt"

_TOOLSETS = frozenset({"code", "docs"})
_CHANGING, _WRITES_PER_SECOND, _COMPARED = 20, 20, 5


class Gauge(threading.Thread):
    """The most that a server has held: threads, inotify queues, and the heap with its workers'."""

    def __init__(self, process):
        super().__init__(daemon=True)
        self.process, self.most = process, Counter()
        self.start()

    def run(self):
        while self.process.is_running():
            with contextlib.suppress(psutil.Error, OSError):
                held = Counter(threads=self.process.num_threads())
                held["heap"] = memory([self.process, *self.process.children()], "RssAnon")
                self.most |= held
            time.sleep(0.25)

    def queues(self):
        links = (os.path.realpath(each.path) for each in os.scandir(f"/proc/{self.process.pid}/fd"))
        return sum("inotify" in link for link in links)


async def data(client, tool, **arguments):
    envelope = (await client.call(tool, arguments))["structuredContent"]
    if envelope["error"]:
        raise RuntimeError(f"{tool} {arguments}: {envelope['error']}")
    return envelope["data"]


async def timed(client, tool, **arguments):
    began = time.perf_counter()
    answer = await data(client, tool, **arguments)
    return time.perf_counter() - began, answer


def spread(seconds):
    tail = statistics.quantiles(seconds, n=100, method="inclusive")[98]
    return f"median {statistics.median(seconds) * 1000:.1f} ms, 99th percentile {tail * 1000:.0f} ms"


class Trial:
    def __init__(self, root, work, index, options):
        self.root, self.work, self.index, self.options = root, work, index, options
        self.names, self.rows, self.faults = sorted(find_repositories(root).found), {}, Counter()
        self.rng, self._tokens = random.Random(options.seed), itertools.count()
        self.changing = self.rng.sample(self.names, min(_CHANGING, len(self.names)))
        self.revisions = dict.fromkeys(self.changing, 0)
        self.everything = self.token()

    def show(self, what, figure):
        self.rows[what] = figure
        print(f"{self.root.name}: {what}: {figure}", file=sys.stderr, flush=True)

    def token(self, *roots):
        return add_token(self.work / "tokens.json", f"t{next(self._tokens)}", "reader", _TOOLSETS, roots)

    def server(self, place):
        own = {"tokens": self.work / "tokens.json", "index-dir": self.index, "log-file": self.work / "log"}
        flags = [place, f"--env-file={os.devnull}", *(f"--{name}={value}" for name, value in own.items())]
        return running(
            lambda port: ["-m", "kartoteka", "serve", "--http", f"--port={port}", *flags], self.work
        )

    async def run(self):
        is_cold = not self.index.exists()
        for start in ("Cold", "Restart")[not is_cold :]:
            began = time.perf_counter()
            with self.server(f"--roots-in={self.root}") as (port, process):
                gauge = Gauge(process)
                await self.until_ready(port, start, began, process)
                self.show(f"{start}: peak heap of all processes", f"{gauge.most['heap'] / MB:,.0f} MB")
                if start == "Restart":
                    await self.measure(port, process)
                threads, queues = gauge.most["threads"], gauge.queues()
                told = f"{threads}{missed(threads > MOST_THREADS)}; {queues}{missed(queues > MOST_QUEUES)}"
                self.show(f"{start}: most threads; inotify instances", told)

    async def until_ready(self, port, start, began, process):
        """Meanwhile a repository that is ready is asked, to see whether the others' builds starve it."""
        client, times = await BareClient.open(port, self.everything, modern=True), []
        own = await BareClient.open(port, self.token(self.names[0]), modern=True)
        while "incomplete" in await data(client, "search_project_files", query="no such text anywhere"):
            await asyncio.sleep(1)
        self.show(f"{start}: to a complete exact answer", f"{time.perf_counter() - began:.0f} s")
        while (await data(client, "index_status"))["state"] == "building":
            for number in range(10):
                times.append((await timed(own, "search_project_files", query=f"absent_{number}"))[0])
                await asyncio.sleep(0.5)
        if start == "Cold":
            self.show("Cold: to documents and symbols", f"{time.perf_counter() - began:.0f} s")
        if start == "Cold" and times:
            self.show("Cold: a search of one repository meanwhile", spread(times))
        before = None
        while before != (before := round(sum(process.cpu_times()[:2]), 1)):  # until all is saved
            await asyncio.sleep(2)

    async def measure(self, port, process):
        client = await BareClient.open(port, self.everything, modern=True)
        files = sorted(
            os.fsdecode(each.partition(b"\0")[0])
            for each in ripgrep(self.root, "", "-m1", "--max-columns=1")[1]
        )
        self.sizes = {path: (self.root / path).stat().st_size for path in files}
        text, index = sum(self.sizes.values()), sum(each.stat().st_size for each in self.index.glob("*/*"))
        self.show("Repositories, files, text", f"{len(self.names)}, {len(files):,}, {text / MB:,.0f} MB")
        self.show("Index", f"{index / MB:,.0f} MB")
        self.queries = workload.selective(self.root, files, self.options.queries, self.options.seed)
        await self.over_all(client)
        await self.limited(port, client, files)
        await self.under_load(port, process)
        await self.ranked(port, client, process)

    async def over_all(self, client):
        for pattern in ("warm_up_text", r"(?i)warm\w+up"):
            await data(client, "search_in_files", query=pattern)
        times, ratios = [], []
        for pattern, scan, output in self.queries:
            seconds, page = await timed(client, "search_in_files", query=pattern)
            ours, theirs = {(each["file"], each["line"]) for each in page["matches"]}, places(output)
            ours -= {
                each for each in ours - theirs if b"\0" in (self.root / each[0]).read_bytes()
            }  # rg stops there
            if ours != (ours & theirs if page["next_cursor"] else theirs):
                self.faults["differing from ripgrep"] += 1
                print(f"DIFFERS: {pattern}: {sorted(ours ^ theirs)[:3]}", file=sys.stderr)
            times, ratios = [*times, seconds], [*ratios, scan / seconds]
        ratio, scan = statistics.geometric_mean(ratios), statistics.median(each[1] for each in self.queries)
        is_large = sum(self.sizes.values()) >= LARGE_BYTES
        self.show("One ripgrep scan", f"{scan:.2f} s")
        self.show(
            "Selective, over all",
            f"{ratio:.0f}x ripgrep{missed(ratio < LEAST_RATIO and is_large)}; {spread(times)}",
        )

    async def limited(self, port, client, files):
        """Each query is asked once of each server, and the ways take turns at being first."""
        costs = {"a token": [], "`path`": [], "`file_glob`": []}
        sources = Counter(
            name
            for name in self.names
            for each in files
            if each.startswith(f"{name}/") and each.endswith(workload.SOURCES)
        )
        for name in self.rng.sample(sorted(each for each in sources if sources[each] > 50), _COMPARED):
            own = [each.removeprefix(f"{name}/") for each in files if each.startswith(f"{name}/")]
            queries = workload.selective(self.root / name, own, 3 * self.options.queries, self.options.seed)
            ways = [
                (await BareClient.open(port, self.token(name), modern=True), {}),
                (client, {"path": name}),
                (client, {"file_glob": f"{name}/**"}),
            ]
            with self.server(f"--root={self.root / name}") as (lone_port, _):
                alone = await BareClient.open(lone_port, self.everything, modern=True)
                for each, arguments in [(alone, {}), *ways] * 3:
                    await data(each, "search_in_files", query=r"(?i)warm\w+up", **arguments)
                turns = itertools.cycle(zip(costs.values(), ways, strict=True))
                for (pattern, _, _), (ratios, (each, arguments)) in zip(queries, turns, strict=False):
                    pair = [(each, arguments), (alone, {})][:: (order := 1 if len(ratios) % 2 else -1)]
                    times = [
                        (await timed(one, "search_in_files", query=pattern, **more))[0] for one, more in pair
                    ]
                    ratios.append((times[0] / times[1]) ** order)
        for way, ratios in costs.items():
            cost = statistics.geometric_mean(ratios)
            self.show(f"Limited to one by {way}, against it alone", f"{cost:.2f}{missed(cost > MOST_COST)}")

    async def ranked(self, port, client, process):
        """An edit in any of a call's roots makes it gather their statistics again."""
        own = await BareClient.open(port, self.token(name := self.changing[0]), modern=True)
        for tool, argument in (("search_code", "query"), ("get_doc_context", "topic")):
            for where, each in (("over all", client), ("in one", own)):
                texts = ["warm up", *workload.QUESTIONS]
                first, *times = [(await timed(each, tool, **{argument: text}))[0] for text in texts]
                try:
                    self.change(name)
                    edited, _ = await timed(each, tool, **{argument: texts[1]})
                finally:
                    (self.root / name / SCRATCH).unlink()
                figures = (statistics.median(times) * 1000, edited * 1000, first * 1000)
                told = "{:,.0f} ms; after an edit {:,.0f}; the first {:,.0f}".format(*figures)
                self.show(f"`{tool}` {where}", told)
        for token in self.tokens:
            await data(await BareClient.open(port, token, modern=True), "search_code", query=texts[1])
        self.show("Heap after those, and one for each token", f"{memory([process], 'RssAnon') / MB:,.0f} MB")

    def change(self, name):
        """Renamed into place, so that no answer can rightly hold half a file."""
        revision = self.revisions[name] + 1
        (draft := self.root / ".draft").write_text(
            f"quokka_{self.changing.index(name)}_ revision {revision}\n"
        )
        draft.replace(self.root / name / SCRATCH)
        self.revisions[name] = revision

    async def keep_changing(self):
        for name in itertools.cycle(self.changing):
            self.change(name)
            await asyncio.sleep(1 / _WRITES_PER_SECOND)

    async def under_load(self, port, process):
        """A quarter of the tokens see all, a quarter one repository, and the others a fifth of them."""
        few = [self.rng.sample(self.names, len(self.names) // 5) for _ in range(CLIENTS)]
        kinds = [
            [self.names, [self.changing[n % len(self.changing)]], few[n], few[n]] for n in range(CLIENTS)
        ]
        self.grants = [each[number // 2 % 4] for number, each in enumerate(kinds)]
        self.tokens = [self.token(*([] if each is self.names else each)) for each in self.grants]
        try:
            for name in self.changing:
                self.change(name)
            changing = asyncio.create_task(self.keep_changing())
            rate, times = await load(port, self.tokens, self.step, self.options.seconds)
            if not changing.cancel():
                changing.result()
        finally:
            for name in self.changing:
                (self.root / name / SCRATCH).unlink(missing_ok=True)
        told = ", ".join(f"{self.faults[kind]} {kind}" for kind in ("errors", "stale", "forbidden"))
        self.show(
            f"{CLIENTS} clients", f"{len(times):,} calls, {sum(self.revisions.values()):,} writes: {told}"
        )
        self.show("Their calls a second", f"{rate:.0f}; {spread([each / 1000 for each in times])}")
        heap, resident = (memory([process], field) / MB for field in ("RssAnon", "VmRSS"))
        self.show("Serving: heap, resident", f"{heap:,.0f} MB, {resident:,.0f} MB")

    async def step(self, client, number, turn):
        granted, place = self.grants[number], (number + turn // 4) % len(self.changing)
        name, word = self.changing[place], f"quokka_{place}_"
        written = self.revisions[name]
        tool, arguments = [
            ("search_project_files", {"query": word}),
            ("search_in_files", {"query": rf"{word} \w+ \d+", "path": name}),
            ("read_file_snippet", {"path": f"{name}/{SCRATCH}"}),
            ("search_in_files", {"query": self.queries[turn // 4 % len(self.queries)][0]}),
        ][turn % 4]
        envelope = (await client.call(tool, arguments))["structuredContent"]
        answer, error = envelope["data"] or {}, envelope["error"]
        files = [each["file"] for each in answer.get("matches", [answer] if answer else [])]
        self.faults["forbidden"] += not all(
            file.startswith(tuple(f"{n}/" for n in granted)) for file in files
        )
        if "incomplete" in answer or (error and (name in granted or error["code"] != "not_found")):
            self.faults["errors"] += 1
            print(tool, arguments, envelope, file=sys.stderr)
        elif turn % 4 < 3 and name in granted:
            found = re.search(r"revision (\d+)", json.dumps(answer))
            self.faults["stale"] += found is None or int(found[1]) < written


def tenth_of(trial, folder):
    """A tenth of the repositories, drawn until they have a tenth of the text too."""
    sizes = {
        name: sum(n for path, n in trial.sizes.items() if path.startswith(f"{name}/")) for name in trial.names
    }
    draws = (trial.rng.sample(trial.names, len(sizes) // 10) for _ in range(1000))
    for name in min(draws, key=lambda names: abs(10 * sum(map(sizes.get, names)) - sum(sizes.values()))):
        shutil.copytree(trial.root / name, folder / name, symlinks=True)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tenth", action="store_true", help="also run on a copy of a tenth of it")
    parser.add_argument(
        "--keep", type=Path, help="keep FOLDER's index here; a later run leaves out the build"
    )
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--queries", type=int, default=21)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        trials = [Trial(options.folder.resolve(), work, (options.keep or work / "index").resolve(), options)]
        asyncio.run(trials[0].run())
        if options.tenth:
            (work / "small").mkdir()
            trials.append(
                Trial(tenth_of(trials[0], work / "a tenth"), work / "small", work / "small/index", options)
            )
            asyncio.run(trials[1].run())
    print_table(trials)
    return any(trial.faults.total() for trial in trials)


if __name__ == "__main__":
    sys.exit(main())
