import json

from indexer.live.analysing import Analyst
from tests.support import write

SHOP = {
    "shop/cart.py": '''from shop.tax import total

class Cart:
    # The total is cached.
    def total(self):
        """Sums the total."""
        return total(self.items)  # total

handler = total
''',
    "shop/tax.py": "def total(items): return total(items[1:])\nsubtotal = étotal = 1\n",
    "tests/test_tax.py": "def test_it():\n    assert total([])\n",
    "README.md": "Call total.\n",
}


def usages(tools, symbol, **options):
    found = tools.pages("find_symbol_usages", "usages", symbol=symbol, **options)
    return [(usage["file"], usage["line"], usage["kind"], usage["within"]) for usage in found]


def definitions(tools, symbol, **options):
    found = tools.pages("find_symbol_usages", "definitions", symbol=symbol, **options)
    return [(each["file"], each["line"], each["name"]) for each in found]


def test_definitions_come_first_then_code_then_mentions(root, local):
    write(root, SHOP)
    tools = local(root)
    data = tools.data("find_symbol_usages", symbol="total")
    assert data["definitions"][0] == {
        "file": "shop/cart.py",
        "line": 5,
        "end_line": 7,
        "kind": "method",
        "name": "Cart.total",
        "content": "def total(self):",
    }
    assert "no grammar" in data["hint"]
    expected = [
        ("shop/cart.py", 1, "import", None),
        ("shop/cart.py", 7, "call", "Cart.total"),
        ("shop/cart.py", 9, "reference", "handler"),
        ("shop/tax.py", 1, "call", "total"),
        ("tests/test_tax.py", 2, "call", "test_it"),
        ("shop/cart.py", 4, "comment", "Cart.total"),
        ("shop/cart.py", 6, "string", "Cart.total"),
        ("README.md", 1, "text", None),
    ]
    assert usages(tools, "total") == usages(tools, "total", max_results=1) == expected


def test_kind_glob_and_qualifier_narrow(root, local):
    write(root, SHOP)
    tools = local(root)
    assert [line for _, line, *_ in usages(tools, "total", kind="call", max_results=1)] == [7, 1, 2]
    assert [line for _, line, *_ in usages(tools, "total", kind="comment")] == [4, 7]
    assert usages(tools, "total", kind="definition") == []
    assert definitions(tools, "Cart::total") == [("shop/cart.py", 5, "Cart.total")]
    assert definitions(tools, "shop.tax.total") == [("shop/tax.py", 1, "total")]
    assert definitions(tools, "total", file_glob="tax.py") == [("shop/tax.py", 1, "total")]


def test_an_empty_answer_says_why(root, local):
    write(root, SHOP | {"auth.py": "def rotate_token(): pass\n"})
    tools = local(root)

    def hint(symbol, **options):
        return tools.data("find_symbol_usages", symbol=symbol, **options)["hint"]

    for slip in ("rotate_tokn", "rotaet_token", "rotateToken", "ortate_token"):
        assert hint(slip) == "No such name. Nearest: rotate_token."
    assert "Defined: Cart.total, total." in hint("Order.total")
    assert "outside the glob, at auth.py:1" in hint("rotate_token", file_glob="shop/**")
    assert "matches no file" in hint("total", file_glob="*.go")
    assert "No usage is of kind call" in hint("Cart", kind="call")


def test_a_word_that_is_mostly_in_comments_pages_without_loss(root, local):
    write(root, {"a.py": "# the\n" * 600 + "the()\n" + "# the\nthe = the\n" * 20, "b.py": "the()\n# the\n"})
    tools = local(root)
    whole = usages(tools, "the", max_results=1000)
    assert sorted(usage[:2] for usage in whole) == tools.grep("the")
    assert usages(tools, "the", max_results=17) == whole


def test_a_cursor_survives_an_edit(root, local):
    write(root, {"b.py": "go()\n# go\n", "c.py": "go()\n# go\n"})
    tools = local(root)
    cursor = tools.data("find_symbol_usages", symbol="go", max_results=1)["next_cursor"]
    write(root, {"a.py": "go()\n"})
    rest = tools.data("find_symbol_usages", symbol="go", cursor=cursor)["usages"]
    assert [(usage["file"], usage["line"]) for usage in rest] == [("c.py", 1), ("b.py", 2), ("c.py", 2)]
    assert tools.error("find_symbol_usages", symbol="stop", cursor=cursor)["code"] == "invalid_argument"


