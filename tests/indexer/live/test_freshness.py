"""A change that has finished is in the very next answer."""

import errno
import os
import re
import shutil
import subprocess
import sys

import pytest

from indexer.live import reconciler, watcher
from indexer.live.watcher import Watchers
from indexer.sources.worktree import reading
from kartoteka.system import open_to_read, replace_file
from tests.support import Tools, remove_watched_folder, wait_until, write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="inotify")


def found(tools, word="needle"):
    return [path for path, _ in tools.grep(word)]


def git(root, *args):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args],
        cwd=root,
        check=True,
        capture_output=True,
    )


class Windows(Tools):
    """A reader and an editor on one resident engine, who take turns to ask first."""

    def __init__(self, *clients):
        self._clients = list(clients)

    def call(self, name, /, **arguments):
        self._clients.reverse()
        first, second = (client.call(name, **arguments) for client in self._clients)
        assert first == second or name == "index_status"
        return first


@pytest.fixture(params=["native", "observer", "polling", "resident"])
def live(request, root, local, serve, monkeypatch):
    """The same behaviour is due from the watcher of every platform."""
    if request.param == "observer":
        monkeypatch.setattr(Watchers, "start", lambda own, root, _, wake: own.observe(root, wake))
    elif request.param == "polling":
        monkeypatch.setattr(Watchers, "start", lambda *_: watcher.Watcher())
    write(root, {"a.txt": "old\n", "dir/sub/b.txt": "needle\n"})
    tools = (
        Windows(serve(root), serve(root, "--role", "editor")) if request.param == "resident" else local(root)
    )
    assert found(tools) == ["dir/sub/b.txt"]
    return tools


def test_saves_of_every_style(root, live, tmp_path):
    target = root / "a.txt"
    target.write_text("in place\n")
    assert found(live, "in place") == ["a.txt"]
    for temporary in (root / "a.txt.tmp", tmp_path / "elsewhere"):
        temporary.write_text(f"through {temporary.name}\n")
        replace_file(temporary, target)
        assert found(live, f"through {temporary.name}") == ["a.txt"]
    target.rename(root / "a.txt~")
    target.write_text("as vim does\n")
    (root / "a.txt~").unlink()
    assert (found(live, "as vim"), found(live, "through")) == (["a.txt"], [])
    with target.open("a") as still_open:
        print("appended", file=still_open, flush=True)
        assert live.grep("appended") == [("a.txt", 2)]


def test_file_that_is_being_read_can_be_renamed_and_deleted(root):
    write(root, {"a.txt": b"one\r\n\x1atwo"})
    descriptor = open_to_read(root / "a.txt", follow=False)
    try:
        (root / "a.txt").rename(root / "a.txt~")
        (root / "a.txt~").unlink()
        assert (os.read(descriptor, 99), os.get_inheritable(descriptor)) == (b"one\r\n\x1atwo", False)
    finally:
        os.close(descriptor)
    assert os.listdir(root) == []


