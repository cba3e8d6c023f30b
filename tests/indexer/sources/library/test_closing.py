"""A folder that may be a library is closed to readers until a valid manifest opens it."""

import contextlib
import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import platformdirs
import pytest

from tests.support import Local, run, wait_until, write

ROWS = [
    {"id": "guide", "title": "Guide", "file": "guide.md", "public": True},
    {"id": "wombat-id", "title": "Wombat title", "file": "wombat-path.md", "public": False},
]
VALID = json.dumps(ROWS, indent=1)
NOTE = {"corpus/wombat-path.md": "# Plans\n\nThe page about wombat text.\n"}
PAGES = NOTE | {"corpus/guide.md": "# Guide\n\nThe page about otters.\n"}
WEB_APP = '{"name": "App", "icons": []}'
PLACES = ["corpus/manifest.json", "manifest.json"]
BACKUPS = [
    *(f"manifest.json{end}" for end in ("~", ".orig", ".bak", ".~1~", ".tmp.4711", "___jb_old___")),
    *[".manifest.json.swp", "#manifest.json#", "manifest (copy).json", "manifest - Copy.json"],
    *["Copy of manifest.json", "manifest_BACKUP_123.json", "manifest.old.json", "manifest.bak"],
]
DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "conflict": lambda path: path.write_text(f"<<<<<<< HEAD\n{VALID}\n=======\n[]\n>>>>>>> other\n"),
    "words": lambda path: path.write_text("TODO"),
    "zeros": lambda path: path.write_bytes(bytes(300)),
    "null": lambda path: path.write_text("null"),
    "object": lambda path: path.write_text("{}"),
    "half a web app's": lambda path: path.write_text(WEB_APP[:-3]),
    "folder": Path.mkdir,
}
OTHER_PROGRAMS = {
    "pwa": '\ufeff{"short_name": "App", "start_url": ".", "file_handlers": [{"accept": {"a/b": [".md"]}}]}',
    "jekyll": '---\nlayout: null\n---\n{"name": "{{ site.title }}", "display": "standalone"}',
    "extension": '{"manifest_version": 3, "content_scripts": [{"matches": ["file:///*.md", "*://*/*"]}]}',
    "commented": '{\n  // Required\n  "manifest_version": 3, /* for now */ "homepage_url": "https://a.b"\n}',
    "webpack": '{"main.js": "/static/main.4f2a.js", "main.css": "/static/main.css?id=77"}',
    "vite": '{"docs/a.md": {"file": "assets/a.md.B3x.js", "src": "docs/a.md", "isEntry": true}}',
    "sprockets": '{"files": {"app-1f.css": {"size": 9}}, "assets": {"app.css": "app-1f.css"}}',
    "plugin": '{"id": "dice", "name": "Dice", "version": "1.0.0", "minAppVersion": "0.15.0"}',
}
DOUBTFUL = [
    '{"documents": []}',
    '{"error": "Not found"}',
    '{"name": "Docs", "version": 2, "private": ["wombat-path.md"]}',
    '{"script": "a.js", "private": ["wombat-path.md"]}',
    '{"name": "App", "icons": []} // {"file": "wombat-path.md"}',
]
if sys.platform != "win32":
    DAMAGE |= {"dangling link": lambda path: path.symlink_to("nowhere"), "pipe": os.mkfifo}

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(root, *arguments, check=True):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run(["git", "-C", root, *identity, *arguments], check=check, capture_output=True)


def commit(root, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "change")


def remove(path):
    if path.is_dir():
        path.rmdir()
    else:
        path.unlink(missing_ok=True)


def found(tools, word="wombat"):
    return sorted({file for file, _ in tools.grep(f"(?i){word}")})


def problems(tools):
    return " ".join(tools.data("index_status")["problems"])


def records():
    """Where the released version keeps them."""
    return platformdirs.user_data_path("kartoteka", appauthor=False) / "libraries"


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_manifest_closes_the_folder_on_a_fresh_home(root, local, place, damage):
    write(root, PAGES)
    DAMAGE[damage](root / place)
    reader = local(root)
    assert found(reader, "page|wombat") == []
    assert f"closed to readers until {place} is a valid" in problems(local(root, role="editor"))
    remove(root / place)
    assert found(reader) == found(local(root)) == []
    write(root, {PLACES[0]: VALID})
    assert (found(reader, "page|wombat"), problems(reader)) == (["corpus/guide.md"], "")


def test_the_editor_is_told_of_a_closed_folder_deeper_in_the_tree_and_how_to_open_it(root, local):
    write(root / "site", PAGES | {"manifest.json": "<<<<<<< HEAD\n"})
    told = problems(local(root, role="editor"))
    assert "site/corpus/ is closed" in told and "Resolve the merge conflict" in told
    assert "--manifest none --root" in told
    (root / "site/manifest.json").unlink()
    assert run("index", "--manifest", "none", "--root", root / "site/corpus").returncode == 0
    assert found(local(root)) == ["site/corpus/wombat-path.md"]


