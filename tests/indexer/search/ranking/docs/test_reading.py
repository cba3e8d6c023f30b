import pytest

from indexer.analysis.documents.split import split_document
from indexer.search.ranking.docs.reading import find_section, page_end
from indexer.search.ranking.excerpts import excerpt

PAGE = "# Guide\n\n## Linux\n\n### Set up\n\na\n\n## macOS\n\n### Set up\n\nb\n\n## Ёлка & Co\n"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("Linux", (3, 7)),
        ("## linux", (3, 7)),
        ("#set-up", (5, 7)),
        ("macOS > Set up", (11, 13)),
        ("елка", (15, 15)),
        ("Guide", (1, 15)),
        ("Windows", None),
        ("#", None),
    ],
)
def test_a_section_is_found_by_heading_anchor_or_path(name, lines):
    assert find_section(split_document("a.md", PAGE), name) == lines


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("one\n\n```\na\n\nb\nc\nd\ne\n```\n", "one\n\n"),
        ("```\naaaa\nbbbb\ncccc\ndddd\n```\n", "```\naaaa\nbbbb\n"),
        ("x" * 40, "x" * 16),
        ("short\n", "short\n"),
    ],
)
def test_a_page_ends_before_a_block_else_after_a_line(text, page):
    assert text[: page_end("a.md", text, 16, len)] == page


def test_an_excerpt_holds_the_match_in_the_middle_of_a_huge_line():
    text = excerpt({"needl": 1.0}, "hay " * 40_000 + "the needle " + "hay " * 40_000)
    assert "the needle" in text and text[0] == text[-1] == "…" and len(text) <= 320
