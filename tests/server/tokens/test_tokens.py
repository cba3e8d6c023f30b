import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from indexer.errors import KartotekaError
from server.tokens.editing import add_token, revoke_token
from server.tokens.file import read_tokens
from server.tokens.keyring import Keyring

# As released: users have such files, so it never changes.
VERSION_1 = Path(__file__).with_name("version_1.json").read_text("utf-8")
ANN, BORIS = b"kartoteka_example_ann", b"kartoteka_example_boris"
CODE = frozenset({"code"})


@pytest.fixture
def path(tmp_path):
    (tmp_path / "tokens.json").write_text(VERSION_1, "utf-8")
    return tmp_path / "tokens.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_version_1_is_read_however_an_editor_saved_it(path, encoding, newline):
    path.write_text(VERSION_1, encoding, newline=newline)
    ann, boris = map(Keyring(path).find, (ANN, BORIS))
    assert (ann.name, ann.role, ann.toolsets) == ("ann", "reader", {"code", "docs"})
    assert (boris.name, boris.role, boris.toolsets) == ("Борис", "editor", {"code", "docs", "memory", "ops"})


def test_editing_keeps_the_other_tokens_as_they_were(path):
    add_token(path, "guest", "reader", CODE)
    revoke_token(path, "guest")
    assert path.read_text("utf-8") == VERSION_1


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ('"version": 1', '"version": true', "whole number"),
        ('"role": "reader"', '"role": "admin"', "token 1 needs the role"),
        ('"role": "reader"', '"role": "reader", "role": "editor"', "'role' appears twice"),
        ('"role": "reader"', '"role": "reader", "expires": "2020"', "token 1 must have"),
        ('"role": "reader",', "", "token 1 must have"),
        ('"role": "editor"', '"role": "reader"', "token 2 has the ops toolset"),
        ('"memory"', '["memory"]', "token 2 needs a list of toolsets"),
        ('"Борис"', '"Ann"', "'ann' appears twice"),
        ('"sha256": "', '"sha256": "kartoteka_', "token 1 needs a sha256"),
        ("]\n}", "", "line"),
        (VERSION_1, "[" * 100_000, "not valid"),
    ],
    ids=range(12),
)
def test_any_fault_shuts_everyone_out_and_is_not_overwritten(path, old, new, fault):
    ring = Keyring(path)
    assert ring.find(ANN)
    path.write_text(broken := VERSION_1.replace(old, new), "utf-8")
    assert (ring.find(ANN), ring.find(BORIS)) == (None, None)
    with pytest.raises(KartotekaError, match=fault):
        add_token(path, "guest", "reader", CODE)
    assert path.read_text("utf-8") == broken


def test_deleted_file_shuts_everyone_out_until_it_is_back(path):
    ring = Keyring(path)
    assert ring.find(ANN)
    path.unlink()
    assert ring.find(ANN) is None
    path.write_text(VERSION_1, "utf-8")
    assert ring.find(ANN).name == "ann"


def test_change_within_one_tick_of_the_clock_is_seen(path, monkeypatch):
    monkeypatch.setattr("kartoteka.stamps.stamp_of", lambda _: 1)
    monkeypatch.setattr("time.monotonic_ns", lambda: 0)
    ring = Keyring(path)
    assert ring.find(ANN)
    revoke_token(path, "ann")
    assert ring.find(ANN) is None


def test_simultaneous_changes_all_survive(path):
    names = [f"user{number}" for number in range(8)]
    with ThreadPoolExecutor(9) as pool:
        pool.submit(revoke_token, path, "ann")
        assert len(set(pool.map(lambda name: add_token(path, name, "reader", CODE), names))) == 8
    assert sorted(token.name for token in read_tokens(path)) == [*names, "Борис"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_file_is_private_even_if_it_was_made_with_touch(tmp_path):
    (path := tmp_path / "tokens.json").touch(0o644)
    add_token(path, "ann", "reader", CODE)
    assert path.stat().st_mode & 0o777 == 0o600
