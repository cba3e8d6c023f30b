"""An index is reused only by code that would store the same bytes."""

import hashlib
import json
import os
import sys
import unicodedata
import zlib
from pathlib import Path

import pytest

from indexer.analysis.analyse import analyse, is_analysed
from indexer.analysis.code.languages import LANGUAGES, SETTINGS
from indexer.analysis.model import CHUNK_KINDS
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import read_record
from indexer.sources.worktree.tree import Selection
from indexer.store import location
from indexer.store.chunks import build_chunks
from indexer.store.files import build_files
from tests.support import write

RECORD = Path(__file__).with_name("format.json")
CASES = Path(__file__).parents[1] / "analysis/code/cases"
PROSE = "Cached addresses expire; see `getHTTPResponse`. Постоянные ссылки ещё работают. 索引を作る.\n"
SAMPLES = {
    "docs/guide.md": f"---\ntitle: Guide\n---\n# One\n\n{PROSE}\n## Two\n\n{PROSE * 200}",
    "docs/untitled.md": f"## Enable\n\n{PROSE}\n## Disable\n\n```sh\n# no heading\n```\n",
    "docs/page.rst": f"One\n===\n\n{PROSE}\nTwo\n---\n\n{PROSE}",
    "docs/page.adoc": f"= One\n\n{PROSE}\n== Two\n\n{PROSE}",
    "CHANGELOG.md": f"# 1.0\n\n{PROSE}",
    "README": PROSE,
    "tests/plain.pl": "print(total)\r\n" * 100,
    "vendor/wide.txt": PROSE.encode("utf-16"),
    "legacy.txt": ("Это старый файл, и он написан по-русски.\n" * 20).encode("cp1251"),
    "image.bin": bytes(range(256)),
}


def stored_digest(root):
    code = {
        f"src/sample{language.extensions.split()[0]}": (CASES / f"{language.name}.txt").read_bytes()
        for language in LANGUAGES + SETTINGS
    }
    write(root, SAMPLES | code)
    records = [
        read_record(str(root), path, Found(1, 0, ""), Selection())._replace(stamp=1, inode=1)
        for path in sorted(SAMPLES | code)
    ]
    digest = hashlib.sha256(build_files("files", records))
    for kind in CHUNK_KINDS:
        own = [record for record in records if is_analysed(kind, record.path, record.text, len(record.text))]
        analyses = {number: analyse(kind, each.path, each.text) for number, each in enumerate(own)}
        digest.update(build_chunks(kind, analyses, len(own)))
    return digest.hexdigest()


def test_stored_content_changes_only_with_the_format_number(root):
    # Another zlib packs the same outline into other bytes, which any zlib reads.
    made_with = [
        *location.producers(),
        unicodedata.unidata_version,
        zlib.compress(PROSE.encode() * 9, 1).hex(),
    ]
    now = {
        "format": location.FORMAT,
        "libraries": hashlib.sha256(" ".join(made_with).encode()).hexdigest(),
        "content": stored_digest(root),
    }
    recorded = json.loads(RECORD.read_bytes())
    if (now["format"], now["content"]) == (recorded["format"], recorded["content"]):
        return
    same = [now[key] == recorded[key] for key in ("format", "libraries")]
    assert not all(same), "What is stored has changed: raise FORMAT in indexer/store/location.py."
    if os.environ.get("UPDATE_SNAPSHOTS"):
        RECORD.write_bytes(json.dumps(now, indent=2).encode() + b"\n")
        return
    assert same[0], "FORMAT is new: record its content with UPDATE_SNAPSHOTS=1."
    pytest.skip("the content was recorded with other libraries: record it anew with UPDATE_SNAPSHOTS=1")


def test_every_grammar_and_the_stemmer_are_in_the_key():
    named = {name.rpartition("-")[0] for name in location.producers()}
    grammars = {each.grammar.partition(":")[0] for each in LANGUAGES + SETTINGS if each.grammar}
    assert named >= {"pystemmer", "tree_sitter", *grammars}


@pytest.mark.parametrize("package", ["tree_sitter_python-99.0", "PyStemmer-99.0"])
def test_another_version_of_a_grammar_or_the_stemmer_gets_another_index(tmp_path, monkeypatch, package):
    before = location.index_path(tmp_path, tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    (tmp_path / "unrelated-1.0.dist-info").mkdir()
    assert location.index_path(tmp_path, tmp_path) == before
    (tmp_path / f"{package}.dist-info").mkdir()
    assert location.index_path(tmp_path, tmp_path) != before
