"""The few git settings that bear on which files count."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.sources.worktree.git import GitError, Layout, run_git
from kartoteka.stamps import MAX_CONTROL_FILE
from kartoteka.system import read_regular_file

_SECTION = re.compile(r"\s*\[([^\]]*)\]")
_SETTING = re.compile(r'\s*([\w-]+)\s*(?:=((?:"(?:[^"\\]|\\.)*"|\\.|[^"\\#;])*))?')
_QUOTING = re.compile(r'\\(.)|"')


class GitConfig(NamedTuple):
    excludes_file: str
    ignore_case: bool
    bare: bool
    # Every file that gave a setting, or would if it existed.
    sources: frozenset[str]


class _Setting(NamedTuple):
    source: str
    key: str
    value: str


def usual_config_files(layout: Layout | None) -> list[str]:
    """The user's and the repository's config files, the weakest first."""
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    files = [chosen] if chosen else [_xdg_file("config"), os.path.join(_home(), ".gitconfig")]
    if layout:
        files += [os.path.join(layout.common, "config"), os.path.join(layout.own, "config.worktree")]
    return files


def read_config(folder: str, layout: Layout | None) -> GitConfig:
    """The settings in force in `folder`, which is the top of a work tree or a plain folder."""
    files = usual_config_files(layout)
    try:
        settings = _ask_git(folder)
    except GitError:
        settings = [setting for path in files for setting in _read_file(path)]
    values = {key: value for _, key, value in settings}
    included = [
        _located(value, os.path.dirname(source))
        for source, key, value in settings
        if key.startswith(("include.", "includeif.")) and key.endswith(".path")
    ]
    return GitConfig(
        excludes_file=_located(values.get("core.excludesfile", _xdg_file("ignore")), folder),
        ignore_case=_is_true(values.get("core.ignorecase", "")),
        bare=_is_true(values.get("core.bare", "")),
        sources=frozenset([*files, *included, *(setting.source for setting in settings)]),
    )


def _ask_git(folder: str) -> list[_Setting]:
    output = run_git(folder, "config", "--list", "--show-origin", "-z")
    fields = output.decode("utf-8", "surrogateescape").split("\0")
    settings = []
    for origin, entry in zip(fields[::2], fields[1::2], strict=False):
        key, has_value, value = entry.partition("\n")
        if origin.startswith("file:"):
            source = _located(origin.removeprefix("file:"), folder)
            settings.append(_Setting(source, key, value if has_value else "true"))
    return settings


def _read_file(path: str) -> Iterator[_Setting]:
    """Stands in for git where it is missing. It follows no includes."""
    section = ""
    for line in (
        (read_regular_file(path, MAX_CONTROL_FILE) or b"").decode("utf-8-sig", "replace").splitlines()
    ):
        if header := _SECTION.match(line):
            section = header[1]
        if setting := _SETTING.match(line, header.end() if header else 0):
            value = "true" if setting[2] is None else _QUOTING.sub(r"\1", setting[2].strip())
            yield _Setting(path, f"{section}.{setting[1]}".lower(), value)


def _is_true(value: str) -> bool:
    return value.lower() not in ("", "0", "false", "no", "off")


def _located(path: str, folder: str) -> str:
    if not path or "\0" in path:
        return os.devnull
    expanded = _home() + path[1:] if path.startswith("~/") else os.path.expanduser(path)
    return os.path.normpath(os.path.join(folder, expanded))


def _home() -> str:
    # Git prefers HOME on Windows too, where Python ignores it.
    return os.environ.get("HOME") or os.path.expanduser("~")


def _xdg_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(_home(), ".config"), "git", name)
