"""A server of many repositories: limited tokens, commands with --url, and metrics."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from server.cli.main import cli
from server.redaction import without_places
from server.settings import load_settings
from server.tokens.editing import add_token
from tests.server.changes.git_kit import SHOP, branched, edit
from tests.server.mcp.http_kit import LIBRARY, HttpServer
from tests.support import run, wait_until, write

BOTH = frozenset({"code", "docs"})


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    home = tmp_path_factory.mktemp("team").resolve()
    top, tokens = home / "repos", home / "tokens.json"
    (top / "org").mkdir(parents=True)
    branched(top / "org/shop", SHOP | LIBRARY | {"docs/a.md": "# Refunds\n\nFive days. [a](b.md)\n"})
    edit(top / "org/shop", "shop/cart.py", "tax(1)", "tax(2)")
    write(top / "org/shop", {"many.txt": "ряд\n" * 9000})
    write(top / "hush", {".git/HEAD": "", "a.py": "quokka = 1\n", "corpus/manifest.json": '[{"id"'})
    made = {
        "all": add_token(tokens, "all", "editor", BOTH),
        "shop": add_token(tokens, "shop", "reader", BOTH, ["org/*"], 1),
        "docs": add_token(tokens, "docs", "reader", frozenset({"docs"})),
        "old": add_token(tokens, "old", "editor", BOTH, days=1e-9),
    }
    server = HttpServer(home, None, "--http", "--sse", "--roots-in", top, "--tokens", tokens)
    server.tokens, server.top, server.url = made, top, f"http://127.0.0.1:{server.port}/mcp"
    wait_until(lambda: server.call(made["all"], "index_status")["data"]["state"] != "building")
    yield server
    server.close()


def command(*words, token=""):
    return CliRunner().invoke(
        cli, list(map(str, words)), env={"KARTOTEKA_TOKEN": token}, catch_exceptions=False
    )


@pytest.mark.parametrize("way", ["modern", "legacy", "sse"])
def test_limited_token_has_only_its_roots_in_tools_and_resources(team, way):
    async def work(client):
        found = await client.call_tool_mcp("search_in_files", {"query": "quokka", "output": "files"})
        return found.structured_content["data"]["files"], [
            each.name for each in await client.list_resources()
        ]

    assert team.with_client(way, team.tokens["shop"], work) == (
        ["org/shop/corpus/guide.md"],
        ["org/shop/guide"],
    )


def test_expired_token_is_told_so(team):
    reply = team.post(team.tokens["old"], "tools/list", {})
    assert (reply.status, "expired" in reply.text) == (401, True)


def test_editor_with_a_token_is_told_of_no_folder_of_the_server(team):
    status = team.call(team.tokens["all"], "index_status")["data"]
    assert status["roots"] == ["hush", "org/shop"]
    assert any("--root hush/corpus" in each for each in status["problems"])
    told = [
        status,
        team.call(team.tokens["all"], "list_documents"),
        team.call(team.tokens["all"], "get_changes"),
    ]
    assert team.top.parent.name not in json.dumps(told)


def test_folder_that_no_setting_names_is_cut_too_but_no_echo_route_or_address(tmp_path):
    settings = load_settings({"root": [str(tmp_path)]})
    place = os.environ.get("SYSTEMROOT", "/etc") + "/team/corpus/"
    assert without_places(settings, {}, f"a: {place} is closed") == "a: …/corpus/ is closed"
    for text in (place, "/api/v1/users", "https://example.org/etc/a/b", "a/etc/a/b"):
        assert without_places(settings, {"path": place}, text) == text


def test_client_chooses_the_shape_of_its_answers(team):
    headers = team.session(token := team.tokens["shop"]) | {"Kartoteka-Answers": "compact"}
    params = {"name": "search_in_files", "arguments": {"query": "quokka"}}
    data = team.post(token, "tools/call", params, headers=headers).message["result"]["structuredContent"][
        "data"
    ]
    assert data["matches"] == {"org/shop/corpus/guide.md": ["3: quokka in public  [in Guide 1-3]"]}


@pytest.mark.parametrize(
    "line",
    [
        "search -n ряд|total -C1",
        "search -vc total org/shop/shop",
        "search -o --column t\\w+l org --sort path",
        "search QUOKKA",
        "search (",
        "search total --json --answers compact",
        "find cart total",
        "docs refunds",
        "docs --where refunds",
        "symbol Cart.total",
        "show Cart.total",
        "show org/shop/many.txt",
        "outline org/shop/shop/cart.py",
        "outline --overview",
        "links",
        "changes",
    ],
)
def test_command_with_url_prints_what_it_would_on_the_server(team, tmp_path, line):
    remote = command(*line.split(), "--url", team.url, token=team.tokens["all"])
    here = command(
        *line.split(), "--roots-in", team.top, "--role", "editor", "--index-dir", team.top.parent / "own"
    )
    assert (remote.exit_code, remote.output) == (here.exit_code, here.output)
    assert remote.output


def test_real_command_takes_its_token_from_the_environment_and_starts_no_engine(
    team, monkeypatch, private_home
):
    monkeypatch.setenv("KARTOTEKA_TOKEN", team.tokens["shop"])
    found = run("search", "-l", "quokka", f"--url={team.url}", cwd=private_home)
    assert (found.returncode, found.stdout) == (0, "org/shop/corpus/guide.md\n")
    assert "org/shop" in run("status", "--url", team.url).stdout
    assert not list(private_home.iterdir())


@pytest.mark.parametrize(
    ("token", "words", "told"),
    [
        (None, [], "KARTOTEKA_TOKEN"),
        ("old", [], "expired"),
        ("docs", [], "needs the code toolset"),
        ("shop", ["--role", "editor"], "your token decide"),
        ("shop", ["hush"], "root's name: org/shop/"),
    ],
)
def test_command_that_is_refused_says_why(team, token, words, told):
    result = command("search", "quokka", *words, "--url", team.url, token=team.tokens.get(token, ""))
    assert (result.exit_code, told in result.output) == (2, True)


@pytest.mark.parametrize(
    "message",
    [
        {"request": "ReportStatus", "fields": {"path": None, "role": "editor"}},
        {"request": "ReportStatus", "fields": {"path": None, "roots": None}},
        {"request": "ReportStatus", "fields": {"path": None, "packages_in": ["/"]}},
        {"request": "MeasureIndex", "fields": {}},
        {
            "request": "FindUsages",
            "fields": {"symbol": "a", "globs": None, "kind": None, "chars": 9, "depth": 9},
        },
        {"request": ["ReportStatus"]},
        [],
    ],
)
def test_command_has_no_say_in_its_rights_or_limits(team, message):
    reply = team.request("POST", "/commands", team.tokens["shop"], json.dumps(message))
    assert json.loads(reply.text)["error"]["code"] == "invalid_argument"


@pytest.mark.parametrize(
    ("status", "body", "told"),
    [(302, b"", "It points to"), (200, b"<html>", "no answer of Kartoteka's"), (200, b"", "ended early")],
)
def test_server_that_is_not_ours_is_no_empty_answer_and_no_redirect_is_followed(status, body, told):
    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 %d A\r\nLocation: /elsewhere\r\n\r\n%b" % (status, body))

    with HTTPServer(("127.0.0.1", 0), Mock) as mock:
        threading.Thread(target=mock.handle_request).start()
        result = command("search", "a", "--url", f"http://127.0.0.1:{mock.server_port}", token="kartoteka_a")
    assert (result.exit_code, told in result.output) == (2, True)


def test_metrics_need_a_token_and_name_no_query_path_or_hidden_root(team):
    def scrape(name):
        text = team.request("GET", "/metrics", team.tokens[name]).text
        assert not any(word in text for word in ("zebrafish", "cart.py", team.top.parent.name))
        samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
        return {(each.name.removeprefix("kartoteka_"), *each.labels.values()): each.value for each in samples}

    assert team.request("GET", "/metrics").status == 401
    team.call(team.tokens["shop"], "read_file_snippet", path="org/shop/shop/cart.py")
    team.call(team.tokens["shop"], "read_file_snippet", path="zebrafish")
    team.post(
        team.tokens["shop"], "tools/call", {"name": "zebrafish"}, headers=team.session(team.tokens["shop"])
    )
    whole, limited = scrape("all"), scrape("shop")
    assert whole["calls_total", "read_file_snippet"] == whole["call_seconds_count", "read_file_snippet"] == 2
    assert whole["call_errors_total", "not_found", "read_file_snippet"] == 1
    assert (whole["roots",], whole["index_files", "hush"], whole["index_lag_seconds", "org/shop"]) == (
        2,
        2,
        0,
    )
    assert (limited["roots",], "hush" in repr(limited), "disk" in repr(limited)) == (1, False, False)
    assert limited["index_files", "org/shop"] < whole["index_files", "org/shop"]
