"""The compact form of `find_symbol_usages`."""

from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without

_MENTIONS = ("comment", "string", "text")  # never resolved, so they do not say it


def usages(result: SymbolUsages) -> Data:
    lines = [*map(_definition, result["definitions"]), *map(_usage, result["usages"])]
    return {"usages": by_file(lines), **without(result, "symbol", "definitions", "usages")}


def _definition(row: DefinitionRow) -> tuple[str, str]:
    line = f"{span(row['line'], row['end_line'])}: {row['content']}"
    return row["file"], labelled(line, f"defines {row['name']}")


def _usage(row: UsageRow) -> tuple[str, str]:
    is_possible = row["certainty"] == "possible" and row["kind"] not in _MENTIONS
    label = " in ".join(filter(None, ["possible " * is_possible + row["kind"], row["within"]]))
    if "via" in row:
        label += f", depth {row['depth']} via {row['via']}"
    return row["file"], labelled(numbered(row["line"], row["content"]), label)
