"""The folders that show how a project is laid out: the top ones, and those with the most source code."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from indexer.analysis.code.languages import is_code, language_of
from indexer.api import Deadline
from indexer.api.results import FolderRow
from indexer.api.sizes import CUT, clipped, json_chars
from indexer.engine.spread import children_of
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.snapshot import SegmentView

_MOST_ROWS = 22
_MOST_TOP = 14  # so that a wide project still has rows for its main folder's parts
_MOST_OTHERS = 16
_LEAST_SHARE = 0.02  # of the source code; a smaller subfolder is only named
_DEEPER_SHARE = 0.5  # for each step down: breadth tells more than depth
_MAIN_SHARE = 0.2  # of a folder's files, for a language to be named
_CODE_SHARE = 0.1  # of a folder's lines, for it to go by its code and not by its data
_PASSAGE_SHARE = 0.95  # of a folder's code; if one subfolder has as much, the folder only leads there
_PATH_CHARS = 100
_NAME_CHARS = 30


class _Folder(NamedTuple):
    path: str
    files: list[str]
    code: int  # lines of source
    depth: int


class Entry(NamedTuple):
    tier: int
    lines: int
    is_code: bool
    kind: str  # its language; without a grammar, its extension


def entries_of(view: SegmentView) -> dict[str, Entry]:
    """Its visible files."""
    kind_of, files, entries = cache(_kind), view.files, {}
    for number in view.visible.nonzero()[0].tolist():
        name = (path := view.paths[number]).rpartition("/")[2]
        kind = kind_of(name[dot:] if (dot := name.rfind(".")) > 0 else name)
        entries[path] = Entry(files.tiers[number], files.line_counts[number], is_code(name), kind)
    return entries


def _kind(ending: str) -> str:
    language = language_of(ending)
    return language.name if language else clipped(ending.lstrip(".").lower(), _NAME_CHARS)


def folder_rows(files: dict[str, Entry], chars: int) -> list[FolderRow]:
    """In the order of their paths. The root has a row if some of its subfolders have none."""
    code = {path: file.lines for path, file in files.items() if file.tier == SOURCE and file.is_code}
    root = _Folder("", sorted(files), 0, 0)
    chosen = list(islice(_by_worth(root, code or dict.fromkeys(files, 1)), _MOST_ROWS + 1))
    rows = [_row(folder, files) for folder, _ in chosen]
    for count in range(len(chosen), 0, -1):
        paths = {folder.path for folder, _ in chosen[:count]}
        for row, (folder, inner) in zip(rows, chosen, strict=True):
            names = [
                each.path[len(folder.path) : -1].partition("/")[0]
                for each in inner
                if not _is_shown(each, paths)
            ]
            row["others"] = [clipped(name, _NAME_CHARS) for name in names[:_MOST_OTHERS]]
            row["others"] += [CUT] * (len(names) > _MOST_OTHERS)
        kept = rows[0 if any(name[0] != "." for name in rows[0]["others"]) else 1 : count]
        if json_chars(kept) <= chars:
            return sorted(kept, key=lambda row: row["path"])
    return []


def _is_shown(folder: _Folder, paths: set[str]) -> bool:
    return any(path.startswith(folder.path) for path in paths)


def _by_worth(root: _Folder, code: dict[str, int]) -> Iterator[tuple[_Folder, list[_Folder]]]:
    """Each with its subfolders, and after its parent."""
    top = _subfolders(root, code)
    yield root, top
    first = [folder for folder in top if not folder.path.startswith(".")][:_MOST_TOP]
    waiting, least = list[_Folder](), _LEAST_SHARE * sum(code.values())
    while first or waiting:
        Deadline.current().check()
        waiting.sort(key=lambda folder: (-folder.code * _DEEPER_SHARE**folder.depth, folder.path))
        folder = (first or waiting).pop(0)
        inner = _subfolders(folder, code)
        waiting += [_past_passages(each, code) for each in inner if each.code >= least]
        yield folder, inner


def _past_passages(folder: _Folder, code: dict[str, int]) -> _Folder:
    while (inner := _subfolders(folder, code)) and inner[0].code >= _PASSAGE_SHARE * folder.code:
        folder = inner[0]._replace(depth=folder.depth)
    return folder


def _subfolders(folder: _Folder, code: dict[str, int]) -> list[_Folder]:
    """The largest first. A chain of folders that hold nothing else is one step."""
    found = []
    for paths in children_of(folder.path, folder.files).values():
        if (
            path := posixpath.dirname(posixpath.commonprefix([paths[0], paths[-1]]))
        ) and f"{path}/" != folder.path:
            found.append(
                _Folder(f"{path}/", paths, sum(filter(None, map(code.get, paths))), folder.depth + 1)
            )
    return sorted(found, key=lambda each: (-each.code, -len(each.files), each.path))


def _row(folder: _Folder, files: dict[str, Entry]) -> FolderRow:
    own = list(map(files.__getitem__, folder.files))
    lines, code = sum(file.lines for file in own), [file for file in own if file.is_code]
    counted = code if sum(file.lines for file in code) > _CODE_SHARE * lines else own
    return FolderRow(
        path=folder.path[-_PATH_CHARS:] or "./",
        files=len(folder.files),
        lines=lines,
        languages=[
            name for name, count in commonest_kinds(counted)[:2] if count >= _MAIN_SHARE * len(counted)
        ],
        others=[],
    )


def commonest_kinds(files: list[Entry]) -> list[tuple[str, int]]:
    return sorted(Counter([file.kind for file in files]).items(), key=lambda pair: (-pair[1], pair[0]))
