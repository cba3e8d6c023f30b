import json
import os
import sys
import unicodedata

import pytest

from tests.support import write


def size(envelope):
    return len(json.dumps(envelope, ensure_ascii=False, separators=(",", ":")))


@pytest.mark.parametrize(
    ("query", "lines"),
    [("step 1", [1]), ("x", [2]), ("is not", [2]), ("a:b", [3]), ("load(", [4]), ("q" * 300, [5])],
)
def test_literals_are_found_whatever_they_hold(root, local, query, lines):
    write(root, {"a.txt": "step 1\nif x is not y\na:b\nload(f)\n" + "q" * 300})
    assert [
        match["line"] for match in local(root).data("search_project_files", query=query)["matches"]
    ] == lines


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        (r"\bмир\b", [1]),
        (r"(?i)МИР", [1, 2]),
        (r"^\w+$", [2, 4, 5, 6]),
        ("[[:upper:]]{2}", [3]),
        ("^[[:^ascii:]]+$", [2]),
        (r"\p{Cyrillic}{5}", [1, 2]),
        (r"(?<=B)\{e\}", [3]),
        ("B{e}", [3]),
        (r"\x{43c}ир", [1, 2]),
        ("(?i)istanbul", [5]),
        ("(?i)İstanbul", [4]),
        ("(?i)kelvin", [6]),
        ("a(?i)N", [4, 5]),
        (r"(?P<c>[A-Z])(?!(?P=c))\{", [3]),
    ],
)
def test_regex_dialect(root, local, pattern, lines):
    write(root, {"a.txt": "привет мир\nмирный\nAB{e}\nİstanbul\nIstanbul\n\u212aelvin\n"})
    assert [line for _, line in local(root).grep(pattern)] == lines


@pytest.mark.parametrize(
    "pattern",
    [
        "load(",
        "a)",
        "[a",
        "*a",
        "a**",
        "a\\",
        r"\q",
        "[z-a]",
        r"\p{Nope}",
        r"\2",
        "(?R)",
        "(" * 200,
        "(a{999}){999}",
        "(" * 40 + "a" + ")+" * 40,
        "a{" + "9" * 5000 + "}",
    ],
)
def test_invalid_regex_points_to_literal_search(root, local, pattern):
    error = local(root).error("search_in_files", query=pattern)
    assert error["code"] == "invalid_regex"
    assert "search_project_files" in error["message"]


def test_line_ends_are_an_editors(root, local):
    write(root, {"crlf.txt": b"one\r\ntwo\r\n", "cr.txt": b"one\rtwo\r", "ff.txt": "o\x0cn\u2028e\ntwo\n"})
    matches = local(root).data("search_in_files", query="^two$")["matches"]
    assert matches == [
        {"file": name, "line": 2, "content": "two"} for name in ("cr.txt", "crlf.txt", "ff.txt")
    ]


def test_one_name_is_found_in_every_encoding(root, local):
    line = "name = 'José Müller'\n"
    write(root, {f"{name}.txt": line.encode(name) for name in ("utf-8", "utf-16", "utf-32", "latin-1")})
    write(root, {"nfd.txt": unicodedata.normalize("NFD", line)})
    tools = local(root)
    for query in ("José Müller", unicodedata.normalize("NFD", "José")):
        assert [m["content"] for m in tools.data("search_project_files", query=query)["matches"]] == [
            line.strip()
        ] * 5


def test_exponential_pattern_is_answered_or_times_out(root, local):
    write(root, {"a.txt": "a" * 40 + "!\n"})
    tools = local(root)
    assert tools.grep("(a+)+$") == []
    envelope = tools.call("search_in_files", query=r"(?<!b)(a|aa|a)+(?<=a)(?!!)(?!a)")
    assert envelope["error"]["code"] == "timeout"
    assert tools.grep("a!") == [("a.txt", 1)]


def test_long_line_is_cut_around_its_match(root, local):
    write(root, {"min.js": "я" * 150_000 + "NEEDLE" + "x" * 150_000})
    for tool in ("search_in_files", "search_project_files"):
        [match] = local(root).data(tool, query="NEEDLE")["matches"]
        assert match["content"] == "…" + "я" * 196 + "NEEDLE" + "x" * 196 + "…"


@pytest.mark.parametrize(("asked", "limit"), [(50, 8000), (1000, 40_000)])
@pytest.mark.parametrize("context", [0, 3, 100])
def test_a_page_is_bounded(root, local, asked, limit, context):
    write(root, {"a.txt": ('word "слово" ' * 25 + "\n") * 20_000})
    envelope = local(root).call("search_in_files", query="word", context=context, max_results=asked)
    assert limit / 2 < size(envelope) < limit
    assert envelope["data"]["next_cursor"]


def test_context_lines(root, local):
    write(root, {"a.txt": "1\n2\n3\n4\n"})
    [match] = local(root).data("search_in_files", query="2", context=2)["matches"]
    assert (match["before"], match["after"]) == (["1"], ["3", "4"])


