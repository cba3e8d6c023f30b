import json

from tests.support import CHECKOUT, write


def test_the_bundled_library_is_sound(kartoteka):
    result = kartoteka("check", "--root", CHECKOUT)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "4 documents, 3 public" in result.stderr


def test_each_fault_gets_a_line_and_no_index_is_made(kartoteka, root):
    rows = [
        {"id": "a", "title": "A", "url": "/a", "file": "missing.md", "public": True},
        {"id": "b", "title": "B", "url": "/b", "file": "b.md", "public": "yes"},
    ]
    write(root, {"corpus/manifest.json": json.dumps(rows), "corpus/b.md": "b", "corpus/stray.md": "c"})
    result = kartoteka("check", "--index-dir", root.parent / "index")
    places = [line.split(":")[0] for line in result.stdout.splitlines()]
    assert (result.exit_code, places) == (1, ["row 1 (missing.md)", "row 2 (b.md)", "stray.md"])
    assert not (root.parent / "index").exists()


def test_a_manifest_too_broken_to_be_recognised_is_still_reported(kartoteka, root):
    write(root, {"corpus/manifest.json": '{"documents": []}', "corpus/a.md": "a"})
    result = kartoteka("check")
    assert result.exit_code == 1
    assert "not a JSON list" in result.stdout


def test_a_named_manifest_that_is_missing_is_a_fault(kartoteka, root):
    result = kartoteka("check", "--manifest", root / "manifest.json")
    assert result.exit_code == 1
    assert "missing" in result.stdout


def test_a_project_without_a_library_has_no_faults(kartoteka):
    result = kartoteka("check")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no library" in result.stderr
