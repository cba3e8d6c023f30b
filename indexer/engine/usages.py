"""Where a name is defined, then where it is used."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from indexer.api import KartotekaError
from indexer.api.requests import FindUsages, UsageFilter
from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from indexer.api.sizes import LINE_CHARS, cut_line, json_chars
from indexer.engine.flaws import flaws_holding
from indexer.engine.inquiry import Inquiry, chosen_by
from indexer.engine.locating import symbol_of
from indexer.engine.paging import Pager, State
from indexer.engine.probes import why_no_file, why_no_match
from indexer.search.exact.search import Search
from indexer.search.suggestions import similar_names
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.usages import Position, Usage, Usages
from indexer.search.symbols.words import word_search

_MOST_NAMED = 5
_LISTED_CHARS = 200


def find_usages(inquiry: Inquiry, request: FindUsages) -> SymbolUsages:
    symbol, globs, pager = symbol_of(request.symbol), inquiry.globs(request.globs), Pager(inquiry, request)
    search = word_search(inquiry.snapshot(reads=chosen_by(globs)), symbol.name, globs, inquiry.deadline)
    result = SymbolUsages(symbol=request.symbol, definitions=[], usages=[], next_cursor=None)
    entries = _rows(inquiry, pager, search, symbol, request.kind)
    chars = request.chars - json_chars(request.symbol)
    try:
        rows, result["next_cursor"] = pager.take(search.snapshot, entries, chars, partial=True)
        result["definitions"] = [cast(DefinitionRow, row) for row in rows if "name" in row]
        result["usages"] = [row for row in rows if "name" not in row]
        if not (request.cursor or result["definitions"]):
            _why_undefined(inquiry, search, symbol, bool(rows), request.kind)
        _about_usages(inquiry, request, result)
    except KartotekaError as error:
        # Before the symbols are indexed, a timeout is the parser's and not the query's.
        if not result["usages"] and all("code" in view.segment.chunks for view in search.snapshot.views):
            raise
        inquiry.ran_out(error)
        if not result["usages"]:
            result["next_cursor"] = request.cursor
    return result


def _rows(
    inquiry: Inquiry, pager: Pager, search: Search, symbol: Symbol, kind: UsageFilter | None
) -> Iterator[tuple[State, DefinitionRow | UsageRow]]:
    after = pager.resume(search.snapshot)
    if len(after) != len(Position._fields):
        found = definitions_of(search, symbol, after[0][0] if after else None)
        placed = (((each.outline.file.key, each.definition.line), each) for each in found)
        yield from ((state, _definition_row(inquiry, each)) for state, each in pager.following(placed, after))
        after = ()
    if kind != "definition":
        for position, usage in Usages(search, kind).after(Position(*after)):
            yield position, _usage_row(inquiry, usage, symbol.name)


def _definition_row(inquiry: Inquiry, defined: Defined) -> DefinitionRow:
    outline, definition = defined
    return DefinitionRow(
        file=inquiry.cite(outline.file),
        line=definition.line,
        end_line=definition.end_line,
        kind=definition.kind,
        name=cut_line(definition.name),
        content=cut_line(outline.name_line(definition)),
    )


def _usage_row(inquiry: Inquiry, usage: Usage, name: str) -> UsageRow:
    hit, within = usage.hit, usage.within
    column = usage.column if len(hit.text) > LINE_CHARS else 0
    return UsageRow(
        file=inquiry.cite(hit.file),
        line=hit.line,
        content=cut_line(hit.text, column, column + len(name)),
        kind=usage.kind,
        within=within and cut_line(within),
    )


def _why_undefined(
    inquiry: Inquiry, search: Search, symbol: Symbol, used: bool, kind: UsageFilter | None
) -> None:
    snapshot, globs = search.snapshot, search.globs
    if not used and why_no_file(inquiry, snapshot, globs):
        return
    everywhere = search.varied(search.matcher, None)
    if globs and (outside := next(definitions_of(everywhere, symbol), None)):
        inquiry.note(
            "defined_outside_glob", outside.outline.file.path[-_LISTED_CHARS:], outside.definition.line
        )
    elif symbol.owners and (
        others := list(islice(definitions_of(everywhere, Symbol((), symbol.name)), _MOST_NAMED))
    ):
        inquiry.note("other_qualifiers", _listed([each.definition.name for each in others]))
    elif used or (kind and any(search.hits())):
        inquiry.note("undefined")
        if flaws := flaws_holding(search):
            inquiry.note("in_flawed_files", flaws)
    elif near := similar_names(snapshot, symbol.name):
        inquiry.note("misspelt_name", _listed(near))
    else:
        why_no_match(inquiry, search)
        if not inquiry.findings:
            inquiry.note("unknown_name")


def _about_usages(inquiry: Inquiry, request: FindUsages, result: SymbolUsages) -> None:
    if any(usage["kind"] == "text" for usage in result["usages"]):
        inquiry.note("text_usages")
    if result["next_cursor"]:
        inquiry.note("more_usages" if result["usages"] else "more_definitions")
    elif not (request.cursor or result["usages"]) and request.kind and request.kind != "definition":
        inquiry.note("no_usage_of_kind", request.kind)


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names))[:_LISTED_CHARS]
