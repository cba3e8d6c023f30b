"""A root at rest is not looked at, so an event must tell of all that a look would have found."""

import json
import os
import subprocess
import sys

import pytest

from indexer.live.reconciler import Reconciler
from tests.server.changes.git_kit import git
from tests.support import wait_until, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify")

RULES = json.dumps({"version": 1, "private": ["**"]})


def at_rest(tools):
    def is_resting():
        assert tools.grep("needle") == [("a.md", 1)]
        return tools.project.workspaces[0].resting("reader", ()) is not None

    tools.wait_ready()
    tools.project.save()
    wait_until(is_resting)
    return tools


def test_call_on_a_root_at_rest_does_not_look_at_the_disk(root, local, monkeypatch):
    write(root, {"a.md": "needle"})
    tools, poll, polls = at_rest(local(root)), Reconciler.poll, []
    monkeypatch.setattr(Reconciler, "poll", lambda own: polls.append(1) or poll(own))

    def is_spared():
        polls.clear()
        return tools.grep("needle") and not polls

    assert wait_until(is_spared)


def retarget(link, target):
    link.unlink()
    link.symlink_to(target)


CHANGES = {
    "git's own rules": lambda root, home: write(root, {".git/info/exclude": "a.md"}),
    "rules above": lambda root, home: write(root.parent, {".ignore": "a.md"}),
    "global rules in a new folder": lambda root, home: write(home, {"xdg_config_home/git/ignore": "a.md"}),
    "the target of a link": lambda root, home: write(home, {"one/rules": "a.md"}),
    "another name of that file": lambda root, home: write(home, {"twin": "a.md"}),
    "a link on the way": lambda root, home: retarget(home / "chosen", "two"),
    "a library above": lambda root, home: write(root.parent, {"kartoteka.json": RULES}),
    "a folder above": lambda root, home: root.parent.rename(root.parent.with_name("moved")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_change_outside_the_watched_folders_shows_in_the_next_answer(root, local, private_home, change):
    write(root := root / "inner", {"a.md": "needle"})
    git(root, "init", "-q")
    write(private_home, {"one/rules": "", "two/rules": "a.md"})
    os.link(private_home / "one/rules", private_home / "twin")
    (private_home / "chosen").symlink_to("one")
    (root / ".rgignore").symlink_to(private_home / "chosen/rules")
    tools = at_rest(local(root))
    CHANGES[change](root, private_home)
    assert tools.grep("needle") == []


def test_file_system_that_is_mounted_on_a_root_is_served(root, local):
    write(root, {"a.md": "needle"})
    tools = at_rest(local(root))
    if subprocess.run(["mount", "-t", "tmpfs", "none", root], capture_output=True).returncode:
        pytest.skip("nothing can be mounted here")
    try:
        write(root, {"b.md": "needle"})
        assert tools.grep("needle") == [("b.md", 1)]
    finally:
        subprocess.run(["umount", "--lazy", root], check=True)


@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("is_first_walk", [True, False])
def test_root_that_was_away_while_it_was_looked_at_is_looked_at_again(
    root, local, monkeypatch, depth, is_first_walk
):
    def walk_while_away(*arguments):
        monkeypatch.setattr(Reconciler, "_walk", walk)
        moved.rename(root / "away")
        try:
            return walk(*arguments)
        finally:
            (root / "away").rename(moved)

    write(inner := root / "outer/inner", {"a.md": "needle"})
    moved, walk = [inner, inner.parent][depth], Reconciler._walk
    tools = None if is_first_walk else at_rest(local(inner))
    monkeypatch.setattr(Reconciler, "_walk", walk_while_away)
    if tools:
        write(inner, {".gitignore": ""})
    tools = tools or local(inner)
    tools.grep("needle")  # it may overlap the moves
    assert tools.grep("needle") == [("a.md", 1)]
