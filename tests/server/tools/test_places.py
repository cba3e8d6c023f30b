"""A definition by its name alone, by a line, or by a frame from another machine."""

import json
from urllib.parse import quote

import pytest

from tests.support import write

CART = "import os\n\n\nclass Cart:\n  def total(self):\n    return 1\n\n  def empty(self):\n    pass\n"
JAVA = "package com.shop;\nclass Cart {\n class Item {\n  int total() {\n   return 1;\n  }\n }\n}\n"
SCRIPT = "const a = 1;\nexport function total() {\n  return a;\n}\n"
FILES = {
    "src/shop/cart.py": CART,
    "src/shop/pay.py": "def charge(cart):\n    return cart.total()\n",
    "old/cart.py": "def other():\n" + "    pass\n" * 9,
    "tests/test_pay.py": "def charge():\n    pass\n",
    "utils.py": "def near():\n    pass\n",
    "core/src/main/java/com/shop/Cart.java": JAVA,
    "core/src/main/java/com/other/Cart.java": JAVA,
    "app/(main)/[id]/cart.ts": SCRIPT,
    "internal/cart/cart.go": "package cart\n\nfunc (c *Cart) Total() int {\n\treturn 1\n}\n",
    "crates/shop/src/cart.rs": "struct Cart;\nimpl Cart {\n  fn total(&self) {\n    panic!()\n  }\n}\n",
}
PYTHON = ("src/shop/cart.py", 5, 6)
JVM = ("core/src/main/java/com/shop/Cart.java", 4, 6)
NODE = ("app/(main)/[id]/cart.ts", 2, 4)
GO = ("internal/cart/cart.go", 3, 5)
RUST = ("crates/shop/src/cart.rs", 3, 5)
TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/pay.py", line 2, in charge
    return cart.total()
  File "/srv/shop/cart.py", line 6, in total
    return 1
  File "/usr/lib/python3.11/site-packages/lib/utils.py", line 2, in far
