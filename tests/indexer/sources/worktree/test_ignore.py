"""Ignore rules, with git as the judge."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from indexer.sources.worktree.tree import Selection, Tree
from tests.indexer.sources.worktree.tree_kit import (
    commit_all,
    git,
    listed_by_git,
    needs_git,
    posix_only,
    root,
    walked,
    write,
)
from tests.support import needs_ripgrep, ripgrep_version, wait_until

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


@needs_git
@posix_only
@needs_ripgrep
@pytest.mark.parametrize("seed", range(SEEDS))
def test_ripgreps_ignore_files_agree_with_ripgrep(root: Path, seed: int) -> None:
    rng = random.Random(seed)
    homes = ["".join(f"{rng.choice(FOLDERS[:3])}/" for _ in range(rng.randint(0, 3))) for _ in range(10)]
    paths = sorted({rng.choice(homes) + rng.choice(FILES) for _ in range(70)})
    plain = [*FOLDERS[:3], "proj", "c", "*", "**", "*.c", "*.o", "a*", "?", "??.c", "[ab]", "[A-Z]*", "\\!c"]
    unclosed = "[a*" if ripgrep_version() >= 15 else "[a]*"  # earlier ones drop a rule with an open class
    odd = ["*.{c,o}", "{a,b}", unclosed, "{a", "[z-a]", "c\t"]
    rules = {}
    for name in [".gitignore", ".ignore", ".rgignore"] * 3:
        words = plain if name == ".gitignore" else plain + odd
        lines = [
            rng.choice(["", "", "!", "!", "/", "**/"])
            + "/".join(rng.choices(words, k=rng.choice([1, 1, 1, 2, 3])))
            + rng.choice(["", "", "", "/"])
            for _ in range(rng.randint(1, 3))
        ]
        rules[rng.choice(["", "../", *homes[:4]]) + name] = "\n".join(lines)
    git(root, "init", "-q", "--template=")
    write(root, *paths, files=rules)
    command = ["rg", "--files", "--no-config", "--hidden", "-g!.git"]
    listed = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8").stdout.splitlines()
    tree = Tree(root, Selection())
    assert set(tree.walk()) == set(listed), rules
    assert [path for path in paths if not tree.why(path)] == [path for path in paths if path in listed]


@needs_git
def test_ignore_file_hides_tracked_files_and_brings_back_ignored_ones(root, local) -> None:
    write(root, "a.py", "gen/b.py", "c.snap", "d.snap")
    commit_all(root)
    write(root, "e.log", "f.log", files={".gitignore": "*.log", ".rgignore": "!d.snap"})
    write(root, files={".ignore": "gen/\n*.snap\n!e.log"})
    tools = local(root)
    assert {file for file, _ in tools.grep("text")} == {"a.py", "d.snap", "e.log"}
    message = tools.error("read_file_snippet", path="gen/b.py")["message"]
    assert "ignored by the rule 'gen/' on line 1 of .ignore" in message


@pytest.mark.parametrize("file", [".ignore", "src/.rgignore", "../.ignore", "../.rgignore"])
def test_change_to_an_ignore_file_is_followed(root, local, file) -> None:
    write(root, "src/a.py", "src/b.py")
    tools = local(root)
    assert len(tools.grep("text")) == 2
    write(root, files={file: "b.py"})
    wait_until(lambda: tools.grep("text") == [("src/a.py", 1)])
    (root / file).unlink()
    wait_until(lambda: len(tools.grep("text")) == 2)


@posix_only
def test_linked_ignore_file_is_followed_and_its_target_watched(root: Path) -> None:
    write(root, "a/x.txt", "a/y.txt", files={"rules": "x.txt"})
    (root / "a/.ignore").symlink_to("../rules")
    tree = Tree(root, Selection())
    assert set(tree.walk("a")) == {"a/.ignore", "a/y.txt"}
    write(root, files={"rules": "y.txt"})
    assert (tree.changed_rules(), set(tree.walk("a"))) == ({"a"}, {"a/.ignore", "a/x.txt"})


def test_ignored_file_is_called_ignored_with_no_advice_to_change_the_repository(root, local) -> None:
    write(root, "build/a.js", files={".gitignore": "build/"})
    message = local(root).error("read_file_snippet", path="build/a.js")["message"]
    assert "ignored by the rule 'build/'" in message and "git add" not in message and "Change" not in message
