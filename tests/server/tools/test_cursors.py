"""Whatever is edited between two pages, no unchanged result is skipped."""

import json
import random

import pytest

from tests.support import write

LINES = 100
TOOLS = {
    "search": ("search_in_files", "matches", {"query": "go", "max_results": 50}, "go({n})"),
    "multiline": (
        "search_in_files",
        "matches",
        {"query": "go", "max_results": 50, "multiline": True},
        "go({n})",
    ),
    "same lines": ("search_project_files", "matches", {"query": "go", "max_results": 50}, "go()"),
    "usages": ("find_symbol_usages", "usages", {"symbol": "go", "max_results": 50}, "go({n})"),
    "mentions": ("find_symbol_usages", "usages", {"symbol": "go", "max_results": 50}, "# go {n}"),
    "definitions": (
        "find_symbol_usages",
        "definitions",
        {"symbol": "go", "max_results": 50},
        "def go(a{n}): 0",
    ),
    "outline": ("get_file_outline", "symbols", {"path": "a.py"}, "def function_with_a_long_name_{n}(): 0"),
}
# Each takes the lines of the first page and the rest, and gives what stands before and after the rest.
EDITS = {
    "page deleted": lambda page: ([], []),
    "half of it deleted": lambda page: (page[: len(page) // 2], []),
    "page deleted, end changed": lambda page: ([], ["pass\n"]),
    "lines added above": lambda page: (["pass\n"] * 7 + page, []),
    "lines added below": lambda page: (page, ["pass\n"] * 7),
}


@pytest.mark.parametrize("kind", TOOLS)
def test_second_page_is_the_rest_of_an_edited_file(root, local, kind):
    name, field, arguments, form = TOOLS[kind]
    lines = [form.format(n=n) + "\n" for n in range(LINES)]
    write(root, {"a.py": "".join(lines)})
    tools = local(root)
    first = tools.data(name, **arguments)
    given = len(first[field])
    assert LINES // 2 <= given < LINES
    for label, edit in EDITS.items():
        above, below = edit(lines[:given])
        write(root, {"a.py": "".join(above + lines[given:] + below)})
        second = tools.data(name, **arguments, cursor=first["next_cursor"])
        expected = list(range(len(above) + 1, len(above) + LINES - given + 1))
        assert [each["line"] for each in second[field]] == expected, label


def test_edits_on_both_sides_repeat_nothing_while_the_place_can_be_found(root, local):
    lines = [f"go({n})\n" for n in range(6)]
    write(root, {"a.py": "".join(lines)})
    tools = local(root)
    cursor = tools.data("search_in_files", query="go", max_results=3)["next_cursor"]
    write(root, {"a.py": "".join(["import x\n", *lines, "end()\n"])})
    second = tools.data("search_in_files", query="go", cursor=cursor)
    assert [match["content"] for match in second["matches"]] == ["go(3)", "go(4)", "go(5)"]
    write(root, {"a.py": "".join(["import x\n", lines[0], *lines[3:], "end()\n"])})
    second = tools.data("search_in_files", query="go", cursor=cursor)
    assert (second["results_count"], "may come again" in second["hint"]) == (4, True)


def test_random_edits_skip_no_unchanged_match(root, local):
    rng, tools = random.Random(1), local(root)
    for _ in range(40):
        lines = [f"go({n})\n" for n in range(12)]
        write(root, {"a.py": "".join(lines)})
        given = rng.randint(1, 11)
        cursor = tools.data("search_in_files", query="go", max_results=given)["next_cursor"]
        unread = {line.strip() for line in lines[given:]}
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(lines))
            lines[at : at + rng.randint(0, 4)] = ["x\n"] * rng.randint(0, 3)
        write(root, {"a.py": "".join(lines)})
        second = tools.data("search_in_files", query="go", cursor=cursor)["matches"]
        assert {match["content"] for match in second} >= unread & set(map(str.strip, lines))


def test_definitions_deleted_from_the_cursors_own_line_hide_no_others(root, local):
    functions = [f"function f{n}(){{}}" for n in range(120)]
    write(root, {"a.js": "".join(functions)})
    tools = local(root)
    first = tools.data("get_file_outline", path="a.js")
    given = len(first["symbols"])
    write(root, {"a.js": "".join(functions[given:])})
    second = tools.data("get_file_outline", path="a.js", cursor=first["next_cursor"])
    assert [each["name"] for each in second["symbols"]] == [f"f{n}" for n in range(given, 120)]


def library(root, names, text="# Page\n"):
    rows = [{"id": name, "title": name, "url": "/", "file": f"{name}.md", "public": True} for name in names]
    write(root, {"corpus/manifest.json": json.dumps(rows)} | {f"corpus/{name}.md": text for name in names})


def test_documents_go_on_when_the_rows_around_the_cursor_are_deleted(root, local):
    library(root, "abcdef")
    tools = local(root, role="editor")
    cursor = tools.data("list_documents", max_results=2)["next_cursor"]
    library(root, "def")
    assert [each["id"] for each in tools.data("list_documents", cursor=cursor)["documents"]] == list("def")


def test_a_document_goes_on_when_its_first_page_is_deleted(root, local):
    text = "".join(
        f"Every paragraph begins with the same words, and this is number {n}.\n\n" for n in range(150)
    )
    library(root, "a", text)
    tools = local(root, role="editor")
    first = tools.data("read_document", id="a")
    library(root, "a", rest := text.removeprefix(first["content"]))
    assert tools.data("read_document", id="a", cursor=first["next_cursor"])["content"] == rest
