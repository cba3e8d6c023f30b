import errno
import json
import os
import socket
import subprocess

import pytest
from click.testing import CliRunner

from indexer.errors import KartotekaError
from server.cli.serve import serve
from server.tokens.editing import add_token
from server.tools.registry import tools_of
from tests.server.mcp.http_kit import HELLO, LIBRARY, HttpServer, next_event
from tests.support import COMMAND, write

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")


@pytest.fixture
def http(root, private_home):
    started = []

    def start(*args, **kwargs):
        write(root, LIBRARY)
        started.append(HttpServer(private_home, root, *args, **kwargs))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def refusal(root, monkeypatch):
    """The message of a start that must fail before it touches the index."""
    monkeypatch.setattr("server.cli.serve._run", lambda *_: pytest.fail("the server started"))

    def start(*args):
        error = CliRunner().invoke(serve, ["--root", str(root), *map(str, args)]).exception
        assert isinstance(error, KartotekaError), error
        return error.message

    return start


def test_opening_the_server_to_others_needs_tokens(refusal):
    assert "--host 0.0.0.0 opens the server to other machines" in refusal("--http", "--host", "0.0.0.0")
    assert "needs --tokens" in refusal("--sse", "--allow-host", "search.example")


def test_port_in_use_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is already in use" in refusal("--http", "--port", port)


def test_a_system_without_ipv6_says_so(refusal, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EAFNOSUPPORT, "Address family not supported by protocol")

    monkeypatch.setattr(socket, "socket", unsupported)
    assert "Cannot listen on ::1 port 0: Address family" in refusal("--http", "--host", "::1", "--port=0")


def test_missing_or_broken_tokens_file_stops_the_start(refusal, tmp_path):
    tokens = tmp_path / "tokens.json"
    assert "There is no tokens file" in refusal("--http", "--port=0", "--tokens", tokens)
    tokens.write_text("{")
    assert "is not valid" in refusal("--http", "--port=0", "--tokens", tokens)


def test_mistaken_flags_are_explained(refusal):
    assert "Add --http" in refusal("--port", "0")
    assert "is not a host name" in refusal("--http", "--allow-host", "*.example")
    assert "Add --role editor" in refusal("--http", "--toolsets", "ops")


def test_bad_commands_file_stops_the_start(root, tmp_path):
    (tmp_path / "commands.json").write_text("{")
    result = CliRunner().invoke(serve, ["--root", str(root), "--commands", str(tmp_path / "commands.json")])
    assert "commands.json" in result.exception.message


def test_without_tokens_the_environment_does_not_make_an_editor(http):
    server = http("--http", env={"KARTOTEKA_ROLE": "editor"})
    assert server.call(None, "index_status")["data"]["role"] == "reader"
    assert server.post(None, "initialize", HELLO, headers={"Host": "other.example"}).status == 421
    assert "Connect to /mcp" in server.request("GET", "/sse").text


def test_servers_toolsets_bound_those_of_a_token(http, tmp_path):
    token = add_token(tmp_path / "tokens.json", "ann", "reader", frozenset({"code", "memory"}))
    server = http("--http", "--tokens", tmp_path / "tokens.json", "--toolsets=code,docs", "--role=editor")
    tools = server.with_client("modern", token, lambda client: client.list_tools())
    assert [tool.name for tool in tools] == list(tools_of(["code"]))
    assert server.call(token, "index_status")["data"]["role"] == "reader"


@posix_only
def test_sigterm_stops_http_cleanly_with_streams_open(http):
    server = http("--http", "--sse", "--role", "editor")
    assert server.call(None, "index_status")["data"]["role"] == "editor"
    with server.open("GET", "/sse") as old, server.open("GET", "/mcp", headers=server.session(None)) as new:
        assert next_event(old).startswith("/messages/") and new.status == 200
        server.process.terminate()
        assert server.process.wait(30) == 0
    assert server.log.endswith("INFO stop\n")
    assert "ERROR" not in server.log


@posix_only
def test_sigterm_stops_stdio_cleanly_while_stdin_is_open(root):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "serve", "--root", str(root)], text=True, **pipes) as process:
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        print(json.dumps(hello), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "kartoteka"
        process.terminate()
        assert process.wait(30) == 0
        assert process.stderr.read().endswith("INFO stop\n")


def test_lines_of_output_end_in_lf_on_every_system(root):
    write(root, {"a.txt": "needle\n"})
    for args in (["--help"], ["search", "needle"], ["status", "--json"]):
        output = subprocess.run([*COMMAND, *args], cwd=root, capture_output=True, timeout=120).stdout
        assert output.endswith(b"\n") and b"\r" not in output
