"""The few git settings that bear on which files count, as git itself reports them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from indexer.sources.worktree.git import GitError, GitLayout, git_fields
from indexer.sources.worktree.ignore_syntax import Dialect


class GitConfig(NamedTuple):
    excludes_file: str
    dialect: Dialect
    bare: bool
    sparse: bool


def config_variables(environment: Mapping[str, str]) -> list[tuple[str, str]]:
    """Those that, beside the home folder, choose git's settings and so which files are ignored."""
    xdg = os.path.normpath(os.path.expanduser(environment.get("XDG_CONFIG_HOME") or "~/.config"))
    return [
        ("XDG_CONFIG_HOME", xdg),
        *sorted(each for each in environment.items() if "GIT_CONFIG_" in each[0]),
    ]


def read_config(folder: str, layout: GitLayout | None) -> tuple[GitConfig, set[str]]:
    """The settings in force in `folder`, and every file that gave one or would if it existed."""
    xdg = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    usual = [os.environ.get("GIT_CONFIG_GLOBAL", ""), "~/.gitconfig", f"{xdg}/config"]
    usual += [f"{layout.common}/config", f"{layout.own}/config.worktree"] if layout else []
    sources = {_located(path, folder) for path in usual if path}
    values = {}
    with suppress(GitError):
        fields = git_fields(folder, "config", "--list", "--show-origin")
        for origin, entry in zip(fields[::2], fields[1::2], strict=False):
            key, has_value, value = entry.partition("\n")
            values[key] = value if has_value else "true"
            source = _located(origin.removeprefix("file:") if origin.startswith("file:") else "", folder)
            sources.add(source)
            if key.startswith(("include.", "includeif.")):
                sources.add(_located(value, os.path.dirname(source)))
    on = {key for key, value in values.items() if value.lower() not in ("", "0", "false", "no", "off")}
    dialect = Dialect(True, "core.ignorecase" in on, "core.precomposeunicode" in on)
    excludes_file = _located(values.get("core.excludesfile", f"{xdg}/ignore"), folder)
    return GitConfig(excludes_file, dialect, "core.bare" in on, "core.sparsecheckout" in on), sources - {""}


def _located(path: str, folder: str) -> str:
    # Git prefers HOME on Windows too, where Python ignores it.
    if path.startswith("~") and path[1:2] in ("/", os.sep) and os.environ.get("HOME"):
        path = os.environ["HOME"] + path[1:]
    return path and os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
