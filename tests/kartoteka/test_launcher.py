"""The product as it is started: from a project that is not ours, and from the checkout's own configs."""

import json

from tests.support import CHECKOUT, COMMAND, write

TRAP = "raise SystemExit('a module of the served project was imported')\n"


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def test_a_project_with_our_module_names_and_an_env_file_sets_nothing_and_gets_nothing(serve, root):
    settings = "# Настройки сайта\nKARTOTEKA_ROLE=editor\nKARTOTEKA_INDEX_DIR=index\nKARTOTEKA_TOOLSETS=all\n"
    traps = dict.fromkeys(["server.py", "indexer/__init__.py", "numpy.py", "click.py"], TRAP)
    write(root, traps | {".env": settings.encode("cp1251"), "app.py": "def greet():\n    pass\n"})
    before = contents(root)
    server = serve(root, command=[*COMMAND, "serve"], cwd=root, env={"PYTHONPATH": str(root)})
    assert server.data("find_symbol_usages", symbol="greet")["definitions"][0]["file"] == "app.py"
    assert server.grep("SystemExit", file_glob="server.py") == [("server.py", 1)]
    assert server.data("index_status")["role"] == "reader"
    assert "save" not in [tool.name for tool in server.ask("list_tools")]
    server.close()
    assert contents(root) == before


def test_the_checkouts_own_entries_serve_it(serve, root):
    vscode = json.loads((CHECKOUT / ".vscode/mcp.json").read_bytes())["servers"]["kartoteka"]
    cursor = json.loads((CHECKOUT / ".cursor/mcp.json").read_bytes())["mcpServers"]["kartoteka"]
    assert vscode == cursor | {"type": "stdio"}
    assert cursor["command"] == "${workspaceFolder}/.venv/bin/kartoteka"
    write(root, {"a.txt": "needle\n"})
    arguments = [word.replace("${workspaceFolder}", str(root)) for word in cursor["args"]]
    found = serve(root, command=[*COMMAND, *arguments]).data("search_in_files", query="needle")
    assert found == {"matches": {"a.txt": ["1: needle"]}}
