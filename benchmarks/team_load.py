"""A team's load on loopback: 32 clients of both roles and both protocol eras, while files change.

    python -m benchmarks.team_load [--seconds 60] [--tree TREE]

The project is a temporary copy of TREE, or generated files, with a library that has a private note.
Every answer is checked: it holds each write that finished before it was asked, and shows the note to
editors only. The same clients call an empty fastmcp tool before and after. They speak bare HTTP, since
the SDK's client costs more than either server and would hide the difference.

Exits 1 on an error, a stale or cross-role answer, growing memory, or under a third of the empty tool's rate.
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.bare_client import BareClient
from indexer.sources.library.access import Role
from server.tokens.editing import add_token

CLIENTS = 32
LEAST_SHARE = 1 / 3
MOST_GROWTH = 1.1

_WRITES_PER_SECOND = 20
_CHANGING_FILES = 10
_GENERATED_FILES = 1000
_START_SECONDS = 60
_EMPTY_SERVER = """
import sys, fastmcp
app = fastmcp.FastMCP("empty")
@app.tool
async def empty() -> None: ...
app.run("http", False, port=int(sys.argv[1]), log_level="error", uvicorn_config={"access_log": False})
"""

Step = Callable[[BareClient, int, int], Awaitable[None]]
"""One call, given the client, its number and the call's."""


def role_of(client: int) -> Role:
    return "editor" if client % 2 else "reader"


