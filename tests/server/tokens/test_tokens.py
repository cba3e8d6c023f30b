import json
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


def test_version_2_is_read_and_is_written_only_while_a_token_needs_it(path):
    ann, boris = read_tokens(Path(__file__).with_name("version_2.json"))
    assert (ann.roots, ann.has_expired) == (("shop/*", "!shop/billing"), False)
    assert (boris.roots, boris.has_expired) == (None, True)
    for limit in ({"roots": ["a,b"]}, {"days": 1}):
        add_token(path, "guest", "reader", CODE, **limit)
        assert json.loads(path.read_bytes())["version"] == 2
        revoke_token(path, "guest")
        assert path.read_text("utf-8") == VERSION_1


@pytest.mark.parametrize(
    "limit",
    [
        {"days": 0},
        {"days": float("nan")},
        {"days": 1e9},
        {"roots": [""]},
        {"roots": ["!"]},
        {"roots": ["a["]},
        *({"roots": [glob]} for glob in ("! a", "!!a", "!a\\b", "!a//b", "!/srv/repos/a", "!../a")),
    ],
)
def test_limit_that_makes_no_sense_adds_no_token(path, limit):
    with pytest.raises(KartotekaError):
        add_token(path, "guest", "reader", CODE, **limit)
    assert path.read_text("utf-8") == VERSION_1


def test_editing_keeps_the_other_tokens_as_they_were(path):
    add_token(path, "guest", "reader", CODE)
    revoke_token(path, "guest")
    assert path.read_text("utf-8") == VERSION_1


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"version": 1', '"version": 3', "has version 3"),
        ('"version": 1', '"version": true', "whole number"),
        ('"role": "reader"', '"role": "admin"', "token 1 needs the role"),
        ('"role": "reader"', '"role": "reader", "role": "editor"', "'role' appears twice"),
        ('"role": "reader"', '"role": "reader", "paths": ["a"]', "token 1 must have"),
        ('"role": "reader"', '"role": "reader", "roots": ["a"]', 'need "version": 2'),
        ('"role": "reader"', '"role": "reader", "roots": []', "token 1 needs a list of globs"),
        ('"role": "reader"', '"role": "reader", "roots": null', "token 1 needs a list of globs"),
        ('"role": "reader"', '"role": "reader", "expires": "2020-01-01"', "token 1 needs a time"),
        ('"role": "editor"', '"role": "editor", "roots": ["a"]', "cannot be limited to roots"),
        ('"role": "reader",', "", "token 1 must have"),
        ('"role": "editor"', '"role": "reader"', "token 2 has the ops toolset"),
        ('"memory"', '["memory"]', "token 2 needs a list of toolsets"),
        ('"Борис"', '"Ann"', "'ann' appears twice"),
        ('"sha256": "', '"sha256": "kartoteka_', "token 1 needs a sha256"),
        ("]\n}", "", "line"),
        (VERSION_1, "[" * 100_000, "not valid"),
    ],
    ids=range(17),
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
