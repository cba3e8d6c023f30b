"""Which commit the changes are counted from."""

import os
import sys
from contextlib import suppress

import pytest

from indexer.sources.worktree import git as running
from tests.server.changes.git_kit import branched, commit, git, statuses
from tests.support import write


def test_what_main_has_gained_since_does_not_count_even_during_a_merge_or_rebase(root, local):
    branched(root, {"a.txt": "a", "both.txt": "1"})
    git(root, "checkout", "-q", "main")
    commit(root, {"gained.txt": "g", "both.txt": "2"})
    git(root, "tag", "-a", "-m", "v2", "v2")
    git(root, "checkout", "-q", "work")
    commit(root, {"mine.txt": "m", "both.txt": "3"})
    tools, mine = local(root), {"mine.txt": "added", "both.txt": "modified"}
    assert tools.data("get_changes")["base"] == "main"
    for base in (None, "main", "v2", "HEAD~1", "@^", git(root, "rev-parse", "--short", "main")):
        assert statuses(tools, base=base) == mine
    assert tools.data("get_changes", base="HEAD")["hint"].startswith("Nothing has changed")
    for command in ("merge", "rebase"):
        git(root, command, "main", check=False)
        assert (root / "gained.txt").exists()
        assert statuses(tools) == mine
        git(root, command, "--abort")
    git(root, "checkout", "-q", "--detach")
    assert statuses(tools) == mine


def test_the_newer_of_the_local_and_the_remote_main_branch_counts(root, local, tmp_path):
    origin = tmp_path / "origin"
    git(branched(origin, {"a.txt": "a"}), "branch", "-m", "stable")
    git(root, "clone", "-q", origin, ".")
    commit(root, {"unpushed.txt": "u"})
    tools = local(root)
    assert (tools.data("get_changes")["base"], statuses(tools)) == ("stable", {"unpushed.txt": "added"})
    git(root, "checkout", "-q", "-b", "ahead")
    commit(root, {"mine.txt": "m"})
    assert statuses(tools) == {"mine.txt": "added"}
    commit(origin, {"theirs.txt": "t"})
    git(root, "fetch", "-q")
    git(root, "checkout", "-q", "-b", "behind", "origin/stable")
    commit(root, {"late.txt": "l"})
    assert statuses(tools) == statuses(tools, base="stable") == {"late.txt": "added"}
    assert statuses(tools, base="main") == {"theirs.txt": "added", "late.txt": "added"}


def test_without_a_main_branch_to_leave_only_uncommitted_work_counts(root, local):
    write(root, {"a.py": "def f(): pass\n"})
    tools = local(root)
    assert tools.error("get_changes")["code"] == "unavailable"
    git(root, "init", "-q", "-b", "odd")
    data = tools.data("get_changes")
    assert (data["base"], data["files"]) == (None, [{"file": "a.py", "status": "added", "symbols": ["f"]}])
    commit(root, {})
    write(root, {"b.txt": "b"})
    assert "No branch is named main" in tools.data("get_changes")["hint"]
    git(root, "branch", "-m", "master")
    assert (tools.data("get_changes")["base"], statuses(tools)) == ("master", {"b.txt": "added"})
    git(root, "checkout", "-q", "--orphan", "pages")
    commit(root, {})
    assert "shares no history" in tools.data("get_changes")["hint"]
    assert "shares no history" in tools.error("get_changes", base="master")["message"]


def test_base_is_only_ever_a_commit_of_this_history(root, local):
    branched(root, {"a.txt": "a", ".gitignore": "hush.py\n"})
    write(root, {"hush.py": "def zebrafish(): pass\n"})
    git(root, "stash", "-q", "--all")
    tools = local(root)
    for base in ["--output=x", "-h", "HEAD:a.txt", ":/change", "HEAD^{/change}", "main@{1}", "a..b", "a\nb"]:
        assert tools.error("get_changes", base=base)["code"] == "invalid_argument"
    assert tools.error("get_changes", base="stash^3")["code"] == "invalid_argument"
    names = ["нет", "HEAD~9", git(root, "rev-parse", "HEAD:a.txt"), git(root, "rev-parse", "HEAD^{tree}")]
    (message,) = {tools.error("get_changes", base=name)["message"].replace(name, "") for name in names}
    assert "Give a branch" in message


