"""Hints give the real cause, and only advice that the caller can follow."""

import json
import re

import pytest

from tests.support import run, write

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. Это очень старый файл.\n" * 20
CODE_TOOLS = r"list_project_files|read_file_snippet|search_project_files|search_in_files|get_file_outline"
GLOB_TOOLS = [
    ("search_in_files", {"query": "needle"}),
    ("list_project_files", {}),
    ("find_symbol_usages", {"symbol": "needle"}),
    ("search_code", {"query": "needle"}),
    ("search_docs", {"query": "needle"}),
]


@pytest.fixture
def ignoring(root, local):
    write(root, {".gitignore": "node_modules/\ndist\n*.log\ntmp/*\n!tmp/.keep\n", "web/app.py": "x = 1\n"})
    names = ["node_modules/a/i.js", "web/dist/b.js", "run.log", "old/c.py", "tmp/t.txt"]
    write(root, dict.fromkeys(names, "needle\n") | {"tmp/.keep": ""})
    return local(root, exclude="old/")


def test_a_glob_into_an_ignored_folder_is_not_blamed(ignoring):
    for glob in [
        *["node_modules/**", "node_modules", "./node_modules/a/*.js", "**/node_modules/**", "dist/"],
        *["web/dist/b.js", "*/dist/**", "{lib,node_modules}/**", "*.log", "*.py,node_modules/**"],
    ]:
        assert "is ignored by" in ignoring.data("search_in_files", query="needle", file_glob=glob)["hint"], (
            glob
        )
    assert "is ignored by" in ignoring.data("search_in_files", query="needle", file_glob="tmp/**")["hint"]
    for name, arguments in GLOB_TOOLS:
        assert "is ignored by" in ignoring.data(name, **arguments, file_glob="node_modules/**")["hint"], name
        assert "--exclude" in ignoring.data(name, **arguments, file_glob="old/**")["hint"], name
    for glob in ["wbe/**", "*.go", "../**"]:
        assert "matches no file" in ignoring.data("list_project_files", file_glob=glob)["hint"], glob


def test_a_glob_tells_a_reader_nothing_of_an_ignored_private_folder(root, local):
    rows = [{"id": "a", "title": "A", "url": "/a", "file": "a.md", "public": True}]
    write(root, {".gitignore": "drafts/\n", "corpus/manifest.json": json.dumps(rows), "corpus/a.md": "# A\n"})
    reader, globs = local(root), ["corpus/drafts/**", "**/drafts/**", "drafts", "corpus/drafts/b.md"]
    before = [reader.data("list_project_files", file_glob=glob) for glob in globs]
    write(root, {"corpus/drafts/b.md": "# B\n"})
    assert [reader.data("list_project_files", file_glob=glob) for glob in globs] == before
    assert "ignored" in local(root, role="editor").data("list_project_files", file_glob=globs[0])["hint"]


def test_a_caller_with_only_docs_is_sent_to_no_code_tool(root, local):
    write(root, {"docs/a.md": "# Refunds\n\n" + "Refunds take a week. " * 200, "b/search_code": ""})
    tools = local(root, toolsets="docs")
    shortened = tools.data("get_doc_context", topic="refunds week", max_chars=300)["hint"]
    missing, folder, namesake = (
        tools.data("index_status", path=path)["path"]["reason"] for path in ("no.md", "docs", "search_code")
    )
    outside = tools.error("index_status", path="../x")["message"]
    assert not re.search(CODE_TOOLS, " ".join([shortened, missing, folder, outside]))
    assert shortened.endswith("Raise max_chars.") and outside.endswith("from the project's root.")
    assert (missing, folder) == ("There is no file 'no.md'.", "'docs' is a folder.")
    assert namesake == "There is no file 'search_code'. Files of that name: b/search_code."
    assert "read_file_snippet" in local(root).data("get_doc_context", topic="refunds", max_chars=300)["hint"]


def test_an_editor_is_told_why_a_closed_library_has_no_documents(root, local, tmp_path):
    write(tmp_path, {"book/corpus/manifest.json": "[{", "book/corpus/a.md": "# Refunds\n"})
    manifest = tmp_path / "book/corpus/manifest.json"
    editor, reader = local(root, role="editor", manifest=manifest), local(root, manifest=manifest)
    for name, arguments in [
        ("list_documents", {}),
        ("search_docs", {"query": "refunds"}),
        ("get_doc_context", {"topic": "refunds"}),
    ]:
        assert "valid manifest" in editor.data(name, **arguments)["hint"]
        assert "manifest" not in reader.data(name, **arguments)["hint"]
    assert "valid manifest" in editor.error("read_document", id="a")["message"]


def test_a_guessed_encoding_is_named_with_its_remedy(root, local):
    write(root, {"old.txt": RUSSIAN.encode("cp1251"), "new.txt": RUSSIAN})
    tools = local(root)
    hints = [
        tools.data("index_status")["hint"],
        tools.data("index_status", path="old.txt")["hint"],
        tools.data("read_file_snippet", path="old.txt")["hint"],
        tools.data("search_in_files", query="пирожков")["hint"],
        run("status", "--why", "old.txt", cwd=root).stdout,
        run("search", "пирожков", cwd=root).stderr,
    ]
    assert all("1251" in hint and "--encoding" in hint for hint in hints), hints
    assert "1 file was" in hints[0]
    for quiet in [
        tools.data("read_file_snippet", path="new.txt"),
        tools.data("search_in_files", query="pies"),
        tools.data("search_in_files", query="пирожков", file_glob="new.txt"),
        local(root, encoding="cp1251").data("index_status"),
    ]:
        assert "hint" not in quiet


def test_a_line_that_was_given_up_is_named(root, local):
    write(root, {"a.txt": "a\n" + "a" * 60 + "b\n"})
    query = r"^(a|aa)+\1$|^a$"
    answer = local(root).data("search_in_files", query=query)
    assert (answer["results_count"], "a.txt:2" in answer["incomplete"]) == (1, True)
    done = run("search", query, cwd=root)
    assert (done.stdout, "a.txt:2" in done.stderr, done.returncode) == ("a.txt:1:a\n", True, 2)
