"""The compact form of `find_symbol_usages`."""

import re

from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without

_MENTIONS = ("comment", "string", "text")  # never resolved, so they do not say it


def usages(result: SymbolUsages) -> Data:
    """A kind that several usages all have is said once."""
    rows = result["usages"]
    shared = rows[0]["kind"] if len(rows) > 1 and len({row["kind"] for row in rows}) == 1 else None
    lines = [*map(_definition, result["definitions"]), *(_usage(row, shared) for row in rows)]
    return without({"kind": shared, **result, "usages": by_file(lines)}, "symbol", "definitions")


def _definition(row: DefinitionRow) -> tuple[str, str]:
    line = f"{span(row['line'], row['end_line'])}: {row['content']}"
    return row["file"], labelled(line, f"defines {row['name']}")


def _usage(row: UsageRow, shared: str | None) -> tuple[str, str]:
    is_possible = row["certainty"] == "possible" and row["kind"] not in _MENTIONS
    owner, _, name = (within := row["within"] or "").rpartition(".")
    if row["kind"] == "implementation" and name in re.findall(r"\w+", row["content"]):
        within = owner  # the line itself has the name
    words = ["possible" * is_possible, row["kind"] * (not shared), within and f"in {within}"]
    label = " ".join(filter(None, words))
    if "via" in row:
        label += f", depth {row['depth']} via {row['via']}"
    return row["file"], labelled(numbered(row["line"], row["content"]), label.removeprefix(", "))
