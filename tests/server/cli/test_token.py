import json
import re

import pytest
from click.testing import CliRunner

from server.cli.token import token
from server.tokens.keyring import Keyring


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("KARTOTEKA_TOKENS", str(tmp_path / "new" / "tokens.json"))
    return tmp_path / "new" / "tokens.json"


def run(*args):
    return CliRunner().invoke(token, args)


def test_added_token_is_printed_alone_and_stored_only_as_a_hash(path):
    printed = run("add", "ann", "--role", "reader").stdout
    assert re.fullmatch(r"kartoteka_[0-9a-f]{64}\n", printed)
    assert printed.strip().removeprefix("kartoteka_") not in path.read_text()
    found = Keyring(path).find(printed.strip().encode())
    assert (found.name, found.role, found.toolsets) == ("ann", "reader", {"code", "docs"})


def test_list_shows_what_was_added_and_not_revoked(path):
    run("add", "ann", "--role", "reader")
    run("add", "Борис", "--role", "Editor", "--toolsets", "ops", "--toolsets", "code")
    run("add", "ci", "--role", "reader", "--toolsets", "all")
    assert run("revoke", "ANN").exit_code == 0
    assert [line.split()[:3] for line in run("list").stdout.splitlines()] == [
        ["Борис", "editor", "code,ops"],
        ["ci", "reader", "code,docs,memory"],
    ]
    assert list(json.loads(run("list", "--json").stdout)[0]) == ["name", "role", "toolsets", "created"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["add", "Ann", "--role", "editor"], "already a token"),
        (["add", "bob\nINFO", "--role", "reader"], "cannot name a token"),
        (["add", "bob", "--role", "admin"], "Use reader or editor"),
        (["add", "bob", "--role", "reader", "--toolsets", "ops"], "editor role only"),
        (["revoke", "bob"], "no token of that name"),
    ],
)
def test_mistake_is_explained_and_changes_nothing(path, args, message):
    run("add", "ann", "--role", "reader")
    before = path.read_bytes()
    assert message in run(*args).exception.message
    assert path.read_bytes() == before


def test_file_must_be_named_and_usable(tmp_path):
    assert "Add --tokens FILE" in run("list").exception.message
    assert (
        "There is no tokens file" in run("revoke", "ann", "--tokens", str(tmp_path / "t")).exception.message
    )
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "file").touch()
    assert "Cannot" in run("add", "ann", "--role=reader", f"--tokens={tmp_path / 'folder'}").exception.message
