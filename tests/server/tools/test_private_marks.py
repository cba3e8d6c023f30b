"""An editor's results say which of them are private."""

from tests.support import write

FILES = {
    "docs/kartoteka.json": '{"version": 1}',
    "docs/open.md": "# Open\n\nOtters swim in rivers.\n",
    "docs/wip.md": "---\ndraft: true\n---\nOtters sleep on rafts of kelp.\n",
}


def test_a_citation_has_a_derived_id_and_title_and_says_if_it_is_private(root, local):
    write(root, FILES)
    results = local(root, role="editor").data("search_docs", query="otters")["results"]
    assert {(each["id"], each["title"], each.get("public")) for each in results} == {
        ("docs/open.md", "Open", None),
        ("docs/wip.md", "wip", False),
    }


def test_a_compact_answer_lists_the_private_files_and_repeats_no_path_as_an_id(root, local):
    write(root, FILES)
    editor = local(root, role="editor", answers="compact")
    for data in (editor.data("search_docs", query="otters"), editor.data("get_doc_context", topic="kelp")):
        assert (data["private"], data.get("documents")) == (["docs/wip.md"], None)
    assert "private" not in local(root, answers="compact").data("search_docs", query="otters")
