"""The compact form of `find_symbol_usages`."""

import re
from pathlib import PurePosixPath

from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without

_MENTIONS = ("comment", "string", "text")  # never resolved, so they do not say it
_DEFINING = ("implementation", "callee")  # their lines are those of definitions


def usages(result: SymbolUsages) -> Data:
    """A kind that several usages all have is said once."""
    rows = result["usages"]
    shared = rows[0]["kind"] if len(rows) > 1 and len({row["kind"] for row in rows}) == 1 else None
    lines = [*map(_definition, result["definitions"]), *(_usage(row, shared) for row in rows)]
    told = {"kind": shared, **result, "usages": by_file(lines), "overrides": result.get("overrides") or None}
    return without(told, "symbol", "definitions")


def _definition(row: DefinitionRow) -> tuple[str, str]:
    line = f"{span(row['line'], row['end_line'])}: {row['content']}"
    return row["file"], labelled(
        line, f"defines {row['name']}" if _unsaid(row["name"], row["content"]) else "definition"
    )


def _usage(row: UsageRow, shared: str | None) -> tuple[str, str]:
    is_possible = row["certainty"] == "possible" and row["kind"] not in _MENTIONS
    # In Java and its kin, a file is named after the type that holds all else.
    within = (row["within"] or "").removeprefix(f"{PurePosixPath(row['file']).stem}.")
    if row["kind"] in _DEFINING:
        within = _unsaid(within, row["content"])
    words = ["possible" * is_possible, row["kind"] * (not shared), within and f"in {within}"]
    label = " ".join(filter(None, words))
    if "via" in row:
        label += f", depth {row['depth']} via {row['via']}" if row["depth"] > 2 else f", via {row['via']}"
    return row["file"], labelled(numbered(row["line"], row["content"]), label.removeprefix(", "))


def _unsaid(name: str, line: str) -> str:
    """A definition's qualified name, less the end that its own line spells."""
    parts, words = name.split("."), re.findall(r"\w+", line)
    if parts[-1] in words:
        parts.pop()
        if parts and line.startswith("func (") and parts[-1] in words:  # Go's receiver
            parts.pop()
    return ".".join(parts)
