"""The cells of a Jupyter notebook, and where their lines are in its JSON."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from indexer.analysis.documents.conversion.located import Json
from indexer.analysis.documents.refusals import RefusedError


class Cell(NamedTuple):
    kind: str  # "markdown", "code" or "raw"
    lines: list[tuple[str, int]]  # each with its line on disk
    strings: list[tuple[int, int]]  # where the strings of its source start and end, in characters
    outputs: list[Any]
    output_lines: tuple[int, int]


class Notebook(NamedTuple):
    language: str
    title: str
    cells: list[Cell]


def read_notebook(text: str) -> Notebook:
    source = Json(text)
    try:
        path: tuple[str | int, ...] = ("cells",) if "cells" in source.value else ("worksheets", 0, "cells")
        values = source.value["cells"] if len(path) == 1 else source.value["worksheets"][0]["cells"]
        places = source.members(source.offset(source.start, *path))
        cells = [_cell(source, value, at) for value, (_, at, _) in zip(values, places, strict=True)]
        metadata = source.value.get("metadata") or {}
        language = (metadata.get("language_info") or {}).get("name") or (
            metadata.get("kernelspec") or {}
        ).get("language")
        return Notebook(str(language or "python").lower(), str(metadata.get("title") or ""), cells)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise RefusedError("damaged") from None


def _cell(source: Json, cell: dict[str, Any], start: int) -> Cell:
    places = {key: (at, end) for key, at, end in source.members(start)}
    key = "source" if "source" in cell else "input"  # as version 3 calls a cell's code
    written = cell.get(key) or []
    if isinstance(written, str):
        written, strings = [written], [places[key]]
    else:
        strings = [(at, end) for _, at, end in source.members(places[key][0])] if written else []
    lines, kind = list(_lines(written, [source.line(at) for at, _ in strings])), cell["cell_type"]
    if kind == "heading":
        kind, lines = "markdown", [(f"{'#' * min(6, cell.get('level', 1))} {text}", at) for text, at in lines]
    at, end = places.get("outputs", (start, start + 1))
    return Cell(
        kind, lines, strings, list(cell.get("outputs") or ()), (source.line(at), source.line(end - 1))
    )


def _lines(strings: list[str], numbers: list[int]) -> Iterator[tuple[str, int]]:
    """A string is usually one line, but may be several or a piece of one."""
    rest = ""
    for string, number in zip(strings, numbers, strict=True):
        *whole, rest = (rest + string).split("\n")
        yield from ((line.rstrip("\r"), number) for line in whole)
    if rest:
        yield rest, numbers[-1]
