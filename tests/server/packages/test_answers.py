"""What the tools say of a package."""

import json
import shutil

import pytest

from indexer.live.packages import opening
from tests.server.packages.kit import distribution, environment, node_project, npm, version
from tests.support import run, write

CLIENT = '''"""A small HTTP client."""


class Client:
    """Keeps connections open between requests."""

    def __init__(self, *, retries: int = 0): ...

    def send(self, url: str) -> bytes:
        """Sends a request, and follows its redirects."""
        return _inner(url)

    async def aclose(self): ...


def _inner(url):
    """Follows redirects in secret."""
'''
ZONES = {
    "index.d.ts": "export declare function utcToZonedTime(\n  date: Date,\n  zone: string,\n): Date;\n"
    "export declare function format(date: Date): string;\n",
    "esm/index.js": "/**\n * Gives the wall clock of a place.\n */\n"
    "export function utcToZonedTime(date, zone) {}\n",
    "cjs/index.js": '"use strict";\nfunction utcToZonedTime(date, zone) {}\n',
}


@pytest.fixture
def project(local, root):
    readme = "# Webby\n\n## Proxies\n\nSet the variable to use a proxy.\n"
    distribution(environment(root), "webby-client", "1.2", {"webby/__init__.py": CLIENT}, readme)
    node_project(root, zones="1")
    npm(root / "node_modules/zones", "zones", "1.3.8", ZONES, types="index.d.ts")
    write(
        root,
        {"a.py": "import webby as w\n\nw.Client()\n", "a.ts": "import {\n utcToZonedTime } from 'zones'\n"},
    )
    return local(root)


def test_every_tool_names_the_package_in_both_forms(project, local, root):
    compact = local(root, answers="compact")
    for tool, arguments in [
        *((name, {"query": "send"}) for name in ("search_in_files", "search_project_files", "search_code")),
        ("search_docs", {"query": "send"}),
        ("get_doc_context", {"topic": "send"}),
        *((name, {"symbol": "Client.send"}) for name in ("find_symbol_usages", "read_file_snippet")),
        *((name, {}) for name in ("list_project_files", "get_file_outline")),
        ("get_file_outline", {"path": "webby/__init__.py"}),
    ]:
        for each in (project, compact):
            data = each.data(tool, package="webby", **arguments)
            assert data["package"] == {"name": "webby-client", "version": "1.2"}
            assert "webby/" in json.dumps(data), tool
    assert "package" not in project.data("list_project_files")
    assert project.grep("redirects") == []
    assert not project.data("get_doc_context", topic="redirects")["found"]


def test_docstrings_and_the_readme_answer_questions(project):
    before = project.data("read_file_snippet", package="webby", path="webby/__init__.py")
    context = project.data("get_doc_context", package="webby", topic="how are redirects followed?")
    assert context["content"] == (
        "## Client.send\nSource: webby/__init__.py:9-10\n\n```\ndef send(self, url: str) -> bytes\n```\n\n"
        "Sends a request, and follows its redirects."
    )
    assert "retries: int = 0" in project.data("get_doc_context", package="webby", topic="Client")["content"]
    [first, *_] = project.data("search_docs", package="webby", query="use a proxy")["results"]
    assert (first["file"], first["heading"], first["line"]) == ("README.md", "Proxies", 3)
    assert project.data("read_file_snippet", package="webby", path="webby/__init__.py") == before


def test_doc_comments_of_go_rust_and_declarations_answer_too(local, root):
    sources = {
        "a.go": "// Package a brews.\npackage a\n\n// Steep waits for the leaves. \n"
        "func Steep(n int) error { return nil }\n",
        "a.rs": "//! Of kettles.\n\n/// Heats the water.\n#[inline]\n"
        "pub fn boil(litres: u8) -> bool { true }\n",
        "a.d.ts": "/** Fills a cup. */\nexport declare function pour(ml: number): void;\n",
        "a.pyi": 'def stir(turns: int) -> None:\n    """Dissolves the sugar."""\n',
    }
    npm(root / "node_modules/tea", "tea", "1.0.0", sources)
    project = local(root)
    for topic, expected in {
        "wait for leaves": "a.go:4-5\n\n```\nfunc Steep(n int) error\n```\n\nSteep waits for the leaves.",
        "heat water": "a.rs:3-5\n\n```\npub fn boil(litres: u8) -> bool\n```\n\nHeats the water.",
        "fill a cup": "a.d.ts:1-2\n\n```\nexport declare function pour(ml: number): void\n```\n\n"
        "Fills a cup.",
        "dissolve sugar": "a.pyi:1-2\n\n```\ndef stir(turns: int) -> None\n```\n\nDissolves the sugar.",
        "kettles": "a.rs:1-1\n\nOf kettles.",
        "brews": "a.go:1-1\n\nPackage a brews.",
    }.items():
        assert expected in project.data("get_doc_context", package="tea", topic=topic)["content"]


