"""The compact forms of the code tools."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from indexer.api.results import CodeResults, LineMatch, Matches, Snippet, SymbolList
from server.tools.compact.lines import Data, by_file, labelled, numbered, span, without


def matches(result: Matches) -> Data:
    data = without(result, "query", "results_count")
    if "matches" in result:
        files = groupby(result["matches"], itemgetter("file"))
        data["matches"] = {file: list(_merged(own)) for file, own in files}
    return data


def _merged(own: Iterable[LineMatch]) -> Iterator[str]:
    """As in ripgrep, a colon follows the number of a match and a dash that of a line of context."""
    lines: dict[int, str] = {}
    for match in own:
        line, before = match["line"], match.get("before", [])
        for first, texts in ((line - len(before), before), (line + 1, match.get("after", []))):
            for number, text in enumerate(texts, first):
                lines.setdefault(number, numbered(number, text, "-"))
        shown = numbered(line, match.get("indent", "") + match["content"])
        lines[line] = labelled(shown, ("within" in match and f"in {match['within']}") or None)
    return (lines[number] for number in sorted(lines))


def snippet(result: Snippet) -> Data:
    texts = result["content"].split("\n") if result["total_lines"] else []
    lines = [numbered(number, text) for number, text in enumerate(texts, result["start_line"])]
    return {"lines": {result["file"]: lines}, **without(result, "file", "start_line", "end_line", "content")}


def outline(result: SymbolList) -> Data:
    rows = (
        (row.get("file", result["file"]), f"{span(row['line'], row['end_line'])}: {row['signature']}")
        for row in result["symbols"]
    )
    return {"symbols": by_file(rows), **without(result, "file", "symbols")}


def ranked(result: CodeResults) -> Data:
    rows = (
        (row["file"], labelled(f"{span(row['line'], row['end_line'])}: {row['content']}", row["symbol"]))
        for row in result["results"]
    )
    return {"results": by_file(rows), **without(result, "results")}