ValueError: see utils.py:1
"""
FRAMES = {
    "src/shop/cart.py:6": PYTHON,
    "shop/cart.py:6:9": PYTHON,
    "shop/cart.py#L5": PYTHON,
    '  File "/venv/lib/python3.11/site-packages/shop/cart.py", line 6, in total': PYTHON,
    r'File "C:\Users\Анна Б\work\src\shop\cart.py", line 6': PYTHON,
    'File "/flat/cart.py", line 6, in total': PYTHON,
    "src/shop/cart.py:6: in total": PYTHON,
    TRACEBACK: PYTHON,
    TRACEBACK.replace("\n", "\r\n"): PYTHON,
    "\tat com.shop.Cart$Item.total(Cart.java:5)": JVM,
    "at app//com.shop.Cart$Item.lambda$total$0(Cart.java:5) ~[shop-1.0.jar:1.0]": JVM,
    "Error\n\tat java.base/java.util.List.of(List.java:9)\n\tat com.shop.Cart.<init>(Cart.java:5)": JVM,
    "    at Object.total (/srv/app/(main)/[id]/cart.ts:3:10)": NODE,
    "at async total (webpack-internal:///(rsc)/./app/(main)/[id]/cart.ts:3:10)": NODE,
    "total@http://localhost:5173/app/(main)/[id]/cart.ts?t=17:3:10": NODE,
    "at file:///srv/app/(main)/[id]/cart.ts:3:10": NODE,
    "app/(main)/[id]/cart.ts(3,10): error TS2322": NODE,
    "shop/cart.(*Cart).Total(0xc000010000)\n\t/home/ci/shop/internal/cart/cart.go:4 +0x1d": GO,
    "example.com/shop@v1.2.0/internal/cart/cart.go:4": GO,
    "thread 'main' panicked at src/cart.rs:4:9:": RUST,
    "   3: shop::cart::Cart::total\n             at ./src/cart.rs:4:9": RUST,
}


@pytest.fixture
def tools(root, local):
    write(root, FILES)
    return local(root)


def place(data):
    return data["file"], data["start_line"], data["end_line"]


def test_a_frame_gives_the_definition_around_its_line(tools):
    assert {frame: place(tools.data("read_file_snippet", path=frame)) for frame in FRAMES} == FRAMES
    assert place(tools.data("read_file_snippet", symbol="at com.shop.Cart.total(Cart.java:5)")) == JVM
    assert tools.data("read_file_snippet", path=TRACEBACK)["hint"] == "Called from src/shop/pay.py:2."


def test_a_frame_of_another_version_says_so(tools):
    data = tools.data("read_file_snippet", path='File "/srv/shop/cart.py", line 9, in total')
    assert data["start_line"] == 8 and "not in total, which is at line 5" in data["hint"]


def test_a_stranger_is_not_taken_for_its_namesake(tools):
    for path in [
        'File "/usr/lib/python3.11/site-packages/lib/utils.py", line 2, in near',
        "/elsewhere/cart.py:6",
        "/srv/src/shop/cart.py",
        "../src/shop/cart.py:6",
    ]:
        assert tools.error("read_file_snippet", path=path)["code"] == "path_outside_project", path
    assert (
        "No frame" in tools.error("read_file_snippet", path="at a (/x/a.js:1:1)\nat /x/b.js:2:1")["message"]
    )


def test_the_end_of_a_path_is_enough_if_one_file_has_it(tools):
    assert tools.data("read_file_snippet", path="pay.py")["file"] == "src/shop/pay.py"
    assert place(tools.data("read_file_snippet", path="shop/cart.py:1-2")) == ("src/shop/cart.py", 1, 2)
    assert tools.data("get_file_outline", path="shop/Cart.java")["file"] == JVM[0]
    assert place(tools.data("read_file_snippet", path="/srv/shop/cart.py:1-2")) == ("src/shop/cart.py", 1, 2)
    assert place(tools.data("read_file_snippet", path="cart.py", symbol="total")) == PYTHON
    assert place(tools.data("read_file_snippet", symbol="cart.py::Cart::total")) == PYTHON
    for path in ("cart.py", "cart.py:6"):
        assert "old/cart.py, src/shop/cart.py" in tools.error("read_file_snippet", path=path)["message"]
    assert not tools.data("index_status", path="pay.py")["path"]["indexed"]


def test_a_name_needs_no_path(tools):
    data = tools.data("read_file_snippet", symbol="charge")
    assert place(data) == ("src/shop/pay.py", 1, 2)
    assert data["hint"] == "Also defined at tests/test_pay.py:1 charge."
    assert place(tools.data("read_file_snippet", symbol="Cart.Total")) == GO
    assert place(tools.data("read_file_snippet", symbol="total", path="crates")) == RUST


@pytest.mark.parametrize(
    ("arguments", "lead"),
    [
        ({"symbol": "charg"}, "Nearest: charge"),
        ({"symbol": "Basket.empty"}, "src/shop/cart.py:8 Cart.empty"),
        ({"symbol": "os"}, "src/shop/cart.py:1"),
        ({}, "Give path, symbol or both"),
    ],
)
def test_an_unknown_name_leads_somewhere(tools, arguments, lead):
    assert lead in tools.error("read_file_snippet", **arguments)["message"]


def test_a_line_outside_any_definition_or_in_a_long_one_is_shown_with_its_neighbours(root, local):
    write(root, {"a.py": "def long():\n" + "    step(1234567890)\n" * 900, "a.txt": "text\n" * 90})
    tools = local(root, answers="compact")
    data = tools.data("read_file_snippet", path="a.py:500")
    assert (
        data["lines"]["a.py"][20].startswith("500: ")
        and "1-901, which is long and starts: def long():" in data["hint"]
    )
    assert tools.data("read_file_snippet", path="a.txt:50")["lines"]["a.txt"][::20] == [
        f"{line}: text" for line in (30, 50, 70)
    ]
    assert place(local(root).data("read_file_snippet", path="a.txt:50")) == ("a.txt", 50, 90)


def test_a_dependencys_frame_is_passed_over_though_its_path_ends_as_ours(tools):
    python = 'File "/srv/shop/pay.py", line 2, in charge\n'
    python += 'File "/v/site-packages/big/shop/cart.py", line 2, in total'
    assert tools.data("read_file_snippet", path=python)["file"] == "src/shop/pay.py"
    java = "at org.big.other.Cart.weigh(Cart.java:5)\nat com.shop.Cart.total(Cart.java:5)"
    assert place(tools.data("read_file_snippet", path=java)) == JVM
    ours = "at /srv/node_modules/{}/app/(main)/[id]/cart.ts:3:1"
    assert place(tools.data("read_file_snippet", path=ours.format("project"))) == NODE
    assert tools.error("read_file_snippet", path=ours.format("big"))


def test_frames_as_logs_and_other_machines_write_them(root, local):
    write(root, FILES | {"веб/корзина.js": SCRIPT})
    tools, cyrillic = local(root), ("веб/корзина.js", 2, 4)
    frames = {
        json.dumps(TRACEBACK): PYTHON,
        r"""File "C:\Users\O'Neil\src\shop\cart.py", line 6, in total""": PYTHON,
        'File "/srv/shop/cart.py", line 600, in total': PYTHON,
        "at total (C:\\Мои файлы\\корзина.js:3:1)\r\n": cyrillic,
        f"at file:///srv/{quote('веб/корзина.js')}:3:1": cyrillic,
    }
    assert {frame: place(tools.data("read_file_snippet", path=frame)) for frame in frames} == frames


def test_a_frame_in_a_renamed_file_leads_to_its_function(tools):
    error = tools.error("read_file_snippet", path='File "/srv/shop/basket.py", line 9, in empty')
    assert "empty is defined at src/shop/cart.py:8" in error["message"]
