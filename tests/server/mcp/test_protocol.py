"""What is not a good request gets the protocol's own error, on every transport and in both eras."""

import json

import pytest
from mcp import MCPError

from server.tokens.editing import add_token
from tests.server.mcp.http_kit import LIBRARY, HttpServer, next_event
from tests.server.mcp.stdio_kit import ERAS, StdioServer
from tests.support import write

PING = {"jsonrpc": "2.0", "id": 7, "method": "ping"}
UNPARSABLE = [b"not json", b'{"jsonrpc": "2.0", "id": 1, "meth', b"\xff\xfe", b"[" * 100_000, b"{}{}"]
NO_REQUEST = [[PING, PING], [], 1, "ping", None, {}, {"id": 1}, {"jsonrpc": "2.0", "method": 5}]
MALFORMED = [
    *((line, -32700, None) for line in UNPARSABLE),
    *((json.dumps(value).encode(), -32600, None) for value in NO_REQUEST),
    (json.dumps(PING | {"jsonrpc": "1.0"}).encode(), -32600, 7),
    (json.dumps(PING | {"params": 1}).encode(), -32600, 7),
]
BAD_QUESTIONS = [{"question": ""}, {"question": " \n"}, {"question": "why " * 50_000}, {}]
CAPABILITIES = {kind: {"listChanged": False} for kind in ("tools", "resources", "prompts")} | {
    "completions": {}
}


@pytest.fixture(scope="module", params=ERAS)
def stdio(request, tmp_path_factory):
    root, home = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("home")
    write(root, LIBRARY)
    with StdioServer(root, home, era=request.param) as server:
        yield server


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    root, home = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("home")
    write(root, LIBRARY)
    token = add_token(home / "tokens.json", "ann", "reader", frozenset({"docs", "memory"}))
    server = HttpServer(
        home, root, "--http", "--sse", "--tokens", home / "tokens.json", "--toolsets=code,docs"
    )
    server.token = token
    yield server
    server.close()


def test_line_that_is_no_request_gets_its_error_and_the_server_goes_on(stdio):
    for line, code, number in MALFORMED:
        stdio.write(line)
        reply = stdio.read()
        assert (reply["id"], reply["error"]["code"]) == (number, code), line[:50]
    assert not stdio.call(1, "index_status", {})["result"]["isError"]


def test_body_that_is_no_request_gets_its_error(http):
    with http.open("GET", "/sse", http.token) as stream:
        modern = {"MCP-Protocol-Version": "2026-07-28"}
        for path, headers in [("/mcp", modern), ("/mcp", http.session(http.token)), (next_event(stream), {})]:
            for body, code, number in MALFORMED:
                reply = http.request("POST", path, http.token, body, headers)
                assert reply.status == 400
                assert (reply.message["id"], reply.message["error"]["code"]) == (number, code), body[:50]


def test_unknown_tool_is_invalid_and_one_that_is_off_names_its_setting(stdio):
    assert stdio.call(1, "absent", {})["error"]["code"] == -32602
    for name, setting in [("save", "--toolsets code,docs,memory"), ("run_safe_command", "--role editor")]:
        error = stdio.call(2, name, {})["result"]["structuredContent"]["error"]
        assert (error["code"], setting in error["message"]) == ("forbidden", True)


def test_bad_prompt_argument_is_invalid(stdio):
    for arguments in BAD_QUESTIONS:
        assert (
            stdio.ask("prompts/get", name="answer_from_docs", arguments=arguments)["error"]["code"] == -32602
        )


def test_nothing_is_advertised_that_is_never_sent(stdio):
    assert stdio.greeting["capabilities"] == CAPABILITIES


@pytest.mark.parametrize("way", ["modern", "legacy", "sse"])
def test_the_same_holds_over_http_and_a_token_learns_nothing_of_the_settings(http, way):
    async def look(client):
        assert client.server_capabilities.model_dump(by_alias=True, exclude_none=True) == CAPABILITIES
        prompts = (client.get_prompt("answer_from_docs", arguments) for arguments in BAD_QUESTIONS)
        for request in (client.call_tool_mcp("absent", {}), *prompts):
            with pytest.raises(MCPError) as caught:
                await request
            assert caught.value.code == -32602
        # The server has the first one's toolset off, and the token lacks the second's.
        for name, toolset in [("save", "memory"), ("search_code", "code")]:
            assert (await client.call_tool_mcp(name, {})).structured_content["error"]["message"] == (
                f"Unknown tool for your token: {name} needs the {toolset} toolset. Ask the server's owner."
            )

    http.with_client(way, http.token, look)
