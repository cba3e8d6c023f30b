"""The folders that show how a project is laid out: the top ones, and those with the most source code."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from indexer.analysis.code.languages import is_code, language_of
from indexer.api import Deadline
from indexer.api.results import FolderRow
from indexer.api.sizes import CUT, clipped, json_chars
from indexer.engine.spread import children_of
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.snapshot import File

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


def folder_rows(files: dict[str, File], chars: int) -> list[FolderRow]:
    """In the order of their paths. The root has a row if some of its subfolders have none."""
    code = {path: file.line_count for path, file in files.items() if file.tier == SOURCE and is_code(path)}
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
        if (path := posixpath.dirname(posixpath.commonprefix(paths))) and f"{path}/" != folder.path:
            found.append(
                _Folder(f"{path}/", paths, sum(code.get(each, 0) for each in paths), folder.depth + 1)
            )
    return sorted(found, key=lambda each: (-each.code, -len(each.files), each.path))


def _row(folder: _Folder, files: dict[str, File]) -> FolderRow:
    lines = sum(files[path].line_count for path in folder.files)
    code = [path for path in folder.files if is_code(path)]
    is_source = sum(files[path].line_count for path in code) > _CODE_SHARE * lines
    kinds = _kinds(code if is_source else folder.files)
    return FolderRow(
        path=folder.path[-_PATH_CHARS:] or "./",
        files=len(folder.files),
        lines=lines,
        languages=[name for name, count in kinds.most_common(2) if count >= _MAIN_SHARE * kinds.total()],
        others=[],
    )


def languages_of(paths: Iterable[str]) -> Counter[str]:
    return _kinds(filter(is_code, paths))


def _kinds(paths: Iterable[str]) -> Counter[str]:
    """A file without a grammar goes by its extension."""
    endings = Counter(posixpath.splitext(path)[1] or posixpath.basename(path) for path in paths)
    kinds: Counter[str] = Counter()
    for ending, count in sorted(endings.items()):
        language = language_of(ending)
        kinds[language.name if language else clipped(ending.lstrip(".").lower(), _NAME_CHARS)] += count
    return kinds
