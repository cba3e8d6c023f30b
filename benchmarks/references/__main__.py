"""How right `find_symbol_usages` is about the calls of methods whose names several types share.

    python -m benchmarks.references CACHE PROJECT... [--misses [KIND...]]

The truth comes from jedi or from the language's compiler, and is kept in the folder CACHE.
docs/performance.md says how calls are judged, and what each tool needs.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.references.judging import Line, Truth, judge
from benchmarks.references.truth import load
from benchmarks.wire import Kartoteka

MISSES = {
    "wrong": "resolved, but another symbol",
    "missing": "a direct call that is not listed",
    "possible": "a direct call that is listed, but not resolved",
    "indirect": "an indirect call that is not listed",
    "unjudged": "resolved, where the oracle cannot tell",
}
HEADER = """\
| Project | Methods | Direct calls | Resolved are right | Direct are resolved | Direct are listed \
| Indirect calls | Indirect are listed | Not judged (resolved) |
|---|---|---|---|---|---|---|---|---|
| Target | | | 97% | 80% | 99% | | | |"""


def calls_of(server: Kartoteka, symbol: str) -> dict[Line, bool]:
    """Whether each line is resolved. A version without `certainty` claims all that it lists."""
    lines, cursor = {}, None
    while True:
        data = server.data("find_symbol_usages", symbol=symbol, kind="call", max_results=1000, cursor=cursor)
        if data.get("incomplete"):
            raise RuntimeError(f"The answer for {symbol} is incomplete: {data.get('hint')}")
        for usage in data["usages"]:
            line = usage["file"], usage["line"]
            lines[line] = lines.get(line) or usage.get("certainty", "resolved") == "resolved"
        if not (cursor := data["next_cursor"]):
            return lines


def measure(root: Path, truth: Truth, options: argparse.Namespace) -> Counter:
    total = Counter()
    with tempfile.TemporaryDirectory() as scratch, Kartoteka(root, Path(scratch), options.program) as server:
        server.wait_ready()
        for symbol in truth.sample(options.seed):
            counts, misses = judge(truth, symbol, calls_of(server, symbol))
            total.update(counts)
            for what, (file, number) in (miss for miss in misses if miss.what in options.misses):
                text = (root / file).read_bytes().split(b"\n")[number - 1].decode(errors="replace").strip()
                bound = truth.bound_to(symbol, (file, number))
                print(f"{what} {symbol} {root / file}:{number}: {text[:160]}  [{bound}]")
    return total


def table_row(title: str, counts: Counter) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else "-"

    right = counts["direct resolved"] + counts["indirect resolved"]
    cells = (
        title,
        counts["methods"],
        counts["direct"],
        share(right, right + counts["other resolved"]),
        share(counts["direct resolved"], counts["direct"]),
        share(counts["direct listed"], counts["direct"]),
        counts["indirect"],
        share(counts["indirect listed"], counts["indirect"]),
        f"{counts['unbound']} ({counts['unbound resolved']})",
    )
    return f"| {' | '.join(map(str, cells))} |"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--names", type=int, default=80, help="method names to sample in each project")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--program", type=Path, help="the `kartoteka` command of another version")
    kinds = "\n".join(f"{kind}: {meaning}" for kind, meaning in MISSES.items())
    parser.add_argument(
        "--misses",
        nargs="*",
        choices=MISSES,
        default=(),
        metavar="KIND",
        help=f"print these lines, with what the oracle binds them to; by default the first three\n{kinds}",
    )
    options = parser.parse_args()
    if options.misses == []:
        options.misses = list(MISSES)[:3]
    return options


def main() -> None:
    options = parse_arguments()
    os.environ |= {"KARTOTEKA_NO_DAEMON": "1", "KARTOTEKA_ANSWERS": "full"}
    languages = defaultdict(dict)
    for root in map(Path.resolve, options.projects):
        language, rows = load(root, options.cache, options.names, options.seed)
        languages[language][root.name] = measure(root, Truth(rows), options)
    print(HEADER)
    for language, projects in languages.items():
        for name, counts in projects.items():
            print(table_row(name, counts))
        print(table_row(f"**{language}**", sum(projects.values(), Counter())))


if __name__ == "__main__":
    main()
