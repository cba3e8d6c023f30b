"""A library's files as they are on disk, each with why it is private, for commands that open no index."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from indexer.sources.library.access import Access
from indexer.sources.library.drafts import (
    HEAD_BYTES,
    draft_reason,
    may_have_front_matter,
    may_hide_front_matter,
)
from indexer.sources.library.in_place import InPlaceLibrary
from indexer.sources.library.manifest import Fault, file_key
from indexer.sources.library.rules import ANY_PAGE, RULES, matches
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.tree import Selection, Tree

# Such a glob was written for something that is there. One like *.draft.md may wait for its first file.
_NAMES_A_PLACE = re.compile(r"(?:\.?/|\*\*/)*[^*?!/]+(?:/|\Z)")


def walk(access: Access, root: Path, selection: Selection) -> dict[str, Found]:
    """The files of the root. `access` learns of the libraries among them."""
    entered: list[str] = []
    found = Tree(root, selection).walk("", entered.append)
    for each in entered:
        access.notice(each)
    access.survey(entered, found)
    return found


def reasons(
    access: Access, root: Path, selection: Selection, found: dict[str, Found]
) -> dict[str, str | None]:
    """For each of these files that is in a library, why it is private; None if it is public."""
    result: dict[str, str | None] = {}
    for library in access.libraries:
        paths = [path for path in found if (access.prefix + path).startswith(library.prefix)]
        inner = [(access.prefix + path).removeprefix(library.prefix) for path in paths]
        for path, reason in zip(paths, library.reasons(inner), strict=True):
            result[path] = result.get(path) or reason
    folders = access.folders_in_place
    for path in [path for path, reason in result.items() if not reason and path.startswith(folders)]:
        result[path] = own_reason(root / path, selection, found[path].skip)
    return dict(sorted(result.items()))


def own_reason(file: Path, selection: Selection, skip: str = "") -> str | None:
    """Why a file of a library in place is private whatever the rules say."""
    from indexer.sources.worktree.reading import read_record

    record, path = read_record(str(file.parent), file.name, Found(0, 0, skip), selection), file.as_posix()
    if may_hide_front_matter(path, record.skip):
        return "its front matter cannot be read"
    entry = may_have_front_matter(path, record.text[:HEAD_BYTES]) and draft_reason(path, record.text)
    return f"front matter {entry}" if entry else None


def disk_faults(library: InPlaceLibrary) -> Iterator[Fault]:
    """Rules that name nothing. After a rename they leave the page that they were for unguarded."""
    if library.manifest is None or library.manifest.broken:
        return
    paths = paths_in(library.folder)
    for glob in library.manifest.private:
        if _NAMES_A_PLACE.match(glob) and not any(matches(glob, paths)):
            message = (
                "matches nothing. If that was renamed, it may be public now: correct the glob, or remove it."
            )
            yield Fault(None, RULES, f'the glob "{glob}" {message}')
    present = {file_key(path.removesuffix(ANY_PAGE).rstrip("/") or ".") for path in paths}
    for number, file in library.manifest.named:
        if file_key(file) not in present:
            yield Fault(
                number, file, "the file is missing. If it was renamed, correct the row; else remove it."
            )


def paths_in(folder: Path) -> list[str]:
    """Of its files, ignored or not, in NFC. A page that is not there stands for each folder."""
    paths = []
    for parent, folders, names in os.walk(folder):
        start = f"{Path(parent).relative_to(folder).as_posix()}/".removeprefix("./")
        paths += [start + name for name in (ANY_PAGE, *names, *(f"{each}/{ANY_PAGE}" for each in folders))]
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
    return [unicodedata.normalize("NFC", path) for path in paths]
