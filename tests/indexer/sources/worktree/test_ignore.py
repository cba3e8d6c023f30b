"""Ignore rules, with git as the judge."""

import os
import random
import time
from pathlib import Path

import pytest

from indexer.sources.worktree.tree import Selection, Tree
from tests.indexer.sources.worktree.tree_kit import (
    git,
    listed_by_git,
    needs_git,
    posix_only,
    root,
    walked,
    write,
)

__all__ = ["root"]

SEEDS = int(os.environ.get("KARTOTEKA_TEST_SEEDS", "40"))
FOLDERS = ["a", "b", "ab", "Doc", "a.d", "я"]
FILES = [
    "c",
    "a.c",
    "b.c",
    "ab.o",
    "B.O",
    "x1",
    "a b",
    "c ",
    "!c",
    "#c",
    "[a]",
    "a*",
    "é.c",
    "-",
    "]",
    "a\\b",
]
WILDCARDS = [
    *["*", "*", "**", "**", "***", "*.c", "*.o", "a*", "*b", "?", "??", "a**b", "*a*", "?.c", "??.c", "*.*"],
    *[
        "[ab]",
        "[!a]*",
        "[^a-b]*",
        "[a-c].[co]",
        "[A-Z]*",
        "[B]*",
        "[z-a]",
        "[b-a]",
        "[]]",
        "[a-]",
        "[!]]",
        "[a",
    ],
    *["[[:alpha:]]", "*[[:digit:]]", "[[:upper:]]*", "[[:punct:]]*", "[[:no:]a]", "[[:a]", "*[[:space:]]*"],
    *[
        "\\!c",
        "\\#c",
        "c\\ ",
        "\\[a]",
        "a\\*",
        "a\\",
        "a\\\\b",
        "[\\]]",
        "[a/b]",
        "d*",
        "\\B*",
        "[+-\\.]",
        "",
    ],
]


def random_rules(rng: random.Random) -> str:
    lines = []
    for _ in range(rng.randint(1, 7)):
        depth = rng.choice([1, 1, 1, 2, 2, 3, 4])
        body = "/".join(rng.choice(rng.choice([FOLDERS, FILES, WILDCARDS, WILDCARDS])) for _ in range(depth))
        start = rng.choice(["", "!"]) + rng.choice(["", "", "", "/", "**/"])
        lines.append(start + body + rng.choice(["", "", "", "", "/", "/**", "  ", "/ "]))
    ending = rng.choice(["\n", "\n", "\r\n"])
    return rng.choice(["", "", "\ufeff"]) + ending.join(lines) + rng.choice(["", ending])


def random_project(root: Path, rng: random.Random) -> list[str]:
    folders = ["".join(f"{rng.choice(FOLDERS)}/" for _ in range(rng.randint(0, 4))) for _ in range(14)]
    paths = sorted({rng.choice(folders) + rng.choice(FILES) for _ in range(70)})
    above = [folder.split("/")[:-1] for folder in rng.sample(folders, 5)]
    homes = ["".join(f"{name}/" for name in names[: rng.randint(0, len(names))]) for names in above]
    rules = {f"{home}.gitignore": random_rules(rng) for home in homes}
    git(root, "init", "-q", "--template=")
    write(root, *paths, files=rules | {".git/info/exclude": random_rules(rng)})
    write(Path.home(), files={".config/git/ignore": random_rules(rng)})
    if rng.random() < 0.3:
        git(root, "config", "core.ignoreCase", "true")
    git(root, "--literal-pathspecs", "add", "-f", "--", *rng.sample(paths, 4))
    return [*paths, *rules]


@needs_git
@posix_only
@pytest.mark.parametrize("seed", range(SEEDS))
def test_walk_look_and_why_agree_with_git(root: Path, seed: int) -> None:
    paths = random_project(root, random.Random(seed))
    tree, fresh = Tree(root, Selection()), Tree(root, Selection())
    found = tree.walk()
    assert set(found) == listed_by_git(root)
    for path in paths:
        assert tree.look(path) == fresh.look(path) == found.get(path), path
        assert (tree.why(path) is None) == (path in found), path
    for name in FOLDERS:
        assert tree.walk(name) == {path: each for path, each in found.items() if path.startswith(f"{name}/")}


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("build/\n!build/keep.txt", {"a.py", "doc/a.md"}),
        ("build/**\n!build/keep.txt", {"a.py", "doc/a.md", "build/keep.txt"}),
        ("*\n!*/\n!*.py", {"a.py", "build/b.py"}),
        ("doc/**/\nbuild", {"a.py", "doc/a.md"}),
        ("!\na\\\n[z-a]\n[[:alpha:]].py", {"doc/a.md", "build/keep.txt"}),
        ("\ufeffbuild\r\ndoc  \r\n", {"a.py"}),
    ],
)
def test_rules_apply_without_a_repository(root: Path, rules: str, kept: set[str]) -> None:
    write(root, "a.py", "doc/a.md", "build/keep.txt", "build/b.py", files={".gitignore": rules})
    assert walked(root) - {".gitignore"} == kept


def test_nested_rules_stay_in_their_folder(root: Path) -> None:
    write(root, "b.txt", "foo/a.txt", "foo/bar/a.txt", "foo/bar/b.txt")
    write(root, files={"foo/.gitignore": "/a.txt\n**/b.txt\n"})
    assert walked(root) == {"b.txt", "foo/.gitignore", "foo/bar/a.txt"}


def test_hostile_rules_take_no_time(root: Path) -> None:
    names = ["a" * 100, "a/" * 30 + "a"]
    write(root, *names, files={".gitignore": "*a" * 30 + "*[b]\n" + "**/a/" * 14 + "b/**/a\n"})
    started = time.process_time()
    assert walked(root) == {".gitignore", *names}
    assert time.process_time() - started < 1


@posix_only
def test_ignore_file_that_is_a_link_or_a_pipe_is_not_read(root: Path) -> None:
    write(root, "a/x.txt", "b/x.txt", files={"../rules": "x.txt"})
    (root / "a/.gitignore").symlink_to(root.parent / "rules")
    os.mkfifo(root / "b/.gitignore")
    assert walked(root) == {"a/x.txt", "b/x.txt", "a/.gitignore", "b/.gitignore"}
