"""The two laws, for a library's rules and front matter."""

import json
import os
import random
import shutil
import sys

import pytest

from tests.server.test_privacy import PRIVATE, SHARED, page
from tests.support import write

SEEDS = range(int(os.environ.get("KARTOTEKA_TEST_SEEDS", "1")))
MARKS = ["---\ndraft: true\n---\n", '+++\npublish = "false"\n+++\n', "---\na: [\nprivate: yes\n---\n"]
BY_FRONT_MATTER = ["wip.md", "only/wip.mdx", "twin.md", "ignored.md"]
BY_NAME = ["drafts/a.md", "a.internal.md", "row.md", "row.md~", ".trash/a.md", "drafts/ignored.md"]
PATHS = [*BY_FRONT_MATTER, *BY_NAME, "open.md", "drafts", "only", "huge.md", "kartoteka.json", "soft.md", "."]
TEXTS = [*PRIVATE, "cache", "zebrafihs", "cache zebrafish", "wip", "stable", "zebrafish_tool", "drafts"]


def build(folder, seed, with_private):
    rng = random.Random(seed)
    write(folder, {name: page(rng, SHARED) for name in ("open.md", "guide.mdx", "more/a.md")})
    write(folder, {"app.py": "def cache(token):\n    pass\n", ".gitignore": "ignored.md\n"})
    write(
        folder, {"index.md": "# Index\n\ncache [a](wip.md#a) [[row]] [b](drafts/) [c](only)\n\n![[twin]]\n"}
    )
    rules = {"version": 1, "documents": [{"file": "open.md", "id": "stable", "url": "/open"}]}
    if with_private:
        rules["private"] = ["drafts/**", "*.internal.md"]
        rules["documents"][:0] = [
            {"file": "twin.md", "id": "stable", "title": "Zebrafish", "featured": True},
            {"file": "row.md", "public": "no"},
        ]
        write(folder, {name: rng.choice(MARKS) + page(rng, SHARED + PRIVATE) for name in BY_FRONT_MATTER})
        write(folder, {name: page(rng, SHARED + PRIVATE) for name in BY_NAME})
        write(folder, {"huge.md": MARKS[0] + "zebrafish " * 9000, "kartoteka.json.bak": json.dumps(rules)})
        write(
            folder / "drafts", {"a.py": "def zebrafish_tool(): cache(1)", "a.bin": b"\0\0\0\1", ".env": "a"}
        )
        write(folder / "drafts", {"kartoteka.json": "", "corpus/manifest.json": ""})
        os.link(folder / "drafts/a.md", folder / "hard.md")
        if sys.platform != "win32":
            (folder / "soft.md").symlink_to("wip.md")
    write(folder, {"kartoteka.json": json.dumps(rules)})


def transcript(tools, prefix):
    paths = [prefix + path for path in PATHS]
    calls = [
        (name, {}) for name in ("list_documents", "list_project_files", "get_file_outline", "index_status")
    ]
    for text in TEXTS:
        calls += [(name, {"query": text}) for name in ("search_in_files", "search_docs", "search_code")]
        calls += [("get_doc_context", {"topic": text}), ("read_document", {"id": text})]
    for path in paths:
        calls += [
            (name, {"path": path}) for name in ("read_file_snippet", "get_file_outline", "index_status")
        ]
        calls += [("read_document", {"id": path}), ("search_docs", {"query": "cache", "file_glob": path})]
    calls += [("find_links", {"path": path, "kind": "incoming"}) for path in paths]
    calls += [("find_links", {"kind": "broken"}), ("read_document", {"id": prefix + "index.md"})]
    calls += [("search_docs", {"where": where}) for where in ("public:false", "zebra*", "NOT cache")]
    tools.data("search_docs", query="cache")
    tools.data("search_code", query="cache")
    tools.wait_ready()
    return [(name, arguments, tools.call(name, **arguments)) for name, arguments in calls]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("prefix", "answers"), [("", "full"), ("docs/", "compact")])
def test_reader_cannot_tell_twin_libraries_apart(root, local, private_home, seed, prefix, answers):
    transcripts = []
    for with_private in (False, True):
        shutil.rmtree(root)
        build(root / prefix, seed, with_private)
        reader = local(root, max_file_size="50KB", answers=answers)
        transcripts.append(transcript(reader, prefix))
        reader.close()
    for without, with_private in zip(*transcripts, strict=True):
        assert with_private == without
        assert (without[2]["error"] or {}).get("code") != "internal"
    assert {file for file, _ in local(root, role="editor").grep("zebrafish|тайник")} >= {prefix + "wip.md"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_library_changed_step_by_step_answers_as_a_new_one(root, local, tmp_path, seed):
    rng, folder = random.Random(seed), root / "docs"
    names = ["a.md", "b.mdx", "drafts/a.md", "deep/er/c.md"]
    drafts, globs = {}, []

    def save_rules():
        globs[:] = rng.sample(["drafts/", "deep/"], rng.randrange(3))
        rows = [{"file": name, "id": "shared"} for name in rng.sample(names, 2)]
        write(folder, {"kartoteka.json": json.dumps({"version": 1, "private": globs, "documents": rows})})

    def save_page():
        drafts[name := rng.choice(names)] = rng.random() < 0.4
        text = rng.choice(MARKS) * drafts[name] + page(rng, SHARED)
        write(folder, {name: text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))})

    def move_page():
        if (old := rng.choice(names)) in drafts and (folder / (new := rng.choice(names))).parent.is_dir():
            (folder / old).replace(folder / new)
            drafts[new] = drafts.pop(old)

    def answers(tools):
        return [tools.data("list_documents"), tools.data("search_docs", query="cache token")]

    save_rules()
    reader = local(root)
    for step in range(1, 41):
        rng.choice([save_rules, save_page, save_page, move_page])()
        public = [f"docs/{name}" for name in drafts if not drafts[name] and not name.startswith(tuple(globs))]
        assert reader.data("list_project_files")["files"] == sorted(public)
        if step % 20 == 0:
            assert answers(reader) == answers(local(root, index_dir=tmp_path / f"index-{step}"))
