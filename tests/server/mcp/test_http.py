"""One server with tokens, shared by all of these tests."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError

from server.mcp.gate import MAX_REQUEST_BYTES
from server.tokens.editing import add_token, revoke_token
from server.tools.registry import tools_of
from tests.server.mcp.http_kit import HELLO, LIBRARY, HttpServer, next_event
from tests.support import wait_until, write

WAYS = ["modern", "legacy", "sse"]
USUAL = frozenset({"code", "docs"})
PUBLIC = ["corpus/guide.md", "z.txt"]
SEARCH = {"name": "search_project_files", "arguments": {"query": "quokka", "output": "files"}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root, home = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("home")
    write(root, LIBRARY | {"z.txt": "quokka last\n", "slow.txt": "a" * 60 + "!\n"})
    tokens = root / "access.json"
    reader, editor = add_token(tokens, "rita", "reader", USUAL), add_token(tokens, "ed", "editor", USUAL)
    server = HttpServer(home, root, "--http", "--sse", "--tokens", tokens, "--allow-host", "search.example")
    server.tokens, server.reader, server.editor = tokens, reader, editor
    yield server
    server.close()


def statuses(server, token, headers=None):
    """Of each way in, on both transports."""
    found = {server.post(token, "initialize", HELLO, headers=headers).status}
    with server.open("GET", "/sse", token, headers=headers) as stream:
        return found | {stream.status}


@pytest.mark.parametrize("way", WAYS)
def test_each_token_sees_what_its_role_allows(server, way):
    async def files(client):
        return (await client.call_tool(**SEARCH)).structured_content["data"]["files"]

    assert server.with_client(way, server.editor, files) == ["corpus/guide.md", "corpus/plans.md", "z.txt"]
    assert server.with_client(way, server.reader, files) == PUBLIC


@pytest.mark.parametrize("way", WAYS)
def test_what_is_outside_a_tokens_toolsets_is_neither_listed_nor_usable(server, way):
    async def look(client):
        assert [tool.name for tool in await client.list_tools()] == list(tools_of(["code"]))
        assert "get_doc_context" not in client.instructions
        for tool in ("read_document", "save", "run_safe_command"):
            assert "Unknown tool" in (await client.call_tool_mcp(tool, {})).content[0].text
        assert await client.list_resources() == []
        assert await client.list_resource_templates() == []
        assert await client.list_prompts() == []
        with pytest.raises(MCPError, match="not found"):
            await client.read_resource("kartoteka://library/guide")

    server.with_client(way, add_token(server.tokens, f"coder-{way}", "editor", frozenset({"code"})), look)


def test_resources_follow_the_tokens_role(server):
    async def uris(client):
        return [
            str(resource.uri).removeprefix("kartoteka://library/")
            for resource in await client.list_resources()
        ]

    assert server.with_client("legacy", server.editor, uris) == ["guide", "plans"]
    assert server.with_client("legacy", server.reader, uris) == ["guide"]


def test_tokens_that_have_memory_share_it(server):
    first = add_token(server.tokens, "mem1", "editor", frozenset({"memory"}))
    second = add_token(server.tokens, "mem2", "reader", frozenset({"memory", "code"}))
    server.call(first, "save", key="colour", value="teal")
    assert server.call(second, "get", key="colour")["data"]["value"] == "teal"


def test_missing_or_wrong_token_gets_401_on_both_transports(server):
    stored = json.loads(server.tokens.read_text())["tokens"][0]["sha256"]
    for token in (None, "kartoteka_wrong", server.reader[:-1], stored, "é"):
        assert statuses(server, token) == {401}
        assert server.post(token, "ping", {}, "/messages/?session_id=0").status == 401
    assert statuses(server, None, {"Authorization": f"Basic {server.reader}"}) == {401}
    assert server.post(None, "initialize", HELLO, f"/mcp?access_token={server.reader}").status == 401
    assert server.request("POST", "/mcp").headers["WWW-Authenticate"].startswith("Bearer")
    assert statuses(server, None, {"Authorization": f"bearer  {server.reader}"}) == {200}


def test_revoked_token_gets_401_at_once_even_in_its_open_sessions(server):
    token = add_token(server.tokens, "leaver", "editor", USUAL)
    session = server.session(token)
    with server.open("GET", "/sse", token) as stream:
        messages = next_event(stream)
        assert server.post(token, "initialize", HELLO, messages).status == 202
        revoke_token(server.tokens, "leaver")
        assert server.post(token, "tools/call", SEARCH, messages).status == 401
    assert server.post(token, "tools/call", SEARCH, headers=session).status == 401
    assert statuses(server, token) == {401}


def test_broken_tokens_file_lets_no_one_in_until_it_is_mended(server):
    whole = server.tokens.read_bytes()
    server.tokens.write_bytes(whole[: len(whole) // 2])
    try:
        assert statuses(server, server.editor) == {401}
    finally:
        server.tokens.write_bytes(whole)
    assert statuses(server, server.editor) == {200}
    assert server.log.count("Every request is refused") == 1


def test_editors_session_id_gives_a_reader_nothing(server):
    session = server.session(server.editor)
    for method in ("GET", "DELETE"):
        assert server.request(method, "/mcp", server.reader, headers=session).status == 404
    assert server.post(server.reader, "tools/call", SEARCH, headers=session).status == 404
    assert "plans.md" in server.post(server.editor, "tools/call", SEARCH, headers=session).text
    with server.open("GET", "/sse", server.editor) as stream:
        assert server.post(server.reader, "tools/call", SEARCH, next_event(stream)).status == 404


def test_editors_cursor_gives_a_reader_nothing(server):
    page = server.call(server.editor, "search_project_files", query="quokka", max_results=2)["data"]
    assert page["matches"][-1]["content"] == "quokka secret one"
    rest = server.call(server.reader, "search_project_files", query="quokka", cursor=page["next_cursor"])
    assert rest["data"]["matches"] == [{"file": "z.txt", "line": 1, "content": "quokka last"}]


def test_demoted_token_does_not_keep_its_role_through_a_session(server):
    token = add_token(server.tokens, "demoted", "editor", USUAL)
    session = server.session(token)
    document = json.loads(server.tokens.read_text())
    document["tokens"][-1]["role"] = "reader"
    server.tokens.write_text(json.dumps(document))
    assert server.post(token, "tools/call", SEARCH, headers=session).status == 404
    assert server.call(token, SEARCH["name"], **SEARCH["arguments"])["data"]["files"] == PUBLIC


def test_tokens_file_inside_the_root_is_hidden_from_editors_too(server):
    files = server.call(server.editor, "list_project_files")["data"]["files"]
    assert files == ["corpus/guide.md", "corpus/manifest.json", "corpus/plans.md", "slow.txt", "z.txt"]


def test_log_names_the_token_and_never_holds_its_value(server):
    server.call(server.reader, "search_project_files", query=server.editor)
    assert 'params={"query": "***"} token=rita' in server.log
    assert server.reader not in server.log and server.editor not in server.log


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 421),
        ({"Host": "localhost.other.example"}, 421),
        ({"Host": "other.example@localhost"}, 421),
        ({"Host": ""}, 421),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "https://search.example.other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "[::1]:1", "Origin": "http://localhost:6274"}, 200),
        ({"Host": "Search.Example:443", "Origin": "https://search.example"}, 200),
    ],
)
def test_host_and_origin_are_checked_on_both_transports(server, headers, status):
    assert statuses(server, server.reader, headers) == {status}


def test_health_needs_no_token_and_reveals_nothing(server):
    reply = server.request("GET", "/health")
    assert (reply.status, reply.text, reply.headers["Server"]) == (200, '{"status":"ok"}', None)


def test_path_may_end_in_a_slash(server):
    assert server.post(server.reader, "initialize", HELLO, "/mcp/").status == 200


@pytest.mark.parametrize("path", ["/mcp", "/messages/"])
def test_oversized_request_is_refused_before_its_body_is_sent(server, path):
    reply = server.request(
        "POST", path, server.reader, headers={"Content-Length": str(MAX_REQUEST_BYTES + 1)}
    )
    assert (reply.status, "at most 4 MB" in reply.text) == (413, True)


def test_oversized_pattern_is_refused(server):
    assert server.call(server.reader, "search_in_files", query="a" * 10_001)["error"]["code"] == "too_large"


def test_sixty_four_calls_at_once_on_one_token_are_all_answered(server):
    with ThreadPoolExecutor(64) as pool:
        answers = pool.map(
            lambda _: server.call(server.reader, SEARCH["name"], **SEARCH["arguments"]), range(64)
        )
        assert [answer["data"]["files"] for answer in answers] == [PUBLIC] * 64


def test_slow_regex_holds_up_no_other_caller(server):
    slow = {"name": "search_in_files", "arguments": {"query": r"(?<!b)(a|aa)+\1$(?<!!)|(a|aa)+(?=b)"}}
    token = add_token(server.tokens, "slow", "reader", USUAL)
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": slow})
    session = server.session(token)
    with server.open("POST", "/mcp", token, message, session):
        wait_until(lambda: "token=slow" in server.log)
        assert server.call(server.reader, SEARCH["name"], **SEARCH["arguments"])["data"]["files"] == PUBLIC
        assert "tool_result name=search_in_files" not in server.log.partition("token=slow")[2]
        server.post(token, "notifications/cancelled", {"requestId": 1}, headers=session)
