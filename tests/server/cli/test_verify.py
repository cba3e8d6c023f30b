import json
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from server.cli.terminal import Printer
from server.cli.verify.probes import probe_all
from server.cli.verify.trace import Trace
from server.settings import TOOLSETS
from server.tools.registry import tools_of
from tests.support import CHECKOUT, COMMAND, write

EVERYTHING = ["--role", "editor", "--toolsets", "all"]


def passed(result):
    assert result.exit_code == 0, result.output
    return {line.split()[1] for line in result.stdout.splitlines() if line.startswith("ok ")}


def test_every_tool_passes_on_an_empty_project_and_nothing_is_left(kartoteka, root, private_home):
    assert passed(kartoteka("verify", *EVERYTHING)) == set(tools_of(TOOLSETS))
    assert [*root.iterdir(), *private_home.rglob("memory*")] == []


def test_settings_reach_the_server_and_its_memory_is_untouched(kartoteka, root):
    shutil.copytree(CHECKOUT / "corpus", root / "corpus")
    memory = '{"default:a": {"value": 1, "timestamp": "2026-05-15T10:30:00"}}'
    write(root, {"app.py": "def greet(): pass\n", "left_out.py": "x = 1\n", "../memory.json": memory})
    result = kartoteka("verify", *EVERYTHING, "--exclude", "left*", "--memory-file", "../memory.json")
    assert passed(result) == set(tools_of(TOOLSETS))
    assert '"files": 6,' in result.stdout
    assert (root.parent / "memory.json").read_text() == memory


def test_a_server_that_cannot_start_fails_with_its_own_words(kartoteka, root):
    write(root, {"file": ""})
    result = kartoteka("verify", "--index-dir", "file/index")
    assert result.exit_code == 1
    assert "The server did not start: Cannot write the index" in result.stderr


def test_a_url_is_verified_with_its_token_and_keeps_no_key(kartoteka, root):
    tokens, memory = root.parent / "tokens.json", root.parent / "memory.json"
    token = kartoteka(
        "token", "add", "ann", "--role", "reader", "--toolsets", "all", "--tokens", tokens
    ).stdout
    serve = ["serve", "--http", "--sse", "--port", "0", "--tokens", tokens, "--memory-file", memory]
    with subprocess.Popen([*COMMAND, *serve], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://[\d.:]+", line) for line in server.stderr)))[0]
            for path in ("/mcp", "/sse"):
                result = kartoteka("verify", "--url", address + path, "--token", "-", input=token)
                assert passed(result) == set(tools_of(["code", "docs", "memory"]))
            refused = kartoteka("verify", "--url", f"{address}/mcp", "--token", "wrong")
        finally:
            server.terminate()
    assert (refused.exit_code, "--token" in refused.stderr) == (1, True)
    assert json.loads(memory.read_text()) == {}


@pytest.mark.parametrize(
    ("envelope", "is_error", "complaint"),
    [
        (
            {"status": "error", "data": None, "error": {"code": "internal", "message": "Oops"}},
            True,
            "internal: Oops",
        ),
        ({"status": "success", "data": {"state": "ready"}, "error": None}, True, "do not agree"),
        ({"status": "success", "data": {"state": ""}, "error": None}, False, "a wrong answer"),
        ({"result": 1}, False, "not an envelope"),
    ],
)
def test_a_wrong_answer_is_a_failure(capsys, envelope, is_error, complaint):
    text = SimpleNamespace(text=json.dumps(envelope))
    result = SimpleNamespace(structured_content=envelope, content=[text], is_error=is_error)
    trace = Trace(SimpleNamespace(tools=["index_status"], call=lambda *_: result), Printer())
    probe_all(trace)
    assert not trace.conclude()
    assert complaint in capsys.readouterr().out