def test_a_reader_is_not_told_of_a_closed_folder_inside_a_library(root, local):
    write(root, PAGES | {PLACES[0]: VALID, "corpus/drafts/corpus/manifest.json": ""})
    assert problems(local(root)) == ""


def test_an_ordinary_corpus_is_searchable_and_fresh(root, local):
    reader = local(root)
    assert found(reader) == []
    others = {"manifest.json.bak": WEB_APP, "MANIFEST.in": "", "corpus/manifest.jsonl": '{"file": "a.md"}'}
    write(root, NOTE | others | {"manifest.json": WEB_APP})
    assert (found(reader), problems(reader)) == (["corpus/wombat-path.md"], "")
    write(root, {"corpus/new.txt": "wombat"})
    assert found(reader) == ["corpus/new.txt", "corpus/wombat-path.md"]
    write(root, {"manifest.json": ""})  # an editor saves it
    assert found(reader) == []
    write(root, {"manifest.json": WEB_APP})
    assert len(found(reader)) == 2


def test_only_another_programs_manifest_leaves_a_corpus_ordinary(root, local):
    for name, manifest in [*OTHER_PROGRAMS.items(), *enumerate(DOUBTFUL)]:
        write(root / str(name), NOTE | {"manifest.json": manifest})
    reader = local(root)
    assert found(reader) == sorted(f"{name}/corpus/wombat-path.md" for name in OTHER_PROGRAMS)
    write(root, {"vite/corpus/wombat-path.md": "otters"})
    assert found(reader, "otters") == ["vite/corpus/wombat-path.md"]


def test_a_manifest_that_comes_before_its_folder_is_hidden(root, local):
    reader = local(root)
    assert found(reader) == []
    write(root, {"manifest.json": VALID, "manifest.json~": VALID})
    assert found(reader) == found(local(root)) == []
    (root / "manifest.json~").unlink()
    write(root, {"manifest.json": '["wombat"]'})
    assert (found(reader), problems(reader)) == (["manifest.json"], "")


@pytest.mark.parametrize("folder", ["docs", "."])
def test_a_named_manifest_without_a_corpus_is_for_its_own_folder(root, local, folder):
    pages = {path.removeprefix("corpus/"): text for path, text in PAGES.items()}
    write(root / folder, pages | {"pages.json": VALID, "pages.json~": VALID})
    manifest = root / folder / "pages.json"
    reader = local(root, manifest=manifest)
    assert (found(reader), "otters" in reader.data("read_document", id="guide")["content"]) == ([], True)
    assert "pages.json:" not in run("check", "--root", root, "--manifest", manifest).stdout
    write(root / folder, {"corpus/sample.txt": "text"})
    assert found(reader) == found(local(root, manifest=manifest)) == []
    assert (
        "wombat"
        in local(root, manifest=manifest, role="editor").data("read_document", id="wombat-id")["content"]
    )


def test_a_named_manifest_is_for_the_corpus_that_comes_to_lie_beside_it(root, local):
    write(root, {"manifest.json": VALID, "app.py": "page = 1"})
    reader = local(root, manifest=root / "manifest.json")
    assert found(reader) == []
    write(root, PAGES)
    assert found(reader, "page|wombat") == ["app.py", "corpus/guide.md"]


@pytest.mark.parametrize("place", PLACES)
def test_backups_are_hidden_like_the_manifest(root, local, place):
    write(root, PAGES | {place: VALID, "asset-manifest.json": '{"otters": 1}', "manifest.py": "otters = 1"})
    reader = local(root)
    assert found(reader, "otters") == ["asset-manifest.json", "corpus/guide.md", "manifest.py"]
    write(root, dict.fromkeys(BACKUPS, VALID[:-60]))
    os.link(root / BACKUPS[0], root / "linked.txt")
    assert (found(reader), reader.data("list_project_files")["total"]) == ([], 3)
    assert "manifest.json.orig" in found(local(root, role="editor"))


@pytest.mark.parametrize(
    "backup", ["manifest.json.orig", "corpus/.manifest.json.swp", "manifest (copy).json"]
)
def test_a_backup_alone_closes_the_folder(root, local, backup):
    write(root, PAGES | {backup: VALID})
    assert found(local(root)) == []


def test_a_backup_beside_a_web_apps_manifest_is_recorded_once(root, local):
    write(root, PAGES | {"manifest.json": WEB_APP, "manifest.json.orig": VALID})
    reader = local(root)
    assert found(reader) == []
    (record,) = records().iterdir()
    os.utime(record, (1000, 1000))
    assert (found(reader), record.stat().st_mtime) == ([], 1000)


