import contextlib
import gc
import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import pytest

from indexer.live import workers
from server.options import OPTIONS
from tests.support import Client, Local, stop_engines


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's cache, data, log or git settings."""
    home = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in (
        "XDG_CACHE_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
        "XDG_CONFIG_HOME",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA",
    ):
        monkeypatch.setenv(name, str(home / name.lower()))
    for name in filter(
        None, ["CLAUDE_PROJECT_DIR", "HF_HOME", "HF_HUB_CACHE", *(option.variable for option in OPTIONS)]
    ):
        monkeypatch.delenv(name, raising=False)
    yield home
    stop_engines(home)


@pytest.fixture(autouse=True)
def own_programs(monkeypatch):
    """The ops toolset finds this environment's Python, pytest, ruff and black."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.fixture(autouse=not shutil.which("git"))
def skip_without_git(monkeypatch):
    """Where git is absent, as under Wine, a test is skipped at the point where it would run git itself."""
    run = subprocess.run

    def run_or_skip(command, **options):
        if command[0] == "git":
            pytest.skip("git is not installed")
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", run_or_skip)


@pytest.fixture(autouse=True, scope="session")
def shared_workers():
    """A project in this process hands its idle workers to the next: starting them is most of a small test."""
    spare, program, start, close = [], sys.executable, workers._Worker, workers.Workers.close

    def take():
        with contextlib.suppress(IndexError):
            while sys.executable == program:
                if (worker := spare.pop()).alive():
                    return worker
                worker.end()
        return start()

    def hand_over(pool):
        with pool._lock:
            idle, pool._idle = pool._idle, []
            pool._all.difference_update(idle)
        for worker in idle:
            worker.retirement.cancel()
        spare.extend(idle)
        close(pool)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "_Worker", take)
        patch.setattr(workers.Workers, "close", hand_over)
        yield
    for worker in spare:
        worker.end()


@pytest.fixture
def root(tmp_path):
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    return folder


def _opener(kind):
    opened = []

    def open_(*args, **kwargs):
        opened.append(kind(*args, **kwargs))
        return opened[-1]

    yield open_
    for each in opened:
        each.close()


@pytest.fixture
def local():
    """Opens a live project in this process: `local(root, role="editor")`."""
    yield from _opener(Local)


@pytest.fixture
def serve():
    """Starts a real server and a real MCP client: `serve(root, "--role", "editor")`."""
    yield from _opener(Client)


def pytest_configure():
    """A run in the background inherits an ignored SIGINT, and would hand that on to its commands."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Closing a project collects garbage, and need not search all that the tests have imported."""
    gc.freeze()
