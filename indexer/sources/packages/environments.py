"""Where a project's Python distributions may be installed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from indexer.sources.packages.disk import SITES, Disk
from indexer.sources.packages.model import DECLARED, INDIRECT, PRESENT

_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_USUAL_NAMES = (".venv", "venv", ".env", "env")
# Folders of environments: tox's, nox's, direnv's, pixi's and conda's.
_HOLDERS = frozenset({".tox", ".nox", ".direnv", ".pixi", ".conda", ".venvs", "venvs", "envs", ".envs"})
_PYTHON = re.compile(r"(?:python|pypy)\d[\d.]*t?")


class Site(NamedTuple):
    folder: Path  # with links resolved
    rank: tuple[int, ...]


def sites_of(disk: Disk) -> list[Site]:
    """An environment of the usual name comes first, then those of --packages-in, then a tool's."""
    found: dict[Path, Site] = {}
    for number, (standing, environment) in enumerate(sorted(_environments(disk), key=lambda each: each[0])):
        for folder in _sites_in(disk, environment):
            if (real := disk.real(folder)) and (disk.is_in_store(real) or _is_granted(disk, folder)):
                found.setdefault(real, Site(real, (standing[0], number)))
    return list(found.values())


def _environments(disk: Disk) -> Iterator[tuple[tuple[int, int], Path]]:
    project = disk.project
    for depth, folder in enumerate(project.folders):
        for each in _environments_in(disk, folder):
            is_usual = each.parent == folder and each.name in _USUAL_NAMES
            order = depth * len(_USUAL_NAMES) + (_USUAL_NAMES.index(each.name) if is_usual else 0)
            yield (DECLARED if is_usual else PRESENT if each.parent == folder else INDIRECT, order), each
    last = len(project.folders) * len(_USUAL_NAMES)
    names = tuple(root.name.lower() for root in project.roots)
    for folder in project.granted:
        yield (DECLARED, last), folder
        # Poetry and pipenv keep every project's in one folder, and name each after its project.
        for each in _environments_in(disk, folder, every=True):
            yield (PRESENT if each.name.lower().startswith(names) else INDIRECT, last), each


def _environments_in(disk: Disk, folder: Path, *, every: bool = False) -> Iterator[Path]:
    """The index names the folders that it shows, so only the others are looked into."""
    for name in disk.subfolders(folder):
        inner = folder / name
        if name in (".git", "node_modules") or not (every or name in _HOLDERS or _is_unseen(disk, inner)):
            continue
        if not _MARKS.isdisjoint(disk.names(inner)):
            yield inner
        elif name in _HOLDERS and not (every and folder.name in _HOLDERS and name != "envs"):
            yield from _environments_in(disk, inner, every=True)


def _is_unseen(disk: Disk, folder: Path) -> bool:
    shows = disk.project.shows
    return not shows(folder) or any(shows(folder / mark) for mark in _MARKS) or folder.name in _USUAL_NAMES


def _sites_in(disk: Disk, environment: Path) -> Iterator[Path]:
    names = disk.names(environment)
    if environment.name in SITES or any(name.endswith(".dist-info") for name in names):
        yield environment
    for library in (environment / name for name in ("lib", "Lib", "lib64") if name in names):
        # Conda links python3.1 to python3.11, and an upgrade may leave an older folder behind.
        versions = sorted(filter(_PYTHON.fullmatch, disk.names(library)), key=lambda name: (len(name), name))
        for folder in (library, *(library / name for name in reversed(versions))):
            yield from (folder / name for name in SITES if name in disk.names(folder))


def _is_granted(disk: Disk, folder: Path) -> bool:
    """As the folder of `pip install --target` may be. A link in the project makes no site of a checkout."""
    project = disk.project
    return folder in project.granted and folder not in project.roots and not project.shows(folder)
