import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kartoteka.stamps import Watched, has_settled, stamp_of
from tests.indexer.sources.worktree.tree_kit import posix_only
from tests.support import wait_until


def test_stamp_is_the_same_from_every_stat_and_process(tmp_path: Path) -> None:
    path = tmp_path / "a"
    path.write_text("one")
    code = "import os, sys, kartoteka.stamps as s; print(s.stamp_of(os.lstat(sys.argv[1])))"
    elsewhere = int(subprocess.check_output([sys.executable, "-c", code, str(path)]))
    with path.open() as file, os.scandir(tmp_path) as entries:
        assert stamp_of(os.fstat(file.fileno())) == stamp_of(next(entries).stat()) == elsewhere
    assert 0 < abs(elsewhere) < 2**63


def test_watched_file_reports_each_change_once(tmp_path: Path) -> None:
    path = tmp_path / "a"
    watched = Watched(path)
    assert (watched.changed(), watched.read()) == (False, None)
    path.write_text("one")
    assert (watched.changed(), watched.changed(), watched.read()) == (True, False, b"one")
    path.unlink()
    assert (watched.changed(), watched.changed()) == (True, False)


def test_edit_that_keeps_the_stamp_is_noticed(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("kartoteka.stamps.stamp_of", lambda st: 7)
    path = tmp_path / "a"
    path.write_text("one")
    watched = Watched(path)
    path.write_text("two")
    assert (watched.changed(), watched.changed()) == (True, False)


def test_without_a_change_time_a_settled_control_file_is_still_compared(tmp_path, monkeypatch) -> None:
    monkeypatch.setattr("kartoteka.stamps.WINDOWS", True)
    monkeypatch.setattr("kartoteka.stamps.file_identity", lambda st: (st.st_size, st.st_mtime_ns))
    path = tmp_path / "a"
    path.write_text("one")
    watched, st, seen_at = Watched(path), path.stat(), time.time_ns()
    wait_until(lambda: has_settled(st, seen_at))
    assert not watched.changed()
    path.write_text("two")
    os.utime(path, ns=(st.st_atime_ns, st.st_mtime_ns))
    assert (watched.changed(), watched.changed()) == (True, False)


@posix_only
def test_pipe_is_never_read(tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "a")
    assert Watched(tmp_path / "a").read() is None


def test_file_that_was_away_when_it_was_read_counts_as_changed_when_it_is_back(tmp_path):
    (tmp_path / "here").mkdir()
    (tmp_path / "here/rules").write_text("a")
    watched = Watched(tmp_path / "here/rules")
    (tmp_path / "here").rename(tmp_path / "away")
    assert watched.read() is None
    (tmp_path / "away").rename(tmp_path / "here")
    assert (watched.changed(), watched.read(), watched.changed()) == (True, b"a", False)
