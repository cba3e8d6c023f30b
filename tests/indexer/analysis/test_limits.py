"""Whatever a file holds, analysing it takes bounded memory, and what is left out is marked."""

import tracemalloc

import pytest

from indexer.analysis import limits
from indexer.analysis.analyse import analyse
from indexer.analysis.code import parsing, slices
from indexer.analysis.code.outline import outline
from indexer.store.chunks import Chunks, build_chunks


def repeated(form, count):
    return "".join(form.replace("N", str(number)) for number in range(count)).encode()


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.c", '/* Does N. */\nint fN(int a)\n{\n\treturn g(a, "N");\n}\n\n'),
        ("a.py", "class CN:\n    def m(self):\n        g()  # N\n\n        return 'é'\n\n\n"),
        ("a.js", "function fN(a){return g(a)}"),
    ],
)
def test_a_file_parsed_in_slices_has_the_same_outline(monkeypatch, path, form):
    text = repeated(form, 3000)
    whole = outline(path, text)
    monkeypatch.setattr(slices, "MOST_TOKENS", 15_000)
    assert len(list(slices.slices(text))) > 1
    assert len(whole.definitions) >= 3000
    assert outline(path, text) == whole


def test_a_table_of_megabytes_keeps_its_name_and_its_neighbours():
    text = b"int first(void) {}\nint table[] = {\n" + b"1,2,3,4,\n" * 300_000 + b"};\nint last(void) {}\n"
    found = [(each.name, each.line, each.end_line) for each in outline("a.c", text).definitions]
    assert found == [("first", 1, 1), ("table", 2, 300_003), ("last", 300_004, 300_004)]


@pytest.mark.parametrize(
    ("kind", "path", "filler"),
    [("code", "parser.c", b"\n"), ("code", "a.js", b"-"), ("docs", "big.md", b"-")],
)
def test_a_file_past_the_size_limit_takes_less_memory_than_its_text(kind, path, filler):
    text = b"walrus " + filler * (limits.PARSED_BYTES)
    tracemalloc.start()
    try:
        chunks = Chunks(build_chunks("", {0: analyse(kind, path, text)}, 1))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(text)
    assert (chunks.structures[0], chunks.oversized.tolist()) == (b"", [True])
    assert b"walrus" in [chunks.terms[number] for number in range(len(chunks.terms))]


@pytest.mark.parametrize("limit", ["PARSED_LINES", "LONGEST_LINE"])
def test_a_document_past_a_limit_is_ranked_whole_in_plain_passages(monkeypatch, limit):
    text = repeated("## Part N\n\nЗдесь слова. ", 500) + "ё".encode() * 4000 + b"\nwalrus"
    monkeypatch.setattr(limits, limit, 100)
    found = analyse("docs", "a.md", text)
    assert (found.structure, found.oversized) == (b"", True)
    assert b"".join(text[chunk.start : chunk.end] for chunk in found.chunks) == text
    assert (found.chunks[-1].end_line, found.chunks[-1].fields[3][-1]) == (1002, "walrus")


@pytest.mark.parametrize("limit", ["MOST_TERMS", "MOST_DISTINCT_TERMS"])
def test_ranking_stops_at_a_limit_on_terms_and_says_so(monkeypatch, limit):
    text = repeated("N\n", 5000)
    assert not analyse("docs", "a.md", text).oversized
    monkeypatch.setattr(limits, limit, 1000)
    found = analyse("docs", "a.md", text)
    assert found.oversized
    assert 0 < sum(len(chunk.fields[3]) for chunk in found.chunks) <= 1000


@pytest.mark.parametrize("limit", ["MOST_DEFINITIONS", "MOST_MENTIONS"])
def test_code_past_a_limit_is_ranked_as_text(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    found = analyse("code", "a.py", repeated("def fN(): walrus()\n", 11))
    assert (found.structure, found.oversized, found.symbols) == (b"", True, set())
    assert "walrus" in found.chunks[0].fields[3]


def test_running_out_of_time_is_raised_and_not_stored(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_SECONDS", 0)
    with pytest.raises(TimeoutError):
        analyse("code", "a.py", b"def f(): pass\n")
