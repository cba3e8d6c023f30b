"""Finding the repositories below a folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from indexer.sources.worktree.sandbox import shown
from indexer.text.decoding import compose
from kartoteka.system import is_real_folder

MOST_REPOSITORIES = 5000
MOST_DEPTH = 8
_MOST_FOLDERS = 20_000  # that are no repositories
MARKS = (".git", ".hg", ".jj", ".svn")
_OF_A_BARE_ONE = frozenset({"HEAD", "objects", "refs"})


@dataclass
class Repositories:
    """A name is the path from the folder, so it never depends on which other repositories there are."""

    found: dict[str, Path] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # by name, with the cause and the remedy
    looked_at: set[str] = field(default_factory=set)  # the paths on which all this depends


def find_repositories(top: Path) -> Repositories:
    """Nothing inside a repository is looked at, and no link is followed."""
    result, level, searched = Repositories(), [""], list[str]()
    for _ in range(MOST_DEPTH):
        folders, level = level, []
        for folder in folders:
            searched.append(folder)
            if len(searched) > _MOST_FOLDERS:
                result.left_out[shown(folder)] = (
                    f"Only {_MOST_FOLDERS:,} folders are searched. Move some away."
                )
            else:
                level += _sort_out(top, folder, result)
    result.left_out |= dict.fromkeys(map(shown, level), f"It lies {MOST_DEPTH} folders deep. Move it up.")
    _note_barren(result, top, searched)
    return result


def _sort_out(top: Path, folder: str, result: Repositories) -> list[str]:
    """Returns the folders in it that are to be searched too."""
    result.looked_at.add(place := str(top / folder))
    try:
        with os.scandir(place) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        result.left_out[shown(folder)] = f"It cannot be read: {error.strerror}."
        return []
    if folder and _OF_A_BARE_ONE.issubset(entry.name for entry in entries):
        result.left_out[shown(folder)] = "It is a bare repository, which has no files. Clone it."
        return []
    further = []
    for entry in (each for each in entries if os.path.isdir(each.path) and each.name not in MARKS):
        path = f"{folder}/{entry.name}".lstrip("/")
        name, marks = shown(path), [os.path.join(entry.path, mark) for mark in MARKS]
        if not is_real_folder(entry.path):
            result.left_out[name] = "It is a link. Move the repository here, or add it with --root."
        elif mark := next(filter(os.path.lexists, marks), None):
            result.looked_at.add(os.path.join(mark, "HEAD"))  # the mark itself changes with each command
            _add(name, top / path, result)
        elif entry.name.startswith("."):  # a place to clone into, before a rename
            result.looked_at.update(marks)
        else:
            further.append(path)
    return further


def _add(name: str, root: Path, result: Repositories) -> None:
    if len(result.found) >= MOST_REPOSITORIES:
        result.left_out[name] = f"Only {MOST_REPOSITORIES:,} repositories are served. Start another server."
    elif not name.isascii() and compose(name) in map(compose, result.found):
        result.left_out[name] = "Another's name differs only in its Unicode form. Rename one."
    else:
        result.found[name] = root


def _note_barren(result: Repositories, top: Path, searched: list[str]) -> None:
    """The outermost folders that have files and lead to no repository."""
    names = [*result.found, *result.left_out]
    leading = {""} | {name[:at] for name in names for at, letter in enumerate(f"{name}/") if letter == "/"}
    for folder in searched:
        name = shown(folder)
        is_outermost = name not in leading and name.rpartition("/")[0] in leading
        if is_outermost and any(files for _, _, files in os.walk(top / folder)):
            result.left_out[name] = "It holds no repository. Run `git init` there, or add it with --root."