def test_every_tool_follows_edits(root, local):
    write(root, {"a.py": "def old_name(): pass\n"})
    tools = local(root)
    assert tools.data("search_code", query="old_name")["results"][0]["symbol"] == "old_name"
    write(root, {"a.py": "\ndef fresh(): pass\n"})
    assert definitions(tools, "old_name") == []
    assert definitions(tools, "fresh") == [("a.py", 2, "fresh")]
    assert tools.data("read_file_snippet", path="a.py", symbol="fresh")["start_line"] == 2
    for path in ("a.py", "."):
        assert [each["name"] for each in tools.data("get_file_outline", path=path)["symbols"]] == ["fresh"]
    assert tools.data("search_code", query="old_name")["results"] == []
    (root / "a.py").unlink()
    assert definitions(tools, "fresh") == []


def test_answers_are_the_same_before_the_symbols_are_indexed(root, local, monkeypatch):
    write(root, SHOP)
    calls = [
        ("find_symbol_usages", {"symbol": "total"}),
        ("find_symbol_usages", {"symbol": "Cart.total"}),
        ("find_symbol_usages", {"symbol": "total", "kind": "call"}),
        ("find_symbol_usages", {"symbol": "totl"}),
        ("get_file_outline", {"path": "shop/cart.py"}),
        ("read_file_snippet", {"path": "shop/cart.py", "symbol": "total"}),
    ]
    tools = local(root, watch=False)
    with monkeypatch.context() as patch:
        patch.setattr(Analyst, "add_chunks", lambda *_, **__: None)
        cold = [tools.data(name, **arguments) for name, arguments in calls]
        assert not any("code" in view.segment.chunks for view in tools.new_call().snapshot().views)
    tools.new_call().snapshot("code")
    assert [tools.data(name, **arguments) for name, arguments in calls] == cold


def test_pathological_files_give_bounded_answers(root, local):
    minified = "function f(){return g()}" * 8000
    write(
        root, {"min.js": minified, "deep.py": "x = " + "(" * 5000 + "\ndef g(:\n", "nul.c": "int g(" * 3000}
    )
    tools = local(root)
    tools.new_call().snapshot("code")
    for name, arguments in [
        ("find_symbol_usages", {"symbol": "f"}),
        ("find_symbol_usages", {"symbol": "g"}),
        ("get_file_outline", {"path": "min.js"}),
        ("get_file_outline", {"path": "."}),
        ("read_file_snippet", {"path": "min.js", "symbol": "f"}),
        ("search_code", {"query": "f"}),
    ]:
        envelope = tools.call(name, **arguments)
        assert envelope["status"] == "success", envelope
        assert len(json.dumps(envelope, separators=(",", ":"), ensure_ascii=False)) < 8000
    assert usages(tools, "g", file_glob="*.js") == [("min.js", 1, "call", "f")]


def answers(tools):
    return [
        tools.call(name, **arguments)
        for name, arguments in [
            *(("find_symbol_usages", {"symbol": name}) for name in ("total", "secret_plan", "secret_plam")),
            *(("search_code", {"query": query}) for query in ("sum the total", "total", "secret_plan")),
            *(("get_file_outline", {"path": path}) for path in (".", "corpus", "corpus/plan.py")),
            ("read_file_snippet", {"path": "corpus/plan.py", "symbol": "secret_plan"}),
        ]
    ]


def test_private_files_change_no_answer_of_a_reader(root, local):
    row = {"id": "a", "title": "A", "url": "/a", "file": "a.md", "public": True}
    write(root, SHOP | {"corpus/manifest.json": json.dumps([row]), "corpus/a.md": "# A\n"})
    tools = local(root)
    without = answers(tools)
    write(root, {"corpus/plan.py": "def secret_plan():\n    return total(Cart())\ndef total(): pass\n"})
    assert answers(tools) == answers(local(root, rebuild=True)) == without
    assert definitions(local(root, role="editor"), "secret_plan") == [("corpus/plan.py", 1, "secret_plan")]


def test_an_index_built_step_by_step_answers_as_a_new_one(root, local, tmp_path):
    twins = {f"twin{n:03}.py": "def summed():\n    return total()\n" for n in range(130)}
    write(root, dict(list(twins.items())[60:]) | {"shop/tax.py": "def total(): return 'gone'\n"})
    tools = local(root)
    for files in (twins, SHOP):
        answers(tools)
        write(root, files)
    assert answers(tools) == answers(local(root, index_dir=tmp_path / "other"))
