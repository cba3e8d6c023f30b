"""Clients that don't read, that flood or cancel, and a machine that is short of memory."""

import json
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import pytest
from filelock import FileLock

from tests.server.mcp.http_kit import HttpServer
from tests.server.mcp.stdio_kit import ERAS, WAYS, StdioServer
from tests.support import wait_until, write

NEEDLES = {"a.txt": ("needle " * 50 + "\n") * 20}
LARGE_ANSWER = "search_project_files", {"query": "needle"}
# Before each search, the server and a child of it write more to stderr than a pipe holds.
NOISY = """
import subprocess, sys
import server.envelope

noise, invoke = "import sys; print('noise ' * 20_000, file=sys.stderr)", server.envelope.invoke

def noisy(tool, *args):
    if tool.name == "search_in_files":
        exec(noise)
        subprocess.run([sys.executable, "-c", noise])
    return invoke(tool, *args)

server.envelope.invoke = noisy
"""
POLLS_NOTED = """
import filelock
from server.log import log

acquire, pollers = filelock.FileLock.acquire, []

def noted(lock, *args, **kwargs):
    if not lock.lock_file.endswith("memory.json.lock"):
        return acquire(lock, *args, **kwargs)
    pollers.append(lock)
    log.info("pollers=%d", len(pollers))
    try:
        return acquire(lock, *args, **kwargs)
    finally:
        pollers.pop()

filelock.FileLock.acquire = noted
"""


@pytest.fixture
def start(root, tmp_path):
    """A server that has answered one call, so that the shortcut is open."""

    def start(*args, **options):
        server = stack.enter_context(StdioServer(root, tmp_path, *args, **options))
        server.call(0, "index_status", {})
        return server

    with ExitStack() as stack:
        yield start


def all_ended(server):
    return (log := server.log).count("tool_call ") == log.count("tool_result ")


def test_unread_stderr_holds_up_nothing_and_what_it_lacks_is_counted_and_in_the_file(start):
    server = start(stderr=subprocess.PIPE, prelude=NOISY)
    for number in range(2000):
        assert server.call(number, "index_status", {"padding": 1})["id"] == number
    assert not server.call(1, "search_in_files", {"query": "needle"})["result"]["isError"]
    assert server.log.count("tool_call name=index_status") == 2001
    wait_until(lambda: server.log.count("noise") > 39_900)

    shown = []
    reader = threading.Thread(target=lambda: shown.extend(server.process.stderr))
    reader.start()
    wait_until(lambda: b"stderr was not read" in b"".join(shown))
    assert server.hang_up() == 0
    reader.join()
    lacking = sum(map(int, re.findall(r"it lacks (\d+) lines", server.log)))
    assert len(shown) + lacking == len(server.log.splitlines()) > len(shown)


def test_unread_stderr_of_a_front_holds_up_nothing(start):
    server = start(stderr=subprocess.PIPE)
    for number in range(2000):
        assert server.call(number, "index_status", {"padding": 1})["id"] == number
    assert server.log.count("tool_call name=index_status") == 2001
    assert server.hang_up() == 0


@pytest.mark.parametrize(("way", "args"), [("shortcut", []), *((way, ["--no-daemon"]) for way in WAYS)])
def test_server_whose_output_nobody_reads_exits_when_stdin_closes(start, root, way, args):
    write(root, NEEDLES)
    server = start(*args, stderr=subprocess.PIPE)
    for number in range(400):
        server.start(number, *LARGE_ANSWER, **WAYS[way])
    server.write(b"not json")
    assert server.hang_up() == 0
    wait_until(lambda: "INFO stop\n" in server.log)


def test_client_that_writes_before_it_reads_gets_every_reply(start, root):
    write(root, NEEDLES)
    server = start()
    for number in range(400):
        server.start(number, *LARGE_ANSWER)
    assert sorted(server.read()["id"] for _ in range(400)) == list(range(400))


@pytest.mark.parametrize("args", [[], ["--no-daemon"]])
def test_requests_that_pile_up_without_end_stop_the_server_with_the_cause(start, args):
    server = start(*args, stderr=subprocess.PIPE)
    with suppress(OSError):
        for _ in range(100):
            server.send(id="x" * 2**22, method="ping")
    assert server.process.wait(30) == 1
    assert "Over 64 MB of requests wait" in server.log + server.process.stderr.read().decode()


