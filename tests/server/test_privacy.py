"""The law: a reader's answers are the same, byte for byte, whether or not private documents exist."""

import itertools
import json
import os
import random
import shutil
import sys

import pytest
from mcp.types import PromptReference, ResourceTemplateReference

from tests.documents import in_every_format
from tests.server.changes.git_kit import git
from tests.support import CHECKOUT, engines_of, stop_engines, write

SHARED = ["cache", "token", "адрес", "ссылка", "parser", "engine", "deploy", "release"]
PRIVATE = ["zebrafish", "тайник"]
PATHS = [
    *[".", "corpus", "corpus/", "corpus/open.md", "corpus/hush.md", "corpus/inner", "corpus/inner/hush.md"],
    *["corpus/unlisted.md", "corpus/ignored.md", "corpus/tool.py", "corpus/blob.bin", "corpus/manifest.json"],
    *["soft.md", "hard.md", "app.py", "deep/corpus/hush.md", "deep/corpus", "deep/manifest.json", "deep"],
    *[
        "corpus/hush.md:2",
        "app.py/../corpus/hush.md",
        "corpus/.env",
        "corpus/out.md",
        "corpus/alias.md",
        "corpus/out.md/../open.md",
        "я" * 130,
        *["site/index.md", "site/wip.md", "site/drafts", "site/drafts/hush.pdf", "site/drafts/hush.ipynb"],
        *["hush.md", "inner/hush.md", "tool.py", "/srv/corpus/hush.md:3", "/srv/corpus/open.md:3", "open.md"],
        'File "/srv/app.py", line 2, in cache\nFile "/srv/corpus/tool.py", line 2, in zebrafish_tool',
    ],
]
TEXTS = [
    *SHARED[:4],
    *PRIVATE,
    "ZEBRAFISH",
    "zebrafihs",
    "zebra",
    "hush",
    "Hush",
    "e",
    "cache zebrafish",
    "open",
    "def zebrafish_tool(): cache(1) parser token",
    "где тайник",
]
# A tool with an argument that is not here fails the test, so that no new one escapes it.
VALUES = {
    "query": TEXTS,
    "topic": TEXTS,
    "symbol": [*TEXTS, "zebrafish_tool", "zebrafish_too"],
    "path": PATHS,
    "id": ["open", "hush", "inner", "ignored", "unlisted", "hus", "site/index.md", "site/drafts/hush.docx"],
    "section": ["cache", "zebrafish"],
    "file_glob": ["corpus/**", "*hush*", "*.py", "*.bin", "!corpus/open.md"],
    "extension": ["md", "json"],
    "output": ["files", "count"],
    "kind": ["call", "text", "callee", "implementation", "incoming", "outgoing", "broken", "private"],
    "depth": [2],
    "base": ["HEAD", "main", "HEAD~1", "HEAD:corpus/hush.md", ":/zebrafish"],
    "max_results": [1, 2],
    "where": [
        *[
            "zebrafish",
            "NOT zebrafish",
            "zebra*",
            "zebrafihs~2",
            '"cache token"',
            "path:hush",
            "public:false",
        ],
        *["lang:ru", "lang:de", "version:9", "title:hush OR tag:hush"],
    ],
    "max_chars": [600],
    "context": [1],
    "before": [1],
    "after": [2],
    "start_line": [2],
    "end_line": [2],
    "featured": [True, False],
    "ignore_case": [True],
    "whole_word": [True],
    "multiline": [True],
    "package": ["zebrafish", "deep"],  # tests/server/packages/test_sandbox.py has the ways round
    "cursor": [None],
}


def page(rng, words):
    def text(count):
        return " ".join(rng.choices(words, k=count))

    return f"# {text(2)}\n\n{text(20)}\n\n" + "".join(f"## {text(1)}\n\n{text(30)}\n\n" for _ in range(3))


def row(name, file, public):
    return {
        "id": name,
        "title": name.title(),
        "url": f"/{name}",
        "file": file,
        "public": public,
        "featured": True,
    }


