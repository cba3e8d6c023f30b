"""Texts on which a plain use of a regex engine would take minutes or gigabytes."""

import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.exact import haystack, threads
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from kartoteka.stamps import has_settled
from tests.support import wait_until, write

MINIFIED = "function f(){users=1};" * 4000
BACKTRACKING = r"(?<!b)(a|aa|a)+(?<=a)(?!!)(?!a)"
BAD_LINE = "a" * 40 + "!\n"


def totals(tools, query, **options):
    data = tools.data("search_in_files", query=query, output="count", **options)
    return data["total_lines"], data["total_files"]


@pytest.mark.parametrize("sign", ["©", "😀", "𠀀"])
@pytest.mark.parametrize(
    "pattern",
    [
        r"\bfunction\b.*\buser\b",
        r"(?i)\bFUNCTION\b.*\bUSER\b",
        r"(?a)\bfunction\b.*\buser\b",
        r"\b{start}function\b{end}.*\b{start}user\b{end}",
        r"\b\w+\b(?!x).*\buser\b",
    ],
)
def test_word_boundaries_in_a_minified_line(root, local, sign, pattern):
    write(root, {"a.js": f"{sign} {MINIFIED}", "b.js": "function f(user)", "c.js": f"{sign} {MINIFIED}user"})
    tools = local(root)
    assert tools.grep(pattern) == [("b.js", 1), ("c.js", 1)]
    assert totals(tools, pattern) == (2, 2)
    assert "incomplete" not in tools.data("search_in_files", query=pattern)


def test_nested_repeats_on_many_lines_beyond_ascii(root, local):
    write(root, {"a.txt": ("слово " * 30 + "endless\n") * 300 + "слово end\n"})
    assert local(root).grep(r"^(\w|\w\w|\s)+\bend\b") == [("a.txt", 301)]


def test_pattern_that_tells_many_letters_apart(root, local):
    word = "".join(map(chr, range(0x4E00, 0x4E80)))
    write(root, {"a.txt": f"{word}x {'.' * 600}\n{word} x{'.' * 600}\n"})
    for multiline in (False, True):
        assert local(root).grep(rf"\b{word}\b\sx", multiline=multiline) == [("a.txt", 2)]


@pytest.mark.parametrize("name", ["f", "ф"])
@pytest.mark.parametrize(
    "pattern", [r"(?s)def \w+\(.*?return", r"\bdef\b[\s\S]+?\breturn\b", r"(?s)def (?:(?!return).)*return"]
)
def test_lazy_repeat_across_lines_reads_a_file_once(root, local, name, pattern):
    write(root, {"a.py": f"def {name}():\n    return 1\n# {'-' * 150}\n" * 15_000})
    assert totals(local(root), pattern, multiline=True) == (30_000, 1)


@pytest.mark.parametrize("multiline", [False, True])
def test_slow_lines_are_named_and_cost_no_other(root, local, monkeypatch, multiline):
    monkeypatch.setattr(haystack, "_LAST_TRY_SECONDS", 0.1)
    write(root, {"a.txt": f"b\n{BAD_LINE}a\n{BAD_LINE}", "z.txt": "a\n"})
    tools = local(root)
    assert tools.grep(BACKTRACKING, multiline=multiline) == [("a.txt", 3), ("z.txt", 1)]
    for output in ("lines", "files", "count"):
        data = tools.data("search_in_files", query=BACKTRACKING, multiline=multiline, output=output)
        assert data["results_count"] == 2
        assert ("a.txt:2." if output == "files" else "a.txt:2, a.txt:4.") in data["incomplete"]


def test_many_slow_lines_share_one_allowance(root, local):
    write(root, {"a.txt": BAD_LINE * 20, "z.txt": "a\n"})
    assert local(root).grep(BACKTRACKING) == [("z.txt", 1)]


@pytest.mark.parametrize("output", ["lines", "count"])
def test_slow_line_is_no_empty_answer(root, local, monkeypatch, output):
    monkeypatch.setattr(haystack, "_LAST_TRY_SECONDS", 0.1)
    write(root, {"a.txt": "b\n" + BAD_LINE})
    error = local(root).error("search_in_files", query=BACKTRACKING, output=output)
    assert error["code"] == "timeout"
    assert "a.txt:2" in error["message"]


def test_huge_line_that_slows_re2_is_given_up(root, local):
    line = random.Random(0).randbytes(16_000_000).translate(b"ab" * 128)
    write(root, {"a.txt": line, "z.txt": "a" * 191 + "c\n"})
    data = local(root).data("search_in_files", query="a[ab]{190}[cd]", output="files")
    assert data["files"] == ["z.txt"]
    assert "a.txt:1" in data["incomplete"]


@pytest.mark.parametrize(
    ("query", "options"),
    [("a", {}), ("aaa", {"whole_word": True}), (r"\ba+\b", {}), (r"a\s?", {"multiline": True})],
)
def test_millions_of_matches_on_a_line_take_little_memory(root, local, query, options):
    write(root, {"a.txt": "😀" + "a" * 6_000_000 + " aaa\n"})
    wait_until(lambda: has_settled((root / "a.txt").stat()))  # or it may be read again
    tools = local(root)
    tools.wait_ready()
    tools.project.save()
    tracemalloc.start()
    try:
        assert totals(tools, query, **options) == (1, 1)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


def test_search_goes_on_when_no_thread_can_start(root, local, monkeypatch):
    write(root, {"a.txt": ("word " * 20 + "\n") * 30_000 + "123\n"})
    tools = local(root)
    tools.wait_ready()
    start = threading.Thread.start

    def refuse(thread):
        if thread.name.startswith("scan"):
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threads, "_pool", ThreadPoolExecutor(2, "scan"))
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert tools.grep(r"\d{3}") == [("a.txt", 30_001)]
    assert totals(tools, r"\w+") == (30_001, 1)


def test_cancelled_count_frees_the_scan_threads(root, local, monkeypatch):
    write(root, {"a.txt": BAD_LINE * 100_000})
    search = Search(local(root).new_call().snapshot(), Matcher(Query(BACKTRACKING), Deadline()))
    monkeypatch.setattr(haystack, "_LAST_TRY_SECONDS", 0.1)
    monkeypatch.setattr(threads, "_pool", pool := ThreadPoolExecutor(2))
    with ThreadPoolExecutor(1) as caller:
        counting = caller.submit(count, search)
        wait_until(lambda: search.unsearched)
        search.matcher.deadline.cancel()
        with pytest.raises(KartotekaError, match="cancelled"):
            counting.result()
    pool.shutdown()
    assert len(search.unsearched) < 1000