def test_worktree_subfolder_and_several_roots(root, local, tmp_path):
    branched(root, {"app/a.txt": "a", "lib/b.txt": "b", ".gitignore": "built/\n"}, "--object-format=sha256")
    git(root, "worktree", "add", "-q", "-b", "second", tmp_path / "second", "main")
    commit(tmp_path / "second", {"app/a.txt": "changed", "lib/b.txt": None})
    write(tmp_path, {"plain/c.txt": "c", "project/built/d.txt": "d", "project/lib/new.txt": "n"})
    tools = local(tmp_path / "second/app", root / "lib", tmp_path / "plain", root / "built")
    assert statuses(tools) == {"app/a.txt": "modified", "lib/new.txt": "added"}
    assert "plain/, built/" in tools.data("get_changes")["hint"]


def test_submodule_is_compared_with_its_commit_at_the_base(root, local, tmp_path):
    inner = branched(tmp_path / "inner", {"x.py": "def x(): pass\n", "same.txt": "s"})
    git(root, "init", "-q", "-b", "main")
    git(root, "submodule", "add", "-q", inner, "sub")
    commit(root, {})
    commit(root / "sub", {"x.py": "def x(): return 1\n"})
    branched(root / "apart", {"y.txt": "y"})
    data = local(root).data("get_changes")
    assert data["files"] == [{"file": "sub/x.py", "status": "modified", "symbols": ["x"]}]
    assert "apart/" in data["hint"]


def test_shallow_partial_and_sparse_clones(root, local, tmp_path):
    origin = branched(tmp_path / "origin", {"a.py": "def f(): pass\n", "far/b.py": "def g(): pass\n"})
    commit(origin, {})
    commit(origin, {"a.py": "def f(): return 1\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(root, "clone", "-q", "--depth=2", "--filter=blob:none", "--sparse", origin.as_uri(), ".")
    tools, before = local(root), sorted((root / ".git").rglob("*"))
    data = tools.data("get_changes", base="HEAD~1")
    assert data["files"] == [{"file": "a.py", "status": "modified", "symbols": []}]
    assert "lacks the old text of a.py" in data["hint"]
    assert "--unshallow" in tools.error("get_changes", base="HEAD~2")["message"]
    assert sorted((root / ".git").rglob("*")) == before
    git(root, "diff", "HEAD~1")
    assert tools.data("get_changes", base="HEAD~1")["files"][0]["symbols"] == ["f"]


def test_without_git_the_answer_is_unavailable(root, local, monkeypatch, tmp_path):
    tools = local(branched(root, {"a.txt": "a"}))
    monkeypatch.setenv("PATH", str(tmp_path))
    error = tools.error("get_changes")
    assert (error["code"], "not installed" in error["message"]) == ("unavailable", True)


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script")
def test_no_configured_program_runs_and_nothing_in_git_is_written(root, local, tmp_path):
    branched(root, {"a.py": "def f(): pass\n", "b.py": "b = 1\n", ".gitattributes": "* filter=x diff=x\n"})
    script, elsewhere = tmp_path / "program", tmp_path / "elsewhere"
    write(tmp_path, {"program": f"#!/bin/sh\ntouch {tmp_path}/ran\n", "elsewhere/c.py": ""})
    script.chmod(0o755)
    for hook in ("post-index-change", "reference-transaction"):
        (root / ".git/hooks" / hook).symlink_to(script)
    keys = (
        "core.fsmonitor core.pager core.sshCommand diff.external diff.x.textconv diff.x.command gpg.program"
    )
    keys += " filter.x.clean filter.x.smudge filter.x.process pager.ls-tree pager.cat-file"
    for key, value in {**dict.fromkeys(keys.split(), script), "core.worktree": elsewhere}.items():
        git(root, "config", key, value)
    write(root, {"a.py": "def f(): 1234\n"})
    os.utime(root / "b.py")

    def state():
        return {path: path.lstat().st_mtime_ns for path in [root / ".git", *(root / ".git").rglob("*")]}

    before = state()
    assert statuses(local(root)) == {"a.py": "modified"}
    assert (state(), (tmp_path / "ran").exists()) == (before, False)


@pytest.mark.skipif(sys.platform == "win32", reason="a shell command")
def test_a_git_that_fetches_lazily_runs_no_helper_that_the_config_defines(root, tmp_path, monkeypatch):
    git(root, "init", "-q")
    with (root / ".git/config").open("a") as config:
        config.write('[remote "origin"]\npromisor = true\nurl = none::x\n')
        config.write(f'[alias]\nremote-none = "!touch {tmp_path}/ran #"\n')
    monkeypatch.delitem(running._ENVIRONMENT, "GIT_NO_LAZY_FETCH")
    with suppress(running.GitError):
        running.run_git(str(root), "cat-file", "--batch-check", given=b"1" * 40 + b"\n")
    assert not (tmp_path / "ran").exists()
