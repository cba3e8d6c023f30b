import os
import stat

import pytest

from kartoteka.system import WINDOWS
from server.private_file import write_private

posix = pytest.mark.skipif(WINDOWS, reason="modes and links")


@posix
def test_file_and_new_folders_are_private(tmp_path):
    path = tmp_path / "a" / "b" / "data.json"
    write_private(path, b"one")
    path.chmod(0o644)
    write_private(path, b"two")
    assert path.read_bytes() == b"two"
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]


@posix
def test_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "kept" / "data.json")
    write_private(tmp_path / "link", b"one")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "kept" / "data.json").read_bytes() == b"one"


def test_full_disk_keeps_the_old_content_and_leaves_nothing(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    write_private(tmp_path / "data.json", b"old")
    monkeypatch.setattr("server.private_file.flush_file", full)
    with pytest.raises(OSError, match="No space"):
        write_private(tmp_path / "data.json", b"new")
    assert os.listdir(tmp_path) == ["data.json"]
    assert (tmp_path / "data.json").read_bytes() == b"old"