def test_edit_that_keeps_size_and_time(root, live):
    before = (root / "a.txt").stat()
    for word in ("one", "two"):
        (root / "a.txt").write_bytes(word.encode() + b"\n")
        os.utime(root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert found(live, word) == ["a.txt"]


def test_new_nested_folders(root, live):
    for depth in range(1, 6):
        write(root, {"x/" * depth + "y/z/c.txt": "needle"})
        assert len(found(live)) == depth + 1


def test_folder_moved_in_is_watched(root, live, tmp_path):
    write(tmp_path, {"outside/deep/c.txt": "first"})
    (tmp_path / "outside").rename(root / "inside")
    assert found(live, "first") == ["inside/deep/c.txt"]
    write(root, {"inside/deep/c.txt": "second"})
    assert (found(live, "first"), found(live, "second")) == ([], ["inside/deep/c.txt"])


def test_folder_moved_out_is_gone(root, live, tmp_path):
    (root / "dir").rename(tmp_path / "out")
    assert live.data("list_project_files")["files"] == ["a.txt"]


def test_renamed_folder_is_searchable_under_its_new_name(root, live):
    (root / "dir").rename(root / "new")
    write(root, {"dir/sub/c.txt": "needle"})
    assert found(live) == ["dir/sub/c.txt", "new/sub/b.txt"]
    write(root, {"new/sub/b.txt": "changed", "dir/sub/c.txt": "changed"})
    assert found(live, "changed") == ["dir/sub/c.txt", "new/sub/b.txt"]


def test_file_and_folder_swap_names(root, live):
    shutil.rmtree(root / "dir")
    (root / "a.txt").unlink()
    write(root, {"dir": "needle", "a.txt/c.txt": "needle"})
    assert live.data("list_project_files")["files"] == ["a.txt/c.txt", "dir"]


def test_changed_ignore_rules(root, live):
    write(root, {".gitignore": "sub/\n"})
    assert found(live) == []
    write(root, {"dir/sub/c.txt": "needle"})
    (root / ".gitignore").unlink()
    assert found(live) == ["dir/sub/b.txt", "dir/sub/c.txt"]


def test_git_checkout_and_forced_add(root, live):
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "one")
    git(root, "checkout", "-b", "other")
    write(root, {".gitignore": "build/\n", "build/kept.txt": "needle", "build/junk.txt": "needle"})
    git(root, "rm", "-r", "dir")
    assert found(live) == []
    git(root, "add", "-f", "build/kept.txt", ".gitignore")
    assert found(live) == ["build/kept.txt"]
    write(root, {"build/kept.txt": "edited"})
    assert found(live, "edited") == ["build/kept.txt"]
    git(root, "commit", "-am", "two")
    git(root, "checkout", "main")
    assert found(live) == ["build/junk.txt", "dir/sub/b.txt"]


def test_write_through_a_hard_link(root, live):
    os.link(root / "a.txt", root / "dir/twin.txt")
    assert found(live, "old") == ["a.txt", "dir/twin.txt"]
    (root / "a.txt").write_text("renewed")
    assert found(live, "renewed") == ["a.txt", "dir/twin.txt"]


def test_root_that_disappears_and_returns(root, live):
    remove_watched_folder(root)
    assert found(live) == []
    assert live.data("index_status")["state"] == "degraded"
    write(root, {"c.txt": "needle"})
    assert found(live) == ["c.txt"]
    write(root, {"c.txt": "changed"})
    assert found(live, "changed") == ["c.txt"]


def test_many_changes_at_once_go_to_the_workers(root, live, monkeypatch):
    monkeypatch.setattr(reconciler, "_INLINE_FILES", 5)
    write(root, {f"many/{n}.txt": f"bulk {n}" for n in range(60)})
    assert len(found(live, "bulk")) == 60


def test_large_tree_without_a_barrier_rechecks_the_answers_files(root, local, monkeypatch):
    deaf = watcher.Watcher()
    deaf.reports = True
    monkeypatch.setattr(Watchers, "start", lambda *_: deaf)
    monkeypatch.setattr(reconciler, "SWEPT_WITH_EVENTS", 0)
    write(root, {"a.txt": "needle", "b.txt": "needle"})
    tools = local(root)
    assert found(tools) == ["a.txt", "b.txt"]
    write(root, {"a.txt": "\nneedle"})
    (root / "b.txt").unlink()
    assert tools.grep("needle") == [("a.txt", 2)]


@linux_only
def test_watch_limit_leads_to_polling(root, local, monkeypatch):
    from inotify_simple import INotify

    add = INotify.add_watch

    def limited(self, path, mask):
        if "deep" not in str(path).rpartition("/")[2]:
            return add(self, path, mask)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(INotify, "add_watch", limited)
    write(root, {"deep/a.txt": "old"})
    tools = local(root)
    status = tools.data("index_status")
    assert (status["state"], status["freshness"]) == ("degraded", "polling")
    assert "max_user_watches" in status["problems"][0]
    write(root, {"deep/a.txt": "needle"})
    assert found(tools) == ["deep/a.txt"]


