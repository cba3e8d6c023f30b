"""`get_changes` on real commits: its definitions beside the diff's, and its tests beside coverage.

    python -m benchmarks.changes REPOSITORY... [--commits N] [--skip N] [--python PROGRAM] [--scratch DIR]

Each repository is in Python or in Go. Of its newest commits that change such files, the lines of `git diff`
are laid on the definitions that Python's `ast` or Go's `go/ast` finds; that needs `go` on PATH. A name that
only one side has counts too. Exits 1 if a commit differs.

With --python, an interpreter that has pytest, coverage and the project's dependencies, the test files that
we name are compared with those that execute a changed line, for five Python commits.
"""

import argparse
import ast
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from pathlib import Path

from benchmarks.wire import Kartoteka, timed
from indexer.sources.worktree.tiers import TESTS, order_key

Span = tuple[str, int, int]  # a qualified name, its first line and its last
Reader = Callable[[bytes], list[Span]]

COVERED_COMMITS = 5
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_HERE = Path(__file__).parent


def git(tree: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", tree, *arguments], capture_output=True, check=True).stdout


def python_spans(source: bytes) -> list[Span]:
    lines = source.split(b"\n")

    def span(name: str, node: ast.stmt) -> Span:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        while first > 1 and lines[first - 2].lstrip().startswith(b"#"):
            first -= 1
        return name, first, node.end_lineno

    def walk(parent: ast.AST, owner: str, in_function: bool) -> Iterator[Span]:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield span(owner + node.name, node)
                yield from walk(node, f"{owner}{node.name}.", not isinstance(node, ast.ClassDef))
            elif not isinstance(node, ast.Assign | ast.AnnAssign):
                yield from walk(node, owner, in_function)
            elif not in_function or isinstance(node.value, ast.Lambda):
                targets = getattr(node, "targets", None) or [node.target]
                names = (name for each in targets for name in getattr(each, "elts", [each]))
                yield from (span(owner + each.id, node) for each in names if getattr(each, "id", "_") != "_")

    return list(walk(ast.parse(source), "", False))


@cache
def go_oracle(scratch: Path) -> Path:
    subprocess.run(["go", "build", "-o", scratch / "oracle", _HERE / "changes_oracle.go"], check=True)
    return scratch / "oracle"


def go_spans(scratch: Path, source: bytes) -> list[Span]:
    output = subprocess.run([go_oracle(scratch)], input=source, capture_output=True, check=True).stdout
    return [
        (name, int(first), int(last)) for name, first, last in map(str.split, output.decode().splitlines())
    ]


def diffs(tree: Path, ending: str) -> Iterator[tuple[str, list[tuple[bytes, list[int]]]]]:
    """Each changed file, with the text and the changed lines of the sides that it has, the old one first."""
    for row in git(tree, "diff", "-M", "--name-status", "HEAD~1", "HEAD", "--", f"*{ending}").splitlines():
        status, *paths = row.decode().split("\t")
        hunks = _HUNK.findall(git(tree, "diff", "-M", "-U0", "--histogram", "HEAD~1", "HEAD", "--", *paths))
        sides = [
            (
                b"" if status == absent else git(tree, "show", f"{commit}:{path}"),
                [int(hunk[at]) + more for hunk in hunks for more in range(int(hunk[at + 1] or 1))],
            )
            for commit, path, absent, at in (("HEAD~1", paths[0], "A", 0), ("HEAD", paths[-1], "D", 2))
        ]
        yield paths[-1], sides


def touched(read: Reader, source: bytes, lines: list[int]) -> set[str]:
    """The innermost definitions around the lines. A blank line between two members is nobody's."""
    spans, text, names = read(source) if source else [], source.split(b"\n"), set()
    for line in lines:
        around = [each for each in spans if each[1] <= line <= each[2]]
        shortest = min((last - first for _, first, last in around), default=0)
        for name, first, last in around:
            has_members = any(each.startswith(f"{name}.") for each, _, _ in spans)
            if last - first == shortest and (text[line - 1].strip() or not has_members):
                names.add(name)
    return names


def our_answer(server: Kartoteka) -> tuple[set[tuple[str, str]], list[str]]:
    """The definitions and the tests."""
    symbols, tests, cursor = set(), [], None
    while True:
        data = server.data("get_changes", base="HEAD~1", cursor=cursor)
        if "incomplete" in data:
            continue
        symbols |= {(row["file"], name) for row in data["files"] for name in row["symbols"]}
        tests += data["tests"]
        if not (cursor := data["next_cursor"]):
            return symbols, tests


def check_definitions(server: Kartoteka, ending: str, read: Reader) -> bool:
    """A member of something that is renamed has a new name and no changed line, and counts too."""
    by_lines, by_names = set(), set()
    for path, sides in diffs(server.root, ending):
        by_lines |= {(path, name) for side in sides for name in touched(read, *side)}
        old, new = ({(path, each[0]) for each in (read(text) if text else ())} for text, _ in sides)
        by_names |= old ^ new
    seconds, (symbols, _) = timed(our_answer, server)
    ours, theirs = {each for each in symbols if each[0].endswith(ending)}, by_lines | by_names
    remark = f", {len(theirs - by_lines)} by name alone" if theirs - by_lines else ""
    print(
        f"{len(theirs):>4} definitions {seconds:6.2f} s  {'equal' if ours == theirs else 'DIFFERENT'}{remark}"
    )
    for word, names in (("missing", theirs - ours), ("extra", ours - theirs)):
        for path, name in sorted(names):
            print(f"    {word}: {path} {name}")
    return ours == theirs


def executing_tests(tree: Path, python: Path, record: Path) -> set[str]:
    """The test files that run a changed line outside the tests."""
    changed = {path: sides[1][1] for path, sides in diffs(tree, ".py") if order_key(path)[0] != TESTS}
    if changed and not record.exists():
        command = [python, "-B", _HERE / "changes_runner.py", record]
        subprocess.run(command, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        git(tree, "clean", "-fdq")
    ran = defaultdict(dict, json.loads(record.read_bytes()) if changed else {})
    return {test for path in changed for line in changed[path] for test in ran[path].get(str(line), ())} - {
        ""
    }


def checked_out(tree: Path, commits: list[str]) -> Iterator[str]:
    for commit in commits:
        git(tree, "checkout", "-q", commit)
        yield commit


def check_tests(server: Kartoteka, commits: list[str], python: Path, scratch: Path, count: int) -> None:
    tree, rows = server.root, []
    measured = ((c, executing_tests(tree, python, scratch / f"{c}.json")) for c in checked_out(tree, commits))
    print(f"{'':<10}execute  named  missed  others  among our first as many")
    for commit, truth in islice((each for each in measured if each[1]), count):
        ours = our_answer(server)[1]
        named, first = truth.intersection(ours), truth.intersection(ours[: len(truth)])
        rows.append((len(truth), len(named), len(truth - named), len(ours) - len(named), len(first)))
        print(
            "{:<10}{:>7}{:>7}{:>8}{:>8}{:>8}".format(commit[:8], *rows[-1]),
            *sorted(truth - named),
            flush=True,
        )
    print("{:<10}{:>7}{:>7}{:>8}{:>8}{:>8}".format("all", *map(sum, zip(*rows, strict=True))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=10, help="of each repository")
    parser.add_argument("--covered", type=int, default=COVERED_COMMITS, help="commits to run the tests of")
    parser.add_argument("--skip", type=int, default=0, help="the newest commits")
    parser.add_argument("--python", type=Path)
    parser.add_argument(
        "--scratch", type=Path, help="keep the clones and the coverage here, for the next run"
    )
    options, results = parser.parse_args(), []
    with ExitStack() as stack:
        scratch = (options.scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        scratch.mkdir(exist_ok=True)
        for repository in options.repositories:
            if not (tree := scratch / repository.resolve().name).exists():
                git(scratch, "clone", "-q", str(repository.resolve()), str(tree))
            is_go = (repository / "go.mod").exists()
            ending, read = (".go", partial(go_spans, scratch)) if is_go else (".py", python_spans)
            commits = git(repository, "rev-list", "--no-merges", "HEAD", "--", f"*{ending}").decode().split()
            commits = commits[options.skip :]
            with Kartoteka(tree, scratch) as server:
                server.wait_ready()
                for commit in checked_out(tree, commits[: options.commits]):
                    print(f"{tree.name:<12}{commit[:8]}", end="", flush=True)
                    results.append(check_definitions(server, ending, read))
                if options.python and not is_go:
                    check_tests(server, commits, options.python.absolute(), scratch, options.covered)
    print(f"{sum(results)} of {len(results)} commits are equal")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
