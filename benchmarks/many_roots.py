"""What serving many roots costs: selective queries on 20 roots, and on the same files under one root.

    python -m benchmarks.many_roots TREE [--roots 20] [--repeats 200]

TREE's files are copied into a temporary folder and dealt out over the roots. The queries are names that
occur in only a few of them. Each is timed through a real server on stdio, as a client meets it, and in
process, where no transport dilutes the difference. Exits 1 if the two layouts answer differently, or if a
client waits over 3 times as long.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from server.call import Call, Caller, open_project
from server.envelope import invoke
from server.settings import load_settings
from server.tools.registry import tools_of

Ask = Callable[[str, dict[str, Any]], Awaitable[Any]]
"""Calls a tool and returns its data."""

MOST_RATIO = 3
_QUERIES = 20
_MOST_FILES = 5
_NAME = re.compile(rb"\b[A-Za-z]{3,}_[A-Za-z_]{8,30}\b")


def deal(tree: Path, project: Path, roots: int) -> list[str]:
    """Copies the tree into `roots` folders of neighbouring files, and returns rare names in it."""
    files = sorted(
        path.relative_to(tree)
        for path in tree.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(tree).parts)
    )
    names: Counter[bytes] = Counter()
    for number, path in enumerate(files):
        copy = project / f"repo{number * roots // len(files):02}" / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tree / path, copy)
        names.update(set(_NAME.findall(copy.read_bytes())))
    rare = sorted(name.decode() for name, count in names.items() if 1 < count <= _MOST_FILES)
    return random.Random(0).sample(rare, min(_QUERIES, len(rare)))


def own_files(work: Path) -> dict[str, str]:
    return {"index_dir": str(work / "index"), "log_file": str(work / "log"), "env_file": os.devnull}


async def over_stdio(stack: AsyncExitStack, roots: list[Path], work: Path) -> Ask:
    arguments = ["-m", "kartoteka", "serve", "--no-daemon", *(f"--root={root}" for root in roots)]
    arguments += [f"--{name.replace('_', '-')}={value}" for name, value in own_files(work).items()]
    transport = StdioTransport(sys.executable, arguments, keep_alive=False, log_file=work / "stderr")
    client = await stack.enter_async_context(Client(transport))

    async def ask(tool: str, arguments: dict[str, Any]) -> Any:
        return (await client.call_tool_mcp(tool, arguments)).structured_content["data"]

    return ask


async def in_process(stack: AsyncExitStack, roots: list[Path], work: Path) -> Ask:
    settings = load_settings({"root": list(map(str, roots)), **own_files(work)})
    project, tools = open_project(settings, watch=True), tools_of(settings.toolsets)
    stack.callback(project.close)

    async def ask(tool: str, arguments: dict[str, Any]) -> Any:
        return invoke(tools[tool], Call(project, settings, Caller("reader", settings.toolsets)), arguments)[
            "data"
        ]

    return ask


async def medians(layouts: list[Ask], names: list[str], repeats: int) -> list[float]:
    """Milliseconds for each layout. They take turns, so that noise meets both alike."""
    for ask in layouts:
        while (await ask("index_status", {}))["state"] == "building":
            await asyncio.sleep(0.5)
    times: list[list[float]] = [[] for _ in layouts]
    for number in range(repeats):
        query, answers = {"query": names[number % len(names)]}, []
        for ask, own in zip(layouts, times, strict=True):
            began = time.perf_counter()
            answers.append((await ask("search_project_files", query))["matches"])
            own.append((time.perf_counter() - began) * 1000)
        if answers[0] != answers[1]:
            sys.exit(f"The two layouts answer {query} differently.")
    return [statistics.median(own) for own in times]


async def compare(tree: Path, work: Path, roots: int, repeats: int) -> float:
    project = work / "project"
    if not (names := deal(tree, project, roots)):
        sys.exit(f"{tree} has no rare names to search for. Give a tree of source code.")
    print(f"{'median, ms':12}{'1 root':>10}{f'{roots} roots':>10}{'ratio':>8}")
    ratios = {}
    for way in (over_stdio, in_process):
        async with AsyncExitStack() as stack:
            layouts = [await way(stack, each, work) for each in ([project], sorted(project.iterdir()))]
            one, many = await medians(layouts, names, repeats)
        ratios[way] = many / one
        print(f"{way.__name__.replace('_', ' '):12}{one:10.2f}{many:10.2f}{many / one:8.2f}")
    return ratios[over_stdio]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, metavar="TREE")
    parser.add_argument("--roots", type=int, default=20, choices=range(2, 101), metavar="N")
    parser.add_argument("--repeats", type=int, default=200)
    options = parser.parse_args()
    if not options.tree.is_dir():
        parser.error(f"{options.tree} is not a folder")
    with tempfile.TemporaryDirectory() as work:
        ratio = asyncio.run(compare(options.tree, Path(work).resolve(), options.roots, options.repeats))
    return 0 if ratio <= MOST_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
