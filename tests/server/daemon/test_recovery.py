"""A front outlives its engine. KARTOTEKA_TEST_KILLS sets how often the random test kills one."""

import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest
from filelock import FileLock

from kartoteka import ipc
from tests.server.mcp.stdio_kit import ERAS, SLOW, SLOW_TEXT, StdioServer
from tests.support import COMMAND, WINE, engines_of, run, stop_engines, wait_until, write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def envelope(reply):
    return reply["result"]["structuredContent"]


@pytest.fixture
def window(request, root, tmp_path):
    write(root, {"a.txt": "needle\n" + SLOW_TEXT})
    args = ["--toolsets=all", f"--memory-file={tmp_path / 'memory.json'}"]
    with StdioServer(root, tmp_path, *args, era=getattr(request, "param", "initialize")) as server:
        yield server


@pytest.mark.parametrize("window", ERAS, indirect=True)
def test_a_read_under_way_is_repeated_and_a_write_is_not(window, tmp_path):
    before = window.call(1, "search_in_files", {"query": "needle"})
    with FileLock(tmp_path / "memory.json.lock"):
        window.start("write", "save", {"key": "k", "value": 1})
        window.start("read", "search_in_files", {"query": SLOW})
        wait_until(lambda: SLOW in window.log and "name=save" in window.log)
        write(tmp_path / "project", {"a.txt": "needle\n"})
        stop_engines(tmp_path)
        replies = {reply["id"]: envelope(reply) for reply in (window.read(), window.read())}
    assert replies["read"]["data"]["results_count"] == 0
    assert "may or may not have taken effect" in replies["write"]["error"]["message"]
    assert window.log.count("tool_call name=save") == 1
    assert window.call(1, "search_in_files", {"query": "needle"}) == before
    assert window.ask("tools/list")["result"]["tools"]


def test_a_write_just_after_a_kill_is_done(window, tmp_path):
    ipc.kill(engines_of(tmp_path)[0].pid)
    assert envelope(window.call(1, "save", {"key": "k", "value": 1}))["data"] is True


def test_after_stop_no_engine_runs_until_the_next_call(root, serve, private_home):
    write(root, {"a.txt": "needle\n"})
    window = serve(root)
    assert run("stop", cwd=root).stdout
    assert "none is running" in run("status", cwd=root).stdout
    assert window.grep("needle") == [("a.txt", 1)]
    assert len(engines_of(private_home)) == 1


def test_while_no_engine_can_start_calls_fail_with_the_remedy(window, root, tmp_path):
    stop_engines(tmp_path)
    root.rename(tmp_path / "away")
    assert "kartoteka status" in envelope(window.call(1, "index_status", {}))["error"]["message"]
    (tmp_path / "away").rename(root)
    assert envelope(window.call(2, "search_in_files", {"query": "needle"}))["data"]["results_count"] == 1


@posix_only
def test_a_window_whose_folder_was_removed_gets_a_new_engine(root, serve, private_home, tmp_path):
    write(root, {"a.txt": "needle\n"})
    (tmp_path / "gone").mkdir()
    window = serve(root, cwd=tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    stop_engines(private_home)
    assert window.grep("needle") == [("a.txt", 1)]


@posix_only
def test_a_suspended_engine_is_replaced_for_a_window_and_a_command(root, serve, private_home):
    write(root, {"a.txt": "needle\n"})
    window = serve(root, "--toolsets=all")
    [old] = engines_of(private_home)
    os.kill(old.pid, signal.SIGSTOP)
    wait_until(lambda: psutil.Process(old.pid).status() == psutil.STATUS_STOPPED)
    with ThreadPoolExecutor() as threads:
        command = threads.submit(run, "search", "needle", cwd=root)
        assert window.data("save", key="k", value=1) is True
        assert command.result().stdout == "a.txt:1:needle\n"
    assert [each.pid != old.pid for each in engines_of(private_home)] == [True]


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_command_goes_on_where_it_was_unless_its_output_would_differ(root, private_home, is_changed):
    write(root, {f"{number}.txt": "needle\n" * 50_000 for number in range(8)})
    whole = run("search", "needle", cwd=root).stdout
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "search", "needle"], cwd=root, **pipes) as command:
        first = command.stdout.readline()
        write(root, {"0.txt": "another needle\n"} if is_changed else {})
        stop_engines(private_home)
        printed, complaint = first + command.stdout.read(), command.stderr.read()
    assert whole.startswith(printed)
    assert (printed == whole, command.returncode) == ((False, 2) if is_changed else (True, 0))
    assert ("incomplete" in complaint) == is_changed


def test_kills_at_random_moments_give_no_wrong_answer_lost_write_or_orphan(root, tmp_path, private_home):
    write(root, {f"m{n}.py": f"def name_{n}():\n    return 'needle'\n" for n in range(50)})
    rng, done, seen = random.Random(1), threading.Event(), []
    args = ["--toolsets=all", f"--memory-file={tmp_path / 'memory.json'}"]

    def kill():
        try:
            for _ in range(int(os.environ.get("KARTOTEKA_TEST_KILLS", "4"))):
                [entry] = wait_until(lambda: engines_of(private_home))
                time.sleep(rng.uniform(0, 2.5))
                with contextlib.suppress(psutil.Error):
                    seen.extend([] if WINE else psutil.Process(entry.pid).children())
                ipc.kill(entry.pid)
                wait_until(lambda name=entry.name: name not in [e.name for e in engines_of(private_home)])
        finally:
            done.set()

    def command():
        while not done.is_set():
            found = run("search", "-c", "needle", "-g", "m*.py", cwd=root, env=window.environment)
            assert (found.returncode, len(found.stdout.split()), found.stderr) == (0, 50, "")

    with StdioServer(root, private_home, *args) as window, ThreadPoolExecutor() as threads:
        others, saved = [threads.submit(kill), threads.submit(command)], {}
        try:
            for number in count():
                write(root, {"new.py": f"def fresh_{number}(): pass\n"})
                usages = envelope(window.call(1, "find_symbol_usages", {"symbol": f"fresh_{number}"}))
                assert usages["error"] or usages["data"]["definitions"][0]["file"] == "new.py"
                assert not usages["error"] or "The engine ended each time" in usages["error"]["message"]
                saved[f"k{number}"] = envelope(window.call(2, "save", {"key": f"k{number}", "value": 1}))[
                    "data"
                ]
                if done.is_set():
                    break
                time.sleep(rng.uniform(0, 0.02))
        finally:
            done.set()
        for other in others:
            other.result()
        log = "".join(path.read_text() for path in private_home.glob("log*") if path.is_file())
    kept = json.loads((tmp_path / "memory.json").read_bytes())
    assert {key for key, is_saved in saved.items() if is_saved} <= {key.rpartition(":")[2] for key in kept}
    assert all(log.count(f'"key": "{key}"') <= 1 for key in saved)
    wait_until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in seen))
