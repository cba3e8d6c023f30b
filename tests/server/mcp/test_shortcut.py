"""The short way for tool calls on stdio answers exactly as the SDK does."""

import json
import subprocess

import pytest

from tests.support import COMMAND, wait_until, write

CLIENT = {"name": "test", "version": "1"}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Raw:
    def __init__(self, process, meta):
        self.process, self.meta = process, meta

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def start(self, number, name, arguments, **extra):
        params = {"name": name, "arguments": arguments, "_meta": self.meta} | extra
        self.send(id=number, method="tools/call", params=params)

    def call(self, *args, **extra):
        self.start(*args, **extra)
        return json.loads(self.process.stdout.readline())


@pytest.fixture(params=[{}, MODERN], ids=["initialize", "discover"])
def raw(request, root, tmp_path):
    write(root, {"a.txt": "привет\n" + ("a" * 40 + "!\n")})
    command = [*COMMAND, "serve", "--root", str(root), "--log-file", str(tmp_path / "log")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        client = Raw(process, request.param)
        if not request.param:
            params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
            client.send(id=0, method="initialize", params=params)
            process.stdout.readline()
            client.send(method="notifications/initialized")
        yield client


def test_both_ways_give_one_answer_and_a_cancelled_call_stops(raw, tmp_path):
    through_sdk = raw.call(1, "search_in_files", {"query": "привет"})
    assert raw.call(2, "search_in_files", {"query": "привет"}) == through_sdk | {"id": 2}
    for arguments in ({"query": "("}, {"wrong": 1}):
        # A field that the short way does not know sends a call through the SDK.
        assert raw.call(3, "search_in_files", arguments) == raw.call(3, "search_in_files", arguments, other=1)
    assert "Unknown tool" in raw.call(4, "absent", {})["result"]["content"][0]["text"]

    raw.start("slow", "search_in_files", {"query": "(?<!b)(a|aa|a)+(?![a!])"})
    raw.send(method="notifications/cancelled", params={"requestId": "slow"})
    wait_until(lambda: "code=timeout" in (tmp_path / "log").read_text("utf-8"))
    assert raw.call(5, "search_in_files", {"query": "привет"}) == through_sdk | {"id": 5}
