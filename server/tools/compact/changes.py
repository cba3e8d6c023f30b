"""The compact form of `get_changes`."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from indexer.api.changes import AffectedLine, ChangedFile, Changes, likeness, outermost
from server.tools.compact.lines import Data, by_file, labelled, without

USE_LABELS = {"removed": "gone", "signature": "new signature", "body": None}


def changes(result: Changes) -> Data:
    alike = defaultdict(list)
    for row in result["files"]:
        alike[likeness(row)].append(row)
    files = by_file((rows[0]["status"], described(_paths(rows), rows[0])) for rows in alike.values())
    lists = {"affected": by_file(_affected(result["affected"])) or None, "tests": result["tests"] or None}
    return without({**result, "files": files, **lists}, "commit")


def described(path: str, row: ChangedFile) -> str:
    """`cart.py: Cart.{total,+clear}, -legacy`, where + is added and - is removed."""
    marks = dict.fromkeys(row.get("added", ()), "+") | dict.fromkeys(row.get("removed", ()), "-")
    parts = []
    for owner, run in groupby(outermost(row), key=lambda name: name.rpartition(".")[0]):
        names = list(run)
        if owner and len(names) > 1 and not any(set(name) & set("{,}") for name in names):
            members = (marks.get(name, "") + name.removeprefix(f"{owner}.") for name in names)
            parts.append(f"{owner}.{{{','.join(members)}}}")
        else:
            parts += (marks.get(name, "") + name for name in names)
    parts += [f"{row['more_symbols']} more"] if "more_symbols" in row else []
    mode = None if "executable" not in row else "mode +x" if row["executable"] else "mode -x"
    return labelled(f"{path}: {', '.join(parts)}" if parts else path, mode)


def _paths(rows: list[ChangedFile]) -> str:
    path = rows[0]["file"]
    if "old_file" in rows[0]:
        return f"{rows[0]['old_file']} -> {path}"
    if len(rows) == 1:
        return path
    stems = (posixpath.splitext(posixpath.basename(row["file"]))[0] for row in rows)
    return posixpath.join(posixpath.dirname(path), f"{{{','.join(stems)}}}{posixpath.splitext(path)[1]}")


def _affected(rows: list[AffectedLine]) -> Iterator[tuple[str, str]]:
    """A line for each user: `12,15: checkout uses total`. A name loses its owner unless it needs it."""
    ends = Counter(map(_last, {row["symbol"] for row in rows}))
    users, files = defaultdict(list), list(dict.fromkeys(row["file"] for row in rows))
    for row in sorted(rows, key=lambda row: (files.index(row["file"]), row["line"])):
        users[row["file"], row["within"], row["change"]].append(row)
    for (file, within, change), own in users.items():
        used = dict.fromkeys(row["symbol"] for row in own)
        names = (_last(name) if ends[_last(name)] == 1 and change != "removed" else name for name in used)
        lines = ",".join(map(str, sorted({row["line"] for row in own})))
        user = f"{_last(within)} " if within else ""
        yield file, labelled(f"{lines}: {user}uses {', '.join(names)}", USE_LABELS[change])


def _last(name: str) -> str:
    """`__init__` says nothing by itself."""
    last = name.rpartition(".")[2]
    return name if last.startswith("__") or last == "constructor" else last
