"""The compact forms of the code tools."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import cast

from indexer.api.results import (
    CodeResult,
    CodeResults,
    Fold,
    FolderRow,
    LineMatch,
    Matches,
    Overview,
    Snippet,
    SymbolList,
    SymbolRow,
)
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without
from server.tools.wording import counted


def matches(result: Matches) -> Data:
    data = without(result, "query", "results_count")
    if (rows := result.get("matches")) is not None:
        data["matches"] = by_file(_merged(rows) if rows and "before" in rows[0] else map(_match, rows))
    return data


def _match(row: LineMatch, indent: str = "") -> tuple[str, str]:
    line = numbered(row["line"], indent + row["content"])
    return row["file"], labelled(line, f"in {row['within']}") if "within" in row else line


def _merged(rows: list[LineMatch]) -> Iterator[tuple[str, str]]:
    """As in ripgrep, a colon follows the number of a match and a dash that of a line of context."""
    for file, own in groupby(rows, itemgetter("file")):
        lines: dict[int, str] = {}
        for row in own:
            line, before = row["line"], row["before"]
            for first, texts in ((line - len(before), before), (line + 1, row["after"])):
                for number, text in enumerate(texts, first):
                    lines.setdefault(number, numbered(number, text, "-"))
            lines[line] = _match(row, row["indent"])[1]
        yield from ((file, lines[number]) for number in sorted(lines))


def snippet(result: Snippet) -> Data:
    texts = result["content"].split("\n") if result["total_lines"] else []
    lines = [numbered(number, text) for number, text in enumerate(texts, result["start_line"])]
    return {"lines": {result["file"]: lines}, **without(result, "file", "start_line", "end_line", "content")}


def outline(result: SymbolList | Overview) -> Data:
    if "folders" in result:
        return _overview(cast(Overview, result))
    if "folds" in result:
        return {"symbols": {result["file"]: list(map(_fold, result["folds"]))}}
    rows = ((row.get("file", result["file"]), _symbol(row)) for row in result["symbols"])
    return {"symbols": by_file(rows), **without(result, "file", "symbols")}


def _fold(fold: Fold) -> str:
    text, members = fold["text"], fold["members"]
    told = f"{text} ({members})" if text and members else text or members
    return f"{span(fold['line'], fold['end_line'])}: {' ' * fold['depth']}{told}"


def _symbol(row: SymbolRow) -> str:
    """In the map of a folder, a member stands without its owner, and so names it."""
    owner = row["name"].rpartition(".")[0] if "file" in row else ""
    line = f"{span(row['line'], row['end_line'])}: {row['signature']}"
    return labelled(line, owner if owner not in row["signature"] else None)


def _overview(result: Overview) -> Data:
    """A folder's languages are told where they differ from those of the listed folder around it."""
    languages, folders = {row["path"]: row["languages"] for row in result["folders"]}, {}
    for row in result["folders"]:
        around = [path for path in languages if row["path"].startswith(path) and path != row["path"]]
        is_same = around and languages[max(around, key=len)] == row["languages"]
        folders[row["path"]] = folder_summary({**row, "languages": []} if is_same else row)
    return {name: value for name, value in {**result, "folders": folders}.items() if value}


def folder_summary(row: FolderRow) -> str:
    told = ", ".join([counted(row["files"], "file"), counted(row["lines"], "line"), *row["languages"]])
    return f"{told}; has {', '.join(row['others'])}" if row["others"] else told


def ranked(result: CodeResults) -> Data:
    rows = ((row["file"], line) for row in result["results"] for line in _excerpt(row))
    return {"results": by_file(rows), **without(result, "results")}


def _excerpt(row: CodeResult) -> Iterator[str]:
    """Its first line tells the definition's name and lines, as far as its text does not."""
    lines, symbol = span(row["line"], row["end_line"]), row["symbol"]
    for place, (number, text) in enumerate(zip(row["numbers"], row["lines"], strict=True)):
        if place or not symbol:
            yield numbered(number, text)
        elif number == row["line"]:
            yield labelled(f"{lines}: {text}", symbol if symbol not in text else None)
        else:
            yield labelled(numbered(number, text), f"in {symbol} {lines}")