def test_a_manifest_that_follows_its_pages_in_a_copy_is_waited_for(root, local, tmp_path):
    reader = local(root)
    assert found(reader) == []
    copied = threading.Event()

    def copy():
        write(root, PAGES)
        for number in range(10):
            write(root, {f"corpus/deep/{number}.md": "wombat"})
            copied.set()
            time.sleep(0.03)  # a slow disk
        # Whole at once: a call that caught it empty would rightly find the library closed.
        write(tmp_path, {"manifest.json": VALID})
        (tmp_path / "manifest.json").replace(root / "manifest.json")

    copier = threading.Thread(target=copy)
    copier.start()
    copied.wait()
    answer = found(reader, "wombat|otters")
    copier.join()
    assert answer == ["corpus/guide.md"]


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
@pytest.mark.parametrize(
    ("command", "before"),
    [
        ("checkout", {}),
        ("merge", {"corpus/old.txt": "an ordinary folder so far"}),
        ("checkout", {"corpus/a.md": "public so far", PLACES[0]: json.dumps([ROWS[0] | {"file": "a.md"}])}),
    ],
)
def test_pages_that_git_brings_before_the_manifest_are_never_served(root, local, tmp_path, command, before):
    git(root, "init", "-qb", "main")
    commit(root, before | {".gitattributes": "m.txt filter=gate\n"})
    git(root, "checkout", "-qb", "library")
    commit(root, {"corpus/a.md": "wombat", "corpus/m.txt": "m", PLACES[0]: VALID})
    git(root, "checkout", "-q", "main")
    # Git writes in the order of names, and stops at m.txt until the gate is removed.
    gate = tmp_path / "gate"
    gate.touch()
    git(root, "config", "filter.gate.smudge", f"while [ -e '{gate}' ]; do sleep 0.02; done; cat")
    reader = local(root)
    assert found(reader, "^wombat$") == []
    worker = threading.Thread(target=git, args=(root, command, "library"))
    worker.start()
    try:
        wait_until(lambda: text_of(root / "corpus/a.md") == "wombat")
        answer = reader.data("search_in_files", query="^wombat$")
        assert answer["matches"] == [] and "being written" in answer["incomplete"]
        assert "git is changing it" in problems(local(root, role="editor"))
    finally:
        gate.unlink()
        worker.join()
    assert (found(reader), reader.data("search_in_files", query="x").get("incomplete")) == ([], None)


def text_of(path):
    return path.read_text() if path.exists() else None


@needs_git
def test_a_rebase_that_stops_before_the_manifest_keeps_the_folder_closed(root, local):
    git(root, "init", "-qb", "main")
    commit(root, {"a.txt": "1"})
    git(root, "checkout", "-qb", "library")
    commit(root, NOTE | {"a.txt": "2"})
    commit(root, {"manifest.json": VALID})
    git(root, "checkout", "-q", "main")
    commit(root, {"a.txt": "3"})
    git(root, "rebase", "main", "library", check=False)
    assert (root / "corpus").exists() and not (root / "manifest.json").exists()
    assert found(local(root)) == []


@needs_git
def test_a_lock_of_gits_leaves_an_untouched_corpus_open(root, local):
    git(root, "init", "-q")
    commit(root, NOTE | {"manifest.json": WEB_APP})
    (root / "manifest.json").unlink()
    reader = local(root)
    assert found(reader) == ["corpus/wombat-path.md"]
    write(root, {".git/index.lock": ""})
    assert found(reader) == ["corpus/wombat-path.md"]


@needs_git
@pytest.mark.parametrize("place", PLACES)
def test_a_manifest_that_only_git_has_closes_the_folder_until_its_removal_is_committed(root, local, place):
    git(root, "init", "-q")
    commit(root, PAGES | {place: VALID})
    (root / place).unlink()
    reader = local(root)
    assert found(reader) == []
    git(root, "add", "-A")
    assert found(reader) == []
    git(root, "commit", "-qm", "no library")
    assert found(reader) == ["corpus/wombat-path.md"]


def test_a_library_that_cannot_be_recorded_stays_closed(root, local):
    write(root, PAGES | {PLACES[0]: VALID})
    write(records().parent, {"libraries": "a file in the folder's way"})
    reader = local(root)
    assert found(reader) == []
    (root / PLACES[0]).unlink()
    assert found(reader) == found(local(root)) == []


