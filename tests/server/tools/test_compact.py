"""Compact answers hold the facts of the full ones, in fewer characters."""

import json

import pytest

from indexer.api import KartotekaError
from server.tools.answers import ANSWER_CHARS
from tests.support import run, write

CART = 'class Cart:\n    def total(self):\n        """Add up."""\n\n        return sum(self.prices)\n'
SHOP = {"shop/cart.py": CART, "shop/pay.py": "def charge(cart):\n    return cart.total()\n"}


@pytest.fixture
def compact(root, local):
    def open_(files, **flags):
        write(root, files)
        return local(root, answers="compact", **flags)

    return open_


def chars(envelope):
    return len(json.dumps(envelope, ensure_ascii=False, separators=(",", ":")))


def test_matches_are_grouped_by_file_and_start_with_their_number(compact):
    tools = compact({"a.txt": "one\n  two one\n", "b.txt": "one\n"})
    assert tools.data("search_project_files", query="one") == {
        "matches": {"a.txt": ["1: one", "2: two one"], "b.txt": ["1: one"]}
    }
    assert tools.data("search_in_files", query="one", output="files") == {"files": ["a.txt", "b.txt"]}
    assert tools.data("search_in_files", query="one", output="count") == {"total_lines": 3, "total_files": 2}


def test_neighbouring_context_is_merged_and_keeps_its_indentation(compact):
    tools = compact({"a.txt": "a\n\thit\n  b\n\n    hit\nc\nd\n"})
    assert tools.data("search_in_files", query="hit", before=1, after=3)["matches"] == {
        "a.txt": ["1- a", "2: \thit", "3-   b", "4-", "5:     hit", "6- c", "7- d"]
    }


@pytest.mark.parametrize("context", [0, 2, 100])
@pytest.mark.parametrize("line", ["hit", '\t"hit" \\ ' * 9, "я" * 500 + "hit" + '"' * 500], ids=len)
def test_pages_are_full_fit_a_client_and_lose_no_match(compact, line, context):
    tools = compact({f"deep/folder/file_{n}.txt": f"{line}\nother\n" * 30 for n in range(3)})
    found, cursor = [], None
    while True:
        envelope = tools.call("search_in_files", query="hit", context=context, cursor=cursor)
        own = [
            (file, int(text.split(":")[0]))
            for file, lines in envelope["data"]["matches"].items()
            for text in lines
            if text.lstrip("0123456789")[0] == ":"
        ]
        found += own
        assert chars(envelope) <= ANSWER_CHARS
        if not (cursor := envelope["data"].get("next_cursor")):
            break
        assert len(own) == 50 or chars(envelope) > ANSWER_CHARS * (0.5 if context else 0.85)
    assert found == [(f"deep/folder/file_{n}.txt", line) for n in range(3) for line in range(1, 60, 2)]


def test_a_snippet_has_numbered_lines(compact):
    data = compact(SHOP).data("read_file_snippet", path="shop/cart.py", start_line=3)
    lines = ['3:         """Add up."""', "4:", "5:         return sum(self.prices)"]
    assert data == {"lines": {"shop/cart.py": lines}, "total_lines": 5}


def test_memory_keeps_every_value(compact):
    tools = compact({}, toolsets="memory")
    assert tools.data("save", key="a", value=None) is True
    tools.data("save", key="b", value={"x": None, "y": ""})
    assert tools.data("get", key="a")["value"] is None
    assert tools.data("get", key="c") is None
    assert tools.data("get_by_namespace") == {"a": None, "b": {"x": None, "y": ""}}
    assert tools.data("list_keys") == ["default:a", "default:b"]


def test_only_json_output_of_a_command_follows_the_setting(root):
    write(root, SHOP)
    plain = run("symbol", "total", "--answers", "compact", cwd=root)
    assert plain.stdout.startswith("shop/cart.py:2: [method Cart.total]")
    as_json = run("search", "charge", "--json", "--answers", "compact", cwd=root)
    assert as_json.returncode == 0 and list(json.loads(as_json.stdout)["data"]["matches"]) == ["shop/pay.py"]


def test_verify_and_the_prompt_work_on_a_compact_server(root, serve):
    rows = [{"id": "pay", "title": "Paying", "url": "/pay", "file": "pay.md", "public": True}]
    write(root, SHOP | {"corpus/pay.md": "# Paying\n\nBy card.\n", "corpus/manifest.json": json.dumps(rows)})
    verified = run("verify", "--answers", "compact", "--toolsets", "all", cwd=root)
    assert verified.returncode == 0, verified.stdout
    prompt = serve(root, "--answers", "compact").ask("get_prompt", "answer_from_docs", {"question": "card"})
    assert "Paying, /pay" in prompt.messages[0].content.text


def test_an_unknown_shape_is_refused(root, local):
    with pytest.raises(KartotekaError, match="Use full or compact"):
        local(root, answers="short")
