"""A second checkout takes the analysis of identical files from the first one's index."""

import shutil

import pytest

from indexer.live import analysing
from indexer.store import location
from indexer.store.chunks import Chunks
from indexer.store.siblings import SAMPLE
from tests.support import wait_until, write

FILLER = "".join(f"# remark {n} about the stock\n" for n in range(300))
SHARED = {
    f"shop/m{n}.py": f"{FILLER}class Cart{n}:\n    def total(self):\n        return tax({n})\n"
    for n in range(12)
} | {f"docs/p{n}.md": f"# Page {n}\n\n" + f"Carts hold goods, {n} at most.\n\n" * 250 for n in range(12)}
ONLY_FIRST = {
    "shop/walrus.py": "def walrus_plan():\n    return tax(0)\n",
    "docs/notes.md": "---\nvisibility: private\n---\n# Walrus plan\n\nCarts and a walrus.\n",
}
EDITED = {"shop/m3.py": "def tax(rate):\n    return rate\n", "docs/p3.md": "# Tax\n\nCarts are taxed.\n"}


@pytest.fixture
def parsed(monkeypatch):
    """The paths that are sent to a parser."""
    paths, parse = set(), analysing.Analyst._parse

    def noting(self, job, urgent, batch):
        paths.update(path for _, path, _ in batch)
        return parse(self, job, urgent, batch)

    monkeypatch.setattr(analysing.Analyst, "_parse", noting)
    return paths


@pytest.fixture
def checkout(tmp_path, local, parsed):
    def open_(name, files, cache="cache", **flags):
        write(tmp_path / name, files)
        parsed.clear()
        project = local(tmp_path / name, index_dir=tmp_path / cache, **flags)
        project.data("search_code", query="cart")
        project.data("search_docs", query="cart")
        return project

    return open_


def tables(tmp_path, name):
    """Waits until the folder's last commit has both kinds of chunks."""

    def saved():
        folder = next((tmp_path / "cache").glob(f"{name}-*"))
        found = [*folder.glob("code_*.arr"), *folder.glob("docs_*.arr")]
        return len(found) == 2 * len([*folder.glob("files_*.arr")]) and (folder / SAMPLE).exists() and found

    return wait_until(saved)


def answers(project):
    return [
        project.data("search_code", query="total of a cart with tax, walrus"),
        project.data("search_docs", query="carts hold goods, walrus"),
        project.data("find_symbol_usages", symbol="tax"),
        project.data("find_symbol_usages", symbol="walrus_plan"),
        project.data("get_file_outline", path="shop/m5.py"),
        project.data("get_file_outline", path="docs/p5.md"),
    ]


def test_only_files_that_differ_are_parsed_and_nothing_else_of_the_sibling_is_kept(
    checkout, parsed, tmp_path
):
    checkout("first", SHARED | ONLY_FIRST, max_file_size="5000000")
    assert any(b"walrus" in each.read_bytes() for each in tables(tmp_path, "first"))
    moved = {"shop/moved.py": SHARED["shop/m1.py"]}
    second = checkout("second", SHARED | EDITED | moved)
    assert parsed == {*EDITED, *moved}
    assert not any(b"walrus" in each.read_bytes().lower() for each in tables(tmp_path, "second"))
    shutil.rmtree(tables(tmp_path, "first")[0].parent, ignore_errors=True)
    assert answers(second) == answers(checkout("second", {}, cache="fresh"))


def flip_a_byte(table):
    content = bytearray(table.read_bytes())
    content[len(content) // 3] ^= 1
    table.write_bytes(content)


@pytest.mark.parametrize(
    "harm",
    [
        flip_a_byte,
        lambda table: table.write_bytes(table.read_bytes()[:-20]),
        lambda table: table.write_bytes(b""),
        lambda table: table.unlink(),
        lambda table: (table.parent / SAMPLE).write_bytes(b"odd"),
    ],
)
def test_a_damaged_sibling_is_passed_over(checkout, parsed, tmp_path, harm):
    first = checkout("first", SHARED)
    expected, saved = answers(first), tables(tmp_path, "first")
    first.close()
    for table in saved:
        harm(table)
    assert answers(checkout("second", SHARED)) == expected
    assert parsed == set(SHARED)


def test_a_rebuild_and_another_format_reuse_nothing(checkout, parsed, tmp_path, monkeypatch):
    checkout("first", SHARED)
    tables(tmp_path, "first")
    checkout("second", SHARED, rebuild=True)
    assert parsed == set(SHARED)
    monkeypatch.setattr(location, "FORMAT", location.FORMAT + 1)
    checkout("third", SHARED)
    assert parsed == set(SHARED)


def test_a_file_that_failed_in_the_sibling_is_tried_again(checkout, parsed, tmp_path, monkeypatch):
    parse = analysing.Analyst._parse

    def failing(self, job, urgent, batch):
        return [
            ([each], job([each], False)) if each[1] == "shop/m5.py" else parse(self, job, urgent, [each])[0]
            for each in batch
        ]

    with monkeypatch.context() as patch:
        patch.setattr(analysing.Analyst, "_parse", failing)
        first = checkout("first", SHARED)
        assert any(Chunks(each.read_bytes()).failed.any() for each in tables(tmp_path, "first"))
        first.close()
    second = checkout("second", SHARED)
    assert parsed == {"shop/m5.py"}
    assert "Cart5" in str(second.data("get_file_outline", path="shop/m5.py"))
