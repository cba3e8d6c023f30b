"""NDCG@10 of `search_code` on semble's benchmark.

    python -m benchmarks.code_relevance DATA REPOSITORIES [--misses]

DATA holds repos.json and one file of labelled queries for each repository. REPOSITORIES holds each
archive that repos.json names, unpacked into a folder NAME-VERSION.
"""

import argparse
import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from server.call import Call, Caller, open_project
from server.envelope import invoke
from server.settings import load_settings
from server.tools.registry import tools_of

DEPTH = 10
_PATIENCE_SECONDS = 600

Row = dict[str, Any]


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


def answers(root: Path, queries: list[str]) -> list[list[Row]]:
    with tempfile.TemporaryDirectory() as index_dir:
        settings = load_settings({"root": [str(root)], "index_dir": index_dir})
        project = open_project(settings, watch=False)
        caller, tool = Caller(settings.role, settings.toolsets), tools_of(["code"])["search_code"]
        try:
            calls = (Call(project, settings, caller, patience=_PATIENCE_SECONDS) for _ in queries)
            envelopes = [
                invoke(tool, call, {"query": query}) for call, query in zip(calls, queries, strict=True)
            ]
        finally:
            project.close()
    return [envelope["data"]["results"] for envelope in envelopes]


def measure(repository: Row, data: Path, trees: Path, *, misses: bool) -> list[tuple[str, float]]:
    """Each query's category and NDCG."""
    name, folder = repository["name"], repository["benchmark_root"]
    tasks = json.loads((data / f"{name}.json").read_text("utf-8"))
    found = answers(trees / f"{name}-{repository['version']}" / folder, [task["query"] for task in tasks])
    scores = []
    for task, results in zip(tasks, found, strict=True):
        rooted = [result | {"file": f"{folder}/{result['file']}"} for result in results]
        ranks = [rank_of(target, rooted) for target in task["relevant"] + task.get("secondary", [])]
        scores.append((task["category"], ndcg(ranks)))
        if misses and ndcg(ranks) < 1:
            print(f"  {ndcg(ranks):.2f} {task['query']!r}: ranks {ranks}")
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the queries that score below 1")
    options = parser.parse_args()
    means, categories = [], defaultdict(list)
    for repository in json.loads((options.data / "repos.json").read_text("utf-8")):
        scores = measure(repository, options.data, options.repositories, misses=options.misses)
        means.append(mean(score for _, score in scores))
        print(f"{repository['name']:<14}{means[-1]:.3f}  ({len(scores)} queries)")
        for category, score in scores:
            categories[category].append(score)
    print("  ".join(f"{category} {mean(own):.3f}" for category, own in sorted(categories.items())))
    print(f"NDCG@{DEPTH}       {mean(means):.3f}")


if __name__ == "__main__":
    main()