def build_site(folder, with_private):
    """A library in place. Its public page links to private ones and includes them."""
    index = "# Cache\n\n[a](wip.md#hush) [b](drafts/hush.pdf) [[wip]]\n\n![[wip]]\n\n"
    rules = {"version": 1, "private": ["drafts/**"] * with_private}
    write(folder, {"kartoteka.json": json.dumps(rules), "index.md": index + '--8<-- "drafts/hush.mdx"\n'})
    write(folder, in_every_format("open", "The parser keeps a token."))
    if with_private:
        write(folder, in_every_format("drafts/hush", "The zebrafish keeps a token."))
        write(
            folder,
            {"wip.md": "---\ndraft: true\ntags: [hush]\n---\n# Hush\n\nzebrafish [a](index.md) [b](c)"},
        )
        write(
            folder, {"drafts/torn.pdf": b"%PDF-1.4\n\0", "index.de.md": "---\npublish: false\n---\n" + index}
        )


def build(root, seed, with_private):
    rng = random.Random(seed)
    build_site(root / "site", with_private)
    rows = [row("open", "open.md", True), row("guide", "guide.md", True)]
    write(root, {name: page(rng, SHARED) for name in ("corpus/open.md", "corpus/guide.md", "docs/a.md")})
    write(root, {"app.py": "def cache(token):\n    return parser(token)\n", ".gitignore": "ignored.md\n"})
    write(
        root,
        {
            "deep/corpus/pub.md": page(rng, SHARED),
            "deep/manifest.json": json.dumps([row("p", "pub.md", True)]),
        },
    )
    if with_private:
        rows[1:1] = [
            row("hush", "hush.md", False),
            row("inner", "inner/hush.md", "true"),
            row("gone", "gone.md", False),
        ]
        rows += [row("ignored", "ignored.md", False), {"id": "faulty"}]
        names = ["hush.md", "inner/hush.md", "unlisted.md", "ignored.md", "../deep/corpus/hush.md"]
        write(root / "corpus", {name: page(rng, SHARED + PRIVATE) for name in names})
        write(
            root / "corpus",
            {"tool.py": "def zebrafish_tool():\n    cache(1)\n", "blob.bin": b"\0\1\2\0\0\xff"},
        )
        write(root / "corpus", {".env": "zebrafish", "huge.md": "zebrafish " * 9000})
        write(root / "corpus", {"package.json": '{"name": "zebrafish"}', "main.go": "func main() {}\n"})
        write(root / "corpus", {f"ru/{n}.md": "# Тайник\n\n" + "это не тайник " * 200 for n in range(9)})
        write(root, {"corpus/draft/ignored.md": "zebrafish"})
        os.link(root / "corpus/draft/ignored.md", root / "draft.md")
        os.link(root / "corpus/hush.md", root / "hard.md")
        if sys.platform != "win32":
            (root / "soft.md").symlink_to("corpus/hush.md")
            (root / "corpus/out.md").symlink_to(root.parent / "outside.md")
            (root / "corpus/alias.md").symlink_to("open.md")
    write(root, {"corpus/manifest.json": json.dumps(rows)})


def calls(schema, rng):
    """Every value of the required arguments, alone and with random optional ones."""
    required = schema.get("required", [])
    optional = [name for name in schema["properties"] if name not in required]
    for values in itertools.product(*(VALUES[name] for name in required)):
        base = dict(zip(required, values, strict=True))
        yield base
        for name in optional:
            yield from (base | {name: value} for value in (VALUES[name] if not required else ()))
        yield base | {name: rng.choice(VALUES[name]) for name in optional if rng.random() < 0.4}


def attempt(server, method, *args):
    try:
        return repr(server.ask(method, *args))
    except Exception as error:
        return repr(error)


def transcript(server, seed):
    rng = random.Random(seed)
    server.wait_ready()
    for tool in server.ask("list_tools"):
        for arguments in calls(tool.input_schema, rng):
            yield tool.name, arguments, server.ask("call_tool_mcp", tool.name, arguments).content[0].text
    yield attempt(server, "list_resources")
    for template in server.ask("list_resource_templates"):
        for name in VALUES["id"]:
            yield attempt(
                server, "read_resource", template.uri_template.replace("{id}", name).replace("{id*}", name)
            )
            reference = ResourceTemplateReference(type="ref/resource", uri=template.uri_template)
            yield attempt(server, "complete", reference, {"name": "id", "value": name[:1]})
    for prompt in server.ask("list_prompts"):
        for text in TEXTS:
            yield attempt(
                server, "get_prompt", prompt.name, {argument.name: text for argument in prompt.arguments}
            )
            reference = PromptReference(type="ref/prompt", name=prompt.name)
            yield attempt(server, "complete", reference, {"name": prompt.arguments[0].name, "value": text})


