"""The compact form of `find_symbol_usages`."""

from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without


def usages(result: SymbolUsages) -> Data:
    lines = [*map(_definition, result["definitions"]), *map(_usage, result["usages"])]
    return {"usages": by_file(lines), **without(result, "symbol", "definitions", "usages")}


def _definition(row: DefinitionRow) -> tuple[str, str]:
    line = f"{span(row['line'], row['end_line'])}: {row['content']}"
    return row["file"], labelled(line, f"defines {row['name']}")


def _usage(row: UsageRow) -> tuple[str, str]:
    label = " in ".join(filter(None, [row["kind"], row["within"]]))
    return row["file"], labelled(numbered(row["line"], row["content"]), label)
