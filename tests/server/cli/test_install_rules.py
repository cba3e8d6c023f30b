"""`install --rules` and `install --remove`."""

import json
import os
import re
import sys
import tomllib

import pytest

from server.install.rules import advice
from server.tools.registry import tools_of
from tests.support import write

RULES = {
    "vscode": ".github/copilot-instructions.md",
    "cursor": ".cursor/rules/kartoteka.mdc",
    "claude-code": "CLAUDE.md",
    "codex": "AGENTS.md",
}
BEGIN = "<!-- kartoteka:begin"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("client", RULES)
def test_twice_is_as_once_and_removal_leaves_nothing(kartoteka, root, client):
    kartoteka("install", client, "--rules")
    installed, text = contents(root), (root / RULES[client]).read_text()
    assert ("search_code" in text, "alwaysApply: true" in text) == (True, client == "cursor")
    assert kartoteka("install", client, "--rules").stdout.count("already") == 2
    assert contents(root) == installed
    assert kartoteka("install", client, "--remove").stdout.count("Removed") == 2
    again = kartoteka("install", client, "--remove")
    assert (again.exit_code, "has no entry" in again.stdout, contents(root)) == (0, True, {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("text", ["", "\n", "# Свои\n", "# Свои\r\n\r\nтут", "a\n\n\n", "a\r\nb\n", "a\rb\r"])
def test_the_users_instructions_keep_every_byte(kartoteka, root, text, encoding):
    file = root / "AGENTS.md"
    file.write_bytes(before := text.encode(encoding))
    kartoteka("install", "codex", "--rules")
    added = file.read_bytes().decode(encoding).removeprefix(text)
    assert file.read_bytes().startswith(before) and added.lstrip().startswith(BEGIN)
    assert set(re.findall(r"\r\n?|\n", added)) == {re.search(r"\r\n?|\n", text + "\n")[0]}
    kartoteka("install", "codex", "--remove")
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        *(
            ("claude-code", ".mcp.json", text)
            for text in [
                "",
                "{}",
                '\ufeff{"mcpServers": {}}',
                '{"mcpServers":{"a":{"command":"a"}},"b":1}',
                '{"mcpServers": null} // none',
                '// top\r\n{\r\n\t"mcpServers": {\r\n\t\t"a": {}, // mine\r\n\t},\r\n}\r\n',
            ]
        ),
        *(
            ("codex", ".codex/config.toml", text)
            for text in [
                "\n",
                "a = 1 # no end",
                "a = 1\r\nb = 2\n",
                "[mcp_servers]\n",
                "mcp_servers = {a = {}}\n",
            ]
        ),
    ],
)
def test_removal_gives_back_a_config_byte_for_byte(kartoteka, root, client, name, text):
    write(root, {name: text.encode()})
    kartoteka("install", client)
    kartoteka("install", client, "--toolsets", "docs")
    assert b"--toolsets" in (root / name).read_bytes()
    kartoteka("install", client, "--remove")
    assert (root / name).read_bytes() == text.encode()


def test_what_was_added_since_the_install_stays(kartoteka, root):
    write(root, {"AGENTS.md": "Above\n", ".codex/config.toml": "a = 1"})
    kartoteka("install", "codex", "--rules")
    own = '\n# About b\n[mcp_servers.b]\ncommand = "b"\n'
    for name, more in [
        ("AGENTS.md", "\nBelow\n"),
        (".codex/config.toml", f"[mcp_servers.kartoteka.env]\nA='1'\n{own}"),
    ]:
        write(root, {name: (root / name).read_text() + more})
    kartoteka("install", "codex", "--rules", "--toolsets", "docs")
    assert "search_code" not in (root / "AGENTS.md").read_text()
    kartoteka("install", "codex", "--remove")
    assert (root / "AGENTS.md").read_text() == "Above\n\nBelow\n"
    assert (root / ".codex/config.toml").read_text() == "a = 1\n" + own


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_linked_files_stay_linked_and_share_one_block(kartoteka, root, link):
    write(root, {"AGENTS.md": "Ours\n"})
    (agents := root / "AGENTS.md").chmod(0o640)
    link(agents, root / "CLAUDE.md")
    for step in ["claude-code --rules", "codex --rules", "claude-code --remove"]:
        kartoteka("install", *step.split())
        assert agents.read_text().count(BEGIN) == 1
    kartoteka("install", "codex", "--remove")
    assert (agents.read_text(), agents.stat().st_mode & 0o777) == ("Ours\n", 0o640)
    assert agents.samefile(root / "CLAUDE.md")


@posix_only
@pytest.mark.parametrize("target", ["../elsewhere.md", ".git/config"])
def test_a_link_cannot_steer_the_rules_out_of_the_project(kartoteka, root, target):
    (root / "CLAUDE.md").symlink_to(target)
    assert "outside the project" in kartoteka("install", "claude-code", "--rules").stderr
    assert (os.listdir(root), (root / target).exists()) == (["CLAUDE.md"], False)
    assert kartoteka("install", "claude-code", "--remove").exit_code == 0


def test_a_new_claude_md_does_not_hide_agents_md(kartoteka, root):
    write(root, {"AGENTS.md": "Ours\n"})
    for _ in range(2):
        kartoteka("install", "claude-code", "--rules")
        assert "@AGENTS.md" in (root / "CLAUDE.md").read_text().splitlines()


@pytest.mark.parametrize(
    ("client", "name"), [("claude-code", ".claude/CLAUDE.md"), ("codex", "AGENTS.override.md")]
)
def test_the_rules_go_into_the_file_that_the_client_reads(kartoteka, root, client, name):
    write(root, {name: "Ours\n"})
    kartoteka("install", client, "--rules")
    assert (BEGIN in (root / name).read_text(), (root / RULES[client]).exists()) == (True, False)


def test_a_lone_marker_changes_no_file(kartoteka, root):
    write(root, {"AGENTS.md": f"a\n{BEGIN} codex -->\nmine\n"})
    before, result = contents(root), kartoteka("install", "codex", "--rules")
    assert (result.exit_code, "line 2" in result.stderr, contents(root)) == (2, True, before)


def test_claude_desktop_has_no_rules_and_loses_only_this_projects_entry(
    kartoteka, root, private_home, monkeypatch
):
    monkeypatch.setenv("APPDATA", str(private_home / "appdata"))
    monkeypatch.setenv("LOCALAPPDATA", str(private_home / "local"))
    assert "--rules --print" in kartoteka("install", "claude-desktop", "--rules").stderr
    assert "search_code" in kartoteka("install", "claude-desktop", "--rules", "--print").stdout
    write(root, {"a/x": "", "b/x": ""})
    for project, *more in [("a",), ("b",), ("b", "--remove"), ("b", "--remove")]:
        kartoteka("install", "claude-desktop", "--root", project, *more)
    servers = json.loads(next(private_home.rglob("claude_desktop_config.json")).read_text())["mcpServers"]
    assert list(servers) == ["kartoteka"]


def test_an_env_file_may_choose_the_answers(kartoteka, root):
    write(root, {"my.env": "KARTOTEKA_ANSWERS=full\n"})
    printed = kartoteka("install", "codex", "--print", "--env-file", "my.env").stdout
    assert "--answers" not in tomllib.loads(printed)["mcp_servers"]["kartoteka"]["args"]


@pytest.mark.parametrize("toolset", ["code", "docs", "memory"])
def test_the_rules_name_only_tools_that_are_on_offer(toolset):
    named = set(re.findall(r"`(\w+)`", " ".join(advice({toolset})))) - {"kartoteka", "symbol"}
    assert named and named <= set(tools_of(frozenset({toolset})))
