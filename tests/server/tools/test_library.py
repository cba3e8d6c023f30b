"""The library through the tools: listing, reading, and what a reader must not learn."""

import json

import pytest

from tests.support import write

SECRET = "# Plans\n\nThe codename is quokka. Addresses change.\n"
URLS = "# Addresses\n\nKeep them.\n\n## Redirects\n\nUse 301.\n\n### Chains\n\nAvoid.\n\n## Checks\n\nCurl.\n"


def row(id, file=None, **fields):
    return {
        "id": id,
        "title": id.title(),
        "url": f"/{id}.php",
        "file": file or f"{id}.md",
        "public": True,
    } | fields


ROWS = [
    row("urls", "web/urls.md", title="Permanent links", url="/a b.php?x=1&y=%20", featured=True),
    row("notes", public=False),
    row("intro"),
]


def library(folder, rows=ROWS, manifest="corpus/manifest.json"):
    documents = {"corpus/web/urls.md": URLS, "corpus/notes.md": SECRET, "corpus/intro.md": "Hello, otter.\n"}
    write(folder, documents | {manifest: json.dumps(rows)})


def ids(tools, **options):
    return [entry["id"] for entry in tools.pages("list_documents", "documents", **options)]


def finds(tools, topic):
    return tools.data("get_doc_context", topic=topic)["matched_file"]


@pytest.mark.parametrize("manifest", ["corpus/manifest.json", "manifest.json"])
def test_a_reader_lists_and_reads_the_public_documents(root, local, manifest):
    library(root, manifest=manifest)
    tools, url = local(root), "/a b.php?x=1&y=%20"
    assert ids(tools, max_results=1) == ["urls", "intro"] and ids(tools, featured=False) == ["intro"]
    assert tools.data("list_documents", featured=True)["documents"] == [
        {"id": "urls", "title": "Permanent links", "url": url, "public": True, "featured": True}
    ]
    whole = {"id": "urls", "title": "Permanent links", "url": url, "content": URLS, "next_cursor": None}
    assert tools.data("read_document", id="urls") == whole
    section = tools.data("read_document", id="urls", section="redirects")["content"]
    assert section == "## Redirects\n\nUse 301.\n\n### Chains\n\nAvoid.\n"
    assert "'Redirects', 'Chains'" in tools.error("read_document", id="urls", section="nope")["message"]
    assert tools.data("read_document", id="corpus/web/urls.md")["id"] == "urls"
    assert "Did you mean 'urls'?" in tools.error("read_document", id="web/urls.md")["message"]
    assert finds(tools, "what is a permanent link") == "corpus/web/urls.md"


def test_a_long_document_is_read_in_pages_that_survive_an_edit(root, local):
    text = "".join(f'## Часть {n}\n\n{"слово " * 50}"{n}"\n\n' for n in range(80)) + "я" * 20_000
    write(root, {"corpus/a.md": text, "corpus/manifest.json": json.dumps([row("a")])})
    tools = local(root)
    pages = [tools.data("read_document", id="a")]
    write(root, {"corpus/a.md": "A new first line.\n\n" + text})
    while cursor := pages[-1]["next_cursor"]:
        pages.append(tools.data("read_document", id="a", cursor=cursor))
    assert "".join(page["content"] for page in pages) == text
    assert all(len(json.dumps(page, ensure_ascii=False)) < 7900 for page in pages)


def test_a_listing_goes_on_after_its_last_row_is_removed(root, local):
    library(root)
    tools = local(root, role="editor")
    cursor = tools.data("list_documents", max_results=1)["next_cursor"]
    library(root, ROWS[1:])
    assert [entry["id"] for entry in tools.data("list_documents", cursor=cursor)["documents"]] == [
        "notes",
        "intro",
    ]


def test_a_reader_gets_the_same_answers_with_and_without_a_private_document(root, local):
    library(root)
    tools = local(root)

    def answers():
        topics = ("quokka", "quokkka", "addresses", "notes", "notes.md", "plans for addresses")
        return [
            *(tools.call("get_doc_context", topic=topic) for topic in topics),
            *(tools.call("search_docs", query=topic) for topic in topics),
            *(tools.call("read_document", id=id) for id in ("notes", "note", "notes.md")),
            tools.call("list_documents", max_results=1),
        ]

    with_private = answers()
    library(root, [ROWS[0], ROWS[2]])
    (root / "corpus/notes.md").unlink()
    assert answers() == with_private


def test_a_document_made_private_is_gone_by_the_next_call(root, local):
    library(root)
    tools = local(root)
    assert finds(tools, "otter") == "corpus/intro.md"
    library(root, [*ROWS[:2], row("intro", public=False)])
    assert finds(tools, "otter") is None
    assert ids(tools) == ["urls"] and tools.error("read_document", id="intro")["code"] == "not_found"


def test_a_library_outside_the_root_is_watched_and_known_by_id(root, local, tmp_path):
    outside = tmp_path.resolve() / "site"
    library(outside)
    tools = local(root, manifest=outside / "corpus/manifest.json")
    data = tools.data("get_doc_context", topic="redirect chains")
    assert (data["matched_file"], data["sources"][0]["file"], data["sources"][0]["id"]) == (
        "urls",
        None,
        "urls",
    )
    assert ".md" not in json.dumps(data) and finds(tools, "quokka") is None
    write(outside, {"corpus/intro.md": "Hello, badger.\n", "corpus/new.md": "A heron.\n"})
    assert finds(tools, "badger") == "intro" and finds(tools, "heron") is None
    write(outside, {"corpus/manifest.json": json.dumps([row("new")])})
    assert finds(tools, "heron") == "new" and finds(tools, "badger") is None
    assert tools.data("list_project_files")["files"] == []


@pytest.mark.parametrize("damage", [lambda path: path.write_text("oops"), lambda path: path.unlink()])
def test_a_broken_or_vanished_manifest_stays_closed_after_a_restart(root, local, tmp_path, damage):
    library(root)
    before = local(root)
    assert ids(before) == ["urls", "intro"]
    damage(root / "corpus/manifest.json")
    for tools in (before, local(root, index_dir=tmp_path / "another")):
        assert (ids(tools), finds(tools, "quokka"), finds(tools, "otter")) == ([], None, None)


def test_a_web_apps_manifest_makes_no_library(root, local):
    write(root, {"manifest.json": '{"name": "App", "icons": []}', "corpus/sample.md": "A quokka.\n"})
    tools = local(root)
    assert (ids(tools), finds(tools, "quokka")) == ([], "corpus/sample.md")


@pytest.mark.parametrize(("served", "public"), [(".", "site/corpus/intro.md"), ("site/corpus", "intro.md")])
def test_a_root_one_level_off_leaks_nothing(root, local, served, public):
    library(root / "site")
    tools = local(root / served)
    assert (finds(tools, "otter"), finds(tools, "quokka")) == (public, None)


def test_an_editor_finds_a_private_note_that_git_ignores(root, local):
    library(root)
    write(root, {".gitignore": "corpus/notes.md\n"})
    tools = local(root, role="editor")
    assert finds(tools, "quokka") == "corpus/notes.md"
    assert tools.data("read_document", id="notes")["content"] == SECRET


def test_with_several_roots_an_id_starts_with_its_roots_name(root, local):
    library(root / "one")
    write(root, {"two/a.md": "Other.\n"})
    tools = local(root / "one", root / "two")
    assert ids(tools) == ["one/urls", "one/intro"]
    assert tools.data("get_doc_context", topic="one/intro")["sources"][0]["id"] == "one/intro"
