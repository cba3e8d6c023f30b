"""When a resident engine starts and ends, and who may reach it."""

import json
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kartoteka import ipc
from kartoteka.front.link import HELLO, PING, SECRET, Link
from kartoteka.front.reaching import reach
from kartoteka.front.register import Entry, Register, home_prefix, own_prefix
from server.daemon.resident import MOST_ENGINES
from tests.server.mcp.stdio_kit import REQUESTS
from tests.support import (
    CHECKOUT,
    COMMAND,
    engines_of,
    remove_watched_folder,
    run,
    stop_engines,
    wait_until,
    write,
)

FOUND = "a.txt:1:needle\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="a profile's folders are private there")


@pytest.fixture(autouse=True)
def project(root, monkeypatch):
    write(root, {"a.txt": "needle\n"})
    monkeypatch.chdir(root.parent)
    monkeypatch.setenv("PROJECT_ROOT", str(root))


@pytest.fixture
def pids(private_home):
    return lambda: [each.pid for each in engines_of(private_home)]


def shown_engine(*args):
    return json.loads(run("status", "--json", *args).stdout)["data"].get("engine")


def after_prelude(prelude, *args, **options):
    script = f"{prelude}\nfrom kartoteka.__main__ import main\nmain()"
    command = [sys.executable, "-c", script, *args]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def test_the_first_query_starts_it_status_shows_it_and_stop_ends_it(pids):
    assert (shown_engine(), run("index").returncode, pids()) == (None, 0, [])
    assert run("search", "needle").stdout == FOUND
    [pid] = pids()
    assert shown_engine() == {"pid": pid}
    assert f"process {pid}" in run("status").stdout
    assert run("stop").stdout.startswith("Stopped the engine of ")
    assert (pids(), shown_engine()) == ([], None)
    again = run("stop")
    assert (again.returncode, "No engine is running" in again.stderr) == (0, True)


def test_each_project_and_choice_of_files_has_its_own_and_stop_knows_them_apart(root, pids):
    write(other := root.parent / "other", {"b.txt": "needle\n"})
    for _ in range(2):
        assert run("search", "needle").stdout == FOUND
        assert run("search", "needle", "--exclude", "*.txt").stdout == ""
        assert run("search", "needle", "--root", other).stdout == "b.txt:1:needle\n"
    assert len(pids()) == 3
    run("stop")
    assert pids() == [shown_engine("--root", other)["pid"]]
    run("stop", "--all")
    assert pids() == []


def test_ten_clients_at_once_start_one(pids):
    with ThreadPoolExecutor(10) as threads:
        printed = list(threads.map(lambda _: run("search", "needle").stdout, range(10)))
    assert (printed, len(pids())) == ([FOUND] * 10, 1)


def test_it_ends_when_idle_but_not_under_a_client(root, serve, pids):
    window = serve(root, "--idle-timeout", "0")
    before = pids()
    for _ in range(2):
        assert shown_engine() == {"pid": before[0]}
    window.close()
    wait_until(lambda: not pids())


def test_it_ends_with_its_root(root, pids):
    run("search", "needle")
    assert pids()
    remove_watched_folder(root)
    wait_until(lambda: not pids())


def test_it_makes_way_for_later_engines_unless_it_was_given_a_timeout(pids):
    assert run("search", "needle", "--idle-timeout", "600", "--exclude", "*.md").stdout == FOUND
    kept = pids()
    assert run("search", "needle").stdout == FOUND
    others = [Entry(f"{home_prefix()}other-{number}", 0, "", [], "", []) for number in range(MOST_ENGINES)]
    with Register() as register:
        for other in others:
            register.publish(other)

        def left_while_others_are_used():
            # An engine notes its own use when it sees the client go, which may be after the command's end.
            for other in others:
                register.mark_used(other)
            return [each.pid for each in register.entries(own_prefix())]

        wait_until(lambda: left_while_others_are_used() == kept)


def test_the_first_command_returns_with_the_index_saved(private_home):
    assert run("search", "needle").stdout == FOUND
    stop_engines(private_home)
    assert list(private_home.rglob("files_*.arr"))


def test_requests_from_a_file_wait_for_an_engine_that_is_slow_to_start():
    prelude = "from kartoteka.front import relay; relay._LAST_ANSWERS_SECONDS = 0.2"
    done = after_prelude(prelude, "serve", input=REQUESTS)
    assert "serverInfo" in json.loads(done.stdout.splitlines()[0])["result"]


@posix_only
def test_a_window_whose_stdin_cannot_be_read_ends():
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *COMMAND, "serve"], capture_output=True, timeout=60)
    assert (done.returncode, b"Cannot read stdin" in done.stderr) == (0, True)


@posix_only
def test_a_command_in_a_removed_folder_says_so(tmp_path):
    (tmp_path / "gone").mkdir()
    done = after_prelude("import os; os.chdir('gone'); os.rmdir('../gone')", "search", "e", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), "folder was removed" in done.stderr) == (2, 1, True)


@posix_only
def test_it_takes_no_more_clients_than_leave_it_able_to_read_files(root):
    prelude = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))"
    assert after_prelude(prelude, "search", "needle").stdout == FOUND
    windows = []
    while len(windows) < 48 and (window := reach(["serve"])):
        windows.append(window)
        window.send(PING)
        while window.receive()[0] != PING:
            pass
    write(root, {"a.txt": "a needle\n"})
    assert (0 < len(windows) < 12, run("search", "needle").stdout) == (True, "a.txt:1:a needle\n")
    for window in windows:
        window.socket.close()


