"""The repositories below a folder, as they come and go."""

import gc
import os
import shutil
import sys
import threading
import time
import weakref

import pytest

from indexer.errors import KartotekaError
from indexer.live import root_finder, runtime, scheduler, writer
from indexer.live.hints import Tripwire
from indexer.live.watcher import Watchers
from tests.support import remove_watched_folder, wait_until, write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="inotify")


def repository(folder, text="needle"):
    write(folder, {".git/HEAD": "ref: refs/heads/main\n", "src/a.py": f"# {text}\n"})


def names(tools, **options):
    return [file.removesuffix("/src/a.py") for file, _ in tools.grep("needle", **options)]


@pytest.fixture(params=["native", "observer"])
def soon(request, monkeypatch):
    """Checks a condition at once where events are a barrier, and else waits for it."""
    monkeypatch.setattr(root_finder, "POLL_SECONDS", 0.02)
    if request.param == "native" and sys.platform == "linux":
        return lambda condition: condition() or pytest.fail("the first answer was stale")
    monkeypatch.setattr(Watchers, "start", lambda own, root, _, wake: own.observe(root, wake))
    monkeypatch.setattr(Watchers, "tripwire", lambda *_: Tripwire())
    return wait_until


def test_repositories_are_added_renamed_and_dropped_while_it_runs(root, local, soon):
    tools = local(roots_in=root)
    assert "no repository" in tools.data("index_status")["problems"][0]
    repository(root / "shop/api")
    soon(lambda: names(tools) == ["shop/api"])
    repository(root / "blog/api")
    write(root / "web", {"src/a.py": "needle"})
    soon(lambda: names(tools) == ["blog/api", "shop/api"])
    (root / "web/.git").mkdir()
    soon(lambda: names(tools) == ["blog/api", "shop/api", "web"])
    (root / "shop").rename(root / "магазин")
    soon(lambda: names(tools) == ["blog/api", "web", "магазин/api"])
    shutil.rmtree(root / "web/.git")
    remove_watched_folder(root / "blog")
    soon(lambda: names(tools) == ["магазин/api"])
    repository(root / "blog/api", "needle again")
    write(root / "магазин/api", {"src/a.py": "gone"})
    soon(lambda: tools.grep("needle") == tools.grep("again") == [("blog/api/src/a.py", 1)])
    assert tools.data("index_status")["roots"] == [str(root / "blog/api"), str(root / "магазин/api")]


def test_a_new_repository_is_indexed_before_any_call(root, local, soon):
    tools = local(roots_in=root)
    repository(root / "api")
    assert wait_until(lambda: [each.name for each in tools.project.workspaces if not each.building]) == [
        "api"
    ]


@linux_only
def test_what_is_not_served_is_told_with_its_remedy(root, local, tmp_path):
    for name in ("api", "api/vendor/inner", "org/.github", ".incoming/half", "1/2/3/4/5/6/7/8/deep"):
        repository(root / name)
    repository(tmp_path / "elsewhere")
    (root / "link").symlink_to(tmp_path / "elsewhere")
    write(root, {"org/bare.git/HEAD": "", "org/bare.git/objects/a": "", "org/bare.git/refs/a": ""})
    write(root, {"plain/src/a.py": "needle", "notes.txt": "needle"})
    (root / "empty").mkdir()
    tools = local(roots_in=root)
    status = tools.data("index_status")
    assert [os.path.relpath(each, root) for each in status["roots"]] == ["api", "org/.github"]
    assert [each.partition(". ")[0] for each in status["problems"]] == [
        f"Not served: {name}/" for name in ("1/2/3/4/5/6/7/8", "link", "org/bare.git", "plain")
    ]


@pytest.fixture
def three(root, local):
    for name in ("shop/api", "shop/api-web", "blog/api"):
        repository(root / name)
    return local(roots_in=root)


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"path": "shop"}, ["shop/api-web", "shop/api"]),
        ({"path": "."}, ["blog/api", "shop/api-web", "shop/api"]),
        ({"path": "./shop/api/"}, ["shop/api"]),
        ({"path": "shop\\api\\src"}, ["shop/api"]),
        ({"file_glob": "shop/api/**"}, ["shop/api"]),
        ({"file_glob": "shop/api*/**,!shop/api/**"}, ["shop/api-web"]),
        ({"file_glob": "{blog,shop}/api/**"}, ["blog/api", "shop/api"]),
        ({"file_glob": "*/api/**"}, ["blog/api", "shop/api"]),
        ({"file_glob": "!shop/**"}, ["blog/api"]),
    ],
)
def test_path_and_glob_select_repositories(three, options, found):
    assert names(three, **options) == found


