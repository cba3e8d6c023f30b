"""A file's definitions, a document's headings, or a map of a folder."""

import sys
from collections.abc import Iterator
from functools import partial
from heapq import merge
from itertools import islice, takewhile

from indexer.analysis.analyse import has_chunks, is_analysed
from indexer.analysis.code.languages import HEAD_BYTES, language_of, settings_format_of
from indexer.analysis.model import Definition
from indexer.api import KartotekaError
from indexer.api.requests import ListSymbols
from indexer.api.results import Fold, SymbolList, SymbolRow
from indexer.api.sizes import CUT, cut_line, json_chars
from indexer.engine.endings import find_target
from indexer.engine.flaws import note_flaw
from indexer.engine.folding import MEMBERS_COUNTED, MOST_FOLDED, folded, folded_headings
from indexer.engine.inquiry import Inquiry
from indexer.engine.key_folding import folded_keys
from indexer.engine.locating import also_code, headings_of, lines_of_section, lines_of_symbol, symbol_of
from indexer.engine.paging import Pager
from indexer.engine.paths import Target
from indexer.search.folder_map import folder_map
from indexer.search.ranking.docs.reading import readable_of
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.store.snapshot import File, Snapshot
from indexer.text.formats import is_binary_document

_SIGNATURE_CHARS = 200
_MAP_SIGNATURE_CHARS = 80


def list_symbols(inquiry: Inquiry, request: ListSymbols) -> SymbolList:
    pager, resolver = Pager(inquiry, request), inquiry.resolver
    if (folder := resolver.folder_if_any(inquiry.snapshot(), request.path)) is not None:
        return _map(inquiry, folder, request.chars // 2 if request.compact else request.chars)
    snapshot, target = find_target(inquiry, request.path)
    file, after = target.file, pager.resume(snapshot)
    chars = request.chars - json_chars(file.path)
    rows = (((file.key, row["line"]), row) for row in _rows(snapshot, file, after[0][1] + 1 if after else 1))
    try:
        if is_binary_document(file.path):
            readable_of(snapshot, file)
        if not after:
            note_flaw(inquiry, snapshot, file)
        if request.compact and not after and (folds := _one_page(inquiry, snapshot, target, chars)):
            return SymbolList(file=inquiry.cite(file), symbols=[], folds=folds, next_cursor=None)
        symbols, cursor = pager.take(snapshot, pager.following(rows, after), chars)
        if not (symbols or after or "flawed" in inquiry.findings):
            inquiry.note(_why_empty(snapshot, file))
    except KartotekaError as error:
        inquiry.ran_out(error)
        symbols, cursor = [], request.cursor
    return SymbolList(file=inquiry.cite(file), symbols=symbols, next_cursor=cursor)


def _one_page(inquiry: Inquiry, snapshot: Snapshot, target: Target, chars: int) -> list[Fold]:
    """Empty if it cannot be done. A name after the path keeps the outline to that definition."""
    file = target.file
    first, last, _ = lines_of_symbol(snapshot, file, target.symbol) if target.symbol else (1, sys.maxsize, [])
    if file.format == "notebook":
        return []
    if _has_headings(snapshot, file) and not (
        target.symbol and not lines_of_section(snapshot, file, target.symbol)
    ):
        sections = [each for each in headings_of(snapshot, file) if first <= each.line <= last]
        folds = folded_headings(sections, chars)
        if 0 < len(folds) < len(sections):
            inquiry.note("headings_counted")
        return folds
    outline, name = outline_of(snapshot, file), target.symbol and symbol_of(target.symbol).name
    if settings_format_of(file.path):
        keys = takewhile(lambda each: each.line <= last, outline.definitions(first))
        folds, is_cut = folded_keys(outline, keys, chars)
        if is_cut:
            inquiry.note("keys_counted")
        return folds
    # Go's and Rust's methods lie outside their type.
    own = (each for each in outline.definitions() if not name or name in each.name.split("."))
    if len(definitions := list(islice(own, MOST_FOLDED + 1))) > MOST_FOLDED:
        return []
    folds, level = folded(outline, definitions, chars)
    if folds and level == MEMBERS_COUNTED:
        if name:
            return []
        inquiry.note("members_counted")
    return folds


def _rows(snapshot: Snapshot, file: File, from_line: int) -> Iterator[SymbolRow]:
    if not _has_headings(snapshot, file) or file.format == "notebook":
        outline = outline_of(snapshot, file)
        rows = (_row(outline, each, _SIGNATURE_CHARS) for each in outline.definitions(from_line))
        yield from (
            merge(_heading_rows(snapshot, file), rows, key=lambda row: row["line"]) if file.format else rows
        )
    else:
        yield from _heading_rows(snapshot, file)


def _has_headings(snapshot: Snapshot, file: File) -> bool:
    return bool(headings_of(snapshot, file)) if also_code(file) else bool(file.format)


def _heading_rows(snapshot: Snapshot, file: File) -> Iterator[SymbolRow]:
    for section in headings_of(snapshot, file):
        name = cut_line(section.headings[-1])
        signature = f"{'#' * section.level} {name}"
        yield SymbolRow(
            name=name, kind="heading", line=section.line, end_line=section.end_line, signature=signature
        )


def _row(outline: FileOutline, definition: Definition, chars: int) -> SymbolRow:
    signature = outline.signature(definition)
    return SymbolRow(
        name=cut_line(definition.name),
        kind=definition.kind,
        line=definition.line,
        end_line=definition.end_line,
        signature=signature if len(signature) <= chars else signature[:chars] + CUT,
    )


def _why_empty(snapshot: Snapshot, file: File) -> str:
    if file.format == "pdf":
        return "only_pages"
    if file.format:
        return "unparsed" if file.size and not snapshot.structures("docs", [file])[0] else "no_headings"
    if outline_of(snapshot, file):
        return "defines_nothing"
    head = file.view.files.head_of(file.number, HEAD_BYTES)
    if settings_format_of(file.path):
        if not is_analysed("code", file.path, head, file.size):
            return "data_file"
    elif language_of(file.path, head) is None:
        return "no_grammar"
    return "unparsed" if file.size else "defines_nothing"


def _map(inquiry: Inquiry, folder: str, chars: int) -> SymbolList:
    # References are counted in the whole project.
    found, total = folder_map(inquiry.snapshot("code", reads=partial(has_chunks, "code")), folder)
    rows: Iterator[SymbolRow] = (
        {"file": inquiry.cite(outline.file), **_row(outline, definition, _MAP_SIGNATURE_CHARS)}
        for outline, definition in found
    )
    symbols = inquiry.fitting(rows, chars - json_chars(folder or "."))
    if not total:
        inquiry.note("empty_map")
    elif len(symbols) < total:
        inquiry.note("partial_map", len(symbols), total)
    return SymbolList(file=folder or ".", symbols=symbols, next_cursor=None)
