import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from server.install.clients import CLIENTS
from tests.support import write

PLACES = {
    "vscode": (".vscode/mcp.json", "servers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "claude-code": (".mcp.json", "mcpServers"),
    "claude-desktop": (None, "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


@pytest.fixture(autouse=True)
def private_app_data(private_home, monkeypatch):
    monkeypatch.setenv("APPDATA", str(private_home / "appdata"))
    monkeypatch.setenv("LOCALAPPDATA", str(private_home / "local"))


@pytest.mark.parametrize("client", CLIENTS)
def test_the_written_entry_starts_a_server_from_another_folder(kartoteka, serve, root, private_home, client):
    write(root, {"a.py": "needle = 1\n", "b.py": "needle = 2\n"})
    assert kartoteka("install", client, "--exclude", "b.py", "--index-dir", "../index").exit_code == 0
    name, section = PLACES[client]
    file = root / name if name else next(private_home.rglob("Claude/claude_desktop_config.json"))
    written = file.read_text("utf-8")
    entry = (tomllib if client == "codex" else json).loads(written)[section]["kartoteka"]
    server = serve(root, command=[entry["command"], *entry["args"]], cwd=private_home)
    assert server.data("search_in_files", query="needle")["matches"] == {"a.py": ["1: needle = 1"]}
    assert (root.parent / "index").is_dir()

    again = kartoteka("install", client, "--exclude", "b.py", "--index-dir", "../index")
    assert ("already" in again.stdout, file.read_text("utf-8")) == (True, written)


@pytest.mark.parametrize(
    ("client", "token"),
    [
        ("vscode", "Bearer ${env:KARTOTEKA_TOKEN}"),
        ("cursor", "Bearer ${env:KARTOTEKA_TOKEN}"),
        ("claude-code", "Bearer ${KARTOTEKA_TOKEN}"),
        ("codex", "KARTOTEKA_TOKEN"),
    ],
)
def test_url_takes_a_local_entrys_place_and_names_the_tokens_variable(
    kartoteka, root, monkeypatch, client, token
):
    def entry(*flags):
        assert kartoteka("install", client, *flags).exit_code == 0
        return (tomllib if client == "codex" else json).loads(file.read_text("utf-8"))[section]["kartoteka"]

    monkeypatch.setenv("KARTOTEKA_TOKEN", "kartoteka_value")
    file, section = root / PLACES[client][0], PLACES[client][1]
    local, remote = entry(), entry("--url", "https://search.example.org/")
    assert (remote["url"], "command" in remote) == ("https://search.example.org/mcp", False)
    assert token == (remote.get("bearer_token_env_var") or remote["headers"]["Authorization"])
    assert "kartoteka_value" not in file.read_text("utf-8")
    assert entry() == local
    entry("--url", "https://search.example.org/mcp")
    kartoteka("install", client, "--remove")
    assert not file.exists()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["vscode", "--url", "https://ann:kartoteka_x@example.org"], "KARTOTEKA_TOKEN"),
        (["vscode", "--url", "https://example.org/mcp?token=kartoteka_x"], "KARTOTEKA_TOKEN"),
        (["vscode", "--url", "example.org"], "not an address"),
        (["vscode", "--url", "https://example.org", "--role", "editor"], "your token decide"),
        (["claude-desktop", "--url", "https://example.org"], "only start a program"),
    ],
)
def test_url_that_cannot_be_used_writes_nothing(kartoteka, root, words, told):
    result = kartoteka("install", *words)
    assert (result.exit_code, told in result.output, "kartoteka_x" in result.output) == (2, True, False)
    assert not list(root.iterdir())


def test_print_changes_nothing(kartoteka, root):
    printed = kartoteka("install", "vscode", "--print", "--manifest", "none", "--allow-broad-root").stdout
    entry = json.loads(printed)["servers"]["kartoteka"]
    assert entry["type"] == "stdio"
    given = ["--manifest", "none", "--allow-broad-root"]
    assert entry["args"][-8:] == ["serve", "--root", str(root), "--answers", "compact", *given]
    assert list(root.iterdir()) == []


