"""Where a name is defined, then where it is used."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import cast

from indexer.analysis.code.languages import language_of
from indexer.api import KartotekaError
from indexer.api.requests import FindUsages, UsageFilter
from indexer.api.results import DefinitionRow, SymbolUsages, UsageRow
from indexer.api.sizes import LINE_CHARS, clipped, cut_line, json_chars
from indexer.engine.flaws import flaws_holding
from indexer.engine.inquiry import Inquiry, chosen_by
from indexer.engine.locating import symbol_of
from indexer.engine.package_imports import importing
from indexer.engine.paging import Pager, State
from indexer.engine.probes import why_no_file, why_no_match
from indexer.engine.sizing import BriefUsages
from indexer.search.exact.search import Search
from indexer.search.references.listing import WORDS, Listing, Summary
from indexer.search.references.relations import MOST_FOLLOWED
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import fields_named, listed_definitions, target_named
from indexer.search.references.uses import RESOLVED, Reference
from indexer.search.suggestions import similar_names
from indexer.search.symbols.definitions import Defined, definitions_of, key_lines
from indexer.search.symbols.outlines import FileOutline, outline_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search
from indexer.text.globs import Globs

_MOST_NAMED = 5
_LISTED_CHARS = 200
_MOST_RECEIVERS = 8
_RECEIVER_CHARS = 28
_SUMMARY_CHARS = 200  # beyond what every answer keeps free


def find_usages(inquiry: Inquiry, request: FindUsages) -> SymbolUsages:
    if request.depth > 1 and request.kind not in (None, "call", "callee"):
        raise KartotekaError("invalid_argument", "depth follows calls: set kind to call or callee.")
    symbol, globs, pager = symbol_of(request.symbol), inquiry.globs(request.globs), Pager(inquiry, request)
    if request.folder and not request.scope:  # it narrows what is listed, but names lead anywhere
        globs = Globs(globs.patterns if globs else (), request.folder.rstrip("/"))
    chosen = chosen_by(globs)
    snapshot = inquiry.snapshot(reads=lambda path: chosen(path) or language_of(path) is not None, whole=True)
    search, summary = word_search(snapshot, symbol.name, globs, inquiry.deadline), Summary()
    result = SymbolUsages(symbol=request.symbol, definitions=[], usages=[], next_cursor=None)
    entries = _rows(inquiry, pager, search, symbol, request, summary)
    chars = request.chars - json_chars(request.symbol) - _SUMMARY_CHARS
    try:
        sizer = BriefUsages(symbol) if request.brief and not request.cursor else None
        rows, result["next_cursor"] = pager.take(snapshot, entries, chars, partial=True, sizer=sizer)
        result["definitions"] = [cast(DefinitionRow, row) for row in rows if "name" in row]
        result["usages"] = [row for row in rows if "name" not in row]
        if not (request.cursor or result["definitions"]):
            _why_undefined(inquiry, search, symbol, bool(rows), request.kind)
        _sum_up(inquiry, summary, pager.last, result)
        _about_usages(inquiry, request, result, bool(sizer and sizer.met_prose))
    except KartotekaError as error:
        # Before the symbols are indexed, a timeout is the parser's and not the query's.
        if not result["usages"] and all("code" in view.segment.chunks for view in snapshot.views):
            raise
        inquiry.ran_out(error)
        if not result["usages"]:
            result["next_cursor"] = request.cursor
    return result


def _rows(
    inquiry: Inquiry, pager: Pager, search: Search, symbol: Symbol, request: FindUsages, summary: Summary
) -> Iterator[tuple[State, DefinitionRow | UsageRow]]:
    after, resolver = pager.resume(search.snapshot), Subtypes(search.snapshot)
    if not (after and isinstance(after[0], str)):
        found = listed_definitions(resolver, search, symbol, after[0][0] if after else None)
        placed = (((each.outline.file.key, each.definition.line), each) for each in found)
        yield from ((state, _definition_row(inquiry, each)) for state, each in pager.following(placed, after))
        after = ()
    listing = Listing(resolver, target_named(resolver, symbol), search, summary)
    outline, keys = None, cache(lambda: key_lines(search, symbol))
    kind = request.kind or ("call" if request.depth > 1 else None)
    for state, reference in listing.after(after, kind, request.depth):
        if reference.kind == "text" and (reference.file, reference.line) in keys():
            continue
        if outline is None or outline.file != reference.file:
            is_text = reference.kind == "text"
            outline = (
                FileOutline(search.snapshot, reference.file, b"")
                if is_text
                else outline_of(search.snapshot, reference.file)
            )
        yield state, _usage_row(inquiry, reference, outline, symbol.name)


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


def _usage_row(inquiry: Inquiry, reference: Reference, outline: FileOutline, name: str) -> UsageRow:
    file, line, offset, kind, rank, _, depth, via = reference
    (start, text), within = file.line_around(offset), outline.around(offset, line)
    column = len(file.between(start, offset)) if len(text) > LINE_CHARS else 0
    row = UsageRow(
        file=inquiry.cite(file),
        line=line,
        content=cut_line(text, column, column + len(name)),
        kind=kind,
        within=cut_line(within.name) if within else None,
        certainty="resolved" if rank == RESOLVED else "possible",
    )
    return {**row, "depth": depth, "via": cut_line(via)} if depth > 1 else row


def _sum_up(inquiry: Inquiry, summary: Summary, last: State, result: SymbolUsages) -> None:
    if summary.overrides is not None:
        result["overrides"] = summary.overrides
    if summary.left_out:
        result["left_out"] = summary.left_out
    if summary.possible and last and last[0] != WORDS:
        commonest = summary.possible.most_common(_MOST_RECEIVERS)
        result["possible"] = summary.possible.total()
        result["possible_by_receiver"] = {clipped(name, _RECEIVER_CHARS): count for name, count in commonest}
    if summary.chain and summary.chain.is_cut:
        inquiry.note("chain_cut", MOST_FOLLOWED)
    if summary.chain and summary.chain.untraced:
        inquiry.note("untraced_calls", _listed(list(summary.chain.untraced)))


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
    elif not inquiry.package and (imported := importing(inquiry, snapshot, symbol)):
        inquiry.note("imported_from", *imported)
    elif symbol.owners and (
        others := list(islice(definitions_of(everywhere, Symbol((), symbol.name)), _MOST_NAMED))
    ):
        inquiry.note("other_qualifiers", _listed([each.definition.name for each in others]))
    elif fields := list(islice(fields_named(Subtypes(snapshot), symbol.name), _MOST_NAMED)):
        inquiry.note("only_fields", _listed([each.definition.name for each in fields]))
    elif used or (kind and any(search.hits())):
        if not _note_nearest(inquiry, symbol):
            inquiry.note("undefined")
        if flaws := flaws_holding(search):
            inquiry.note("in_flawed_files", flaws)
    elif _note_nearest(inquiry, symbol):
        return
    elif near := similar_names(snapshot, symbol.name):
        inquiry.note("misspelt_name", _listed(near))
    else:
        why_no_match(inquiry, search)
        if not inquiry.findings:
            inquiry.note("unknown_name")


def _note_nearest(inquiry: Inquiry, symbol: Symbol) -> bool:
    if not inquiry.package:
        return False
    from indexer.engine.package_names import note_nearest

    return note_nearest(inquiry, symbol)


def _about_usages(
    inquiry: Inquiry, request: FindUsages, result: SymbolUsages, only_text_follows: bool
) -> None:
    if any(usage["kind"] == "text" for usage in result["usages"]):
        inquiry.note("text_usages")
    if only_text_follows:
        inquiry.note("more_text")
    elif result["next_cursor"]:
        inquiry.note("more_usages" if result["usages"] else "more_definitions")
    elif not (request.cursor or result["usages"]) and request.kind and request.kind != "definition":
        inquiry.note("no_usage_of_kind", request.kind)


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names))[:_LISTED_CHARS]
