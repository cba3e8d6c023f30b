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
    assert tools.data("search_in_files", query="one", output="count") == {
        "total_lines": 3,
        "total_files": 2,
        "folders": {"a.txt": 1, "b.txt": 1},
    }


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
    assert run("outline", "shop/cart.py", "--json", "--answers", "compact", cwd=root).returncode == 0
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


def test_a_few_hits_name_what_holds_them_even_just_after_an_edit(compact, root):
    tools = compact(SHOP | {"guide.md": "# Guide\n\n## Sums\n\nAll prices.\n"})
    tools.wait_ready()
    write(root, {"shop/cart.py": "\n" + CART + "        # prices\n        pass\n"})
    assert tools.data("search_in_files", query="prices")["matches"] == {
        "guide.md": ["5: All prices.  [in Sums 3-5]"],
        "shop/cart.py": ["6: return sum(self.prices)  [in Cart.total 3-8]", "7: # prices"],
    }
    assert "[in" not in json.dumps(tools.data("search_in_files", query="."))


def test_a_hit_is_not_labelled_with_a_name_that_is_shown(compact):
    tools = compact(SHOP)
    assert tools.data("search_in_files", query="def ")["matches"] == {
        "shop/cart.py": ["2: def total(self):  [in Cart.total 2-5]"],
        "shop/pay.py": ["1: def charge(cart):"],
    }
    assert "[in" not in json.dumps(tools.data("search_in_files", query="cart.total", before=1))


def test_hits_that_cannot_be_named_say_so(compact, root, monkeypatch):
    tools = compact(SHOP)
    tools.wait_ready()
    monkeypatch.setattr("indexer.engine.enclosures._PARSING_SECONDS", 0)
    write(root, {"new.py": "def new():\n    rare()\n"})
    data = tools.data("search_in_files", query="rare")
    assert data["matches"] == {"new.py": ["2: rare()"]} and "All matches are here" in data["incomplete"]


@pytest.mark.parametrize("options", [{}, {"multiline": True, "query": r"abcd\s+x"}, {"output": "files"}])
def test_a_bound_is_the_same_for_files_that_have_no_trigrams_yet(compact, local, root, options):
    """Half of the files have the query's trigrams, and no match."""
    tools = compact({"big.txt": "abcd x\n" * 400_000})
    tools.wait_ready()
    write(root, {f"src/{n}.txt": "ABC BCD x\n" if n % 2 else "abcd x\n" for n in range(10)})
    asked = {"query": "abcd", "max_results": 1} | options
    hint = tools.data("search_in_files", **asked)["hint"]
    assert hint.startswith("Up to 11 files (src/ 10, big.txt 1).")
    tools.close()
    anew = local(root, answers="compact", rebuild=True)
    anew.wait_ready()
    assert anew.data("search_in_files", **asked)["hint"] == hint


def test_a_first_page_says_how_much_there_is_and_where(compact):
    files = {f"src/{name}/{n}.txt": "hit\n" * 9 for name, count in (("a", 9), ("b", 3)) for n in range(count)}
    tools = compact(files | {"big.txt": "many\n" * 1_000_000})
    hint = tools.data("search_in_files", query="hit")["hint"]
    assert hint.startswith("108 matches in 12 files (src/a/ 9, src/b/ 3).")
    hint = tools.data("search_in_files", query="hit", output="files", max_results=2)["hint"]
    assert hint.startswith("12 files (src/a/ 9, src/b/ 3).")
    assert tools.data("search_in_files", query=".", path="src")["hint"].startswith("108 matches")
    assert tools.data("search_in_files", query="many")["hint"].startswith("Up to 1 file (big.txt 1)")
    assert "src/a/ 9, src/b/ 3, big.txt 1" in tools.data("list_project_files", max_results=2)["hint"]


def test_a_long_file_is_read_in_pages_that_fit(compact):
    data = (envelope := compact({"a.txt": "x\n" * 9000}).call("read_file_snippet", path="a.txt"))["data"]
    assert (
        chars(envelope) <= ANSWER_CHARS and f"start_line={len(data['lines']['a.txt']) + 1}." in data["hint"]
    )


def classes(count, methods):
    body = "".join(f"    def method_number_{n}(self, first, second):\n        pass\n" for n in range(methods))
    return "".join(f"class Type{n}:\n    size = 1\n{body}" for n in range(count))


def test_an_outline_says_less_of_each_member_until_it_fits_one_page(compact):
    tools = compact({"small.py": classes(1, 1), "large.py": classes(2, 100), "huge.py": classes(20, 100)})

    def outline(path):
        envelope = tools.call("get_file_outline", path=path)
        assert chars(envelope) <= ANSWER_CHARS and "next_cursor" not in envelope["data"]
        return next(iter(envelope["data"]["symbols"].values()))

    assert outline("small.py") == [
        "1-4: class Type0 (fields: size 2)",
        "3-4:  def method_number_0(self, first, second)",
    ]
    assert outline("large.py")[1].startswith("203-404: class Type1 (method_number_0 205, method_number_1 207")
    assert outline("huge.py")[1] == "203-404: class Type1 (100 members; 1 field)"
    assert outline("huge.py::Type1") == outline("large.py")[1:]


