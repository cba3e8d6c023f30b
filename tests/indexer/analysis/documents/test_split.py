import random
import time

import pytest
from markdown_it import MarkdownIt

from indexer.analysis.documents.split import split_document
from indexer.analysis.model import Document, Section


def outline(path, text):
    return [(s.level, s.headings[-1], s.line) for s in split_document(path, text).sections if s.level]


def test_markdown_sections_have_paths_and_line_ranges():
    text = "\nIntro\n\n# Guide\n\nText\n\n\nSet up\n------\n```sh\n# comment\n```\n\n#### Deep\n## Use\n\n"
    assert split_document("a.md", text) == Document(
        "Guide",
        [
            Section((), 0, 2, 2, 2),
            Section(("Guide",), 1, 4, 5, 6),
            Section(("Guide", "Set up"), 2, 9, 11, 13),
            Section(("Guide", "Set up", "Deep"), 4, 15, 16, 15),
            Section(("Guide", "Use"), 2, 16, 17, 16),
        ],
    )


@pytest.mark.parametrize("path", ["a.md", "a.mdx", "a.rst", "a.adoc", "README"])
@pytest.mark.parametrize("text", ["", "\n \n"])
def test_empty_document_has_no_sections(path, text):
    assert split_document(path, text) == Document("", [])


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("**Bold** `a_b` [link](/x) ~~old~~ &amp; more", "Bold a_b link old & more"),
        ('Step 1\\. Set\\-up<a name="step"></a>', "Step 1. Set-up"),
        ('<a id="x"></a> Install {#install}', "Install"),
        ("Install { #install .wide }", "Install"),
        ("Install \\{#install}", "Install"),
        ("GET /users/{id}", "GET /users/{id}"),
        ("List<T> and <b>bold</b>", "List<T> and bold"),
        ("Tool [![build](b.svg)](/ci)", "Tool"),
        ("![Tool](logo.svg)", "Tool"),
    ],
)
def test_markdown_heading_is_plain_text(written, plain):
    assert split_document("a.md", f"# {written}\n").title == plain


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: It's here # note\n---",
        "---\n# comment\nseo:\n  title: No\ntitle: 'It''s here'\n...",
        '---\ntitle: "It\\u0027s here"\n---',
        "---\ntitle: >-\n  It's\n  here\ntags: [a]\n---",
        '+++\ntitle = "It\'s here"\n+++',
    ],
)
def test_front_matter_gives_the_title_and_no_section(front):
    document = split_document("a.md", f"{front}\n# First\n")
    assert document.title == "It's here"
    assert [(s.headings, s.line) for s in document.sections] == [(("First",), front.count("\n") + 2)]


def test_rule_and_underline_are_not_front_matter():
    assert outline("a.md", "---\nWords\n---\n") == [(2, "Words", 2)]


def test_table_row_above_a_rule_is_no_heading():
    assert outline("a.md", "| a |\n|---|\n| b |\n---\n") == []


def test_no_break_space_may_follow_the_hashes():
    assert outline("a.md", "##\xa0One\xa0two\n") == [(2, "One two", 1)]


def test_only_lf_ends_a_line():
    assert outline("a.md", "a\rb\fc\u2028d\n\n# One\n") == [(1, "One", 3)]


def test_mdx_headings_are_found_inside_tags_but_not_inside_code():
    text = (
        "import Tabs from './tabs'\nexport const x = `\n\n# no\n`\n\n# Page\n\n"
        "<Tabs>\n    ## Inner <Badge text='new' />\n</Tabs>\n\n{/*\n# no\n*/}\n"
    )
    assert [(s.headings, s.line) for s in split_document("a.mdx", text).sections] == [
        (("Page",), 7),
        (("Page", "Inner"), 10),
    ]


def test_markdown_shortcuts_agree_with_a_full_parse():
    parser = MarkdownIt("commonmark").enable("table")
    pieces = [
        "",
        "",
        "",
        " ",
        "text",
        "# h",
        "===",
        "---",
        "-",
        "```",
        "~~~",
        "<div>",
        "<!--",
        "x -->",
        "a | b",
        "-|-",
        "[a]: b",
        "<pre>",
        "x </pre>",
    ]
    prefixes = ["", "", "", "", "  ", "    ", "\t", "> ", "- ", "1. "]
    rng = random.Random(1)
    for _ in range(1000):
        text = "start\n" + "".join(rng.choice(prefixes) + rng.choice(pieces) + "\n" for _ in range(12))
        expected = [(int(t.tag[1]), t.map[0] + 1) for t in parser.parse(text) if t.type == "heading_open"]
        assert [(level, line) for level, _, line in outline("a.md", text)] == expected, text


def test_huge_markdown_keeps_its_headings():
    text = "# One\n" + "text\n\n" * 15_000 + "```\n# no\n```\nTwo\n---\n"
    assert outline("a.md", text) == [(1, "One", 1), (2, "Two", 30_005)]


RST = """\
.. SPDX-License-Identifier: MIT

=======
 Guide
=======

Example::

    Not a title
    -----------

.. _models:
.. _more:

Using ``Model``\\s with :class:`~db.Query` and *care*
====================================================

=== ===
a   b
=== ===

----

See :doc:`the intro </intro>`
~~~~~

Last
====
"""


@pytest.mark.parametrize("path", ["a.rst", "docs/a.txt", "README"])
def test_rst_levels_follow_first_appearance_and_labels_go_with_the_next_section(path):
    assert [
        (s.level, s.headings[-1], s.line, s.body_line, s.end_line) for s in split_document(path, RST).sections
    ] == [
        (1, "Guide", 3, 6, 10),
        (2, "Using Models with Query and care", 12, 17, 22),
        (3, "See the intro", 24, 26, 25),
        (2, "Last", 27, 29, 28),
    ]


def test_asciidoc_headings_skip_delimited_blocks():
    text = (
        "= Guide\n:product: Tool\n\n[[setup]]\n== Set up *{product}* with `a_b`\n\n"
        "[source]\n----\n\n== no\n----\n\nOlder form\n~~~~~~~~~~\n"
    )
    assert outline("a.adoc", text) == [(1, "Guide", 1), (2, "Set up Tool with a_b", 4), (3, "Older form", 13)]


def test_plain_text_is_split_at_numbered_and_capital_lines():
    text = "The tool\n\n1. Basics\n\n1. Open the lid.\n\n1.1 Details\n\n# reboot\n\nKNOWN BUGS\n\nNone.\n"
    assert split_document("docs/a.txt", text).title == "The tool"
    assert outline("docs/a.txt", text) == [(1, "1. Basics", 3), (2, "1.1 Details", 7), (1, "KNOWN BUGS", 11)]


def test_readme_without_extension_may_be_markdown():
    assert outline("README", "# Tool\n\n## Use\n\ntext\n") == [(1, "Tool", 1), (2, "Use", 3)]


@pytest.mark.parametrize("path", ["a.md", "a.mdx", "a.rst", "a.adoc", "README"])
def test_odd_files_take_no_quadratic_time(path):
    started = time.process_time()
    for text in (
        ">" * 100_000,
        "# " + "[" * 100_000,
        "`" * 100_000,
        "# a" + " " * 100_000 + "b",
        "> # a\nb\n" * 3000,
    ):
        split_document(path, text)
    assert time.process_time() - started < 3
