"""What can be asked. Each request names the type of its result. Paths and globs are as users write them."""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from indexer.api import Role, results

R = TypeVar("R")

LONGEST_SYMBOL = 300

GlobList = str | list[str] | None  # in one text, commas separate them
Output = Literal["lines", "files", "count"]
UsageFilter = Literal["call", "import", "reference", "comment", "string", "text", "definition"]


@dataclass(kw_only=True)
class Request(Generic[R]):
    role: Role = "reader"
    folder: str = ""  # nothing outside it is looked at
    paths: list[str] = field(default_factory=list)  # the same, but one that is not indexed is an error
    seconds: float | None = None  # in all, waiting for the index included
    patience: float | None = None  # if set, the wait for the index has these seconds to itself


@dataclass(kw_only=True)
class Paged(Request[R]):
    limit: int = 1  # of items
    chars: int  # of the result as JSON
    cursor: str | None = None


@dataclass
class ExactQuery:
    query: str
    literal: bool
    ignore_case: bool
    whole_word: bool
    multiline: bool
    globs: GlobList
    output: Output


@dataclass
class SearchText(Paged[results.Matches], ExactQuery):
    context: int


@dataclass
class StreamLines(Request[results.FileLines], ExactQuery):
    """Every match, uncut, for `Engine.stream`."""

    before: int
    after: int
    most: int | None  # matching lines of one file
    spans: bool  # whether to tell where in a line the matches are


@dataclass
class ListFiles(Paged[results.FileList]):
    globs: GlobList
    extensions: str | None


@dataclass
class ReadSnippet(Request[results.Snippet]):
    path: str
    start_line: int
    end_line: int | None
    symbol: str | None
    chars: int
    range_chars: int  # in place of `chars` when the last line is named, be it in the path


@dataclass
class FindUsages(Paged[results.SymbolUsages]):
    symbol: str
    globs: GlobList
    kind: UsageFilter | None


@dataclass
class ListSymbols(Paged[results.SymbolList]):
    path: str


@dataclass
class SearchCode(Request[results.CodeResults]):
    query: str
    globs: GlobList
    limit: int
    chars: int


@dataclass
class SearchDocs(Request[results.DocResults]):
    query: str
    globs: GlobList
    limit: int
    chars: int


@dataclass
class GatherContext(Request[results.DocContext]):
    topic: str
    content_chars: int
    chars: int


@dataclass
class ListDocuments(Paged[results.DocumentList]):
    featured: bool | None


@dataclass
class ReadDocument(Paged[results.DocumentPage]):
    id: str
    section: str | None


@dataclass
class ListTitles(Request[dict[str, str]]):
    """Of all library documents whose ids start so, in either case."""

    id_start: str = ""


@dataclass
class FetchDocument(Request[results.DocumentPage | None]):
    """Whole, however long."""

    id: str


@dataclass
class ReportStatus(Request[results.IndexStatus]):
    path: str | None


@dataclass
class MeasureIndex(Request[results.IndexSize]):
    ranked: bool = False  # wait for documents and symbols too


@dataclass
class RankTexts(Request[list[str]]):
    """The keys of the caller's own texts that match a query, best first."""

    query: str
    texts: dict[str, list[str]]  # a name and a body
