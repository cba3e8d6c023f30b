"""A folder with kartoteka.json is a library for every server, and any doubt closes it."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from tests.indexer.sources.library.test_closing import commit, found, git, needs_git, problems, text_of
from tests.support import wait_until, write

RULES = "docs/kartoteka.json"
PAGES = {"docs/guide.md": "# Guide\n\notters\n", "docs/drafts/plan.md": "# Plan\n\nwombat\n"}
DRAFT = "---\ndraft: true\n---\n"
BOTH = "otters|wombat"


def rules(*private, documents=()):
    return json.dumps({"version": 1, "private": private, "documents": documents})


def listed(tools):
    return {row["id"]: row["public"] for row in tools.pages("list_documents", "documents", max_results=2)}


def test_version_1_of_the_rules_opens(root, local):
    names = ["guide", "prices", "a.internal", "drafts/a", "drafts/roadmap", "drafts/shared/index"]
    write(root, {f"{name}.md": "otters" for name in names} | {"app.py": "otters", "drafts/a.py": "otters"})
    write(root, {"Ёж.mdx": "---\ntitle: Про ежа\n---\n", "prices.md~": "otters"})
    shutil.copy(Path(__file__).with_name("rules_1.json"), root / "kartoteka.json")
    reader = local(root)
    assert [tuple(row.values()) for row in reader.data("list_documents")["documents"]] == [
        ("guide", "Руководство", "/guide.php", True, True),
        ("drafts/roadmap.md", "roadmap", None, True, False),
        ("drafts/shared/index.md", "shared", None, True, False),
        ("Ёж.mdx", "Про ежа", None, True, False),
    ]
    assert found(reader, "otters|prices") == [
        "app.py",
        "drafts/roadmap.md",
        "drafts/shared/index.md",
        "guide.md",
    ]
    assert [reader.data("read_document", id=id)["id"] for id in ("guide", "guide.md", "./Ёж.mdx")] == [
        "guide",
        "guide",
        "Ёж.mdx",
    ]
    assert "'drafts/roadmap.md'?" in reader.error("read_document", id="roadmap")["message"]
    assert "not a document" in reader.error("read_document", id="app.py")["message"]


def test_pages_and_rules_count_by_the_next_call(root, local):
    write(root, PAGES | {"blog/post.md": DRAFT + "otters"})
    reader, editor = local(root), local(root, role="editor")
    assert len(found(reader, BOTH)) == 3
    write(root, {RULES: rules("drafts/")})
    assert found(reader, BOTH) == ["blog/post.md", "docs/guide.md"]
    assert listed(editor) == {"docs/drafts/plan.md": False, "docs/guide.md": True}
    write(root, {"docs/guide.md": (DRAFT + "otters").encode("utf-16"), "docs/new.md": "otters"})
    (root / "docs/drafts/plan.md").rename(root / "docs/plan.md")
    assert listed(reader) == {"docs/new.md": True, "docs/plan.md": True}
    assert editor.data("read_document", id="docs/guide.md")["public"] is False
    write(root, {"docs/guide.md": "otters", RULES: rules(documents=[{"file": "plan.md", "public": False}])})
    assert listed(reader) == listed(local(root)) == {"docs/guide.md": True, "docs/new.md": True}


def test_a_large_page_that_keeps_changing_is_gone_once_it_is_a_draft(root, local):
    write(root, {RULES: rules()})
    reader = local(root)
    for number in range(4):
        write(root, {"docs/log.md": DRAFT * (number == 3) + f"line {number}\n" * 40_000})
        assert reader.data("list_project_files")["total"] == (number < 3)


@pytest.mark.parametrize("start", ["docs", "docs/drafts"])
def test_rules_at_or_above_the_root_apply_as_they_come_and_go(root, local, start):
    write(root, PAGES)
    reader = local(root / start)
    assert found(reader)
    write(root, {RULES: rules("/drafts/")})
    assert found(reader) == []
    (root / RULES).unlink()
    assert found(reader) == found(local(root / start)) == []


def test_rules_count_even_if_they_are_ignored_or_not_included(root, local):
    write(root, PAGES | {".gitignore": "*.json"})
    reader = local(root, include=["*.md"])
    assert found(reader)
    write(root, {RULES: rules("drafts/")})
    assert found(reader) == found(local(root)) == []


def test_damaged_or_deleted_rules_close_the_library(root, local):
    valid = rules("drafts/")
    write(root, PAGES | {RULES: valid})
    reader, editor = local(root), local(root, role="editor")
    for damage in [
        "",
        f"<<<<<<< HEAD\n{valid}",
        valid.replace("1", "2"),
        '{"name": "App", "icons": []}',
        None,
    ]:
        (root / RULES).unlink() if damage is None else write(root, {RULES: damage})
        assert found(reader, BOTH) == []
        assert "docs/ is closed" in problems(editor) and "is closed" in problems(reader)
    assert found(local(root), BOTH) == []
    write(root, {RULES: valid.encode("utf-16"), RULES + ".orig": valid, "docs/kartoteka (copy).json": valid})
    assert (found(reader, BOTH + "|drafts"), problems(reader)) == (["docs/guide.md"], "")


def test_a_backup_of_the_rules_alone_closes_the_folder(root, local):
    write(root, PAGES | {RULES + "~": rules("drafts/")})
    assert found(local(root), BOTH) == []


@needs_git
def test_rules_that_only_git_has_close_the_folder_until_their_removal_is_committed(root, local):
    git(root, "init", "-q")
    commit(root, PAGES | {RULES: rules("drafts/")})
    (root / RULES).unlink()
    assert found(local(root)) == []
    git(root, "add", "-A")
    reader = local(root)
    assert found(reader) == []
    git(root, "commit", "-qm", "no library")
    assert found(reader) == ["docs/drafts/plan.md"]


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
@pytest.mark.parametrize("before", [{}, {RULES: rules(), "docs/drafts/plan.md": "public so far"}])
def test_pages_that_git_brings_before_their_rules_are_never_served(
    root, local, tmp_path, monkeypatch, before
):
    monkeypatch.setattr("indexer.sources.library.access._AWAITED_SECONDS", 0.1)
    git(root, "init", "-qb", "main")
    commit(root, before | {".gitattributes": "gate.txt filter=gate\n"})
    git(root, "checkout", "-qb", "library")
    commit(root, PAGES | {"docs/gate.txt": "g", RULES: rules("drafts/")})
    git(root, "checkout", "-q", "main")
    # Git writes in the order of names, and stops at gate.txt until the gate is removed.
    gate = tmp_path / "gate"
    gate.touch()
    git(root, "config", "filter.gate.smudge", f"while [ -e '{gate}' ]; do sleep 0.02; done; cat")
    reader = local(root)
    assert found(reader) == []
    worker = threading.Thread(target=git, args=(root, "checkout", "library"))
    worker.start()
    try:
        wait_until(lambda: "wombat" in (text_of(root / "docs/drafts/plan.md") or ""))
        for server in (reader, local(root)):
            answer = server.data("search_in_files", query="wombat")
            assert answer["matches"] == [] and "being written" in answer["incomplete"]
    finally:
        gate.unlink()
        worker.join()
    assert found(reader, BOTH) == ["docs/guide.md"]


def test_a_page_is_public_only_if_every_library_around_it_says_so(root, local):
    write(root, PAGES | {RULES: rules("drafts/"), "docs/drafts/kartoteka.json": rules()})
    write(
        root, {"docs/api/kartoteka.json": rules("a.md"), "docs/api/a.md": "wombat", "docs/api/b.md": "otters"}
    )
    reader = local(root)
    assert list(listed(reader)) == ["docs/api/b.md", "docs/guide.md"]
    write(root, {"docs/drafts/kartoteka.json": ""})
    assert problems(reader) == ""


def test_a_manifest_keeps_its_word_over_front_matter_and_lists_any_format(root, local):
    rows = [{"id": name, "title": name, "file": name, "public": True} for name in ("a.mdx", "b.html")]
    write(root / "corpus", {"a.mdx": DRAFT + "otters", "b.html": "<h1>B</h1><p>otters</p>"})
    write(root, {"corpus/manifest.json": json.dumps(rows)})
    reader = local(root)
    assert listed(reader) == {"a.mdx": True, "b.html": True}
    assert reader.data("read_document", id="corpus/b.html")["content"].split() == ["#", "B", "otters"]


def test_named_rules_outside_the_root_serve_their_public_pages_by_id(root, local, tmp_path):
    write(tmp_path, PAGES | {RULES: rules("drafts/"), "docs/a.py": "otters"})
    reader = local(root, manifest=tmp_path / RULES)
    assert (listed(reader), found(reader, BOTH)) == ({"guide.md": True}, [])
    assert "otters" in reader.data("read_document", id="guide.md")["content"]


@pytest.mark.skipif(sys.platform == "win32", reason="links")
def test_links_show_neither_a_draft_nor_the_rules(root, local):
    write(root, PAGES | {"settings.json": rules("otters")})
    (root / RULES).symlink_to("../settings.json")
    (root / "soft.md").symlink_to("docs/guide.md")
    os.link(root / "docs/guide.md", root / "hard.md")
    reader = local(root)
    assert reader.data("index_status")["skipped"] == {"link": 1}
    write(root, {"docs/guide.md": DRAFT + "otters"})
    assert (found(reader, "otters"), reader.data("index_status")["skipped"]) == ([], {})


def test_a_save_judges_no_other_page(root, local, monkeypatch):
    write(root, {f"docs/{n}.md": "---\ndraft: false\n---\notters" for n in range(30)} | {RULES: rules()})
    reader = local(root)
    assert len(found(reader, "otters")) == 30
    reader.project.save()
    reader.data("search_docs", query="otters")
    judged = []
    monkeypatch.setattr("indexer.live.privacy.draft_reason", lambda _, text: judged.append(text) or "draft")
    write(root, {"docs/7.md": DRAFT})
    assert len(found(reader, "otters")) == 29
    assert set(judged) == {DRAFT.encode()}


@needs_git
def test_a_clone_into_the_root_shows_no_page_before_its_rules(root, local, tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.sources.library.access._AWAITED_SECONDS", 0.1)
    git(tmp_path, "init", "-q", "origin")
    commit(tmp_path / "origin", PAGES | {RULES: rules("drafts/")})
    reader = local(root)
    git(root, "clone", "-q", "--no-checkout", tmp_path / "origin", "site")
    assert found(reader) == []
    write(root / "site", {".git/index.lock": ""} | PAGES)
    assert found(reader, BOTH) == []
    write(root / "site", {RULES: rules("drafts/")})
    (root / "site/.git/index.lock").unlink()
    assert found(reader, BOTH) == ["site/docs/guide.md"]
