"""The characters of compact answers on Django 5.2, their time, and whether stopping early loses anything.

    python -m benchmarks.answer_sizes DJANGO [--scratch DIR]

An exact search is compared with `rg --heading -n` for the same lines. The questions, in
`django_questions.json`, are model-labelled. The whole text of an answer counts.
Exits 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from benchmarks import workload
from benchmarks.wire import Kartoteka, timed

MOST_RATIOS = {0: 1.1, 2: 1.3}  # by the lines of context
MOST_CODE_CHARS, MOST_DOCS_CHARS = 1600, 3000
FEW_MATCHES = 6  # these also name their definitions, which ripgrep does not
PATTERNS = 150
SEARCHES = [
    ("get_or_create", "django"),
    ("class \\w+Middleware", "django"),
    ("CSRF_COOKIE_\\w+", "django"),
    ("import warnings", "django"),
    ("select_for_update", "docs"),
    ("raise PermissionDenied", "django"),
    ("TODO", "django"),
    ("def test_.*unicode", "tests"),
    ("ALLOWED_HOSTS", "docs"),
    ("assertNumQueries\\(7\\)", "tests"),
    ("PASSWORD_RESET_TIMEOUT", "django"),
    ("_origin_verified", "django"),
]


def text_of(server: Kartoteka, tool: str, **arguments: Any) -> str:
    return server.call(tool, **arguments)["content"][0]["text"]


def exact(server: Kartoteka, root: Path, context: int) -> bool:
    ratios, extra = [], []
    for query, path in SEARCHES:
        ours = text_of(server, "search_in_files", query=query, path=path, context=context, max_results=1000)
        command = ["rg", "--no-config", "--heading", "-n", f"-C{context}", "-e", query, path]
        theirs = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", check=True).stdout
        data = json.loads(ours)["data"]
        matches = sum(line.lstrip("0123456789")[0] == ":" for own in data["matches"].values() for line in own)
        assert matches == sum(
            line[0].isdigit() and line.lstrip("0123456789")[0] == ":" for line in theirs.split("\n") if line
        )
        if matches > FEW_MATCHES:
            ratios.append(len(ours) / len(theirs))
        else:
            extra.append(len(ours) - len(theirs))
    print(
        f"Context {context}: {mean(ratios):.2f} of ripgrep's characters, at most {max(ratios):.2f} "
        f"({len(ratios)} searches); {mean(extra):+.0f} characters with a few matches ({len(extra)})"
    )
    return max(ratios) <= MOST_RATIOS[context]


def ranked(servers: dict[str, Kartoteka], tool: str, cases: list[tuple[dict[str, str], list[str]]]) -> float:
    """The mean characters of a compact answer."""
    for shape, server in servers.items():
        texts = [text_of(server, tool, **arguments) for arguments, _ in cases]
        right = sum(any(each in text for each in own) for text, (_, own) in zip(texts, cases, strict=True))
        chars = mean(map(len, texts))
        print(f"{tool}, {shape}: {chars:,.0f} characters; {right} of {len(cases)} name the right answer")
    return chars


def cost(servers: dict[str, Kartoteka], root: Path) -> None:
    """The shapes take turns, and each pattern's quickest call counts."""
    ratios = []
    for pattern, _, _ in workload.selective(root, servers["full"].all_paths(), PATTERNS, 1):
        times: dict[str, list[float]] = {shape: [] for shape in servers}
        for shape in [*servers, *reversed(servers)] * 3:
            times[shape].append(timed(servers[shape].call, "search_in_files", query=pattern)[0])
        ratios.append(min(times["compact"]) / min(times["full"]))
    print(f"A selective search, compact: {geometric_mean(ratios):.2f} of the time of a full one")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("django", type=Path)
    parser.add_argument("--scratch", type=Path, help="keep the index here, for the next run")
    options = parser.parse_args()
    questions = json.loads(Path(__file__).with_name("django_questions.json").read_bytes())
    code = [({"query": each["query"]}, each["names"]) for each in questions["code"]]
    docs = [({"topic": each["query"]}, each["pages"]) for each in questions["questions"]]
    with tempfile.TemporaryDirectory() as folder:
        scratch = options.scratch or Path(folder)
        with Kartoteka(options.django, scratch) as full:
            full.wait_saved()
            with Kartoteka(options.django, scratch, answers="compact") as compact:
                compact.wait_ready()
                servers = {"full": full, "compact": compact}
                met = [exact(compact, options.django, context) for context in MOST_RATIOS]
                met.append(ranked(servers, "search_code", code) < MOST_CODE_CHARS)
                met.append(ranked(servers, "get_doc_context", docs) < MOST_DOCS_CHARS)
                cost(servers, options.django)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
