"""The saved index is a cache: whatever happens to it, the answers stay right."""

import errno
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from indexer.errors import KartotekaError
from indexer.live import analysing, reconciler
from indexer.live.workers import WorkerError, Workers
from indexer.sources.worktree import reading
from kartoteka.stamps import has_settled
from tests.support import wait_until, write

TREE = {f"m{n}.py": f"def needle_{n}():\n    pass\n" * 30 for n in range(20)} | {
    "README.md": "# Guide\n\nneedle\n"
}


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "zeroed": lambda path: overwrite(path, 0, bytes(path.stat().st_size)),
    "altered": lambda path: overwrite(path, 5, b"XX"),
}


def answers(tools):
    return [
        tools.data("search_in_files", query=r"needle_1\b"),
        tools.data("search_code", query="needle 7"),
        tools.data("search_docs", query="guide"),
    ]


def saved(local, root, **options):
    write(root, TREE)
    wait_until(lambda: has_settled((root / "README.md").stat()))
    tools = local(root, **options)
    expected = answers(tools)
    tools.project.save()
    return tools, tools.project.workspaces[0].folder.path, expected


@pytest.fixture
def reads(monkeypatch):
    paths = []

    def counting(root, path, *rest):
        paths.append(path)
        return reading.read_record(root, path, *rest)

    monkeypatch.setattr(reconciler, "read_record", counting)
    return paths


@pytest.mark.parametrize("damage", DAMAGE)
def test_next_start_repairs_damage_once(root, local, reads, damage):
    first, folder, expected = saved(local, root, watch=False)
    first.close()
    for pattern in ("files_*.arr", "code_*.arr", "*.toc"):
        for path in folder.glob(pattern):
            copy = shutil.copy(path, folder / "copy")  # a file that no one has mapped
            DAMAGE[damage](Path(copy))
            Path(copy).replace(path) if Path(copy).exists() else path.unlink()
        repairing = local(root, watch=False)
        assert answers(repairing) == expected
        repairing.project.save()
        repairing.close()
    reads.clear()
    assert answers(local(root, watch=False)) == expected
    assert reads == []


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be changed there")
@pytest.mark.parametrize("damage", [*DAMAGE, "folder"])
def test_damage_under_a_running_server(root, serve, private_home, damage):
    write(root, TREE)
    server = serve(root)
    expected = answers(server)
    for path in wait_until(
        lambda: list(private_home.rglob("code_*.arr")) and list(private_home.rglob("files_*.arr"))
    ):
        shutil.rmtree(path.parent) if damage == "folder" else DAMAGE[damage](path)
    assert answers(server) == expected
    write(root, {"new.py": "fresh"})
    assert server.grep("fresh") == [("new.py", 1)]


