"""Arguments as models really write them."""

import pytest

from tests.support import write

CART = "class Cart:\n    def total(self):\n        return 1\n\n\ndef pay(cart):\n    return cart.total()\n"


@pytest.fixture
def tools(local, root):
    guide = "# Guide\n\n## Web\n\n### Setup\n\nOne.\n\n## Shell\n\n### Setup\n\nTwo.\n"
    write(root, {"shop/cart.py": CART, "guide.md": guide, "a.toml": "", "b.ini": ""})
    return local(root)


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"path": "shop/cart.py", "start_line": "2", "end_line": "3", "symbol": ""}, (2, 3)),
        ({"path": "shop/cart.py:2", "end_line": 3}, (2, 3)),
        ({"path": "shop/cart.py:2-3"}, (2, 3)),
        ({"path": "shop/cart.py:2-3", "start_line": 6}, (6, 7)),
        ({"path": "shop/cart.py::Cart::total"}, (2, 3)),
        ({"path": "shop/cart.py", "symbol": "pay(cart)"}, (6, 7)),
        ({"path": "guide.md", "symbol": "Guide > Shell > Setup"}, (11, 13)),
        ({"path": "guide.md", "symbol": "shell > setup"}, (11, 13)),
    ],
)
def test_a_place_is_read_however_it_is_written(tools, arguments, lines):
    data = tools.data("read_file_snippet", **arguments)
    assert (data["start_line"], data["end_line"]) == lines


def test_every_tool_that_takes_a_path_takes_it_with_a_line(tools):
    assert tools.data("get_file_outline", path="shop/cart.py:2")["file"] == "shop/cart.py"
    assert tools.data("index_status", path="shop/cart.py:2")["path"]["indexed"]


@pytest.mark.parametrize("path", ["src/cart.py", "src/cart.py:2"])
def test_a_file_in_another_folder_is_named(tools, path):
    assert "Files of that name: shop/cart.py." in tools.error("read_file_snippet", path=path)["message"]


@pytest.mark.parametrize("path", ["x/shop", "x/*.py", "x/{a,[b", "x/", "x/!a", "x/a "])
def test_a_missing_name_is_not_read_as_a_glob(tools, path):
    assert "list_project_files" in tools.error("read_file_snippet", path=path)["message"]


def test_a_private_document_is_no_namesake(local, root):
    manifest = '[{"id": "pay", "title": "Pay", "file": "pay.md", "public": false}]'
    write(root, {"corpus/pay.md": "# Pay\n", "corpus/manifest.json": manifest})
    assert "corpus" not in local(root).error("read_file_snippet", path="pay.md")["message"]


@pytest.mark.parametrize("symbol", ["total()", "def total", "Cart.total(self, tax=a.b)"])
def test_a_name_copied_from_code_is_found(tools, symbol):
    definitions = tools.data("find_symbol_usages", symbol=symbol)["definitions"]
    assert [each["name"] for each in definitions] == ["Cart.total"]


@pytest.mark.parametrize("argument", ["file_glob", "extension"])
@pytest.mark.parametrize("value", [["*.toml", "*.ini"], '["*.toml", "*.ini"]', '[\n "*.toml",\n "*.ini"]'])
def test_a_list_stands_for_one_string(tools, argument, value):
    assert tools.data("list_project_files", **{argument: value})["files"] == ["a.toml", "b.ini"]


def test_json_text_stands_for_any_argument_that_is_no_string(local, root):
    write(root, {"a.txt": '["x"]\nnull\nNULL\n'})
    tools = local(root, role="editor", toolsets="all")
    as_text = {"ignore_case": "true", "max_results": "1e1", "whole_word": "null"}
    assert tools.grep("null", **as_text) == [("a.txt", 2), ("a.txt", 3)]
    assert tools.data("search_project_files", query='["x"]', file_glob="[]")["results_count"] == 1
    assert tools.data("run_safe_command", command="python3", args='["--version"]')["exit_code"] == 0
    assert (
        "args: it should be a valid list"
        in tools.error("run_safe_command", command="git", args="[")["message"]
    )
    for text in ("[1]", "1", "true", "null"):
        tools.data("save", key=text, value=text)
    facts = tools.data("get_by_namespace", offset="1", limit="null")
    assert [fact["value"] for fact in facts] == ["[1]", "null", "true"]
