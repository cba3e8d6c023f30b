"""Terms that are found for a whole batch are those of each text by itself."""

import random

import pytest

from indexer.analysis.analyse import analyse
from indexer.analysis.code.vocabulary import body_terms
from indexer.store.chunks import build_chunks
from indexer.text.terms import terms, whole_terms

PARTS = [
    *"_-.—(\n\0      ",
    "a",
    "b",
    "ab",
    "abcdefg",
    "abcdefgh",
    "Cart",
    "HTTP",
    "404",
    "3.11",
    "é",
    "ключ",
    "索引",
]


@pytest.mark.parametrize(("kind", "path"), [("code", "a.pl"), ("docs", "a.txt")])
def test_a_batch_stores_the_same_as_lists_of_terms(kind, path):
    seeded = random.Random(0)
    texts = ["".join(seeded.choices(PARTS, k=size)).encode() for size in (0, 1, 9, 30_000, 500)]
    texts.append(b"abcdefgh1abcdefgh abcdefgh2abcdefgh aaaaaaaaa aaaaaaaaaa")
    found = dict(enumerate(analyse(kind, path, text) for text in texts))
    listed = {
        n: each._replace(chunks=[own._replace(fields=tuple(map(list, own.fields))) for own in each.chunks])
        for n, each in found.items()
    }
    assert build_chunks("", found, len(texts)) == build_chunks("", listed, len(texts))


def test_a_passage_has_the_terms_of_its_text():
    text = "".join(random.Random(1).choices(PARTS, k=300)).replace("\n", " ")
    [chunk] = analyse("docs", "a.txt", text.encode()).chunks
    assert sorted(chunk.fields[3]) == sorted(terms(text) + whole_terms(text))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("X-Forwarded-For", {"forward", "xforwardedfor"}),
        ("sha256(utf-8)", {"sha", "sha256", "utf", "utf8"}),
        ("HTTP_404 or 1404", {"http", "404"}),
        ("v3.11.2 100.25", {"3.11.2", "3.11", "100"}),
        ("2024-ab-cd p->next", {"ab", "cd", "next"}),
    ],
)
def test_compounds_in_code_also_count_whole(code, expected):
    assert set(body_terms(code.encode())) == expected
