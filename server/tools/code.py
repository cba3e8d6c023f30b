"""The code toolset: exact search, files and their lines, a name's usages, outlines, and ranked search."""

from typing import Annotated

from pydantic import Field

from indexer.api import requests, results
from server.call import Call
from server.tools.answers import LARGE_ROOM, ROOM, room
from server.tools.arguments import MAX_RESULTS, Cursor, Extension, FileGlob, MaxResults, Package, Scope
from server.tools.compact import code as compact
from server.tools.compact.usages import usages
from server.tools.registry import tool

MAX_CONTEXT = 100
_DEFAULT_MATCHES = 50
_DEFAULT_FILES = 200
_DEFAULT_USAGES = 50
DEEPEST_CHAIN = 5
_DEFAULT_RESULTS = 10
LONGEST_REPORT = 50_000
LONGEST_TRACE = 100_000
_OVERVIEW_CHARS = 3500

Output = Annotated[requests.Output, Field(description="Matching lines, their files, or totals")]
Context = Annotated[int, Field(ge=0, le=MAX_CONTEXT, description="Lines before and after each match")]
Before = Annotated[int | None, Field(ge=0, le=MAX_CONTEXT, description="Lines before each match")]
After = Annotated[int | None, Field(ge=0, le=MAX_CONTEXT, description="Lines after each match")]
Multiline = Annotated[bool, Field(description="Let a match span lines")]


@tool("code", compact=compact.matches)
def search_in_files(
    call: Call,
    query: Annotated[str, Field(min_length=1, description="A regex in Python's syntax")],
    path: Scope = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_MATCHES,
    ignore_case: bool = False,
    whole_word: bool = False,
    multiline: Multiline = False,
    context: Context = 0,
    before: Before = None,
    after: After = None,
    output: Output = "lines",
    cursor: Cursor = None,
    package: Package = None,
) -> results.Matches:
    """Find the lines that match a regex, as ripgrep does, from an index that follows every edit. Ignored,
    binary and secret files are not in it. For text with special characters, use search_project_files."""
    asked = requests.ExactQuery(query, False, ignore_case, whole_word, multiline, file_glob, output)
    return _search(call, asked, path, max_results, _sides(context, before, after), cursor, package)


@tool("code", compact=compact.matches)
def search_project_files(
    call: Call,
    query: Annotated[str, Field(min_length=1, description="Literal text; nothing needs escaping")],
    path: Scope = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_MATCHES,
    ignore_case: bool = False,
    whole_word: bool = False,
    multiline: Multiline = False,
    context: Context = 0,
    before: Before = None,
    after: After = None,
    output: Output = "lines",
    cursor: Cursor = None,
    package: Package = None,
) -> results.Matches:
    """Find the lines that contain literal text, as grep -F does: an error message, a setting's name,
    a piece of code."""
    asked = requests.ExactQuery(query, True, ignore_case, whole_word, multiline, file_glob, output)
    return _search(call, asked, path, max_results, _sides(context, before, after), cursor, package)


def _sides(context: int, before: int | None, after: int | None) -> tuple[int, int]:
    return context if before is None else before, context if after is None else after


def _search(
    call: Call,
    asked: requests.ExactQuery,
    path: str | None,
    limit: int,
    sides: tuple[int, int],
    cursor: str | None,
    package: str | None,
) -> results.Matches:
    chars, (before, after) = room(limit, _DEFAULT_MATCHES), sides
    return call.ask(
        requests.SearchText(
            **vars(asked), before=before, after=after, scope=path, limit=limit, chars=chars, cursor=cursor
        ),
        package,
    )


@tool("code")
def list_project_files(
    call: Call,
    extension: Extension = None,
    path: Scope = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_FILES,
    cursor: Cursor = None,
    package: Package = None,
) -> results.FileList:
    """List the project's files, or find one by name with a glob such as *settings*."""
    chars = room(max_results, _DEFAULT_FILES)
    return call.ask(
        requests.ListFiles(file_glob, extension, scope=path, limit=max_results, chars=chars, cursor=cursor),
        package,
    )


