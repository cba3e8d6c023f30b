"""The tree in real repositories."""

import os
import shutil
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

__all__ = ["root"]

pytestmark = needs_git


def settled(root: Path) -> Tree:
    tree = Tree(root, Selection())
    tree.walk()
    assert tree.changed_rules() == set()
    return tree


def program(path: Path, body: str) -> Path:
    write(path.parent, files={path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return path


@pytest.fixture
def repo(root: Path) -> Path:
    """A repository with one tracked file that a rule matches, and one ignored file."""
    write(root, "src/a.py", "kept.log")
    commit_all(root)
    write(root, "other.log", files={".gitignore": ".gitignore\n*.log\nbuild/\n"})
    return root


def test_tracked_file_is_kept_alone_in_its_ignored_folder(repo: Path) -> None:
    write(repo, "build/x/kept", "build/x/other", "build/y/other")
    git(repo, "add", "-f", "build/x/kept")
    entered: list[str] = []
    assert set(Tree(repo, Selection()).walk(enter=entered.append)) == {"src/a.py", "kept.log", "build/x/kept"}
    assert sorted(entered) == ["", "build", "build/x", "src"]


def test_rewritten_index_reports_only_what_matters(repo: Path) -> None:
    write(repo, "new.py", "build/x/a", "build/x/b")
    tree = settled(repo)
    git(repo, "add", "new.py")
    git(repo, "commit", "-qm", "More")
    git(repo, "config", "user.name", "Someone")
    assert tree.changed_rules() == set()
    git(repo, "add", "-f", "other.log", "build/x/a")
    git(repo, "rm", "-q", "--cached", "kept.log")
    assert tree.changed_rules() == {""}
    assert [bool(tree.look(path)) for path in ("other.log", "build/x/a", "kept.log")] == [True, True, False]
    git(repo, "add", "-f", "build/x/b")
    assert tree.changed_rules() == {""}


def test_change_seen_during_a_walk_elsewhere_is_still_reported(repo: Path) -> None:
    tree = settled(repo)
    git(repo, "add", "-f", "other.log")
    tree.walk("src")
    assert tree.changed_rules() == {""}


@pytest.mark.parametrize("file", [".git/info/exclude", "../home/.config/git/ignore"])
def test_edit_of_an_exclude_file_is_noticed(repo: Path, file: str) -> None:
    write(repo, "src/new.py")
    tree = settled(repo)
    write(repo, files={file: "new.py"})
    assert (tree.changed_rules(), tree.look("src/new.py"), tree.changed_rules()) == ({""}, None, set())


def test_included_config_names_the_global_file(repo: Path) -> None:
    write(repo, "new.py")
    write(Path.home(), files={".gitconfig": "[include]\npath = more\n", "rules": "new.py"})
    tree = settled(repo)
    write(Path.home(), files={"more": "[core]\nexcludesFile = ~/rules\n"})
    assert tree.changed_rules() == {""}
    assert "line 1 of git's global ignore file (rules" in str(tree.why("new.py"))


def test_root_inside_a_work_tree_inherits_its_rules(repo: Path) -> None:
    write(repo, "src/kept.log", "src/other.log", "src/b.py")
    git(repo, "add", "-f", "src/kept.log")
    tree = settled(repo / "src")
    assert set(tree.walk()) == {"a.py", "b.py", "kept.log"}
    assert "line 2 of ../.gitignore" in str(tree.why("other.log"))
    git(repo, "add", "-f", "other.log", "src/other.log")
    assert tree.changed_rules() == {""}
    write(repo, files={".gitignore": "/src/b.py"})
    assert (tree.changed_rules(), tree.look("b.py")) == ({""}, None)


def test_root_that_its_repository_ignores_is_a_plain_folder(repo: Path) -> None:
    write(repo, "build/x/a.log", "build/x/b", files={"build/x/.gitignore": "b"})
    assert walked(repo / "build/x") == {"a.log", ".gitignore"}


def test_repository_that_appears_above_the_root_is_noticed(root: Path) -> None:
    write(root, "src/a.log", files={".gitignore": "*.log"})
    tree = settled(root / "src")
    git(root, "init", "-q")
    assert (tree.changed_rules(), tree.changed_rules(), tree.walk()) == ({""}, set(), {})
    (root / ".git").rename(root / "git")
    assert (tree.changed_rules(), set(tree.walk())) == ({""}, {"a.log"})


def test_nested_repository_seen_half_made_is_noticed_when_finished(repo: Path) -> None:
    write(repo, "lib/a.log")
    (repo / "lib/.git").mkdir()
    tree = settled(repo)
    git(repo / "lib", "init", "-q")
    assert (tree.changed_rules(), set(tree.walk("lib"))) == ({"lib"}, {"lib/a.log"})
    (repo / "lib/.git").rename(repo.parent / "removed")
    assert (tree.walk("lib"), tree.changed_rules()) == ({}, set())


@pytest.mark.parametrize("place", ["lib", "build/lib"])
def test_submodule_is_searched_with_its_own_rules(repo: Path, place: str) -> None:
    write(repo.parent / "lib", "a.log", files={".gitignore": "*.tmp"})
    commit_all(repo.parent / "lib")
    git(repo, "submodule", "add", "-q", "-f", str(repo.parent / "lib"), place)
    write(repo / place, "b.log", "c.tmp")
    tree = settled(repo)
    assert set(tree.walk(place)) == {f"{place}/{name}" for name in ("a.log", "b.log", ".gitignore")}
    git(repo / place, "add", "-f", "c.tmp")
    assert tree.changed_rules() == {place}
    write(repo, files={f".git/modules/{place}/info/exclude": "b.log"})
    assert (tree.changed_rules(), tree.look(f"{place}/b.log")) == ({place}, None)


def test_nested_worktree_is_served_only_as_its_own_root(repo: Path) -> None:
    git(repo, "worktree", "add", "-q", "trees/fix")
    write(repo, "trees/fix/new.py", "trees/fix/x.log", files={".git/info/exclude": "*.log"})
    tree = Tree(repo, Selection())
    assert set(tree.walk()) == {"src/a.py", "kept.log"}
    assert tree.look("trees/fix/new.py") is None
    assert "linked worktree" in str(tree.why("trees/fix/new.py"))
    assert walked(repo / "trees/fix") == {"src/a.py", "kept.log", "new.py"}


def test_worktree_of_a_bare_repository_is_served(repo: Path) -> None:
    hub = repo.parent / "hub"
    git(repo, "clone", "-q", "--bare", ".", str(hub / ".git"))
    git(hub, "worktree", "add", "-q", "work")
    assert walked(hub) == {"work/src/a.py", "work/kept.log"}


def test_without_git_rules_apply_and_the_gap_is_reported(repo: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    write(repo, "a.tmp", files={"../home/.config/git/ignore": "*.tmp"})
    monkeypatch.setenv("PATH", "")
    tree = Tree(repo, Selection())
    assert set(tree.walk()) == {"src/a.py"}
    assert "git is not installed" in tree.problems[0].message


def test_damaged_index_is_a_problem_until_it_is_mended(repo: Path) -> None:
    index = (repo / ".git/index").read_bytes()
    write(repo, files={".git/index": "damaged"})
    tree = settled(repo)
    assert "git failed" in tree.problems[0].message
    write(repo, files={".git/index": index})
    assert (tree.changed_rules(), tree.problems) == ({""}, [])


@posix_only
def test_git_that_hangs_is_given_up(repo: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    hanging = program(repo.parent / "bin/git", f"exec {shutil.which('sleep')} 30")
    monkeypatch.setenv("PATH", str(hanging.parent))
    monkeypatch.setattr("indexer.sources.worktree.git.TIME_LIMIT", 0.1)
    assert "no answer in 0.1 s" in settled(repo).problems[0].message


@posix_only
def test_repository_runs_no_program_and_is_not_written(repo: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    marker = repo.parent / "ran"
    trap = program(repo.parent / "trap/git", f"echo > '{marker}'")
    program(repo / ".git/hooks/post-index-change", f"echo > '{marker}'")
    for key in ("core.fsmonitor", "core.pager", "pager.ls-files", "pager.config", "filter.x.clean"):
        git(repo, "config", key, str(trap))
    write(repo, files={".git/info/attributes": "* filter=x"})
    git(repo, "ls-files")
    marker.unlink()
    before = {path: path.stat().st_mtime_ns for path in repo.rglob("*")}
    monkeypatch.chdir(trap.parent)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    monkeypatch.setenv("GIT_DIR", str(repo.parent))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.parent / "index"))
    assert walked(repo) == {"src/a.py", "kept.log"}
    assert not marker.exists()
    assert {path: path.stat().st_mtime_ns for path in repo.rglob("*")} == before


@posix_only
@pytest.mark.parametrize(
    ("mode", "lacking"), [(["--cone", "--sparse-index"], "src"), (["--no-cone"], ".gitignore")]
)
def test_partial_clone_fetches_nothing(repo: Path, mode: list[str], lacking: str) -> None:
    marker = repo.parent / "ran"
    git(repo, "add", "-f", ".gitignore")
    git(repo, "commit", "-qm", "Ignore")
    git(repo, "sparse-checkout", "set", *mode, "elsewhere")
    missing = git(repo, "rev-parse", f"HEAD:{lacking}").decode().strip()
    (repo / ".git/objects" / missing[:2] / missing[2:]).unlink()
    git(repo, "config", "remote.origin.url", str(repo.parent))
    git(repo, "config", "remote.origin.promisor", "true")
    git(repo, "config", "remote.origin.uploadpack", str(program(repo.parent / "trap", f"echo > '{marker}'")))
    walked(repo)
    assert not marker.exists()


def configure_by_environment(monkeypatch: pytest.MonkeyPatch, key: str, value: object) -> None:
    for name, text in {"COUNT": "1", "KEY_0": key, "VALUE_0": str(value)}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", text)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only a superuser can give files away")
def test_foreign_repository_is_trusted_through_the_environment(repo, monkeypatch, local) -> None:
    for path in (repo, repo / ".git"):
        os.chown(path, 12345, 12345)
    assert "dubious ownership" in local(repo, watch=False).data("index_status")["problems"][0]
    configure_by_environment(monkeypatch, "safe.directory", repo)
    assert set(local(repo).grep("text")) == {("src/a.py", 1), ("kept.log", 1)}


def test_settings_in_the_environment_count(repo, monkeypatch, local) -> None:
    write(repo, "a.tmp", files={"../rules": "*.tmp"})
    configure_by_environment(monkeypatch, "core.excludesFile", repo.parent / "rules")
    assert {file for file, _ in local(repo).grep("text")} == listed_by_git(repo) == {"src/a.py", "kept.log"}


def test_decomposed_names_are_composed_for_rules_and_tracked_files(root, local) -> None:
    write(root, "caf\xe9.log")
    commit_all(root)
    git(root, "config", "core.precomposeUnicode", "true")
    (root / "caf\xe9.log").rename(root / "cafe\u0301.log")
    write(root, "re\u0301sume\u0301/a.txt", files={".gitignore": "*.log\nr\xe9sum\xe9/\n"})
    assert local(root).grep("text") == [("cafe\u0301.log", 1)]


def test_gitignore_that_a_sparse_checkout_left_out_still_applies(root, local) -> None:
    write(root, "src/a.py", files={".gitignore": "*.log\n", "src/.gitignore": "*.tmp\n"})
    commit_all(root)
    git(root, "sparse-checkout", "set", "--no-cone", "*.py")
    write(root, "a.log", "a.tmp", "src/b.log", "src/b.tmp")
    tools = local(root)
    assert {file for file, _ in tools.grep("text")} == {"src/a.py", "a.tmp"}
    git(root, "rm", "-q", "--sparse", "--cached", "src/.gitignore")
    assert {file for file, _ in tools.grep("text")} == {"src/a.py", "a.tmp", "src/b.tmp"}