class Team:
    """The project's files, and the calls whose answers can be checked against them."""

    def __init__(self, root: Path, tree: Path | None) -> None:
        self.root, self.faults = root, Counter[str]()
        self.revisions = {f"changing/file{number}.txt": 0 for number in range(_CHANGING_FILES)}
        self.revisions["corpus/note.md"] = 0
        if tree:
            shutil.copytree(tree, root / "tree", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for number in range(0 if tree else _GENERATED_FILES):
            lines = (f"def step_{number}_{line}(value):\n    return value + {line}\n" for line in range(50))
            self._write(f"generated/module{number}.py", "".join(lines))
        rows = [
            {"id": name, "title": name, "url": f"/{name}", "file": f"{name}.md", "public": name == "guide"}
            for name in ("guide", "note")
        ]
        self._write("corpus/manifest.json", json.dumps(rows))
        self._write("corpus/guide.md", "# Guide\n\nThe quokka is public.\n")
        for path in self.revisions:
            self.change(path)

    def _write(self, path: str, text: str) -> None:
        """Renamed into place, so that no answer can rightly hold half a file."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        draft = self.root.parent / "draft"
        draft.write_text(text)
        draft.replace(self.root / path)

    def change(self, path: str) -> None:
        revision = self.revisions[path] + 1
        self._write(path, f"quokka_{Path(path).stem} revision {revision}\n")
        self.revisions[path] = revision

    async def keep_changing(self) -> None:
        for path in itertools.cycle(self.revisions):
            self.change(path)
            await asyncio.sleep(1 / _WRITES_PER_SECOND)

    async def step(self, client: BareClient, number: int, turn: int) -> None:
        path = "corpus/note.md" if turn % 4 == 0 else list(self.revisions)[(number + turn) % _CHANGING_FILES]
        written, word = self.revisions[path], f"quokka_{Path(path).stem}"
        tool, arguments = [
            ("search_project_files", {"query": word}),
            ("search_in_files", {"query": rf"{word} \w+ \d+"}),
            ("read_file_snippet", {"path": path}),
        ][turn % 3]
        envelope = (await client.call(tool, arguments))["structuredContent"]
        found = re.search(r"revision (\d+)", json.dumps(envelope))
        hidden = path == "corpus/note.md" and role_of(number) == "reader"
        if envelope["error"] and not (hidden and envelope["error"]["code"] == "not_found"):
            self.faults["errors"] += 1
        elif hidden:
            self.faults["cross-role"] += found is not None
        else:
            self.faults["stale"] += found is None or int(found[1]) < written


@contextmanager
def running(command: Callable[[int], list[str]], work: Path) -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"XDG_DATA_HOME": str(work / "data"), "FASTMCP_CHECK_FOR_UPDATES": "off"}
    with open(work / "stderr", "ab") as log:
        process = subprocess.Popen([sys.executable, *command(port)], cwd=work, env=environment, stderr=log)
    try:
        end = time.monotonic() + _START_SECONDS
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > end:
                sys.exit(f"A server did not start:\n{(work / 'stderr').read_text()[-2000:]}")
            time.sleep(0.1)
        yield port, psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def load(port: int, tokens: list[str], step: Step, seconds: float) -> tuple[float, list[float]]:
    """Calls a second, and each call's milliseconds. A failure of the protocol ends the run."""
    clients = [
        await BareClient.open(port, token, modern=number % 4 < 2) for number, token in enumerate(tokens)
    ]
    times: list[float] = []
    began = time.perf_counter()

    async def work(number: int) -> None:
        turn = number
        while (asked := time.perf_counter()) < began + seconds:
            await step(clients[number], number, turn := turn + 1)
            times.append((time.perf_counter() - asked) * 1000)
        clients[number].close()

    await asyncio.gather(*map(work, range(len(clients))))
    return len(times) / (time.perf_counter() - began), times


async def call_empty(client: BareClient, number: int, turn: int) -> None:
    if (await client.call("empty", {})).get("isError"):
        sys.exit("The empty tool failed.")


async def wait_ready(port: int, token: str) -> None:
    client = await BareClient.open(port, token, modern=True)
    while (await client.call("index_status", {}))["structuredContent"]["data"]["state"] == "building":
        await asyncio.sleep(0.5)
    client.close()


async def sample_memory(process: psutil.Process, megabytes: list[float]) -> None:
    while True:
        megabytes.append(process.memory_info().rss / 2**20)
        await asyncio.sleep(0.2)


async def measure(team: Team, work: Path, seconds: float) -> bool:
    toolsets, tokens_file = frozenset({"code", "docs"}), work / "tokens.json"
    tokens = [add_token(tokens_file, f"user{n}", role_of(n), toolsets) for n in range(CLIENTS)]
    serve = ["-m", "kartoteka", "serve", "--http", f"--root={team.root}", f"--tokens={tokens_file}"]
    serve += [f"--index-dir={work / 'index'}", f"--log-file={work / 'log'}", f"--env-file={os.devnull}"]
    memory: list[float] = []
    with (
        running(lambda port: [*serve, f"--port={port}"], work) as (port, server),
        running(lambda port: ["-c", _EMPTY_SERVER, str(port)], work) as (empty_port, _),
    ):
        await wait_ready(port, tokens[0])
        before, _ = await load(empty_port, tokens, call_empty, seconds / 6)
        beside = [asyncio.create_task(job) for job in (team.keep_changing(), sample_memory(server, memory))]
        rate, times = await load(port, tokens, team.step, seconds)
        for task in beside:
            if not task.cancel():
                task.result()
        after, _ = await load(empty_port, tokens, call_empty, seconds / 6)
    return report(team, rate, (before + after) / 2, times, memory)


def report(team: Team, rate: float, empty_rate: float, times: list[float], memory: list[float]) -> bool:
    # The first quarter is left out: threads and caches are still being made.
    quarter = max(1, len(memory) // 4)
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    percentiles = statistics.quantiles(times, n=100)
    print(f"{CLIENTS} clients, {len(times)} calls, {sum(team.revisions.values())} writes")
    print(", ".join(f"{kind}: {team.faults[kind]}" for kind in ("errors", "stale", "cross-role")))
    print(
        f"calls a second: {rate:.0f}; an empty fastmcp tool: {empty_rate:.0f}; share {rate / empty_rate:.2f}"
    )
    print(f"latency: median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms")
    print(f"memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last")
    return not team.faults.total() and rate >= LEAST_SHARE * empty_rate and late <= MOST_GROWTH * early


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=int, default=60, choices=range(2, 601), metavar="2..600")
    parser.add_argument("--tree", type=Path)
    options = parser.parse_args()
    if options.tree and not options.tree.is_dir():
        parser.error(f"{options.tree} is not a folder")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        return 0 if asyncio.run(measure(Team(work / "project", options.tree), work, options.seconds)) else 1


if __name__ == "__main__":
    sys.exit(main())
