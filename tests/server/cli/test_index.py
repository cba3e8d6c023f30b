import json
import re
import shutil

from kartoteka.stamps import has_settled
from tests.support import wait_until, write


def segments(index_dir):
    return {path.name for path in index_dir.glob("*/*.arr")}


def test_index_saves_text_and_parts_and_tells_what_was_skipped(kartoteka, root, tmp_path):
    write(root, {"a.py": "def a(): pass\n", "b.md": "# B\n", ".env": "KEY=1\n", "c.bin": b"\0\1\2\xff" * 9})
    result = kartoteka("index", "--index-dir", tmp_path / "index")
    assert result.stdout.startswith("Exact search is ready: 2 files in ")
    assert re.search(r"Skipped +1 binary, 1 secret", result.stdout)
    assert {name.split("_")[0] for name in segments(tmp_path / "index")} == {"files", "docs", "code"}


def test_only_rebuild_replaces_what_is_current(kartoteka, root, tmp_path):
    write(root, {"a.py": "def a(): pass\n"})
    wait_until(lambda: has_settled((root / "a.py").stat()))  # or the second run reads it again
    seen = []
    for args in ([], [], ["--rebuild"]):
        kartoteka("index", "--index-dir", tmp_path / "index", *args)
        seen.append(segments(tmp_path / "index"))
    assert seen[0] == seen[1]
    assert len(seen[2]) == 3
    assert seen[2].isdisjoint(seen[0])


def test_prune_removes_only_the_indexes_of_projects_that_are_gone(kartoteka, root, private_home, monkeypatch):
    gone, index_dir = root.parent / "gone", root.parent / "index"
    for folder in (root, gone):
        write(folder, {"a.txt": "a\n"})
        kartoteka("status", "--root", folder, "--index-dir", index_dir)
    shutil.rmtree(gone)
    monkeypatch.chdir(private_home)
    assert kartoteka("index", "--prune", "--index-dir", index_dir).stdout == f"Removed the index of {gone}\n"
    assert [path.name.split("-")[0] for path in index_dir.iterdir()] == ["project"]


def test_status_shows_the_index_the_log_the_problems_and_why(kartoteka, root):
    write(
        root, {"corpus/manifest.json": '[{"id": "a", "file": "a.md"', ".gitignore": "*.log\n", "x.log": "x"}
    )
    places = ["--index-dir", root.parent / "index", "--log-file", root.parent / "log"]
    printed = kartoteka("status", "--why", "x.log", *places).stdout
    rows = dict(line.split(maxsplit=1) for line in printed.splitlines())
    assert (rows["State"], rows["Log"]) == ("degraded", str(root.parent / "log"))
    assert rows["Index"].startswith(str(root.parent / "index" / "project-"))
    assert "kartoteka check" in rows["Problem"]
    assert "*.log" in rows["Path"]
    assert json.loads(kartoteka("status", "--json").stdout)["data"]["state"] == "degraded"
