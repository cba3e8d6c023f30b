import json
import subprocess

import pytest

from tests.support import write

TOTAL = ["shop/cart.py", "2:    def total(self):", "3:        return 1"]


@pytest.fixture(autouse=True)
def project(root):
    cart = "class Cart:\n    def total(self):\n        return 1\n"
    other = "def total():\n    pass\n\n\ndef shop():\n    pass\n"
    write(
        root,
        {"shop/cart.py": cart, "tests/sums.py": other, "Makefile": "all:\x1b\n", "e.txt": "", ".env": "K=1"},
    )


@pytest.mark.parametrize(
    ("what", "printed"),
    [
        ("Cart.total", TOTAL),
        ("Cart::total", TOTAL),
        ("total", TOTAL),
        ("shop/cart.py::total", TOTAL),
        ("shop/cart.py:2-3", TOTAL),
        ("cart.py:3", TOTAL),
        ('File "/srv/app/shop/cart.py", line 3, in total', TOTAL),
        ("cart.py", ["shop/cart.py", "1:class Cart:", *TOTAL[1:]]),
        ("shop", ["tests/sums.py", "5:def shop():", "6:    pass"]),
        ("Makefile", ["Makefile", "1:all:\\x1b"]),
        ("e.txt", ["e.txt"]),
    ],
)
def test_a_name_a_path_or_a_frame_gives_its_numbered_lines(kartoteka, what, printed):
    result = kartoteka("show", what)
    assert (result.exit_code, result.stdout.splitlines()) == (0, printed)


@pytest.mark.parametrize(
    ("what", "status", "cause"),
    [
        ("Cart.totl", 1, "No definition of 'Cart.totl'"),
        ("absent", 1, "No definition"),
        ("absent.py", 2, "There is no file"),
        ("shop/cart.py:9", 2, "has 3 lines"),
        ("cart.py::absent", 2, "absent"),
        (".env", 2, "secret"),
        ("../out.py", 2, "outside the project"),
    ],
)
def test_what_is_not_there_is_explained(kartoteka, what, status, cause):
    result = kartoteka("show", what)
    assert (result.exit_code, result.stdout, cause in result.stderr) == (status, "", True), result.stderr


@pytest.mark.parametrize(
    ("file", "text", "name"),
    [
        ("a.sh", "my-task() { :; }", "my-task"),
        ("a.cpp", "struct A { ~A() {} };", "A::~A"),
        ("a.rb", "class A; def name=(v); end; end", "A#name="),
        ("a.go", "package a; func (f *Feed) Reset() {}", "(*Feed).Reset"),
    ],
)
def test_any_name_that_symbol_takes(kartoteka, root, file, text, name):
    write(root, {file: text + "\n"})
    assert kartoteka("show", name).stdout.splitlines() == [file, f"1:{text}"]


def test_a_long_definition_comes_whole_and_a_bare_line_with_its_neighbours(kartoteka, root):
    write(root, {"long.py": "def long():\n" + "    value = 1\n" * 6000, "notes.txt": "a\n" * 200})
    result = kartoteka("show", "long")
    assert (result.stdout.splitlines()[-1], result.stderr) == ("6001:    value = 1", "")
    assert kartoteka("show", "notes.txt:100").stdout.splitlines()[1::40] == ["80:a", "120:a"]


def test_the_current_folder_comes_first(kartoteka, root, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    assert "tests/sums.py:1" in kartoteka("show", "total").stderr
    monkeypatch.chdir(root / "tests")
    assert kartoteka("show", "total").stdout.startswith("sums.py\n")
    assert kartoteka("show", "Cart").stdout.startswith("../shop/cart.py\n")


def test_json_is_one_envelope(kartoteka):
    assert json.loads(kartoteka("show", "Cart.total", "--json").stdout)["data"]["start_line"] == 2
    assert json.loads(kartoteka("show", "absent", "--json").stdout)["error"]["code"] == "not_found"
