import json
import os
from pathlib import Path

import pytest

from indexer.sources.library.check import disk_faults
from indexer.sources.library.manifest import parse_manifest

BUNDLED = Path(__file__).parents[4] / "corpus"


def faults(folder, *files):
    rows = [{"id": file, "title": "T", "file": file, "public": True} for file in files]
    manifest = parse_manifest(json.dumps(rows).encode(), inner_corpus=True)
    return [str(fault) for fault in disk_faults(manifest, folder, 100)]


def test_bundled_library_is_sound():
    manifest = parse_manifest((BUNDLED / "manifest.json").read_bytes())
    assert not manifest.faults and not disk_faults(manifest, BUNDLED, 100_000)
    assert {row.id: row.public for row in manifest.rows} == {
        "urls": True,
        "markdown": True,
        "sitemap": True,
        "notes": False,
    }


def test_each_fault_names_its_row(tmp_path):
    (tmp_path / "big.md").write_text("x" * 101)
    (tmp_path / "binary.md").write_bytes(b"\0\1\2")
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "fine.md").write_text("x" * 100)
    found = faults(tmp_path, "fine.md", "gone.md", "big.md", "binary.md", "folder.md")
    assert [line.partition(". ")[0] for line in found] == [
        "row 2 (gone.md): the file is missing",
        "row 3 (big.md): the file is too large: 101 bytes, over the limit of 100",
        "row 4 (binary.md): the file is not text",
        "row 5 (folder.md): this is not a regular file",
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_links_and_pipes_are_not_opened(tmp_path):
    (tmp_path / "a.md").write_text("text")
    (tmp_path / "link.md").symlink_to("a.md")
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe.md")
    link, loop, pipe = faults(tmp_path, "a.md", "link.md", "loop/a.md", "pipe.md")
    assert "link.md is a link" in link and "loop is a link" in loop and "not a regular file" in pipe


def test_unlisted_file_is_reported_but_not_the_manifest_or_a_faulty_rows_file(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("manifest.json", "sub/stray.md", "faulty.txt"):
        (tmp_path / name).write_text("text")
    (line,) = faults(tmp_path, "faulty.txt")
    assert line.startswith("sub/stray.md: no row lists this file")


def test_missing_file_gets_its_near_spelling(tmp_path):
    (tmp_path / "a.md").write_text("text")
    (tmp_path / "b.md").write_text("text")
    (line,) = faults(tmp_path, "corpus/a.md", "b.md")
    assert '"a.md" is there' in line