def test_a_crate_answers_with_what_other_crates_can_name(local, root):
    macros = "/// Tries a lock.\nmacro_rules! tri { () => {} }\n"
    macros += "/// Builds a value.\n#[macro_export]\nmacro_rules! json { () => {} }\n"
    sources = {
        "Cargo.toml": '[package]\nname = "io"\n',
        "src/mock.rs": "mod sync {\n    /// A lock.\n    pub(crate) struct Mutex;\n}\n" + macros,
        "src/a.rs": "/// Opens many.\npub fn channel() {}\n",
        "src/sync/Once.rs": "/// Opens one.\npub fn channel() {}\n",
        "src/sync/mutex.rs": "/// A lock.\npub struct Mutex;\n",
    }
    write(root / "io", sources)
    write(root, {"Cargo.lock": '[[package]]\nname = "io"\nversion = "1.0.0"\n'})
    project = local(root)
    for symbol, file in {"io::sync::Mutex": "src/sync/mutex.rs", "json!": "src/mock.rs"}.items():
        assert project.data("read_file_snippet", package="io", symbol=symbol)["file"] == file
    found = project.data("search_docs", package="io", query="lock")["results"]
    assert [each["file"] for each in found] == ["src/sync/mutex.rs"]
    assert project.data("get_doc_context", package="io", topic="json!")["content"].startswith("## json")
    context = project.data("get_doc_context", package="io", topic="io::sync::Once::channel")
    assert context["sources"][0]["file"] == "src/sync/Once.rs"


def test_a_near_miss_leads_to_the_real_name_and_its_signature(project):
    real = "zones 1.3.8 has no toZonedTime. Nearest: "
    real += "function utcToZonedTime(date: Date, zone: string): Date (index.d.ts:1)."
    assert project.error("read_file_snippet", package="zones", symbol="toZonedTime")["message"] == real
    assert project.data("find_symbol_usages", package="zones", symbol="toZonedTime")["hint"] == real
    assert real in project.data("search_project_files", package="zones", query="toZonedTime")["hint"]
    context = project.data("get_doc_context", package="zones", topic="how do I call toZonedTime?")
    assert context["hint"].startswith("zones 1.3.8 has no toZonedTime; this is for utcToZonedTime.")
    assert [each["file"] for each in context["sources"]][:2] == ["index.d.ts", "esm/index.js"]
    assert (
        "aclose(self) in Client"
        in project.error("read_file_snippet", package="webby", symbol="Client.close")["message"]
    )
    assert (
        "send, aclose"
        in project.error("read_file_snippet", package="webby", symbol="Client.fetch")["message"]
    )


def test_copies_are_searched_by_text_and_by_path_but_repeat_no_definition(project):
    def defining(**scope):
        found = project.data("find_symbol_usages", package="zones", symbol="utcToZonedTime", **scope)
        return [each["file"] for each in found["definitions"]]

    assert defining() == ["esm/index.js", "index.d.ts"]
    assert defining(path="cjs") == defining(file_glob="cjs/**") == ["cjs/index.js"]
    assert [file for file, _ in project.grep("function utc", package="zones")] == [
        *defining(),
        "cjs/index.js",
    ]


def test_the_entry_point_and_a_subpath_choose_among_namesakes(local, root):
    versions = {
        f"{each}/types.js": f"export function text() {{ return '{each}' }}\n" for each in ("v3", "v4")
    }
    entries = {"index.js": "export * from './v4/types.js'\n", "v3/index.js": "export * from './types'\n"}
    versions["v4/types.js"] += "function _enum(values) {}\nexport { _enum as enum }\n"
    entries["index.js"] += "export { other } from './a.js'\n"
    entries["a.js"] = "export function text() {\n}\nexport function other() {}\n"
    npm(root / "node_modules/zed", "zed", "4.0.0", versions | entries)
    project = local(root)
    assert project.data("read_file_snippet", package="zed", symbol="z.text")["file"] == "v4/types.js"
    assert project.data("read_file_snippet", package="zed/v3", symbol="text")["file"] == "v3/types.js"
    assert "_enum(values)" in project.data("read_file_snippet", package="zed", symbol="z.enum")["content"]
    assert "_enum(values)" in project.data("get_doc_context", package="zed", topic="z.enum")["content"]


