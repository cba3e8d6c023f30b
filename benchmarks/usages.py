"""The time of a first page of `find_symbol_usages` through MCP, beside a ripgrep scan for the word.

    python -m benchmarks.usages TREE [SYMBOL...] [--keep DIR]

Besides the given symbols, it asks for names and for `Type.method` pairs that a seed draws from the tree.
"First" is the first time that a symbol is asked, and "again" the median of five more. Each given symbol
is first asked of a server that has answered nothing else about the project's code.
"""

import argparse
import random
import statistics
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks import workload
from benchmarks.peers import ripgrep
from benchmarks.wire import Kartoteka, timed

DRAWN = 30
SOURCES = (".py", ".c", ".js", ".go", ".rs", ".ts", ".java")


def methods(server, paths, seed):
    rng, sources = random.Random(seed), [path for path in paths if path.endswith(SOURCES)]
    for path in rng.sample(sources, min(len(sources), 20 * DRAWN)):
        symbols = server.data("get_file_outline", path=path)["symbols"]
        if names := [each["name"] for each in symbols if each["kind"] == "method"]:
            yield rng.choice(names)


def times(server, symbol):
    first, *again = (timed(server.data, "find_symbol_usages", symbol=symbol)[0] for _ in range(6))
    return first, statistics.median(again)


def scan(root, symbol):
    return min(ripgrep(root, symbol.rpartition(".")[2], "-wF")[0] for _ in range(3))


def show(what, first, again, scanned):
    cells = (f"{seconds * 1000:.1f} ms, {scanned / seconds:.1f}x" for seconds in (first, again))
    print(f"| {what} | {scanned * 1000:.0f} ms | {' | '.join(cells)} |", flush=True)


def warmed(server):
    server.wait_ready()
    server.data("find_symbol_usages", symbol="no_such_name_anywhere")
    return server


def measure(root, scratch, options):
    with Kartoteka(root, scratch) as server:
        server.wait_saved()
        paths = server.all_paths()
        drawn = {
            "Names": list(islice(workload.names(root, paths, options.seed), DRAWN)),
            "Methods": list(islice(methods(server, paths, options.seed), DRAWN)),
        }
    print(f"| {root.name} | ripgrep | First | Again |\n|---|---|---|---|")
    for symbol in options.symbols:
        with Kartoteka(root, scratch) as server:
            show(f"`{symbol}`", *times(warmed(server), symbol), scan(root, symbol))
    with Kartoteka(root, scratch) as server:
        warmed(server)
        for what, symbols in drawn.items():
            if rows := [(*times(server, symbol), scan(root, symbol)) for symbol in symbols]:
                show(
                    f"{what}, geometric mean of {len(rows)}",
                    *map(statistics.geometric_mean, zip(*rows, strict=True)),
                )
                slowest = max(range(len(rows)), key=rows.__getitem__)
                show(f"The slowest, `{symbols[slowest]}`", *rows[slowest])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("symbols", nargs="*")
    parser.add_argument("--keep", type=Path, help="a folder in which the index is kept for the next run")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    root = options.tree.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        measure(root, options.keep / root.name if options.keep else Path(scratch), options)


if __name__ == "__main__":
    main()
