"""Real servers: their start and end, their protocol stream, and several of them on one index."""

import asyncio
import contextlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import COMMAND, run, wait_until, write

HELLO = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough files to need the workers."""
    root = tmp_path_factory.mktemp("large").resolve()
    write(root, {f"d{n % 30}/m{n}.py": f"def name_{n}(value):\n    return value\n" * 3 for n in range(2500)})
    return root


def start(root, *args):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*COMMAND, "serve", "--root", str(root), *args], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )


def send(process, message):
    process.stdin.write(json.dumps(message).encode() + b"\n")
    process.stdin.flush()


def workers_of(process):
    """On Windows a virtual environment's Python is a launcher, so they are not its own children."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):  # it is just starting or ending
            if "workers" in " ".join(child.cmdline()):
                found.append(child)
    return found


def gone(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


@pytest.mark.parametrize("ending", ["stdin closes", "killed"])
def test_no_process_outlives_a_server_that_ends_during_its_first_build(large, ending):
    with start(large, "--no-daemon") as process:
        workers = wait_until(lambda: workers_of(process))
        process.kill() if ending == "killed" else process.stdin.close()
        assert process.wait(30) == 0 or ending == "killed"
        wait_until(lambda: gone(workers))
    assert run("search", "-c", r"name_77\b", "--root", large).stdout.strip().endswith("m77.py:3")


# The real server, with its first walk held back until a file appears.
HELD_BACK = """
import os, sys, time
from indexer.live.reconciler import Reconciler
from kartoteka.__main__ import main

signal, begin = sys.argv.pop(1), Reconciler.begin

def held_back(*args):
    while not os.path.exists(signal):
        time.sleep(0.02)
    begin(*args)

Reconciler.begin = held_back
main()
"""


def test_handshake_does_not_wait_for_the_index_and_a_call_says_what_it_lacks(root, serve, tmp_path):
    write(root, {"a.txt": "needle"})
    server = serve(
        root,
        command=[sys.executable, "-c", HELD_BACK, str(tmp_path / "go"), "serve", "--no-daemon"],
        cwd=root,
    )
    assert "search_in_files" in [tool.name for tool in server.ask("list_tools")]
    status = server.data("index_status")
    assert (status["state"], "incomplete" in status) == ("building", True)
    progress = []

    async def note(done, total, message):
        progress.append(message)
        (tmp_path / "go").touch()

    result = server.ask("call_tool_mcp", "search_in_files", {"query": "needle"}, progress_handler=note)
    assert result.structured_content["data"]["results_count"] == 1
    assert progress[0].startswith("Indexing")


def test_servers_and_a_rebuild_share_one_cold_index(large, serve, private_home):
    with ThreadPoolExecutor() as threads:
        rebuild = threads.submit(run, "index", "--rebuild", "--root", large)
        servers = list(threads.map(lambda args: serve(large, *args), [[], ["--no-daemon"]]))
        assert rebuild.result().returncode == 0
    for n in range(50):
        write(large, {f"extra/{n}.txt": "extra"})
    for n in range(50):
        (large / f"extra/{n}.txt").unlink()
        assert [len(server.grep("extra")) for server in servers] == [49 - n] * 2
    for server in servers:
        assert server.data("search_in_files", query="^def", output="count")["total_lines"] == 7500
        assert server.data("index_status")["problems"] == []
    assert len({path.parent for path in private_home.rglob("files_*.arr")}) == 1


def test_slow_query_holds_up_no_other(root, serve):
    write(root, {"a.txt": ("a" * 40 + "!\n") * 3})
    server = serve(root)
    assert server.grep("!")

    async def race():
        slow = asyncio.ensure_future(
            server.mcp.call_tool_mcp("search_in_files", {"query": "(?<!b)(a|aa|a)+(?![a!])"})
        )
        for _ in range(20):
            await server.mcp.call_tool_mcp("search_in_files", {"query": "a!"})
        return slow.done(), (await slow).structured_content["error"]["code"]

    assert server.await_(race) == (False, "timeout")


def test_stdout_carries_only_the_protocol_and_the_log_has_each_call(root, tmp_path, monkeypatch):
    write(root, {"a.txt": "привет"})
    monkeypatch.setenv("KARTOTEKA_LOG_FILE", str(tmp_path / "calls.log"))
    queries = ["привет", "x\n2026-01-01 INFO forged", "password=hunter2", "ghp_" + "a" * 30]
    with start(root) as process:
        send(process, HELLO)
        replies = [process.stdout.readline()]
        send(process, {"jsonrpc": "2.0", "method": "notifications/initialized"})
        process.stdin.write(b"not json\n")
        for number, query in enumerate(queries, 1):
            params = {"name": "search_project_files", "arguments": {"query": query}}
            send(process, {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})
            while json.loads(reply := process.stdout.readline()).get("id") != number:
                pass
            replies.append(reply)
        process.stdin.close()
        assert (process.stdout.read(), process.wait(30)) == (b"", 0)
    assert '"content":"привет"' in json.loads(replies[1])["result"]["content"][0]["text"]
    log = (tmp_path / "calls.log").read_text("utf-8")
    assert all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", line) for line in log.splitlines())
    assert 'INFO tool_call name=search_project_files params={"query": "привет"}' in log
    assert len(re.findall(r"INFO tool_result name=search_project_files status=success ms=\d+\n", log)) == 4
    assert "hunter2" not in log
    assert "ghp_a" not in log