def test_a_name_that_is_only_passed_on_tells_its_package(local, root):
    entry = "export * from '@q/core'\nexport { Cache } from 'kept'\nexport function useClient() {}\n"
    npm(root / "node_modules/hooks", "hooks", "1.0.0", {"index.js": entry})
    project = local(root)
    assert (
        "package=@q/core." in project.error("read_file_snippet", package="hooks", symbol="Client")["message"]
    )
    assert "package=kept." in project.data("get_doc_context", package="hooks", topic="Cache.clear")["hint"]
    assert "re-exports" not in json.dumps(project.data("get_doc_context", package="hooks", topic="useClient"))


def test_a_name_that_the_project_imports_tells_its_package(project, root):
    assert 'package="zones"' in project.data("find_symbol_usages", symbol="utcToZonedTime")["hint"]
    for symbol in ("Client", "w.Client"):
        assert 'package="webby-client"' in project.error("read_file_snippet", symbol=symbol)["message"]
    write(root, {"b.py": "from pathlib import Path\n"})
    assert "package" not in project.data("find_symbol_usages", symbol="Path")["hint"]


def test_an_edit_an_upgrade_and_a_removal_are_seen_by_the_next_call(project, root, monkeypatch):
    monkeypatch.setattr("indexer.sources.packages.disk.has_settled", lambda _: True)
    folder = root / "node_modules/zones"
    for _ in range(2):
        assert project.grep("patched", package="zones") == []
    write(folder, {"esm/index.js": "// patched\n"})
    assert project.grep("patched", package="zones") == [("esm/index.js", 1)]
    write(folder, {"esm/deep/new.js": "// patched\n"})
    assert len(project.grep("patched", package="zones")) == 2
    (root / "node_modules").rename(root.parent / "old")
    npm(folder, "zones", "3.0.0", {"index.js": "export function toZonedTime() {}\n"})
    found = project.data("read_file_snippet", package="zones", symbol="toZonedTime")
    assert (found["package"]["version"], found["file"]) == ("3.0.0", "index.js")
    shutil.rmtree(folder)
    assert project.error("list_project_files", package="zones")["code"] == "not_found"


def test_projects_share_the_index_of_equal_content_and_only_of_that(local, tmp_path):
    def ask(name, files):
        npm(tmp_path / name / "node_modules/zones", "zones", "1.3.8", files)
        project = local(tmp_path / name)
        answer = project.data("get_doc_context", package="zones", topic="wall clock")
        return answer, {
            path: path.stat().st_ino for path in project.settings.index_dir.glob("packages/*/*.arr")
        }

    first, stored = ask("one", ZONES)
    assert stored
    assert ask("two", ZONES) == (first, stored)
    patched, more = ask("three", ZONES | {"esm/index.js": "export function utcToZonedTime() {}\n"})
    assert (patched["found"], len(more)) == (False, 2 * len(stored))


def test_only_so_many_packages_stay_open(local, root, monkeypatch):
    monkeypatch.setattr(opening, "MOST_OPEN", 2)
    for number in range(5):
        npm(root / f"node_modules/p{number}", f"p{number}", f"{number}.0.0", {})
    project = local(root)
    assert [version(project, f"p{number % 5}")[0] for number in range(7)] == list("0123401")
    assert len(project.project.packages()._open._opened) == 2


def test_a_cursor_belongs_to_its_package(project):
    cursor = project.data("list_project_files", package="zones", max_results=1)["next_cursor"]
    assert project.data("list_project_files", package="zones", cursor=cursor)["files"]
    assert project.error("list_project_files", cursor=cursor)["code"] == "invalid_argument"


def test_commands_take_a_package_wherever_they_are_run(project, root):
    write(root, {".git/HEAD": "ref: refs/heads/main\n", "src/a.txt": ""})
    for words, expected in {
        ("search", "def send"): "webby/__init__.py:9:",
        ("show", "Client.send"): "webby/__init__.py\n9:",
    }.items():
        done = run(*words, "--package", "webby", "--root", root, "--no-daemon", cwd=root / "src")
        assert (done.stdout.startswith(expected), "webby-client 1.2" in done.stderr) == (True, True), done
