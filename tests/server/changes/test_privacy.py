"""No answer names a file that the role may not see now, or could not see at the base."""

import json
import shutil
import sys

import pytest

from tests.server.changes.git_kit import SHOP, branched, commit, edit, git, statuses
from tests.support import write

DRAFT = "---\ndraft: true\n---\n"
RULES = json.dumps({"version": 1, "private": ["drafts/"]})
OPEN_RULES = json.dumps({"version": 1})
TOOL = "from shop.cart import tax\n\n\ndef zebrafish():\n    tax(1)\n"


def note(word):
    return "".join(f"Line {number} of {word}.\n" for number in range(9))


def manifest(**public):
    rows = [
        {"id": name, "title": name, "file": f"{name}.md", "public": each} for name, each in public.items()
    ]
    return json.dumps(rows)


def twin(folder, with_private):
    """Private notes are changed, renamed, deleted, published under a new name, and made of public ones."""
    rows = {"open": True} | dict.fromkeys(["hush", "gone", "before"] * with_private, False)
    base = {"site/kartoteka.json": RULES, "corpus/manifest.json": manifest(**rows, leaving=True)}
    base |= {
        f"{name}.md": note(name) for name in ("corpus/open", "corpus/leaving", "site/index", "site/leaving")
    }
    base |= {"site/retired.md": note("retired"), "site/old.py": "def old(): pass\n"}
    work = {"corpus/open.md": "new", "site/index.md": "new", "site/old.py": None, "site/retired.md": None}
    work |= {"corpus/after.md": note("corpus/before"), "site/after.md": note("site/drafts/before")}
    pages = {"site/page.astro": "---\ntitle: A\n---\n", "site/page.njk": note("page")}
    base, work = base | pages, work | dict.fromkeys(pages, DRAFT if with_private else None)
    work |= {"corpus/leaving.md": None, "site/leaving.md": None}
    rows = {"open": True, "after": True} | dict.fromkeys(["hush", "leaving"] * with_private, False)
    work["corpus/manifest.json"] = manifest(**rows)
    if with_private:
        names = [
            f"{place}/{name}" for place in ("corpus", "site/drafts") for name in ("hush", "gone", "before")
        ]
        base |= {f"{name}.md": note(name) for name in names}
        base |= {"site/wip.md": DRAFT, "site/drafts/tool.py": TOOL, "corpus/test_hush.py": TOOL}
        base |= {"site/gone.astro": DRAFT, "corpus/manifest.json.bak": manifest(hush=False)}
        work |= {f"{name}.md": "new" if "hush" in name else None for name in names}
        work |= dict.fromkeys(["site/wip.md", "site/gone.astro", "corpus/manifest.json.bak"])
        work |= {"site/drafts/left.md": note("site/leaving"), "site/retired.md": DRAFT + note("retired")}
        work |= {"corpus/leaving.md": note("corpus/leaving"), "site/drafts/new.py": "def broken(:\n"}
    branched(folder, SHOP | base)
    edit(folder, "shop/cart.py", "def tax", "def levy")
    commit(folder, work)
    if with_private:
        branched(folder / "site/drafts/clone", {"a.md": "a"})
    return folder


def test_reader_cannot_tell_twin_branches_apart(tmp_path, local):
    twins = [twin(tmp_path / name, name == "with") for name in ("with", "without")]
    everything = statuses(local(twins[0], role="editor"))
    assert (everything["corpus/gone.md"], everything["site/after.md"]) == ("deleted", "renamed")
    for answers in ("compact", "full"):
        readers = [local(folder, answers=answers) for folder in twins]
        for base in (None, "HEAD~1", "HEAD", "HEAD:corpus/hush.md", ":/zebrafish"):
            assert readers[0].call("get_changes", base=base) == readers[1].call("get_changes", base=base)
    assert statuses(readers[0]) == {
        **dict.fromkeys(["shop/cart.py", "corpus/open.md", "site/index.md"], "modified"),
        **dict.fromkeys(["corpus/after.md", "site/after.md"], "added"),
        "site/old.py": "deleted",
    }


HIDDEN_THEN = {
    "a glob": ({"lib/kartoteka.json": json.dumps({"version": 1, "private": ["*.py", "*.md"]})}, "lib"),
    "broken rules": ({"lib/kartoteka.json": "<<<<<<< HEAD"}, "lib"),
    "a copy of lost rules": ({"lib/kartoteka.json~": RULES}, "lib"),
    "rules above": ({"kartoteka.json": json.dumps({"version": 1, "private": ["lib/"]})}, "lib"),
    "a row": ({"corpus/manifest.json": manifest(note=False)}, "corpus"),
    "a manifest beside": ({"manifest.json": manifest(note=False)}, "corpus"),
    "a broken manifest": ({"corpus/manifest.json": ""}, "corpus"),
    "an ignore file": ({".ignore": "lib/\n"}, "lib"),
}