def test_no_daemon_starts_none_however_it_is_given(root, serve, pids, tmp_path):
    write(tmp_path, {"settings.env": "KARTOTEKA_NO_DAEMON=true\n"})
    assert run("search", "needle", "--no-daemon").stdout == FOUND
    assert run("search", "needle", env=os.environ | {"KARTOTEKA_NO_DAEMON": "1"}).stdout == FOUND
    assert run("search", "needle", "--env-file", tmp_path / "settings.env").stdout == FOUND
    assert serve(root, "--no-daemon").grep("needle") == [("a.txt", 1)]
    assert pids() == []


@pytest.mark.parametrize("is_running", [False, True])
def test_bad_settings_get_their_message_once(is_running, tmp_path, pids):
    assert not is_running or run("search", "needle").stdout == FOUND
    write(tmp_path, {"file": ""})
    for args, remedy in [
        (["--idle-timeout", "soon"], "Give a number of seconds"),
        (["--index-dir", tmp_path / "file" / "below"], "Choose a writable folder"),
        (["--no-such-flag"], "No such option"),
    ]:
        done = run("search", "needle", *args)
        assert (done.returncode, done.stderr.count(remedy)) == (2, 1)
    warned = run("search", "needle", env=os.environ | {"KARTOTEKA_ROEL": "editor"})
    assert (warned.stdout, warned.stderr.count("KARTOTEKA_ROLE")) == (FOUND, 1)
    assert len(pids()) == 1


@pytest.mark.parametrize(
    "denied", ["kartoteka.ipc.connect", "kartoteka.ipc.listen", "os.open", "subprocess.Popen"]
)
def test_where_no_engine_can_be_reached_the_front_does_the_work(denied, pids):
    prelude = f"""
import os, subprocess, kartoteka.ipc, kartoteka.__main__ as launcher
from unittest import mock
refusing = mock.patch("{denied}", side_effect=PermissionError(1, "Operation not permitted"))
launcher._try_engine = refusing(lambda arguments, _, real=launcher._try_engine: real(arguments))
"""
    done = after_prelude(prelude, "search", "needle")
    assert (done.stdout, done.stderr, done.returncode, pids()) == (FOUND, "", 0, [])


def test_an_upgraded_installation_starts_its_own(tmp_path, pids):
    for package in ("kartoteka", "indexer", "server"):
        shutil.copytree(CHECKOUT / package, tmp_path / "site" / package)
    prelude = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r})"
    for _ in range(2):
        assert after_prelude(prelude, "search", "needle").stdout == FOUND
    [old] = pids()
    with (tmp_path / "site/server/cli/terminal.py").open("a") as source:
        source.write("Printer.write = lambda self, text: console().write(text.upper())\n")
    assert after_prelude(prelude, "search", "needle").stdout == FOUND.upper()
    assert set(pids()) - {old}


@posix_only
def test_its_socket_and_entry_are_in_a_folder_of_the_user_alone(private_home):
    run("search", "needle")
    [entry] = engines_of(private_home)
    folder = os.path.dirname(entry.address)
    assert (os.lstat(folder).st_uid, stat.S_IMODE(os.lstat(folder).st_mode)) == (os.geteuid(), 0o700)
    assert stat.S_IMODE(os.lstat(os.path.join(folder, entry.name)).st_mode) == 0o600


@posix_only
@pytest.mark.parametrize(
    ("mode", "stranger"), [(stat.S_IFDIR | 0o700, 1), (stat.S_IFDIR | 0o733, 0), (stat.S_IFLNK | 0o700, 0)]
)
def test_a_folder_that_another_user_could_fill_is_not_trusted(monkeypatch, capsys, mode, stranger):
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "lstat", lambda _: os.stat_result([mode, 1, 1, 1, os.geteuid() + stranger, *[0] * 5])
        )
        assert reach(["search", "needle"]) is None
    assert "is not your private folder" in capsys.readouterr().err


def test_a_connection_without_the_secret_gets_nothing(private_home):
    run("search", "needle")
    [entry] = engines_of(private_home)
    for frame in [(SECRET, entry.secrets[1]), (SECRET, b""), (HELLO, b"x" * 1000)]:
        link = Link(ipc.connect(entry.address, 30))
        link.send(*frame)
        with pytest.raises(ConnectionError):
            link.receive()
    assert run("search", "needle").stdout == FOUND


def test_a_listener_without_the_secret_is_told_nothing(root):
    with Register() as register, ThreadPoolExecutor() as threads:
        register.lock(name := own_prefix() + "0")
        listener, address = ipc.listen(register.socket_path(name))
        register.publish(Entry(name, 0, "", [str(root)], address, [b"front", b"engine"]))
        done = threads.submit(run, "search", "needle")
        link = Link(ipc.Socket(fileno=listener._accept()[0]))
        assert link.receive() == (SECRET, b"front")
        link.send(SECRET, b"guess")
        with pytest.raises(ConnectionError):
            link.receive()
        assert done.result().stdout == FOUND
        register.remove(name)
