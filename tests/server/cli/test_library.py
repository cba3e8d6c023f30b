import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from indexer.api.library import Libraries
from indexer.sources.worktree.tree import Selection
from server.cli.main import cli
from tests.support import write

PAGES = ["guide.md", "prices.md", "drafts/plan.md", "drafts/[id]/a.md", "drafts/[id]/b.wip.md"]


@pytest.fixture
def kartoteka(root, monkeypatch):
    write(root / "docs", dict.fromkeys(PAGES, "otters") | {"wip.md": "---\ndraft: true\n---\n"})
    monkeypatch.chdir(root)

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli, arguments)
        assert result.exit_code == status, result.output
        return result.output

    return run


def public(kartoteka):
    rows = json.loads(kartoteka("library", "list", "--json"))
    return [row["file"].removeprefix("docs/") for row in rows if row["public"]]


def test_init_makes_a_library_that_a_running_server_follows(root, kartoteka, local):
    reader = local(root)
    assert len(reader.grep("otters")) == 5
    assert "6 documents, 2 public" in kartoteka("library", "init", "docs", "--private", "drafts/")
    assert reader.grep("otters") == [("docs/guide.md", 1), ("docs/prices.md", 1)]
    assert kartoteka("library", "list").splitlines()[2:] == [
        "private  docs/drafts/plan.md  (glob drafts/)",
        "public   docs/guide.md",
        "public   docs/prices.md",
        "private  docs/wip.md  (front matter draft: true)",
    ]
    assert "is sound: 6 documents, 2 public" in kartoteka("check")


def test_edits_keep_what_people_wrote_and_can_be_undone(root, kartoteka):
    text = '\ufeff{\r\n\t"private":["drafts", "*.wip.md"], "comment": "\\u0436",\r\n\t"version": 1,\r\n'
    text += '\t"documents": [\r\n\t\t{ "url": "/p", "file": "prices.md" }\r\n\t]\r\n}'
    write(root, {"docs/kartoteka.json": text})
    kartoteka("library", "unpublish", "docs/prices.md", "docs/guide.md")
    kartoteka("library", "publish", "docs/drafts/[id]")
    assert public(kartoteka) == ["drafts/[id]/a.md"]
    kartoteka("library", "publish", "docs/prices.md", "docs/guide.md", "docs/drafts/plan.md")
    assert public(kartoteka) == ["drafts/[id]/a.md", "drafts/plan.md", "guide.md", "prices.md"]
    kartoteka("library", "unpublish", "docs/drafts")
    assert public(kartoteka) == ["guide.md", "prices.md"]
    globs = '"drafts", "!/drafts/[[]id]/", "*.wip.md", "/drafts/"'
    assert (root / "docs/kartoteka.json").read_bytes().decode() == text.replace('"drafts", "*.wip.md"', globs)


def test_what_cannot_be_done_is_refused_with_its_remedy(root, kartoteka):
    assert "library init" in kartoteka("library", "publish", "docs/guide.md", status=2)
    assert "Write 'drafts'" in kartoteka("library", "init", "docs", "--private", "docs/drafts", status=2)
    assert "not closed" in kartoteka("library", "init", "docs", "--private", "{a", status=2)
    assert "matches nothing yet" in kartoteka("library", "init", "docs", "--private", "notes/")
    assert "draft: true" in kartoteka("library", "publish", "docs/wip.md", status=2)
    assert "no file or folder" in kartoteka("library", "unpublish", "docs/gide.md", status=2)
    write(root, {"docs/kartoteka.json": '{"version": 2}'})
    for arguments in [("init", "docs"), ("unpublish", "docs/guide.md")]:
        assert "Upgrade" in kartoteka("library", *arguments, status=2)
    assert (root / "docs/kartoteka.json").read_text() == '{"version": 2}'


def test_check_reports_rules_that_a_rename_left_behind(root, kartoteka):
    kartoteka("library", "init", "docs", "--private", "drafts/", "--private", "*.later.md")
    kartoteka("library", "unpublish", "docs/prices.md")
    (root / "docs/drafts").rename(root / "docs/ideas")
    (root / "docs/prices.md").rename(root / "docs/costs.md")
    row, glob = kartoteka("check", status=1).splitlines()
    assert "row 1 (prices.md): the file is missing" in row and '"drafts/" matches nothing' in glob


def test_a_deleted_library_is_closed_until_it_is_forgotten(root, kartoteka, local):
    kartoteka("library", "init", "docs")
    assert "is still a library" in kartoteka("library", "forget", "docs", status=2)
    (root / "docs/kartoteka.json").unlink()
    reader = local(root)
    assert reader.grep("otters") == [] and "missing" in kartoteka("check", status=1)
    assert "would show what that hid" in kartoteka("library", "init", "docs", status=2)
    kartoteka("library", "forget", "docs")
    assert len(reader.grep("otters")) == 5


def test_a_row_of_a_manifest_is_edited_too(root, kartoteka):
    text = '[{"id": "a", "title": "A", "file": "a.md", "public": true}]'
    write(root, {"corpus/a.md": "a", "corpus/b.md": "b", "corpus/manifest.json": text})
    kartoteka("library", "unpublish", "corpus/a.md")
    assert (root / "corpus/manifest.json").read_text() == text.replace("true", "false")
    assert "no sound row" in kartoteka("library", "publish", "corpus/b.md", status=2)


def test_simultaneous_edits_are_all_kept(root, kartoteka, tmp_path):
    kartoteka("library", "init", "docs")
    libraries = Libraries(None, [tmp_path / "notes"], Selection())
    with ThreadPoolExecutor(len(PAGES)) as threads:
        list(threads.map(lambda page: libraries.set_public(root / "docs" / page, False), PAGES))
    assert public(kartoteka) == []
    assert [path.name for path in (root / "docs").glob("kartoteka*")] == ["kartoteka.json"]