@pytest.mark.parametrize(
    ("client", "text", "cause"),
    [
        ("cursor", '{"mcpServers": {\n"a": {} "b": {}}}', "line 2 column 9"),
        ("cursor", '{"mcpServers": []}', "not a JSON object"),
        ("codex", "model = \n", "line 1, column 9"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_left_untouched(kartoteka, root, client, text, cause):
    write(root, {PLACES[client][0]: text})
    result = kartoteka("install", client)
    assert (result.exit_code, (root / PLACES[client][0]).read_text()) == (2, text)
    assert cause in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_the_files_encoding_is_kept(kartoteka, root, encoding):
    write(root, {".mcp.json": '{"note": "заметка"}'.encode(encoding)})
    kartoteka("install", "claude-code")
    raw = (root / ".mcp.json").read_bytes()
    assert raw.startswith('{"note": "заметка",'.encode(encoding))
    assert list(json.loads(raw.decode(encoding))["mcpServers"]) == ["kartoteka"]


def test_an_editor_role_in_a_tracked_file_is_warned_of(kartoteka, root):
    subprocess.run(["git", "init", "-q"], check=True)
    assert kartoteka("install", "cursor", "--role", "editor").stderr == ""
    subprocess.run(["git", "add", ".cursor"], check=True)
    assert kartoteka("install", "cursor").stderr == ""
    assert "git tracks" in kartoteka("install", "cursor", "--role", "editor").stderr


def test_a_bad_setting_writes_nothing(kartoteka, root):
    assert kartoteka("install", "vscode", "--toolsets", "ops").exit_code == 2
    assert list(root.iterdir()) == []


@posix_only
def test_a_private_file_stays_private(kartoteka, root):
    (root / ".mcp.json").touch(0o600)
    kartoteka("install", "claude-code")
    assert (root / ".mcp.json").stat().st_mode & 0o777 == 0o600
    assert os.listdir(root) == [".mcp.json"]


@posix_only
def test_a_projects_link_cannot_steer_the_write_outside(kartoteka, root):
    (root / ".mcp.json").symlink_to(root.parent / "other.json")
    assert "outside the project" in kartoteka("install", "claude-code").stderr
    assert not (root.parent / "other.json").exists()


def entries(file, section="mcpServers"):
    return (tomllib if file.suffix == ".toml" else json).loads(file.read_text("utf-8"))[section]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("client", ["vscode", "cursor", "claude-code", "codex"])
def test_a_committed_entry_serves_the_work_tree_that_it_is_started_in(kartoteka, serve, root, client):
    rows = [{"id": "s", "title": "S", "file": "s.md", "public": False}]
    write(root, {"docs/manifest.json": json.dumps(rows), "docs/s.md": "needle", "my.env": ""})
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    kartoteka("install", client, "--manifest", "docs/manifest.json", "--env-file", "my.env")
    tree = root.parent / "second"
    for step in (["add", "-A"], ["commit", "-qm", "entry"], ["worktree", "add", "-q", tree]):
        subprocess.run([*git, *step], check=True)
    write(tree, {"src/new.py": "needle = 1\n", "old.py": "needle", "my.env": "KARTOTEKA_EXCLUDE=old.py"})
    entry = entries(tree / PLACES[client][0], PLACES[client][1])["kartoteka"]
    # Each client tells of the project in its own way.
    words = [word.replace("${workspaceFolder}", str(tree)) for word in entry["args"]]
    env = {"CLAUDE_PROJECT_DIR": str(tree)} if client == "claude-code" else {}
    cwd = tree / "src" if client == "codex" else root
    server = serve(tree, command=[entry["command"], *words], cwd=cwd, env=env)
    assert list(server.data("search_in_files", query="needle")["matches"]) == ["src/new.py"]


def test_each_project_keeps_its_own_entry_in_claude_desktops_file(kartoteka, root, private_home):
    projects = [root / "shop", root / "blog", root / "old/blog"]
    for project in projects:
        project.mkdir(parents=True)
        kartoteka("install", "claude-desktop", "--root", project)
    again = kartoteka("install", "claude-desktop", "--root", projects[1], "--toolsets", "docs")
    assert "entry kartoteka-blog to" in again.stdout
    written = entries(next(private_home.rglob("claude_desktop_config.json")))
    roots = {name: entry["args"][entry["args"].index("--root") + 1] for name, entry in written.items()}
    assert roots == dict(
        zip(["kartoteka", "kartoteka-blog", "kartoteka-blog-2"], map(str, projects), strict=True)
    )


def test_the_store_build_of_claude_desktop_gets_the_entry(kartoteka, private_home):
    package = private_home / "local/Packages/Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    kartoteka("install", "claude-desktop")
    assert list(entries(package / "LocalCache/Roaming/Claude/claude_desktop_config.json")) == ["kartoteka"]


def test_codex_shares_the_memory_without_the_xdg_variables(kartoteka, local, serve, root, monkeypatch):
    local(root, toolsets="memory").data("save", key="colour", value="green")
    kartoteka("install", "codex", "--toolsets", "memory")
    entry = entries(root / ".codex/config.toml", "mcp_servers")["kartoteka"]
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    server = serve(root, command=[entry["command"], *entry["args"]], cwd=root)
    assert server.data("get", key="colour")["value"] == "green"


def test_an_empty_flag_stays_out_of_the_entry(kartoteka, root):
    printed = kartoteka("install", "cursor", "--print", "--memory-file", "", "--answers", "full").stdout
    assert json.loads(printed)["mcpServers"]["kartoteka"]["args"][-4:] == [
        "--root",
        str(root),
        "--answers",
        "full",
    ]