def test_failure_of_the_reading_thread_is_no_orderly_exit(start):
    fault = (
        "import server.mcp.shortcut as s; s.from_json = lambda line, **_: bytes(2**62 * (b'ping' in line))"
    )
    server = start(prelude=fault)
    server.send(id=1, method="ping")
    assert server.process.wait(30) == 1
    assert "MemoryError" in server.log


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds all private memory to this limit")
@pytest.mark.parametrize("way", WAYS)
def test_searches_at_once_under_a_memory_limit_are_answered(start, root, way):
    write(root, {f"{n}.txt": f"needle {n} in a line of some length\n" * 200 for n in range(50)})
    server = start(prelude="import resource; resource.setrlimit(resource.RLIMIT_DATA, (450_000 * 1024,) * 2)")
    for number in range(40):
        server.start(number, "search_in_files", {"query": r"\w+ \d+ in", "output": "count"}, **WAYS[way])
    outcomes = {
        (each["error"] or {}).get("code") or each["data"]["total_lines"] for each in server.envelopes(40)
    }
    assert {10_000} <= outcomes <= {10_000, "unavailable"}
    assert server.hang_up() == 0


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread"), OSError(12, "")])
def test_shortage_inside_a_call_is_unavailable(local, root, monkeypatch, error):
    def fail(store):
        raise error

    monkeypatch.setattr("server.memory.store.Store.entries", fail)
    assert local(root, watch=False, toolsets="memory").error("get", key="a")["code"] == "unavailable"


def test_saves_at_once_are_all_kept_and_only_one_polls_the_lock(start, tmp_path):
    server = start("--toolsets=all", f"--memory-file={tmp_path / 'memory.json'}", prelude=POLLS_NOTED)
    with FileLock(tmp_path / "memory.json.lock"):
        for number in range(200):
            server.start(number, "save", {"key": f"k{number}", "value": number})
        assert server.call("read", "list_keys", {})["result"]["structuredContent"]["data"] == []
    assert [each["data"] for each in server.envelopes(200)] == [True] * 200
    assert len(json.loads((tmp_path / "memory.json").read_bytes())) == 200
    assert set(re.findall(r"pollers=(\d+)", server.log)) == {"1"}


@pytest.mark.parametrize(("way", "era"), list(zip(WAYS, ERAS, strict=True)))
def test_cancelled_calls_stop_and_those_in_the_queue_never_start(start, tmp_path, way, era):
    server = start("--toolsets=all", f"--memory-file={tmp_path / 'memory.json'}", era=era)
    with FileLock(tmp_path / "memory.json.lock"):
        for number in range(100):
            server.start(number, "save", {"key": "k", "value": 1}, **WAYS[way])
        wait_until(lambda: "name=save" in server.log)
        for number in reversed(range(100)):
            server.send(method="notifications/cancelled", params={"requestId": number})
        assert server.ask("tools/list")["id"] == "asked"
        wait_until(lambda: all_ended(server), 20)
    assert server.log.count("tool_call ") < 50
    assert server.call("last", "list_keys", {})["result"]["structuredContent"]["data"] == []


@pytest.mark.parametrize("era", ERAS)
def test_cancelled_calls_stop_over_http(root, tmp_path, era):
    memory = tmp_path / "memory.json"
    server = HttpServer(tmp_path, root, "--http", "--toolsets=memory", f"--memory-file={memory}")
    with ExitStack() as stack:
        stack.callback(server.close)
        modern = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "save"}
        headers = modern if ERAS[era] else server.session(None)
        params = {"name": "save", "arguments": {"key": "k", "value": 1}, "_meta": ERAS[era]}
        with FileLock(f"{memory}.lock"):
            calls = (
                {"jsonrpc": "2.0", "id": n, "method": "tools/call", "params": params} for n in range(100)
            )
            connections = [server.send("POST", "/mcp", None, json.dumps(call), headers) for call in calls]
            wait_until(lambda: "name=save" in server.log)
            server.call(None, "list_keys")
            for number, connection in reversed(list(enumerate(connections))):
                if not ERAS[era]:  # the later era cancels by hanging up
                    server.post(None, "notifications/cancelled", {"requestId": number}, headers=headers)
                connection.close()
            wait_until(lambda: all_ended(server), 20)
        assert server.call(None, "list_keys")["data"] == []
        assert server.log.count("tool_call ") < 100
