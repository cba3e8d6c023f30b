"""`find_symbol_usages`: where a name is defined, then where it is used."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Annotated, Literal, cast

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from indexer.errors import KartotekaError
from indexer.search.exact.search import Search
from indexer.search.symbols.definitions import Defined, definitions_of
from indexer.search.symbols.outlines import UsageKind
from indexer.search.symbols.suggestions import similar_names
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.usages import Position, Usage, Usages
from indexer.search.symbols.words import word_search
from indexer.sources.worktree.tiers import FileKey
from server.call import Call
from server.tools.answers import LINE_CHARS, Answer, Key, cut_line, json_chars, page, read_cursor, room
from server.tools.arguments import Cursor, FileGlob, MaxResults, globs_of
from server.tools.hints import why_no_file, why_no_match
from server.tools.locating import LONGEST_SYMBOL, symbol_of
from server.tools.registry import tool

_DEFAULT_RESULTS = 50
_MOST_NAMED = 5
_LISTED_CHARS = 200

_Line = tuple[Key, int]
_DefinitionPlace = tuple[FileKey, int, int]  # a file, a line, and which of the definitions on it
_PLACE: TypeAdapter[_DefinitionPlace | tuple[int, _Line | None, _Line | None, int]] = TypeAdapter(
    tuple[Key, int, int] | tuple[int, _Line | None, _Line | None, int]
)

Kind = Literal[UsageKind, "definition"]


class DefinitionRow(TypedDict):
    file: str
    line: int
    end_line: int
    kind: str
    name: str
    content: str


class UsageRow(TypedDict):
    file: str
    line: int
    content: str
    kind: str
    within: str | None


class SymbolUsages(Answer):
    symbol: str
    definitions: list[DefinitionRow]
    usages: list[UsageRow]
    next_cursor: str | None


@tool("code")
def find_symbol_usages(
    call: Call,
    symbol: Annotated[
        str, Field(min_length=1, max_length=LONGEST_SYMBOL, description="name or Class.method")
    ],
    file_glob: FileGlob = None,
    kind: Annotated[Kind | None, Field(description="Only such usages; call lists the callers")] = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    cursor: Cursor = None,
) -> SymbolUsages:
    """Find where a function, class or other name is defined, then its usages, each with its kind and the
    definition around it. It matches names and does not resolve types: Class.method narrows only the
    definitions."""
    asked, globs = symbol_of(symbol), globs_of(file_glob)
    after = read_cursor(call, cursor, _PLACE)
    search = word_search(call.snapshot(), asked.name, globs, call.deadline)
    chars = room(max_results, _DEFAULT_RESULTS) - json_chars(symbol)
    with _parsing_on_demand(search):
        rows, next_cursor = page(call, _rows(search, asked, kind, after), max_results, chars)
    answer = SymbolUsages(
        symbol=symbol,
        definitions=[cast(DefinitionRow, row) for row in rows if "name" in row],
        usages=[row for row in rows if "name" not in row],
        next_cursor=next_cursor,
    )
    hints = [
        None if cursor or answer.definitions else _why_undefined(search, asked, bool(rows), kind),
        _about_usages(answer, kind, first_page=cursor is None),
    ]
    answer.hint = " ".join(filter(None, hints)) or None
    return answer


@contextmanager
def _parsing_on_demand(search: Search) -> Iterator[None]:
    """Before the symbols are indexed, a timeout is the parser's and not the query's."""
    early = any("code" not in view.segment.chunks for view in search.snapshot.views)
    try:
        yield
    except KartotekaError as error:
        if early and error.code == "timeout":
            raise KartotekaError(
                "timeout",
                "The symbols are still being indexed, and parsing this name's files took too long. "
                "Ask again, which goes on from there, or narrow with file_glob.",
            ) from None
        raise


def _rows(
    search: Search,
    symbol: Symbol,
    kind: Kind | None,
    after: _DefinitionPlace | tuple[int, _Line | None, _Line | None, int] | None,
) -> Iterator[tuple[object, DefinitionRow | UsageRow]]:
    position = Position()
    if after is None or len(after) == 3:
        yield from _definition_rows(search, symbol, after)
    else:
        position = Position(*after)
    if kind != "definition":
        for place, usage in Usages(search, kind).after(position):
            yield place, _usage_row(usage, symbol.name)


def _definition_rows(
    search: Search, symbol: Symbol, after: _DefinitionPlace | None
) -> Iterator[tuple[object, DefinitionRow]]:
    place: _DefinitionPlace = ((0, ""), 0, 0)
    for defined in definitions_of(search, symbol, after and after[0]):
        line = defined.outline.file.key, defined.definition.line
        place = (*line, place[2] + 1 if line == place[:2] else 0)
        if after is None or place > after:
            yield place, _definition_row(defined)


def _definition_row(defined: Defined) -> DefinitionRow:
    outline, definition = defined
    return DefinitionRow(
        file=outline.file.path,
        line=definition.line,
        end_line=definition.end_line,
        kind=definition.kind,
        name=cut_line(definition.name),
        content=cut_line(outline.name_line(definition)),
    )


def _usage_row(usage: Usage, name: str) -> UsageRow:
    hit, within = usage.hit, usage.within
    column = usage.column if len(hit.text) > LINE_CHARS else 0
    return UsageRow(
        file=hit.file.path,
        line=hit.line,
        content=cut_line(hit.text, column, column + len(name)),
        kind=usage.kind,
        within=within and cut_line(within),
    )


def _why_undefined(search: Search, symbol: Symbol, used: bool, kind: Kind | None) -> str | None:
    snapshot, globs = search.snapshot, search.globs
    if not used and (no_file := why_no_file(snapshot, globs)):
        return no_file
    everywhere = search.varied(search.matcher, None)
    if globs and (outside := next(definitions_of(everywhere, symbol), None)):
        path = outside.outline.file.path[-_LISTED_CHARS:]
        return f"It is defined outside the glob, at {path}:{outside.definition.line}."
    if symbol.owners and (
        others := list(islice(definitions_of(everywhere, Symbol((), symbol.name)), _MOST_NAMED))
    ):
        names = _listed([each.definition.name for each in others])
        return f"No definition has that qualifier; it may be inherited. Defined: {names}."
    if used or (kind and any(search.hits())):
        return "No definition was found in the project."
    if near := similar_names(snapshot, symbol.name):
        return f"No such name. Nearest: {_listed(near)}."
    return why_no_match(search) or "No such name. search_code finds code by a description."


def _about_usages(answer: SymbolUsages, kind: Kind | None, *, first_page: bool) -> str | None:
    notes = []
    if any(usage["kind"] == "text" for usage in answer.usages):
        notes.append("Kind text is a whole-word match in a file with no grammar, and may be a definition.")
    if answer.next_cursor and answer.usages:
        notes.append("More follow: pass next_cursor, or narrow with kind or file_glob.")
    elif answer.next_cursor:
        notes.append("Definitions come first: pass next_cursor, or narrow with Class.name or file_glob.")
    elif first_page and not answer.usages and kind not in (None, "definition"):
        notes.append(f"No usage is of kind {kind}; leave kind out to see any others.")
    return " ".join(notes) or None


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names))[:_LISTED_CHARS]
