"""The argument `path` of the searches."""

import json

import pytest

from tests.support import write

CODE, PAGE = "def refund(order):\n    pass\n", "# Refund\n\nA refund takes a week.\n"
FOLDERS = ["app/[id]", "app/[id]x", "app/i", "a,b {c}", "!x"]
CALLS = {
    "search_in_files": {"query": "refund"},
    "search_project_files": {"query": "refund"},
    "search_code": {"query": "refund an order"},
    "find_symbol_usages": {"symbol": "refund"},
    "list_project_files": {},
    "search_docs": {"query": "refund"},
    "get_doc_context": {"topic": "how long does a refund take"},
}


@pytest.fixture
def tools(root, local):
    write(
        root, {f"{each}/{name}": text for each in FOLDERS for name, text in (("a.py", CODE), ("a.md", PAGE))}
    )
    return local(root)


def test_every_search_takes_a_folder_literally(tools):
    for name, arguments in CALLS.items():
        for folder in FOLDERS:
            text = json.dumps(tools.data(name, **arguments, path=folder))
            assert [each for each in FOLDERS if f"{each}/a." in text] == [folder], name


def test_a_path_may_be_a_file_or_the_root_and_narrows_the_glob(tools, root):
    def files(**arguments):
        return tools.data("search_in_files", query="refund", output="files", **arguments)["files"]

    assert files(path="app/i/a.py") == files(path=str(root / "app/i"), file_glob="*.py") == ["app/i/a.py"]
    assert files(path="./app/i/", file_glob="!*.py") == ["app/i/a.md"]
    assert files(path=".") == files()


def test_a_wrong_path_is_an_error(tools):
    assert tools.error("search_in_files", query="refund", path="ap")["code"] == "not_found"
    for path, lead in {"i": "root: app/i.", "i/a.py": "root: app/i/a.py.", "app/*": "file_glob"}.items():
        assert lead in tools.error("search_in_files", query="refund", path=path)["message"]
    assert tools.error("search_code", query="refund", path="../x")["code"] == "path_outside_project"


def test_a_cursor_belongs_to_its_path(tools):
    cursor = tools.data("list_project_files", path="app", max_results=1)["next_cursor"]
    assert tools.error("list_project_files", path="app/i", cursor=cursor)["code"] == "invalid_argument"


def test_a_docs_tool_suggests_no_path_of_code(root, local):
    write(root, {"hidden/auth/keys.py": "pass\n", "docs/auth/guide.md": "# Guide\n"})
    message = local(root, toolsets="docs").error("search_docs", query="guide", path="auth")["message"]
    assert "docs/auth" in message and "hidden" not in message
