"""What can be asked. Each request names the type of its result. Paths and globs are as users write them."""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar, dataclass_transform

from indexer.api import Role, results

R = TypeVar("R")

LONGEST_SYMBOL = 300

GlobList = str | list[str] | None  # in one text, commas separate them
Output = Literal["lines", "files", "count"]
# Of each file: its lines, its numbers of lines or of matches, or its name if it has a match, none, or at all.
Report = Literal["lines", "count", "matches", "files", "without", "names"]
Order = Literal["index", "path", "reverse"]
UsageFilter = Literal[
    "call", "import", "reference", "comment", "string", "text", "definition", "implementation", "callee"
]


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class _Fields:
    """Each subclass is a dataclass with only `__init__`, since every command pays for making them all."""

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        super().__init_subclass__()
        dataclass(eq=False, repr=False, kw_only=kw_only)(cls)


class Request(_Fields, Generic[R], kw_only=True):
    role: Role = "reader"
    roots: list[str] | None = None  # globs for the names of the only ones that exist for this caller
    remote: bool = False  # the caller knows the roots by their names alone
    documents_only: bool = False  # the caller may not read other files, even those that a page includes
    folder: str = ""  # nothing outside it is looked at
    paths: list[str] = field(default_factory=list)  # the same, but one that is not indexed is an error
    scope: str | None = None  # a file or folder that narrows the request's globs
    package: str | None = None  # an installed dependency, which is looked at in place of the project
    packages_in: list[str] = field(default_factory=list)  # outside the roots, where this caller may find one
    compact: bool = False  # the result is measured in its compact form, and has the fields that only it shows
    model: str | None = None  # the folder of one that ranks documents by meaning too
    seconds: float | None = None  # in all, waiting for the index included
    patience: float | None = None  # if set, the wait for the index has these seconds to itself


class Paged(Request[R], kw_only=True):
    limit: int = 1  # of items
    chars: int  # of the result as JSON
    cursor: str | None = None


class ExactPattern(_Fields):
    query: str
    literal: bool
    ignore_case: bool
    whole_word: bool
    multiline: bool
    globs: GlobList


class ExactQuery(ExactPattern):
    output: Output


class SearchText(Paged[results.Matches], ExactQuery):
    before: int
    after: int


class StreamLines(Request[results.FileLines], ExactPattern):
    """Every match, uncut, for `Engine.stream`."""

    within: list[str] = field(default_factory=list)  # as `paths`, but one that is wrong is only noted
    names: list[str] = field(default_factory=list)  # further globs, for a file's name alone
    depth: int | None = None  # of a file below the folder that is searched; 1 is directly in it
    report: Report = "lines"
    order: Order = "index"
    invert: bool = False  # the lines without a match are the chosen ones
    every_file: bool = False  # a count of 0 is reported too, and all lines are context
    before: int = 0
    after: int = 0
    most: int | None = None  # chosen lines of one file
    spans: bool = False  # whether to tell where in a line the matches are
    replacement: str | None = None  # of each match; needs `spans`
    quiet: bool = False  # it ends after the first batch, and an empty result is not explained


class ListFiles(Paged[results.FileList]):
    globs: GlobList
    extensions: str | None


class ReadSnippet(Request[results.Snippet]):
    path: str | None  # or a stack trace; without it, `symbol` is looked for everywhere
    start_line: int
    end_line: int | None
    symbol: str | None
    chars: int
    range_chars: int  # in place of `chars` when the last line is named, be it in the path


class FindUsages(Paged[results.SymbolUsages]):
    symbol: str
    globs: GlobList
    kind: UsageFilter | None
    depth: int = 1
    brief: bool = False  # a first page has only a few possible usages after resolved ones


class ListSymbols(Paged[results.SymbolList]):
    path: str


class Survey(Request[results.Overview]):
    chars: int


class SearchCode(Request[results.CodeResults]):
    query: str
    globs: GlobList
    limit: int
    chars: int
    brief: bool = False  # end where relevance falls away


class SearchDocs(Request[results.DocResults]):
    query: str
    globs: GlobList
    limit: int
    chars: int
    brief: bool = False  # end where relevance falls away
    where: str | None = None  # with it the query may be empty


class GatherContext(Request[results.DocContext]):
    topic: str
    globs: GlobList
    content_chars: int
    chars: int
    brief: bool = False
    where: str | None = None


class ListDocuments(Paged[results.DocumentList]):
    featured: bool | None


class ReadDocument(Paged[results.DocumentPage]):
    id: str
    section: str | None


class ListTitles(Request[dict[str, str]]):
    """Of all library documents whose ids start so, in either case."""

    id_start: str = ""


class FetchDocument(Request[results.DocumentPage | None]):
    """Whole, however long."""

    id: str


class ReportStatus(Request[results.IndexStatus]):
    path: str | None


class ReportRoots(Request[list[results.RootState]]):
    """It waits for no index."""


class MeasureIndex(Request[results.IndexSize]):
    ranked: bool = False  # wait for documents and symbols too
    embedded: bool = False  # and for the vectors of the request's model


class RankTexts(Request[list[str]]):
    """The keys of the caller's own texts that match a query, best first."""

    query: str
    texts: dict[str, list[str]]  # a name and a body