def overheard(lines, editor):
    """The editor repeats some of the reader's calls, so that the engine's caches hold its answers too."""
    for number, line in enumerate(lines):
        if isinstance(line, tuple) and number % 3 == 0:
            editor.call(line[0], **line[1])
        yield line


@pytest.mark.parametrize("seed", range(int(os.environ.get("KARTOTEKA_TEST_SEEDS", "1"))))
@pytest.mark.parametrize("answers", ["full", "compact"])
def test_reader_cannot_tell_twin_projects_apart(root, serve, tmp_path, private_home, seed, answers):
    transcripts = []
    for with_private in (True, False):
        shutil.rmtree(root)
        build(root, seed, with_private)
        git(root, "init", "-q", "-b", "main")
        git(root, "add", "site", "corpus")
        git(root, "commit", "-qm", "Notes")
        index = tmp_path / f"index-{with_private}"
        shared = ["--max-file-size", "50KB", "--index-dir", index, "--answers", answers]
        editor, server = serve(root, *shared, "--role", "editor"), serve(root, *shared)
        assert len(engines_of(private_home)) == 1
        transcripts.append(list(overheard(transcript(server, seed), editor)))
        assert bool(editor.call("read_document", id="hush")["data"]) == with_private
        editor.close()
        server.close()
        stop_engines(private_home)
    assert len(transcripts[0]) > 300
    for with_private, without in zip(*transcripts, strict=True):
        assert with_private == without


def test_editor_finds_what_the_reader_does_not(root, local):
    build(root, 0, with_private=True)
    found = local(root, role="editor").data("search_in_files", query="zebrafish", output="files")["files"]
    assert {"corpus/hush.md", "corpus/ignored.md", "corpus/unlisted.md", "hard.md"} <= set(found)
    assert local(root).grep("zebrafish") == []


@pytest.mark.parametrize("folder", ["..", "corpus", "corpus/inner", "deep/corpus"])
def test_root_that_is_one_level_off_leaks_nothing(root, local, folder):
    build(root, 0, with_private=True)
    assert local(root / folder).grep("zebrafish") == []
    assert local(root / folder, role="editor").grep("zebrafish")


def test_bundled_notes_are_for_the_editor_alone(root, local):
    shutil.copytree(CHECKOUT / "corpus", root / "corpus")
    reader, editor = local(root), local(root, role="editor")
    assert [each["id"] for each in reader.data("list_documents")["documents"]] == [
        "urls",
        "markdown",
        "sitemap",
    ]
    assert reader.error("read_document", id="notes")["code"] == "not_found"
    assert reader.error("read_file_snippet", path="corpus/notes.md")["code"] == "not_found"
    assert editor.data("read_document", id="notes")["content"]
    assert "corpus/notes.md" in editor.data("list_project_files")["files"]


def test_manifest_none_forgets_a_library_whose_manifest_is_gone(root, local):
    build(root, 0, with_private=True)
    local(root).data("index_status")
    (root / "corpus/manifest.json").unlink()
    assert local(root).data("list_project_files", file_glob="corpus/**")["files"] == []
    local(root, manifest="none").data("index_status")
    assert "corpus/hush.md" in local(root).data("list_project_files")["files"]


def test_library_that_appears_while_serving_is_closed_at_once(root, local, tmp_path):
    reader = local(root)
    assert reader.grep("zebrafish") == []
    build(tmp_path / "elsewhere", 0, with_private=True)
    (tmp_path / "elsewhere").rename(root / "moved")
    assert reader.grep("zebrafish") == []
    assert reader.data("list_project_files", file_glob="moved/corpus/**")["total"] == 2


def test_rows_wrapped_in_an_object_close_the_library(root, local):
    rows = {"documents": [row("hush", "hush.md", False)]}
    write(root, {"corpus/hush.md": "zebrafish", "corpus/manifest.json": json.dumps(rows)})
    assert local(root).grep("zebrafish") == []


@pytest.mark.skipif(sys.platform == "win32", reason="links")
def test_library_that_becomes_a_link_stays_closed(root, local):
    build(root, 0, with_private=True)
    reader = local(root)
    assert reader.grep("zebrafish") == []
    (root / "corpus").rename(root / "content")
    (root / "corpus").symlink_to("content")
    assert reader.grep("zebrafish") == []
    assert reader.data("read_file_snippet", path="corpus/open.md")["file"] == "content/open.md"