@tool("code", compact=compact.snippet)
def read_file_snippet(
    call: Call,
    path: Annotated[
        str | None,
        Field(
            max_length=LONGEST_TRACE,
            description="A path or its end (backends/db.py), path:10-40, path:25, or a stack frame or trace",
        ),
    ] = None,
    start_line: Annotated[int, Field(ge=1)] = 1,
    end_line: Annotated[int | None, Field(ge=1)] = None,
    symbol: Annotated[
        str | None,
        Field(max_length=requests.LONGEST_SYMBOL, description="name or Class.method, in place of lines"),
    ] = None,
    package: Package = None,
) -> results.Snippet:
    """Read one definition whole, or a range of a file's lines. symbol needs no path: this is the quickest
    way to see a function or class by its name. path:25, or a pasted frame of a Python, Java, JavaScript,
    Go or Rust stack trace, gives the definition around that line."""
    # A caller who names the end has asked for more than the default, and gets the larger answer.
    return call.ask(requests.ReadSnippet(path, start_line, end_line, symbol, ROOM, LARGE_ROOM), package)


@tool("code", compact=usages)
def find_symbol_usages(
    call: Call,
    symbol: Annotated[
        str, Field(min_length=1, max_length=requests.LONGEST_SYMBOL, description="name or Class.method")
    ],
    path: Scope = None,
    file_glob: FileGlob = None,
    kind: Annotated[
        requests.UsageFilter | None,
        Field(description="call: its callers; callee: what it calls; implementation: subtypes, overrides"),
    ] = None,
    depth: Annotated[int, Field(ge=1, le=DEEPEST_CHAIN, description="Levels of call or callee")] = 1,
    max_results: MaxResults = _DEFAULT_USAGES,
    cursor: Cursor = None,
    package: Package = None,
) -> results.SymbolUsages:
    """Find a name's definitions, overrides and usages, as for a rename. It follows imports, aliases, types
    and inheritance: resolved usages come first, then possible ones; other symbols' are left out."""
    chars, brief = room(max_results, _DEFAULT_USAGES), call.compact and max_results <= _DEFAULT_USAGES
    return call.ask(
        requests.FindUsages(
            symbol, file_glob, kind, depth, brief, scope=path, limit=max_results, chars=chars, cursor=cursor
        ),
        package,
    )


@tool("code", compact=compact.outline)
def get_file_outline(
    call: Call,
    path: Annotated[str | None, Field(description="A file or folder; leave it out for the overview")] = None,
    cursor: Cursor = None,
    package: Package = None,
) -> results.SymbolList | results.Overview:
    """Without a path: an overview of the project, with its folders, manifests, entry points, tests and docs.
    Start there in a project that is new to you. For a file: its definitions with their lines (a document's
    headings), to read only what you need. For a folder: its most referenced definitions."""
    if path is None:
        return call.ask(requests.Survey(_OVERVIEW_CHARS), package)
    return call.ask(requests.ListSymbols(path, limit=MAX_RESULTS, chars=ROOM, cursor=cursor), package)


@tool("code", compact=compact.ranked)
def search_code(
    call: Call,
    query: Annotated[
        str,
        Field(min_length=1, max_length=LONGEST_REPORT, description="A question, name, route or bug report"),
    ],
    path: Scope = None,
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
    package: Package = None,
) -> results.CodeResults:
    """Find code by what it does when you don't know its name: "where are failed uploads retried", or paste a
    whole bug report with its trace. Returns the best definitions with excerpts. It ranks by words, so use
    those the code is likely to, which are mostly English. Raise max_results for more."""
    chars = room(max_results, _DEFAULT_RESULTS)
    brief = call.compact and max_results <= _DEFAULT_RESULTS
    return call.ask(requests.SearchCode(query, file_glob, max_results, chars, brief, scope=path), package)
