"""NDCG@10 of `search_code` on semble's benchmark.

    python -m benchmarks.code_relevance TREES DATA... [--misses]

Each DATA holds repos.json and one file of labelled queries for each repository. TREES holds each archive
that repos.json names, unpacked into a folder NAME-VERSION, and each commit, checked out into a folder NAME.
All the archives were tuned on. Of the commits, every second one is held out.
"""

import argparse
import json
import math
from collections import defaultdict
from pathlib import Path, PurePosixPath
from statistics import mean

from benchmarks.code_search import DEPTH, HELD_OUT, TUNED, Ask, Row, parser_of, part_of, searching


def rank_of(target: str | Row, results: list[Row]) -> int | None:
    """Of the first result in the target's file that overlaps its lines, if it has any."""
    wanted = {"path": target} if isinstance(target, str) else target
    first, last = wanted.get("start_line", 1), wanted.get("end_line", math.inf)
    for rank, result in enumerate(results[:DEPTH], 1):
        if result["file"] == wanted["path"] and result["line"] <= last and result["end_line"] >= first:
            return rank
    return None


def ndcg(ranks: list[int | None]) -> float:
    gained = sum(1 / math.log2(rank + 1) for rank in set(ranks) if rank)
    return gained / sum(1 / math.log2(rank + 1) for rank in range(1, min(DEPTH, len(ranks)) + 1))


def root_of(repository: Row, trees: Path) -> Path:
    folder = "-".join(filter(None, [repository["name"], repository.get("version")]))
    return trees / folder / str(repository["benchmark_root"])


def measure(ask: Ask, folder: str, task: Row, *, misses: bool) -> float:
    found = ask(task["query"]) or []
    rooted = [result | {"file": str(PurePosixPath(folder, result["file"]))} for result in found]
    ranks = [rank_of(target, rooted) for target in task["relevant"] + task.get("secondary", [])]
    if misses and ndcg(ranks) < 1:
        print(f"  {ndcg(ranks):.2f} {task['query']!r}: ranks {ranks}")
    return ndcg(ranks)


def report(data: Path, options: argparse.Namespace) -> None:
    means, categories = defaultdict(list), defaultdict(list)
    for place, repository in enumerate(json.loads((data / "repos.json").read_text("utf-8"))):
        name, part = repository["name"], part_of(place) if "revision" in repository else TUNED
        tasks = json.loads((data / f"{name}.json").read_text("utf-8"))
        with searching(root_of(repository, options.trees), options.index_dir) as ask:
            misses = options.misses and part != HELD_OUT
            scores = [measure(ask, repository["benchmark_root"], task, misses=misses) for task in tasks]
        print(f"{name:<20}{mean(scores):.3f}  ({len(scores)} queries, {part})")
        for group in (part, "all"):
            means[group].append(mean(scores))
        for task, score in zip(tasks, scores, strict=True):
            categories[task["category"]].append(score)
    for title, groups in (("By query", categories), (f"NDCG@{DEPTH} of {data.name}", means)):
        print(f"{title}:", ", ".join(f"{group} {mean(own):.3f}" for group, own in sorted(groups.items())))


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    options = parser.parse_args()
    for data in options.data:
        report(data, options)


if __name__ == "__main__":
    main()
