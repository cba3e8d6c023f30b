import pytest

from indexer.analysis.documents import chunks
from indexer.analysis.documents.chunks import analyse_document, unpack_document


def analysed(text, path="docs/page.md", parse=True):
    return analyse_document(path, text.encode(), parse=parse)


def test_a_chunk_has_its_heading_in_its_lines_and_not_in_its_bytes():
    text = "---\ntitle: Guide\n---\n# Café\n\nOne\n\n## Two\nthree"
    analysis = analysed(text)
    assert [(p.line, p.end_line, p.label, text.encode()[p.start : p.end]) for p in analysis.chunks] == [
        (4, 6, "Guide\nCafé", b"\nOne\n"),
        (8, 9, "Guide\nCafé\nTwo", b"three"),
    ]
    assert unpack_document(analysis.structure).sections[1].headings == ("Café", "Two")


def test_only_the_first_chunk_has_the_path():
    first, second = analysed("# Cats\n\na\n\n## Food\n\nb\n", "pets/care/index.md").chunks
    assert first.fields == (["cat"], ["cat"], ["care", "index", "/pet", "/care"], ["a"])
    assert second.fields == (["food"], ["cat"], [], ["b"])


def test_link_targets_are_not_words_and_escapes_split_no_identifier():
    (chunk,) = analysed("See [max\\_size](other-page.md)\n").chunks
    assert chunk.fields[3] == ["see", "maxsiz", "max", "size"]


def test_a_long_section_is_cut_between_blocks_and_loses_nothing():
    body = "".join(f"\n{'word ' * 100}\n" for _ in range(12))
    found = analysed(f"# Long\n{body}").chunks
    assert [bool(chunk.tag & chunks.OPENS_SECTION) for chunk in found] == [True, False, False, False]
    assert not any(chunk.tag & chunks.INSIDE_BLOCK for chunk in found)
    assert "".join(f"# Long\n{body}"[chunk.start : chunk.end] for chunk in found) == body


def test_a_cut_in_a_long_table_is_marked():
    found = analysed("# T\n\n" + "| a | b |\n" * 400).chunks
    assert [bool(chunk.tag & chunks.INSIDE_BLOCK) for chunk in found] == [False, True, True]


@pytest.mark.parametrize(
    ("path", "history"),
    [
        ("CHANGELOG.md", True),
        ("docs/releases/5.2.txt", True),
        ("HISTORY.rst", True),
        ("docs/api-release-notes.md", True),
        ("docs/release-process.md", False),
        ("docs/shell-history.md", False),
    ],
)
def test_release_notes_are_known_by_path(path, history):
    assert bool(analysed("Some text.\n", path).chunks[0].tag & chunks.HISTORY) == history


@pytest.mark.parametrize("text", ["a\nb", "a\nb\n"])
def test_an_unparsed_file_is_one_section(text):
    assert [(chunk.line, chunk.end_line) for chunk in analysed(text, parse=False).chunks] == [(1, 2)]