def test_a_short_name_is_told_the_whole_ones_first(three):
    message = three.error("search_in_files", query="needle", path="api-web")["message"]
    assert message.endswith("name: shop/api-web/, blog/api/, shop/api/")
    assert three.data("read_file_snippet", path="api-web/src/a.py")["file"] == "shop/api-web/src/a.py"
    assert three.data("get_file_outline", path="shop")["file"] == "shop"
    assert "is a folder" in three.error("read_file_snippet", path="shop")["message"]


def test_a_closed_library_above_the_roots_is_told_to_a_limited_token_without_its_faults(three, root):
    write(root, {"shop/kartoteka.json": '{"private": "api-web"}'})
    for role in ("reader", "editor"):
        token = three.limited("shop/api", role=role)
        (problem,) = wait_until(lambda own=token: own.data("index_status")["problems"])
        assert problem.startswith("shop/api: A library is closed")


@pytest.mark.parametrize(
    ("globs", "found"),
    [
        (["api"], []),
        (["*"], []),
        (["shop/api"], ["shop/api"]),
        (["shop/api/**"], ["shop/api"]),
        (["shop"], ["shop/api-web", "shop/api"]),
        (["*/api"], ["blog/api", "shop/api"]),
        (["shop/*", "!shop/api/**"], ["shop/api-web"]),
        (["**", "!shop"], ["blog/api"]),
        (["**", "!shop", "shop/api"], ["blog/api", "shop/api"]),
    ],
)
def test_a_tokens_globs_start_at_the_beginning_of_a_name(three, globs, found):
    assert names(three.limited(*globs)) == found


def test_named_roots_are_served_beside_them_and_must_lie_elsewhere(root, local, tmp_path):
    for folder in (root / "api", root / "web", tmp_path / "web"):
        repository(folder)
    tools = local(tmp_path / "web", roots_in=root)
    assert names(tools) == ["api", "web"]
    assert "Rename one" in tools.data("index_status")["problems"][0]
    with pytest.raises(KartotekaError, match="overlap"):
        local(root / "api", roots_in=root)


def test_a_long_build_holds_up_only_the_calls_that_name_it(three, root, monkeypatch):
    def held(*arguments):
        assert gate.wait(30)
        yield from read(*arguments)

    gate, read = threading.Event(), scheduler.read_segments
    assert len(names(three)) == 3
    monkeypatch.setattr(scheduler, "read_segments", held)
    monkeypatch.setattr(writer, "_AWAITED_BUILD_SECONDS", 0)
    monkeypatch.setattr(writer, "_AWAITED_START_SECONDS", 0)
    write(root / ".new", {f"{n}.txt": "" for n in range(60)})
    (root / ".new").rename(root / "large")
    repository(root / "large")
    write(root / "blog/api", {"src/a.py": "\nneedle"})
    try:
        everywhere = three.data("search_in_files", query="needle")
        assert [each["line"] for each in everywhere["matches"]] == [2, 1, 1]
        assert everywhere["incomplete"].endswith("That concerns large.")
        assert "incomplete" not in three.data("search_in_files", query="needle", path="shop")
        assert "incomplete" not in three.limited("*/api").data("search_in_files", query="needle")
    finally:
        gate.set()
    assert names(three, path="large") == ["large"]


@linux_only
def test_roots_that_are_due_for_a_sweep_together_take_turns(three):
    def is_done():
        return len(names(three)) == 3 and all(disk.swept_at > long_ago for disk in disks)

    three.wait_ready()
    disks, began = [each._disk for each in three.project.workspaces], time.monotonic()
    for disk in disks:
        disk.swept_at = long_ago = began - writer._SWEEP_SECONDS - 1
    wait_until(is_done)
    assert sum(disk.swept_at >= began for disk in disks) in (1, 2)


@linux_only
def test_many_repositories_share_one_queue_of_events_and_few_threads(root, local):
    def queues():
        return sum("inotify" in os.path.realpath(each.path) for each in os.scandir("/proc/self/fd"))

    for number in range(40):
        repository(root / f"r{number}")
    before, threads = queues(), threading.active_count()
    tools = local(roots_in=root)
    assert len(names(tools)) == 40
    assert queues() <= before + 1
    assert threading.active_count() < threads + 30


def test_a_dropped_repository_is_freed_without_waiting_for_the_collector(three, root, monkeypatch):
    monkeypatch.setattr(runtime, "_COLLECTING_SECONDS", 0.05)
    assert len(names(three)) == 3
    three.project.save()
    dropped = weakref.ref(three.project.workspaces[0])
    gc.disable()
    try:
        remove_watched_folder(root / "blog")
        wait_until(lambda: dropped() is None)
    finally:
        gc.enable()
