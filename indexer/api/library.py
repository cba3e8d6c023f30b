"""What the `library` commands do. They need no index. Paths given to them are absolute."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from indexer.api import KartotekaError
from indexer.sources.library import editing, inventory
from indexer.sources.library.access import Access, ManifestSetting
from indexer.sources.library.in_place import InPlaceLibrary
from indexer.sources.library.leftovers import is_rules_or_copy
from indexer.sources.library.manifest import parse_manifest
from indexer.sources.library.rules import RULES, glob_fault, matches, parse_rules
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.sandbox import resolve_root
from indexer.sources.worktree.tree import Selection
from indexer.text.formats import HEAD_BYTES, is_document, may_be_document


class Listing(NamedTuple):
    files: dict[Path, str | None]  # why each is private; None if it is public
    problems: list[str]

    @property
    def documents(self) -> dict[Path, str | None]:
        return {path: reason for path, reason in self.files.items() if _is_document(path)}


class Libraries:
    def __init__(self, manifest: ManifestSetting, stores: Sequence[Path], selection: Selection) -> None:
        """`stores` are where libraries are remembered."""
        self._manifest = manifest if isinstance(manifest, Path) else None
        self._stores, self._selection = stores, selection
        self._edit = partial(editing.edit, locks=stores[0].with_name("locks"))

    def listing(self, path: Path) -> Listing:
        """Of a folder or of one file."""
        folder = path if path.is_dir() else path.parent
        access = Access(folder, self._manifest, *self._stores)
        found = inventory.walk(access, folder, self._selection)
        found = {name: each for name, each in found.items() if path in (folder, folder / name)}
        reasons = inventory.reasons(access, folder, self._selection, found)
        return Listing({folder / name: reason for name, reason in reasons.items()}, access.problems("editor"))

    def init(self, folder: Path, globs: Sequence[str]) -> list[str]:
        """Returns the globs that match nothing yet. A library that is there gains the globs."""
        try:
            resolve_root(str(folder), allow_broad=False)
        except KartotekaError:
            fault = "is too broad for a library" if folder.is_dir() else "is not a folder"
            raise KartotekaError(
                "invalid_argument", f"{folder} {fault}. Name the folder of the pages."
            ) from None
        if not (folder / RULES).exists() and InPlaceLibrary(folder, self._stores).guarded:
            raise KartotekaError(
                "invalid_argument",
                f"{folder} is a library that has lost its {RULES}, and a new one would show what that hid. "
                f"Restore it, or first run `kartoteka library forget {folder}`.",
            )
        globs = [glob.replace(os.sep, "/").strip() for glob in globs]
        if fault := next(filter(None, map(glob_fault, globs)), ""):
            raise KartotekaError("invalid_argument", fault)
        paths = inventory.paths_in(folder) if globs else []
        idle = [glob for glob in globs if not any(matches(glob, paths))]
        for glob in idle:
            _check_start(glob, folder, paths)
        change = partial(editing.with_globs, globs=globs)
        self._edit(folder / RULES, parse=parse_rules, change=change, new=editing.NEW_RULES)
        InPlaceLibrary(folder, self._stores)  # records it
        return idle

    def set_public(self, path: Path, public: bool) -> None:
        """One library can hide a page, and all around it must show it."""
        access = Access(path if path.is_dir() else path.parent, self._manifest, *self._stores)
        around = [
            each for each in access.libraries if path.is_relative_to(each.folder) and each.manifest_path
        ]
        if not around:
            raise KartotekaError(
                "not_found", f"{path} is in no library. Make one with `kartoteka library init DIR`."
            )
        if public and not path.is_dir():
            self._check_publishable(path)
        for library in sorted(around, key=lambda each: -len(each.prefix))[: None if public else 1]:
            name = "/".join(path.relative_to(library.folder).parts)
            if isinstance(library, InPlaceLibrary):
                self._edit_rules(library, name, public)
            elif library.manifest_path:
                self._edit_manifest(library.manifest_path, library.folder, name, public)

    def forget(self, folder: Path) -> None:
        library = InPlaceLibrary(folder, self._stores)
        if not library.guarded:
            raise KartotekaError("not_found", f"{folder} is not known as a library in place.")
        if trace := library.trace():
            raise KartotekaError(
                "invalid_argument",
                f"{folder} is still a library, since {trace}. Remove that first; readers then see all of it.",
            )
        library.forget()

    def _check_publishable(self, file: Path) -> None:
        if is_rules_or_copy(file.name):
            raise KartotekaError("invalid_argument", f"{file.name} names private pages, and is never public.")
        access = Access(file.parent, self._manifest, *self._stores)
        if access.folders_in_place and (reason := inventory.own_reason(file, self._selection)):
            raise KartotekaError(
                "invalid_argument",
                f"{file} stays private ({reason}). No rule overrides that: change the page.",
            )

    def _edit_rules(self, library: InPlaceLibrary, name: str, public: bool) -> None:
        if "\\" in name or "*" in name:
            raise KartotekaError("invalid_argument", f"No rule can name {name}. Rename it first.")
        change = editing.with_folder if (library.folder / name).is_dir() else editing.with_file
        self._edit(library.manifest_path, parse=parse_rules, change=lambda text: change(text, name, public))

    def _edit_manifest(self, manifest: Path, folder: Path, name: str, public: bool) -> None:
        if (folder / name).is_dir():
            raise KartotekaError("invalid_argument", f"{manifest} has no rules for folders. Name the pages.")
        parse = partial(parse_manifest, inner_corpus=(folder / "corpus").is_dir())
        self._edit(
            manifest,
            parse=parse,
            change=lambda text: editing.with_manifest_row(text, name, public, parse(text.encode())),
        )


def _is_document(path: Path) -> bool:
    from indexer.sources.worktree.reading import read_record

    name = path.as_posix()
    if is_document(name) or not may_be_document(name):
        return is_document(name)
    record = read_record(str(path.parent), path.name, Found(0, 0, ""), Selection())
    return is_document(name, record.text[:HEAD_BYTES])


def _check_start(glob: str, folder: Path, paths: list[str]) -> None:
    """A shell completes a path from the current folder, and such a glob would hide nothing."""
    names = glob.removeprefix("./").split("/")
    for count in range(1, len(names)):
        rest = "/".join(names[count:])
        is_repeated = f"/{folder.as_posix()}".endswith("/" + "/".join(names[:count]))
        if is_repeated and rest and any(matches(rest, paths)):
            raise KartotekaError(
                "invalid_argument", f"Globs start at {folder}, so '{glob}' matches nothing. Write '{rest}'."
            )
