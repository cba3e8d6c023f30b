import pytest

from indexer.analysis.documents import parts
from indexer.analysis.documents.parts import analyse_document, unpack_document


def analysed(text, path="docs/page.md", parse=True):
    return analyse_document(path, text.encode(), parse=parse)


def test_a_part_has_its_heading_in_its_lines_and_not_in_its_bytes():
    text = "---\ntitle: Guide\n---\n# Café\n\nOne\n\n## Two\nthree"
    analysis = analysed(text)
    assert [(p.line, p.end_line, p.label, text.encode()[p.start : p.end]) for p in analysis.parts] == [
        (4, 6, "Guide\nCafé", b"\nOne\n"),
        (8, 9, "Guide\nCafé\nTwo", b"three"),
    ]
    assert unpack_document(analysis.structure).sections[1].headings == ("Café", "Two")


def test_only_the_first_part_has_the_path():
    first, second = analysed("# Cats\n\na\n\n## Food\n\nb\n", "pets/care/index.md").parts
    assert first.fields == (["cat"], ["cat"], ["care", "index", "/pet", "/care"], ["a"])
    assert second.fields == (["food"], ["cat"], [], ["b"])


def test_link_targets_are_not_words_and_escapes_split_no_identifier():
    (part,) = analysed("See [max\\_size](other-page.md)\n").parts
    assert part.fields[3] == ["see", "maxsiz", "max", "size"]


def test_a_long_section_is_cut_between_blocks_and_loses_nothing():
    body = "".join(f"\n{'word ' * 100}\n" for _ in range(12))
    found = analysed(f"# Long\n{body}").parts
    assert [bool(part.tag & parts.OPENS_SECTION) for part in found] == [True, False, False, False]
    assert not any(part.tag & parts.INSIDE_BLOCK for part in found)
    assert "".join(f"# Long\n{body}"[part.start : part.end] for part in found) == body


def test_a_cut_in_a_long_table_is_marked():
    found = analysed("# T\n\n" + "| a | b |\n" * 400).parts
    assert [bool(part.tag & parts.INSIDE_BLOCK) for part in found] == [False, True, True]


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
    assert bool(analysed("Some text.\n", path).parts[0].tag & parts.HISTORY) == history


@pytest.mark.parametrize("text", ["a\nb", "a\nb\n"])
def test_an_unparsed_file_is_one_section(text):
    assert [(part.line, part.end_line) for part in analysed(text, parse=False).parts] == [(1, 2)]
