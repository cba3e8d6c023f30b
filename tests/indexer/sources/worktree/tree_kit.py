"""Real files and real repositories for the tests of the tree."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import pytest

from indexer.sources.worktree.tree import Selection, Tree

needs_git = pytest.mark.skipif(shutil.which("git") is None, reason="git is the judge here")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or names that Windows lacks")


@pytest.fixture
def root(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty project, beside an empty home folder that keeps the developer's git settings out."""
    base = tmp_path.resolve()
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "XDG_CONFIG_HOME"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HOME", str(base / "home"))
    monkeypatch.setenv("USERPROFILE", str(base / "home"))
    (base / "home").mkdir(exist_ok=True)
    (base / "proj").mkdir()
    return base / "proj"


def write(folder: Path, *names: str, files: Mapping[str, str | bytes] | None = None) -> None:
    for name, content in {**dict.fromkeys(names, "text\n"), **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def git(folder: Path, *arguments: str) -> bytes:
    options = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "protocol.file.allow=always",
    ]
    return subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True).stdout


def commit_all(folder: Path) -> None:
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Add files")


def listed_by_git(folder: Path) -> set[str]:
    return set(os.fsdecode(git(folder, "ls-files", "-coz", "--exclude-standard")).split("\0")[:-1])


def walked(root: Path) -> set[str]:
    return set(Tree(root, Selection()).walk())