@pytest.mark.parametrize("case", HIDDEN_THEN)
def test_what_was_hidden_at_the_base_is_not_named_once_the_rules_are_gone(root, local, case):
    rules, folder = HIDDEN_THEN[case]
    hidden = {"note.md": note("a"), "gone.py": "def zebrafish(): pass\n", "changed.py": TOOL, "same.py": TOOL}
    branched(root, SHOP | rules | {f"{folder}/{name}": text for name, text in hidden.items()})
    edit(root, "shop/cart.py", "return amount", "return 2")
    changed = {f"{folder}/gone.py": None, f"{folder}/changed.py": "", f"{folder}/note.md": "new"}
    commit(root, dict.fromkeys(rules) | changed)
    reader = local(root)
    assert reader.grep("zebrafish") == [(f"{folder}/same.py", 4)]
    data = reader.data("get_changes")
    assert [row["file"] for row in data["files"] if row["file"] != ".ignore"] == ["shop/cart.py"]
    assert f"{folder}/" not in json.dumps(data)


def test_front_matter_lost_rules_and_a_named_manifest_count_as_at_the_base(root, local):
    files = {"lib/kartoteka.json": OPEN_RULES, "lib/draft.md": DRAFT, "lib/a.py": "def zebrafish(): pass\n"}
    branched(root, files | {"docs/list.json": manifest(page=False), "docs/page.md": "old"})
    commit(root, {"lib/kartoteka.json": None})
    commit(root, {"lib/kartoteka.json": OPEN_RULES, "lib/draft.md": "Published", "lib/a.py": None})
    commit(root, {"docs/list.json": manifest(page=True), "docs/page.md": "new"})
    reader = local(root, manifest=root / "docs/list.json")
    assert (statuses(reader), statuses(reader, base="HEAD~2")) == ({"lib/a.py": "deleted"}, {})


def test_rules_that_git_never_had_hide_what_they_hide_today(root, local):
    branched(root, {"a.py": "a = 1\n", "drafts/b.py": "b = 1\n", "c.md": DRAFT})
    write(root, {"kartoteka.json": RULES, "a.py": "a = 2\n", "c.md": "Published"})
    (root / "drafts/b.py").unlink()
    assert statuses(local(root)) == {"a.py": "modified"}


def test_untracked_rules_still_count_when_their_folder_is_deleted(root, local):
    branched(root, {"lib/drafts/a.py": "a = 1\n"})
    write(root, {"lib/kartoteka.json": RULES})
    assert statuses(local(root)) == {}
    shutil.rmtree(root / "lib")
    assert statuses(local(root)) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="links")
def test_secrets_ignored_files_and_links_are_never_named(root, local, tmp_path):
    write(tmp_path, {"outside/a.py": "def zebrafish(): pass\n"})
    (root / "was_link.py").symlink_to(tmp_path / "outside/a.py")
    files = {
        ".env": "A=1",
        "secrets.json": '{\n"key": 1\n}',
        "built/a.py": "a = 1\n",
        "vendor/a.py": "a = 1\n",
    }
    branched(root, files | {"folder/a.py": "a = 1\n", "folder/b.py": "b = 1\n", "now_link.py": "a = 1\n"})
    git(root, "rm", "-qr", "secrets.json", "built", "vendor", "folder", "now_link.py", "was_link.py")
    write(root, {".env": "A=2", ".gitignore": "built/\n", "built/b.py": "b = 1\n"})
    (root / "folder").symlink_to(tmp_path / "outside")
    for name in ("now_link.py", "new_link.py"):
        (root / name).symlink_to(tmp_path / "outside/a.py")
    for role in ("reader", "editor"):
        assert statuses(local(root, role=role, exclude=["vendor/"])) == {".gitignore": "added"}


@pytest.mark.skipif(sys.platform == "win32", reason="links")
def test_a_library_that_was_reached_by_a_link_stays_guarded(root, local):
    (root / "corpus").symlink_to("content")
    branched(root, {"manifest.json": manifest(hush=False), "content/hush.md": "old"})
    commit(root, dict.fromkeys(["corpus", "manifest.json", "content/hush.md"]))
    assert statuses(local(root)) == {}
