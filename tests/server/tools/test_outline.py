from tests.support import write

FILES = {
    "cart.py": """class Cart:
    # What is owed.
    @property
    def total(self):
        return 1

    @total.setter
    def total(
        self, value
    ):
        pass

class Order:
    def total(self): pass
""",
    "guide.md": "# Guide\n\nIntro.\n\n## Install\n\nRun it.\n\n# Index\n",
    "init.pl": "sub go {}\n",
}


def test_a_file_lists_its_definitions_and_a_document_its_headings(root, local):
    write(root, FILES)
    tools = local(root)

    def outline(path):
        return [tuple(each.values()) for each in tools.data("get_file_outline", path=path)["symbols"]]

    assert outline("cart.py")[:3] == [
        ("Cart", "class", 1, 11, "class Cart"),
        ("Cart.total", "method", 4, 5, "def total(self)"),
        ("Cart.total", "method", 8, 11, "def total( self, value )"),
    ]
    assert outline("guide.md") == [
        ("Guide", "heading", 1, 7, "# Guide"),
        ("Install", "heading", 5, 7, "## Install"),
        ("Index", "heading", 9, 9, "# Index"),
    ]
    assert "no grammar" in tools.data("get_file_outline", path="init.pl")["hint"]
    assert tools.error("get_file_outline", path="missing")["code"] == "not_found"
    assert tools.error("get_file_outline", path="..")["code"] == "path_outside_project"


def test_a_long_outline_pages_even_within_a_line(root, local):
    write(root, {"a.js": "".join(f"function f{n}(){{}}" + "\n" * (n % 50 == 0) for n in range(300))})
    symbols = local(root).pages("get_file_outline", "symbols", path="a.js")
    assert [each["name"] for each in symbols] == [f"f{n}" for n in range(300)]


def test_a_folder_map_starts_with_what_is_used_most_and_fits_one_answer(root, local):
    rest = "".join(f"def unused_{n}(): pass\n" for n in range(200))
    write(root, {"lib/a.py": rest + "def rare(): pass\n", "lib/z.py": "class Popular: pass\n"})
    write(
        root,
        {"library.py": "def other(): rare(); Popular()\n", "tests/a.py": "def check(x: Popular): pass\n"},
    )
    tools = local(root)
    data = tools.data("get_file_outline", path="lib/")
    assert [(each["file"], each["name"]) for each in data["symbols"][:3]] == [
        ("lib/z.py", "Popular"),
        ("lib/a.py", "rare"),
        ("lib/a.py", "unused_0"),
    ]
    assert data["next_cursor"] is None
    assert "of 202 definitions" in data["hint"]
    assert tools.data("get_file_outline", path=".")["symbols"][0]["name"] == "Popular"
    assert tools.data("get_file_outline", path="tests")["symbols"][0]["name"] == "check"


def test_the_root_of_several_roots_is_mapped_too(tmp_path, local):
    write(tmp_path, {"one/a.py": "def first(): pass\n", "two/b.py": "def second(): first()\n"})
    tools = local(tmp_path / "one", tmp_path / "two")
    for path, files in {".": ["one/a.py", "two/b.py"], "two": ["two/b.py"]}.items():
        assert [each["file"] for each in tools.data("get_file_outline", path=path)["symbols"]] == files


def test_a_symbol_is_read_whole_with_its_comment_and_overloads(root, local):
    write(root, FILES)
    tools = local(root)
    data = tools.data("read_file_snippet", path="cart.py", symbol="total")
    assert (data["start_line"], data["end_line"]) == (2, 11)
    assert data["hint"] == "Also defined here: Order.total (line 14)."
    assert tools.data("read_file_snippet", path="cart.py", symbol="Order.total")["start_line"] == 14
    assert (
        tools.data("read_file_snippet", path="guide.md", symbol="install")["content"]
        == "## Install\n\nRun it."
    )
    assert "Nearest: total." in tools.error("read_file_snippet", path="cart.py", symbol="totl")["message"]
    assert "no grammar" in tools.error("read_file_snippet", path="init.pl", symbol="go")["message"]


def test_a_long_definition_is_continued_by_start_line(root, local):
    write(root, {"a.py": "def long():\n" + "    step_number_one()\n" * 500 + "after = 1\n"})
    tools = local(root)
    stop = tools.data("read_file_snippet", path="a.py", symbol="long")["end_line"]
    rest = tools.data("read_file_snippet", path="a.py", symbol="long", start_line=stop + 1)
    assert (rest["start_line"], rest["end_line"]) == (stop + 1, 501)
