"""Each case is a small project. `=== path` starts a file, and a line may end in ` <- ` and symbols.

`Cart.total` says that the line is a resolved usage of that symbol, and `Cart.total?` a possible one. No other
line of code may be listed for a symbol that is named anywhere. `Base<` marks an implementation.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from indexer.live.analysing import Analyst
from tests.support import write

CASES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def read_case(case):
    files, expected = {}, defaultdict(set)
    for path, text in re.findall(r"(?ms)^=== ([^\n]+)\n(.*?)(?=^=== |\Z)", case.read_text("utf-8")):
        lines = [line.partition(" <- ") for line in text.split("\n")]
        files[path] = "\n".join(code.rstrip() for code, _, _ in lines)
        for number, (_, _, marks) in enumerate(lines, 1):
            for mark in marks.split():
                symbol, kind = mark.rstrip("?<"), "implementation" if "<" in mark else None
                expected[symbol, kind].add((path, number, "possible" if "?" in mark else "resolved"))
    return files, expected


def listed(tools, symbol, kind, **options):
    found = tools.pages("find_symbol_usages", "usages", symbol=symbol, kind=kind, **options)
    code = (each for each in found if each["kind"] not in ("comment", "string", "text"))
    return [(each["file"], each["line"], each["certainty"]) for each in code]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_exactly_the_marked_lines_are_usages(case, root, local):
    files, expected = read_case(case)
    write(root, files)
    tools = local(root)
    tools.new_call().snapshot("code")
    found = {key: listed(tools, *key) for key in expected}
    assert {
        key: set(lines) ^ expected[key] for key, lines in found.items() if set(lines) != expected[key]
    } == {}
    for key, lines in found.items():
        assert lines == sorted(lines, key=lambda line: line[2] == "possible")
        assert listed(tools, *key, max_results=2) == lines


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_so_they_are_with_windows_line_ends_and_before_the_symbols_are_indexed(
    case, root, local, monkeypatch
):
    files, expected = read_case(case)
    write(root, {path: ("\ufeff" + text.replace("\n", "\r\n")).encode() for path, text in files.items()})
    monkeypatch.setattr(Analyst, "add_chunks", lambda *_, **__: None)
    tools = local(root, watch=False)
    assert {key: set(listed(tools, *key)) for key in reversed(expected)} == expected