def test_source_comes_before_tests_and_vendored_code(root, local):
    write(root, dict.fromkeys(["vendor/a.py", "tests/a.py", "z.py", "b/a_test.go", "b/a.py"], "word"))
    found = local(root).data("search_in_files", query="word", output="files")["files"]
    assert found == ["b/a.py", "z.py", "b/a_test.go", "tests/a.py", "vendor/a.py"]


def test_cursor_survives_edits_and_restarts(root, local):
    write(root, {f"{name}.txt": "word\nword\n" for name in "bcd"})
    first = local(root).data("search_in_files", query="word", max_results=3)
    write(root, {"a.txt": "word\n"})
    (root / "b.txt").unlink()
    rest = local(root).data("search_in_files", query="word", cursor=first["next_cursor"])
    assert [(m["file"], m["line"]) for m in rest["matches"]] == [("c.txt", 2), ("d.txt", 1), ("d.txt", 2)]


def test_cursor_of_another_query_is_refused(root, local):
    write(root, {"a.txt": "word\nword\n"})
    tools = local(root)
    cursor = tools.data("search_in_files", query="word", max_results=1)["next_cursor"]
    for arguments in ({"query": "wor", "cursor": cursor}, {"query": "word", "cursor": "nonsense"}):
        assert tools.error("search_in_files", **arguments)["code"] == "invalid_argument"


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("search_in_files", {"query": "WORD"}, "2 matches ignoring case"),
        ("search_in_files", {"query": "word", "file_glob": "*.rs"}, "The glob matches no file"),
        ("search_in_files", {"query": "word", "file_glob": "*.md"}, "2 matches outside the glob"),
        ("search_in_files", {"query": "wor", "whole_word": True}, "inside longer words"),
        ("search_in_files", {"query": "f(x)"}, "1 match as literal text"),
        ("search_project_files", {"query": "word|other"}, "as a regex"),
        ("search_project_files", {"query": "word\nword"}, "multiline"),
        ("search_in_files", {"query": "buried"}, "--max-file-size"),
        ("search_in_files", {"query": "o", "max_results": 1}, "1 more file"),
    ],
)
def test_hint_says_what_to_try(root, local, tool, arguments, hint):
    write(root, {"a.py": "word\nword f(x)\n", "b.md": "other", "big.txt": "buried " * 1000})
    assert hint in local(root, max_file_size="1KB").data(tool, **arguments)["hint"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [({}, "query is required"), ({"query": ""}, "query"), ({"pattern": "a"}, "no argument pattern")]
    + [({"query": "a", "max_results": n}, "max_results") for n in (0, 1001, "many")]
    + [
        ({"query": "a", "output": "all"}, "'lines', 'files' or 'count'"),
        ({"query": "a", "file_glob": "{a"}, "{a"),
    ],
)
def test_bad_argument_is_named(root, local, arguments, remedy):
    error = local(root).error("search_in_files", **arguments)
    assert error["code"] == "invalid_argument"
    assert remedy in error["message"]


def test_slips_of_models_are_understood(root, local):
    write(root, {"a.py": "404\n404", "b.md": "404", "c.txt": "404"})
    slips = {
        "query": 404,
        "max_results": "3",
        "file_glob": ["*.py", "*.md"],
        "cursor": "",
        "ignore_case": "true",
    }
    assert local(root).data("search_in_files", **slips, context=None)["results_count"] == 3


@pytest.mark.parametrize("extension", [".py", "py", "*.PY"])
def test_files_are_listed_by_extension(root, local, extension):
    write(root, dict.fromkeys(["a.py", "b/c.PY", "d.pyc", "happy"], "x"))
    assert local(root).pages("list_project_files", "files", extension=extension, max_results=1) == [
        "a.py",
        "b/c.PY",
    ]


def test_every_returned_path_can_be_read(tmp_path, local):
    root = tmp_path / "資料 é"
    names = ["my file.md", "my-file.md", "my_file.md", "да/нет.md", "100%41.md"]
    if sys.platform == "linux":
        names += [os.fsdecode("отчёт.md".encode("cp1251")), "line\nbreak.md", "back\\slash.md"]
    write(root, {name: f"word {number}" for number, name in enumerate(names)})
    tools = local(root)
    matches = tools.pages("search_in_files", "matches", query="word", max_results=1)
    assert len(matches) == len(names)
    for match in matches:
        assert tools.data("read_file_snippet", path=match["file"])["content"] == match["content"]


def test_long_texts_without_a_match_do_not_time_out(root, local):
    write(root, {"min.js": "© " + "word error() " * 8000, "a.py": "f(self)\n" + "call(argument)\n" * 4000})
    tools = local(root)
    assert tools.grep(r"\w+.*error\(\w") == []
    assert tools.grep(r"(?s)\w+\(.*?(TODO|self)", multiline=True) == [("a.py", 1)]
    assert tools.grep("(" * 12 + "©|b" + ")+|b" * 12) == [("min.js", 1)]
