import json

import pytest

from tests.support import write

FILES = {
    "cart.py": "class Cart:\n    def total(self):\n        return 0\n"
    "def pay(cart):\n    return cart.total()\n",
    "guide.md": "# Guide\n\n## Refunds\n\nRefunds take five days.\x1b[2J\n",
}


@pytest.fixture(autouse=True)
def project(root):
    write(root, FILES)


def test_symbol_prints_every_page(kartoteka, root):
    write(root, {"many.py": "total()\n" * 1200})
    lines = kartoteka("symbol", "total").stdout.splitlines()
    assert (len(lines), lines[-1]) == (1202, "many.py:1200: [call] total()")


def test_symbol_resolves_beyond_its_folder_and_says_where_possible_usages_start(kartoteka, root, monkeypatch):
    write(root, {"app/use.py": "from cart import Cart\nCart().total()\ndef f(x): x.total()\n"})
    write(root, {".git/HEAD": "ref: refs/heads/main\n"})
    monkeypatch.chdir(root / "app")
    result = kartoteka("symbol", "Cart.total")
    assert result.stdout == "use.py:2: [call] Cart().total()\nuse.py:3: [call in f] def f(x): x.total()\n"
    assert "From use.py:3 on" in result.stderr


def test_docs_prints_the_section_harmlessly_and_its_source(kartoteka):
    result = kartoteka("docs", "refunds")
    assert "Refunds take five days.\\x1b[2J" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("guide.md:3: ")


def test_find_takes_a_question_without_quotes(kartoteka):
    data = json.loads(kartoteka("find", "cart", "total", "-m1", "--json").stdout)["data"]
    assert [result["symbol"] for result in data["results"]] == ["Cart.total"]


@pytest.mark.parametrize("command", ["find", "docs", "symbol"])
def test_an_empty_answer_exits_1(kartoteka, command):
    result = kartoteka(command, "zeppelin")
    assert (result.exit_code, result.stdout) == (1, "")
    assert kartoteka(command, "zeppelin", "--json").exit_code == 1


def test_a_tools_error_exits_2(kartoteka):
    result = kartoteka("outline", "missing.py", "--json")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (2, "not_found")


def test_outline_prints_the_overview(kartoteka):
    assert kartoteka("outline", "--overview").stdout == "Languages\n  python  1\nDocs\n  guide.md  1\n"
    assert json.loads(kartoteka("outline", "--overview", "--json").stdout)["data"]["files"] == 2
    assert kartoteka("outline", "cart.py", "--overview").exit_code == 2