def test_a_library_is_recorded_as_soon_as_that_is_possible(root, local, tmp_path):
    write(root, PAGES | {PLACES[0]: VALID})
    write(records().parent, {"libraries": "in the way"})
    write(tmp_path, {"index/libraries": "in the way"})
    reader = local(root, index_dir=tmp_path / "index")
    assert "Cannot note" in problems(local(root, index_dir=tmp_path / "index", role="editor"))
    (root / PLACES[0]).unlink()
    assert found(reader) == []
    records().unlink()
    assert found(reader) == found(local(root)) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_library_that_was_seen_on_a_full_disk_stays_closed_after_a_restart(root, local):
    import resource

    write(root, PAGES | {"manifest.json": VALID})
    full = run("check", "--root", root, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "is sound" in full.stderr
    (root / "manifest.json").unlink()
    assert found(local(root)) == []


def test_a_damaged_record_still_closes_the_folder(root, local):
    write(root, PAGES | {PLACES[0]: VALID})
    assert run("check", "--root", root).returncode == 0
    (root / PLACES[0]).unlink()
    next(records().iterdir()).write_bytes(b"/\0\0\0")
    assert found(local(root)) == []


@pytest.mark.parametrize("names_the_manifest", [True, False])
def test_the_released_record_and_manifest_still_open(root, local, names_the_manifest):
    write(root, {"corpus/guide.md": "otters", "corpus/drafts/notes.md": "wombat"})
    name = hashlib.sha256(os.fsencode(root / "corpus")).hexdigest()[:32]
    write(records(), {name: os.fsencode(root / "manifest.json") if names_the_manifest else b""})
    reader = local(root)
    assert found(reader, "otters|wombat") == []
    shutil.copy(Path(__file__).with_name("format_1.json"), root / "manifest.json")
    assert found(reader, "otters|wombat") == ["corpus/guide.md"]
    assert reader.data("list_documents")["documents"] == [
        {"id": "guide", "title": "Руководство", "url": "/guide.php", "public": True, "featured": True}
    ]


# None of these has the private word, so it can be in an answer only as a leak.
QUESTIONS = [
    ("search_in_files", {"query": "(?i)w.mbat"}),
    ("search_project_files", {"query": "ombat"}),
    ("search_code", {"query": "page about plans"}),
    ("search_docs", {"query": "page about wombatt"}),
    ("get_doc_context", {"topic": "plans"}),
    ("find_symbol_usages", {"symbol": "title"}),
    ("get_file_outline", {"path": "corpus"}),
    ("list_project_files", {}),
    ("list_documents", {}),
    ("read_document", {"id": "wombad-id"}),
    ("index_status", {}),
    *(("read_file_snippet", {"path": path}) for path in [*PLACES, *BACKUPS[:3]]),
]


def mishap(rng, root, *, seen):
    """Once the library has been `seen` with its rows, nothing at all need be left of the manifest."""
    path, backup = root / rng.choice(PLACES), root / rng.choice(["", "corpus"]) / rng.choice(BACKUPS)
    cut = VALID[: rng.randrange(len(VALID))]
    steps = [
        lambda: path.write_text(VALID, rng.choice(["utf-8", "utf-8-sig", "utf-16"])),
        lambda: path.write_text(cut),
        lambda: path.write_text(f"{cut}\0\0{VALID[len(cut) :]}"),
        lambda: path.write_text(json.dumps({"name": "App", "documents": ROWS})),
        lambda: DAMAGE[rng.choice(sorted(DAMAGE))](path),
        lambda: backup.write_text(VALID),  # moved away, or yet to be renamed into place
    ]
    if seen:
        steps += [lambda: None, lambda: path.write_text(WEB_APP), lambda: backup.write_text(cut)]
    for old in [path, *(root / place for place in PLACES if rng.random() < 0.7)]:
        remove(old)
    rng.choice(steps)()


@pytest.mark.parametrize("known", [False, True], ids=["fresh home", "known home"])
@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("KARTOTEKA_TEST_SEEDS", "1"))))
def test_no_mishap_of_the_manifest_shows_a_reader_a_private_byte(root, local, seed, known):
    rng = random.Random(f"{seed} {known}")
    write(root, PAGES | {"app.py": "title = 1\n"})
    if known:
        write(root, {rng.choice(PLACES): VALID})
        run("check", "--root", root)
    for start in range(4):
        mishap(rng, root, seen=known)
        if not known:
            shutil.rmtree(records(), ignore_errors=True)
        with contextlib.closing(Local(root)) as reader:
            for step in range(4):
                for name, arguments in QUESTIONS:
                    answer = json.dumps(reader.call(name, **arguments)).lower().replace("wombatt", "")
                    assert "wombat" not in answer, (start, step, name)
                mishap(rng, root, seen=known)
    for place in PLACES:
        remove(root / place)
        write(root, {place: VALID})
    assert found(local(root), "page|wombat") == ["corpus/guide.md"]
