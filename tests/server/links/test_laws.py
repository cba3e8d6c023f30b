"""A reader cannot tell a private page from a missing one, and links are never stale."""

import itertools
import json
import random
import shutil
import threading

from indexer.api import Cancellation
from indexer.api.links import FindLinks
from indexer.live.linking import LinkReader
from tests.support import wait_until, write

OPEN = """# Open
[a](hush.md) [a](hush.md#part) [a](hush.md#prat) [a](Hush.md) [a](inner/) [a](inner/plan.md) [a](hush)
[a](/hush-url) [a](https://example.org/hush-url) [a](/hush-slug) [a](ignored.md) ![a](inner/map.png)
[[hush]] [[plan]] [[Nickname]] ![[hush#^block]] [[guide#Part]] [a](guide.md#part) [a](#included)
[a](guide.md#c--rust) [a](elsewhere/hush.md) [a](manifest.json)
--8<-- "hush.md"
"""
HUSH = "---\nslug: /hush-slug\naliases: [Nickname]\n---\n# Part\n# Included\n[[open]] [[zebrafish]] ^block\n"
PATHS = [None, ".", "corpus", "corpus/open.md", "corpus/hush.md", "corpus/hush.md#part", "corpus/inner"]
PATHS += ["corpus/inner/map.png", "corpus/ignored.md", "hush", "hush.md", "open", "index.rst"]
KINDS = [None, "incoming", "outgoing", "broken", "private"]


def row(name, public):
    url = f"https://example.org/{name}-url"
    return {"id": name, "title": name, "file": f"{name}.md", "public": public, "url": url}


def build(root, with_private):
    rows = [row("open", True), row("guide", True), *[row("hush", False)] * with_private]
    write(
        root, {"corpus/manifest.json": json.dumps(rows), ".gitignore": "ignored.md\n", "far/away/plan.md": ""}
    )
    write(root, {"corpus/open.md": OPEN, "corpus/guide.md": "# C++ & Rust\n"})
    write(root, {"index.rst": ":ref:`hush-label` :ref:`hush-labl`\n\n.. toctree::\n  :glob:\n\n  corpus/*\n"})
    if with_private:
        write(root / "corpus", {"hush.md": HUSH, "ignored.md": "", "notes.rst": ".. _hush-label:\n"})
        write(root / "corpus", {"inner/plan.md": "[[open]]", "inner/map.png": b"\x89PNG\0\0\0"})
        write(root / "corpus", {"mkdocs.yml": "docs_dir: .\n", "huge.md": "\n" * 600_000})


def transcript(tools, paths=PATHS):
    return [tools.call("find_links", path=path, kind=kind) for path, kind in itertools.product(paths, KINDS)]


def test_a_link_to_a_private_page_looks_like_one_to_a_missing_page(root, local):
    transcripts = []
    for with_private in (True, False):
        shutil.rmtree(root)
        build(root, with_private)
        tools = local(root, watch=False, rebuild=True)
        transcripts.append(transcript(tools))
        tools.close()
    assert transcripts[0] == transcripts[1]
    assert "hush.md#part" in json.dumps(transcripts[0])


def test_rules_and_front_matter_hide_links_too(root, local):
    private = {"hush.md": HUSH.replace("slug", "draft: true\nslug", 1), "inner/plan.md": "[[open]]"}
    private |= {"inner/map.png": b"\x89PNG\0\0\0", "inner/a.html": '<a href="../open.md">'}
    transcripts = []
    for files in (private, {}):
        shutil.rmtree(root)
        write(root / "notes", {"open.md": OPEN, "guide.md": "", **files})
        write(root, {"kartoteka.json": json.dumps({"version": 1, "private": ["notes/inner/"]})})
        paths = [path and path.replace("corpus", "notes") for path in PATHS]
        transcripts.append(transcript(local(root, answers="compact", watch=False, rebuild=True), paths))
    assert transcripts[0] == transcripts[1]
    assert "hush.md#part" in json.dumps(transcripts[0])


def test_an_editor_learns_of_every_way_into_a_private_page(root, local):
    build(root, with_private=True)
    rows = local(root, role="editor", watch=False).pages("find_links", "links", kind="private")
    assert {"hush.md", "inner/", "inner/map.png", "/hush-url", "hush#^block", "hush-label"} <= {
        each["target"] for each in rows
    }
    assert all(each["target_private"] and "private" not in each for each in rows)


def test_a_page_that_is_unpublished_is_missing_at_the_next_call(root, local):
    build(root, with_private=False)
    tools = local(root)
    assert tools.data("find_links", path="corpus/guide.md", kind="incoming")["total"] == 4
    write(root, {"corpus/manifest.json": json.dumps([row("open", True), row("guide", False)])})
    assert tools.error("find_links", path="corpus/guide.md")["code"] == "not_found"
    assert "corpus/guide.md" not in json.dumps(tools.data("find_links", kind="outgoing"))


def test_links_after_each_change_are_those_of_a_new_index(root, local, tmp_path):
    rng, live = random.Random(0), local(root)
    paths = ["a.md", "b.md", "docs/a.md", "docs/c.md", "docs/index.md", "docs/d.rst", "mkdocs.yml"]
    parts = [
        "# A & B",
        "[x](a.md#a--b)",
        "[[c#A & B]]",
        "[x](/s)",
        "[x](docs/)",
        ":ref:`l`",
        ".. _l:",
        "[[b]]",
    ]
    for step in range(24):
        path = rng.choice(paths)
        if (root / path).exists() and rng.random() < 0.4:
            (root / path).unlink()
        else:
            write(root, {path: rng.choice(["", "---\nslug: /s\n---\n"]) + "\n\n".join(rng.sample(parts, 5))})
        answers = transcript(live, [None, "docs"])
        if step % 8 == 7:
            assert answers == transcript(
                local(root, watch=False, index_dir=tmp_path / str(step)), [None, "docs"]
            )


def test_pages_are_read_when_first_asked_for_and_after_a_save_only_that_one(
    root, local, monkeypatch, in_workers
):
    read, texts = LinkReader._read, []

    def noting(self, batch):
        texts.extend(text for _, text in batch)
        return read(self, batch)

    monkeypatch.setattr(LinkReader, "_read", noting)
    write(root, {f"{n}.md": f"[a]({n + 1}.md#end)\n# End\n" for n in range(20)})
    tools = local(root)
    tools.data("search_docs", query="end")
    assert texts == []
    assert tools.data("find_links")["total"] == 1
    write(root, {"7.md": "# Start\n"})
    assert [each["file"] for each in tools.data("find_links")["links"]] == ["19.md", "6.md"]
    assert texts[20:] == [b"# Start\n"]


def test_reading_goes_on_after_a_call_has_run_out_of_time(root, local, monkeypatch):
    read, batches, gate = LinkReader._read, [], threading.Event()

    def slow(self, batch):
        gate.wait(60)
        batches.append(batch)
        return read(self, batch)

    monkeypatch.setattr(LinkReader, "_read", slow)
    monkeypatch.setattr("indexer.live.linking._BATCH_BYTES", 1)
    write(root, {f"{n}.md": f"[a]({n + 1}.md)" for n in range(40)})
    tools = local(root, watch=False)
    tools.data("list_project_files")
    reply = tools.project.ask(FindLinks(None, None, chars=1000, patience=0.2), Cancellation(), None)
    gate.set()
    assert "still being read" in reply.incomplete
    wait_until(lambda: len(batches) == 40)
    assert (tools.data("find_links")["total"], len(batches)) == (1, 40)