def test_an_outline_that_cannot_fit_is_paged_and_loses_nothing(compact):
    tools = compact({"a.py": "".join(f"def function_number_{n}(): pass\n" for n in range(900))})
    assert sum(len(lines) for _, lines in tools.pages("get_file_outline", "symbols", path="a.py")) == 900


def test_a_long_type_gives_its_head_and_its_methods_names(compact):
    data = compact({"a.py": classes(1, 150)}).data("read_file_snippet", symbol="Type0")
    assert data["lines"]["a.py"] == ["1: class Type0:", "2:     size = 1"]
    assert len(data["members"]) == 150 and "start_line=3" in data["hint"]


def test_a_type_names_the_methods_that_are_written_after_it(compact):
    tools = compact({"a.go": "package a\n\ntype Cart struct{}\n\nfunc (c Cart) Total() {}\n"})
    assert tools.data("read_file_snippet", symbol="Cart")["members"] == ["Total 5"]


def test_a_clear_winner_comes_whole_and_weak_results_are_left_out(compact):
    winner = "def retry_upload(upload):\n" + "".join(f"    step_{n}()\n" for n in range(12))
    others = {f"m{n}.py": f"def other():\n    a()\n    upload({n})\n" for n in range(20)}
    tools = compact({"retry.py": winner} | others)
    best, *rest = tools.data("search_code", query="retry an upload")["results"].values()
    assert best == ["1-13: def retry_upload(upload):", *(f"{n + 2}:     step_{n}()" for n in range(12))]
    assert rest == [["3: upload(0)  [in other 1-3]"], ["3: upload(1)  [in other 1-3]"]]
    assert len(tools.data("search_code", query="retry an upload", max_results=15)["results"]) == 15


def test_a_clear_section_comes_whole_and_others_are_named(compact):
    filler = "Some more words about the shop. " * 20
    pages = {
        "refund": "# Card refunds\n\nA card refund takes a week.",
        "b": "# Refunds\n\nBy card. A refund.",
    }
    tools = compact({f"docs/{name}.md": f"{text} {filler}\n" for name, text in pages.items()})
    data = tools.data("get_doc_context", topic="how long does a card refund take")
    assert data["content"].count("Source: ") == 1 and data["content"].endswith(filler.strip())
    assert tools.data("get_doc_context", topic="when is a card refund?")["others"] == {
        "docs/b.md": ["1-3: Refunds"]
    }


def test_usages_say_a_shared_kind_once_and_keep_most_possible_ones_for_the_next_page(compact):
    sure = "from shop.cart import Cart\n\n\ndef sure():\n    Cart().total()\n"
    tools = compact(SHOP | {"a.py": sure, "b.py": "def guess(x):\n" + "    x.total()\n" * 30})
    first = tools.data("find_symbol_usages", symbol="Cart.total")
    assert (first["kind"], first["usages"]["a.py"]) == ("call", ["5: Cart().total()  [in sure]"])
    rest = tools.data("find_symbol_usages", symbol="Cart.total", cursor=first["next_cursor"], max_results=99)
    assert [json.dumps(page["usages"]).count("[possible in") for page in (first, rest)] == [12, 19]


def test_a_shortened_section_is_not_filled_up_with_link_targets(compact):
    page = "# Proxy\n\n```\n" + "proxy option\n" * 500 + "```\n\n[a]: https://a.org\n[b]: https://b.org\n"
    content = compact({"a.md": page}).data("get_doc_context", topic="proxy option")["content"]
    assert "do not fit" in content and "https" not in content


def test_a_definitions_line_is_not_labelled_with_what_it_spells(compact):
    go = "package a\n\ntype T struct{}\n\nfunc (t *T) Run() { step() }\n"
    go += "\nfunc step() { last() }\n\nfunc last() {}\n"
    assert compact({"a.go": go}).data("find_symbol_usages", symbol="T.Run", kind="callee", depth=2) == {
        "kind": "callee",
        "usages": {
            "a.go": [
                "5: func (t *T) Run() { step() }  [definition]",
                "7: func step() { last() }",
                "9: func last() {}  [via step]",
            ]
        },
    }


def test_a_usage_is_not_labelled_with_the_type_that_names_its_file(compact):
    tools = compact({"Cart.java": "class Cart {\n  void add() {}\n  void fill() { add(); }\n}\n"})
    found = tools.data("find_symbol_usages", symbol="Cart.add")["usages"]["Cart.java"]
    assert found[1] == "3: void fill() { add(); }  [call in fill]"