@linux_only
def test_lost_events_lead_to_a_rescan(root, local):
    with open("/proc/sys/fs/inotify/max_queued_events") as setting:
        capacity = int(setting.read())
    if capacity > 200_000:
        pytest.skip("the queue is too long to fill")
    write(root, {"a.txt": "", "b.txt": ""})
    tools = local(root)
    assert found(tools) == []
    with tools.project.workspaces[0]._disk.watcher._queue.lock:
        for n in range(capacity + 1):
            os.utime(root / ("a.txt", "b.txt")[n % 2])
        write(root, {"late/c.txt": "needle"})
    assert found(tools) == ["late/c.txt"]
    assert "lost events" in tools.data("index_status")["freshness"]


@linux_only
def test_ignored_folders_are_not_watched(root, local):
    write(root, {".gitignore": "node_modules/\n", "src/a.js": "needle"})
    write(root, {f"node_modules/p{n}/a.js": "needle" for n in range(50)})
    tools = local(root)
    assert found(tools) == ["src/a.js"]
    with open(f"/proc/self/fdinfo/{tools.project.workspaces[0]._disk.watcher._queue.descriptor}") as info:
        watched = {int(inode, 16) for inode in re.findall(r" ino:(\w+)", info.read())}
    assert {path for path in [root, *root.rglob("*")] if path.stat().st_ino in watched} == {
        root,
        root / "src",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="pipes and links")
def test_odd_files_are_skipped_with_their_reason(root, local, tmp_path):
    write(
        root,
        {
            "a.txt": "needle",
            "b.bin": b"needle\0\x01\x02\x00\x00\xff",
            ".env": "needle",
            "big.txt": "needle" * 999,
        },
    )
    write(tmp_path, {"outside.txt": "needle"})
    os.mkfifo(root / "pipe")
    for name, target in (
        ("dangling", "nowhere"),
        ("loop", "."),
        ("out", "../outside.txt"),
        ("alias", "a.txt"),
    ):
        (root / name).symlink_to(target)
    tools = local(root, max_file_size="1KB")
    assert found(tools) == ["a.txt"]
    assert tools.data("index_status")["skipped"] == {
        "binary": 1,
        "link": 4,
        "secret": 1,
        "special": 1,
        "too_large": 1,
    }
    assert "--max-file-size" in tools.data("index_status", path="big.txt")["path"]["reason"]
    assert tools.data("read_file_snippet", path="alias")["file"] == "a.txt"
    assert tools.error("read_file_snippet", path=".env")["code"] == "not_indexed"
    for path in ("out", "../outside.txt", str(tmp_path / "outside.txt"), "../project-other/a.txt"):
        assert tools.error("read_file_snippet", path=path)["code"] == "path_outside_project"


def test_unreadable_file_does_not_stop_a_build(root, local, monkeypatch):
    write(root, {"a.txt": "needle", "locked.txt": "needle"})

    def refusing(path, follow):
        if path.endswith("locked.txt"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_to_read(path, follow)

    monkeypatch.setattr(reading, "open_to_read", refusing)
    tools = local(root)
    assert (found(tools), tools.data("index_status")["skipped"]) == (["a.txt"], {"unreadable": 1})


def test_edits_are_merged_and_saved_in_the_background(root, local):
    write(root, {f"{n}.txt": "old" for n in range(40)})
    tools = local(root)
    for n in range(200):
        write(root, {f"{n % 40}.txt": f"edit {n}."})
        assert tools.grep(rf"edit {n}\.") == [(f"{n % 40}.txt", 1)]
    folder = tools.project.workspaces[0].folder.path
    catalog = tools.project.workspaces[0]._disk.catalog
    wait_until(lambda: len(catalog.segments) == len(list(folder.glob("files_*.arr"))) <= 3)
    assert len(found(tools, "edit")) == 40


def test_large_file_that_keeps_growing_starves_no_query(root, local):
    write(root, {"app.log": "a line of the log\n" * 150_000, "README.md": "# Guide\n\nneedle\n"})
    tools = local(root)
    for n in range(5):
        with (root / "app.log").open("a") as log:
            print(f"entry {n}", file=log)
        assert tools.grep(f"entry {n}") == [("app.log", 150_001 + n)]
        assert "incomplete" not in tools.data("search_docs", query="needle")
        assert tools.data("index_status")["state"] == "ready"
