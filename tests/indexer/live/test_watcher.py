"""The watchers, and trees too large to be compared with the disk before each call."""

import os
import queue
import sys
import types

import pytest

from indexer.engine.root_set import RootSet
from indexer.live import observer, reconciler, watcher
from indexer.live.watcher import Watchers
from tests.support import remove_watched_folder, run, wait_until, write

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="ReadDirectoryChangesW")


@pytest.fixture(params=["native", "observer", "shared observer"])
def watching(request, root, tmp_path):
    write(root, {"read.txt": "text"})
    watchers = Watchers(root.parent if request.param == "shared observer" else None)
    if request.param == "native":
        started = watchers.start(root, tmp_path, lambda: None)
    else:
        started = watchers.observe(root, lambda: None)
    started.enter("")
    yield started
    started.close()
    watchers.close()


def hints_up_to(watching, root, name):
    """Saves a file until it is reported, and gives all the paths that were reported by then."""
    paths = set()

    def reported():
        write(root, {name: "text"})
        paths.update(watching.drain().paths)
        return name in paths

    wait_until(reported)
    return paths


@pytest.mark.parametrize("way", ["removed", "renamed"])
def test_replaced_root_is_watched_again(watching, root, tmp_path, way):
    for n in range(3):
        remove_watched_folder(root) if way == "removed" else root.rename(tmp_path / f"old{n}")
        root.mkdir()
        watching.enter("")
        assert f"{n}.txt" in hints_up_to(watching, root, f"{n}.txt")


def test_reading_gives_no_hint(watching, root):
    hints_up_to(watching, root, "first.txt")
    (root / "read.txt").read_bytes()
    assert "read.txt" not in hints_up_to(watching, root, "last.txt")


def test_closed_watcher_can_still_be_called(watching, root):
    watching.close()
    write(root, {"late/a.txt": "text"})
    watching.enter("late")
    watching.leave("")
    assert watching.drain().paths == set()


@windows_only
def test_windows_is_asked_for_prompt_events_and_for_none_on_reads(watching):
    [emitter], last_access = watching.observation._observer.emitters, 0x20
    assert (emitter.timeout <= 0.05, emitter.notify_filter & last_access) == (True, 0)


@pytest.fixture
def fsevents(monkeypatch):
    """Runs watchdog's macOS emitter on a stand-in for its C extension. Gives the queue of (path, flags)."""
    raised = queue.Queue()

    class Stream:
        def __init__(self, paths, latency):
            pass

        def run(self, callback, started):
            started()
            for path, flags in iter(raised.get, None):
                callback([path], [1], [flags], [1])

        def stop(self):
            raised.put(None)

    class NativeEvent:
        def __init__(self, path, inode, flags, event_id):
            self.path, self.inode, self.is_modified = path, inode, bool(flags & 0x1000)

        def __getattr__(self, flag):
            return False

    extension = types.SimpleNamespace(Stream=Stream, NativeEvent=NativeEvent)
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", extension)
    from watchdog.observers import fsevents

    monkeypatch.setattr(fsevents, "_fsevents", extension)
    monkeypatch.setattr("watchdog.observers.Observer", fsevents.FSEventsObserver)
    for module in (watcher, observer):
        monkeypatch.setattr(module, "sys", types.SimpleNamespace(platform="darwin"))
    return raised


def test_macos_reports_lost_events_and_a_root_in_another_case(fsevents, root, tmp_path):
    watching = Watchers().start(root, tmp_path, lambda: None)
    watching.enter("")
    must_scan, kernel_dropped, modified = 0x1, 0x4, 0x1000
    fsevents.put((str(root), must_scan | kernel_dropped))
    assert wait_until(lambda: watching.drain().lost)
    fsevents.put((str(root.with_name("PROJECT") / "a.txt"), modified))
    assert wait_until(lambda: watching.drain().paths) == {"a.txt"}
    watching.close()


def test_edit_that_keeps_size_and_time_is_seen_after_a_restart(root):
    for word in ("one", "two"):
        write(root, {"a.txt": word})
        os.utime(root / "a.txt", (1e9 + 0.123, 1e9 + 0.123))
        assert run("index", "--root", root).returncode == 0
        assert run("search", word, "--root", root).stdout.endswith(f"a.txt:1:{word}\n")


def test_event_that_comes_during_a_call_leaves_no_stale_answer(root, local, monkeypatch):
    late = watcher.Watcher()
    late.reports = True
    monkeypatch.setattr(Watchers, "start", lambda *_: late)
    monkeypatch.setattr(reconciler, "SWEPT_WITH_EVENTS", 0)
    write(root, {"a.txt": "needle"})
    tools, recheck = local(root), RootSet.recheck
    assert tools.grep("needle") == [("a.txt", 1)]

    def after_the_event(roots, files):
        roots.workspaces[0].recheck(["a.txt"])
        return recheck(roots, files)

    monkeypatch.setattr(RootSet, "recheck", after_the_event)
    (root / "a.txt").unlink()
    assert tools.grep("needle") == []


def test_project_of_3000_files_stays_indexed_and_fresh(root, serve, private_home):
    def found(word):
        return [path for path, _ in server.grep(rf"\b{word}\b")]

    def saved():
        return {path.name: path.stat().st_mtime_ns for path in private_home.rglob("*.arr")}

    write(root, {f"d{n % 30}/m{n}.py": f"def name_{n}(value):\n    return value\n" for n in range(3000)})
    assert run("index", "--root", root).returncode == 0
    built = saved()
    server = serve(root)
    server.wait_ready()
    for n in range(5):
        write(root, {f"d{n}/m{n}.py": f"edited_{n} = 1\n", f"new{n}/a.py": f"added_{n} = 1\n"})
        (root / f"d{n + 10}/m{n + 10}.py").unlink()
        # A file that an answer would name is looked at first, so nothing stale is ever shown.
        assert found(f"name_{n}") == found(f"name_{n + 10}") == []
        wait_until(lambda n=n: found(f"(edited|added)_{n}") == [f"d{n}/m{n}.py", f"new{n}/a.py"])
    wait_until(lambda: saved().keys() - built.keys())
    status = server.data("index_status")
    assert (status["state"], status["problems"], status["freshness"]) == ("ready", [], "events")
    assert server.data("search_in_files", query="^def", output="count")["total_lines"] == 2990
    assert built and built.items() <= saved().items()