def test_start_reads_only_what_changed(root, local, reads):
    saved(local, root, watch=False)
    before = (root / "m3.py").stat()
    write(root, {"m3.py": TREE["m3.py"].replace("pass", "past"), "new.py": ""})
    (root / "m4.py").unlink()
    os.utime(root / "m3.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    reads.clear()
    tools = local(root)
    assert (len(tools.grep("past")), tools.grep("needle_4")) == (30, [])
    assert set(reads) == {"m3.py", "new.py"}


def test_rebuild_trusts_nothing_and_clears_what_is_left_over(root, local, reads):
    first, folder, expected = saved(local, root, watch=False)
    first.close()
    write(folder, {"files_00ff.arr": "orphan", "files_11.arr.tmp": "torn"})
    old = {path.name for path in folder.iterdir() if path.suffix in (".arr", ".tmp")}
    reads.clear()
    tools = local(root, watch=False, rebuild=True)
    assert answers(tools) == expected
    tools.project.save()
    assert sorted(reads) == sorted(TREE)
    assert sys.platform == "win32" or not old & {path.name for path in folder.iterdir()}


def test_full_disk_keeps_the_index_in_memory(root, local, monkeypatch):
    tools, folder, _ = saved(local, root)

    def full(path, content):
        path.write_text("torn")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        (root / "new.py").write_text("fresh")
        assert tools.grep("fresh") == [("new.py", 1)]
        assert "No space left" in wait_until(lambda: tools.data("index_status")["problems"])[0]
        wait_until(lambda: not list(folder.glob("*.tmp")))
    (root / "new.py").write_text("fresher")
    wait_until(lambda: tools.data("index_status")["state"] == "ready")


def test_unwritable_cache_folder_names_the_setting(root, local, tmp_path):
    write(tmp_path, {"file": ""})
    with pytest.raises(KartotekaError, match="--index-dir"):
        local(root, index_dir=tmp_path / "file" / "cache")


def test_unlike_settings_get_their_own_index(root, local):
    write(root, {"a.py": "needle", "b.md": "needle"})
    whole, narrow = local(root), local(root, exclude=["*.md"])
    assert (len(whole.grep("needle")), len(narrow.grep("needle"))) == (2, 1)
    assert whole.project.workspaces[0].folder.path != narrow.project.workspaces[0].folder.path


def test_second_process_works_from_memory_and_saves_once_the_writer_is_gone(root, local, reads):
    writer, folder, _ = saved(local, root, watch=False)
    write(root, {"new.py": "def fresh(): pass"})
    wait_until(lambda: has_settled((root / "new.py").stat()))
    other = local(root)
    assert other.data("search_code", query="fresh")["results"][0]["file"] == "new.py"
    other.project.save()
    assert other.data("index_status")["problems"] == []
    assert not any(b"def fresh" in path.read_bytes() for path in folder.glob("files_*.arr"))
    writer.close()
    other.project.save()
    reads.clear()
    assert local(root, watch=False).grep("fresh") == [("new.py", 1)]
    assert reads == []


def test_rebuild_by_another_process_makes_the_writer_read_everything_again(root, local, reads):
    writer, folder, expected = saved(local, root)
    old = set(folder.glob("*.arr"))
    reads.clear()
    rebuilder = local(root, watch=False, rebuild=True)
    assert answers(rebuilder) == expected
    rebuilder.close()
    wait_until(lambda: answers(writer) == expected and sorted(reads) == sorted([*TREE, *TREE]))
    writer.project.save()
    assert set(folder.glob("*.arr")) - old


def test_deleted_folder_is_filled_again(root, local):
    if sys.platform == "win32":
        pytest.skip("a mapped file cannot be deleted there")
    tools, folder, expected = saved(local, root)
    shutil.rmtree(folder)
    wait_until(lambda: list(folder.glob("_files_*.toc")))
    assert answers(tools) == expected


def test_worker_that_dies_or_hangs_fails_one_call():
    workers = Workers()
    with pytest.raises(WorkerError):
        workers.run(sys.exit, 3, timeout=5)
    assert workers.run(abs, -1) == 1
    with pytest.raises(WorkerError):
        workers.run(time.sleep, 600, timeout=0.5)
    assert workers.run(abs, -2) == 2
    workers.close()


def test_file_that_kills_the_parser_loses_only_its_own_outline(root, local, monkeypatch):
    run = Workers.run

    def fragile(self, function, *args, **options):
        if getattr(function, "func", None) is analysing._build and any(
            path == "m5.py" for _, path, _ in args[0]
        ):
            raise WorkerError("crashed")
        return run(self, function, *args, **options)

    monkeypatch.setattr(Workers, "run", fragile)
    tools, _, _ = saved(local, root, watch=False)
    assert tools.data("find_symbol_usages", symbol="needle_6")["definitions"]
    assert len(tools.data("find_symbol_usages", symbol="needle_5")["usages"]) == 30


def test_workers_that_cannot_start_leave_no_file_marked_unparsable(root, local, monkeypatch):
    write(root, TREE)
    tools = local(root, watch=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(root / "no-python"))
        assert tools.error("search_code", query="needle")["code"] == "unavailable"
    assert tools.data("find_symbol_usages", symbol="needle_6")["definitions"]


def test_failure_while_applying_changes_loses_none(root, local, monkeypatch):
    tools, _, _ = saved(local, root)
    with monkeypatch.context() as patch:
        patch.setattr(reconciler, "raw_segment", None)
        write(root, {"new.py": "fresh"})
        assert tools.error("search_in_files", query="fresh")["code"] == "internal"
    assert tools.grep("fresh") == [("new.py", 1)]
