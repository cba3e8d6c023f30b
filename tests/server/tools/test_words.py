"""What a word matches, and what a heading is under, in every ranked tool."""

import pytest

from tests.support import wait_until, write


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## Enable\n\nTurn it on.\n\n## Disable\n\nUnplug the walrus.\n"),
        ("a.md", "# Enable\n\nTurn it on.\n\n# Disable\n\nUnplug the walrus.\n"),
        ("a.mdx", "Intro.\n\n### Enable\n\nTurn it on.\n\n## Disable\n\nUnplug the walrus.\n"),
        ("a.rst", "Enable\n------\n\nTurn it on.\n\nDisable\n-------\n\nUnplug the walrus.\n"),
        ("a.adoc", "== Enable\n\nTurn it on.\n\n== Disable\n\nUnplug the walrus.\n"),
        ("a.txt", "ENABLE\n\nTurn it on.\n\nDISABLE\n\nUnplug the walrus.\n"),
    ],
)
def test_the_sections_of_a_page_without_a_title_are_siblings(root, local, name, text):
    write(root, {f"docs/{name}": text})
    tools = local(root)
    assert tools.data("get_doc_context", topic="unplug walrus")["content"].lower().startswith("## disable\n")
    assert [result["within"] for result in tools.data("search_docs", query="walrus")["results"]] == [""]


def test_text_before_sibling_sections_is_under_none_of_them(root, local):
    write(root, {"docs/a.md": "Feed the walrus.\n\n## Enable\n\nOn.\n\n## Disable\n\nOff.\n"})
    assert local(root).data("get_doc_context", topic="feed walrus")["content"].startswith("## docs/a.md\n")


def test_a_word_is_not_taken_for_a_stop_word_or_a_much_shorter_one(root, local):
    text = "За это платят при входе, под навесом у меня. It will be hot with the doc."
    write(root, {"docs/a.md": f"# A\n\n{text}\n", "a.py": f"# {text}\n"})
    tools = local(root, role="editor", toolsets="docs,code,memory")
    tools.data("save_with_namespace", key="k", value=text)
    for word in ["забыл", "заём", "приём", "поды", "меню", "willing", "witch", "hosted", "docking"]:
        assert not tools.data("get_doc_context", topic=word)["found"], word
        assert tools.data("search_docs", query=word)["results"] == [], word
        assert tools.data("search_code", query=word)["results"] == [], word
        assert tools.data("search_memory", query=word) == [], word
    assert tools.data("get_doc_context", topic="платить")["found"]


def test_a_word_whose_stem_is_a_stop_word_keeps_its_own_forms(root, local):
    write(root, {"docs/a.md": "# A\n\nСписок подов.\n", "docs/b.md": "# B\n\nКот под столом.\n"})
    assert [each["file"] for each in local(root).data("search_docs", query="поды")["results"]] == [
        "docs/a.md"
    ]


def test_a_noun_that_seems_to_have_an_ending_finds_its_other_forms(root, local):
    forms = {"приём": "приёма", "режим": "режиме", "каналов": "канал", "токены": "токен", "коммит": "коммиты"}
    write(root, {f"docs/{n}.md": f"# A\n\n{word}\n" for n, word in enumerate(forms.values())})
    tools = local(root)
    for n, word in enumerate(forms):
        for asked in ({"query": word}, {"where": word}):
            assert [each["file"] for each in tools.data("search_docs", **asked)["results"]] == [
                f"docs/{n}.md"
            ]


def test_the_plural_of_a_compound_finds_its_singular(root, local):
    write(root, {"docs/a.md": "# A\n\nInstall an add-on or a plug-in.\n"})
    tools = local(root)
    assert all(tools.data("get_doc_context", topic=topic)["found"] for topic in ("add-ons", "plug-ins"))


def test_a_misspelt_stop_word_or_short_word_does_not_lose_the_answer(root, local):
    write(root, {"docs/a.md": "# A\n\nYou should stop running servers.\n"})
    tools = local(root)
    assert tools.data("get_doc_context", topic="shuold servers stop")["found"]
    assert '"running" instead of "runnning"' in tools.data("get_doc_context", topic="runnning")["hint"]


@pytest.mark.parametrize("filler", ["-\n" * 500_001, "- " * 2**22], ids=["many lines", "one line"])
def test_a_document_too_large_to_parse_is_still_answered_from(root, local, filler):
    write(root, {"docs/a.md": f"# A\n\n{filler} Feed the walrus.\n"})
    tools = local(root)
    wait_until(lambda: "incomplete" not in tools.data("search_docs", query="walrus"))
    [result] = tools.data("search_docs", query="walrus")["results"]
    assert result["end_line"] == 3 + filler.count("\n")
    assert "Feed the walrus." in result["excerpt"]
    assert "Feed the walrus." in tools.data("get_doc_context", topic="feed walrus")["content"]
