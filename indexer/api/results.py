"""What is answered. These are the tools' own shapes, which docs/tools.md lists.

In a path, each byte that is not UTF-8 is written as %XX, and requests take it back in that form.
"""

from typing import Annotated, Literal, NotRequired, TypedDict, TypeVar

T = TypeVar("T")

ForCompact = Annotated[T, "compact"]
"""A field that only a compact request gets, and that its form works into the lines."""


class LineMatch(TypedDict):
    file: str
    line: int
    content: str
    before: NotRequired[list[str]]
    after: NotRequired[list[str]]
    indent: NotRequired[ForCompact[str]]  # beside context
    within: NotRequired[ForCompact[str]]  # the definition around it, with its lines


class Matches(TypedDict):
    query: str
    results_count: int
    matches: NotRequired[list[LineMatch]]
    files: NotRequired[list[str]]
    total_lines: NotRequired[int]
    total_files: NotRequired[int]
    folders: NotRequired[ForCompact[dict[str, int]]]  # beside the totals: the files in each
    next_cursor: str | None


class FileLines(TypedDict):
    """A batch of one file's lines, as columns. For the reports other than `lines` there is only `count`."""

    file: str
    count: int
    numbers: list[int]
    texts: list[str]  # with `spans`, neighbouring lines of a multiline search are one text
    context: list[bool]  # empty if none was asked for
    spans: list[list[int]]  # each match's start and end column in turn; empty if not asked for


class FileList(TypedDict):
    files: list[str]
    total: int
    next_cursor: str | None


class Snippet(TypedDict):
    file: str
    start_line: int
    end_line: int
    total_lines: int
    content: str
    pages: NotRequired[str]  # of a PDF: "3" or "3-4"
    members: NotRequired[ForCompact[list[str]]]  # a type's methods that the lines leave out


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
    certainty: Literal["resolved", "possible"]
    depth: NotRequired[int]  # beyond the first level of a chain, as is the next
    via: NotRequired[str]  # the function on the level before


class SymbolUsages(TypedDict):
    symbol: str
    definitions: list[DefinitionRow]
    usages: list[UsageRow]
    overrides: NotRequired[int]
    left_out: NotRequired[int]  # uses of other symbols with this name
    possible: NotRequired[int]  # in all, where they outlast the page
    possible_by_receiver: NotRequired[dict[str, int]]
    next_cursor: str | None


class SymbolRow(TypedDict):
    file: NotRequired[str]  # in the map of a folder
    name: str
    kind: str
    line: int
    end_line: int
    signature: str


class Fold(TypedDict):
    line: int
    end_line: int
    depth: int  # how many definitions hold it
    text: str
    members: str  # named or counted


class SymbolList(TypedDict):
    file: str
    symbols: list[SymbolRow]
    folds: NotRequired[ForCompact[list[Fold]]]  # in place of `symbols`, if they make one page
    next_cursor: str | None


class FolderRow(TypedDict):
    path: str
    files: int
    lines: int
    languages: list[str]
    others: list[str]  # the names of its subfolders that have no row


class Overview(TypedDict):
    about: str | None
    files: int
    languages: dict[str, int]  # the files in each
    folders: list[FolderRow]
    manifests: dict[str, str]  # what each says
    entry_points: list[str]
    tests: dict[str, int]  # the files in each place
    docs: dict[str, int]


class CodeResult(TypedDict):
    file: str
    line: int
    end_line: int
    symbol: str | None
    content: str
    score: float
    lines: NotRequired[ForCompact[list[str]]]  # in place of `content`
    numbers: NotRequired[ForCompact[list[int]]]  # of those lines


class CodeResults(TypedDict):
    results: list[CodeResult]


class Citation(TypedDict):
    file: str | None  # null in a library outside the root
    heading: str
    line: int
    end_line: int
    page: NotRequired[int]  # of a PDF, from 1
    cell: NotRequired[int]  # of a notebook, from 1
    id: NotRequired[str]
    title: NotRequired[str]
    url: NotRequired[str | None]
    public: NotRequired[bool]  # only if it is false
    version: NotRequired[str]  # if it is not the current one
    lang: NotRequired[str]  # if it is not the site's own


class DocResult(Citation):
    within: str  # the headings above its own
    excerpt: str
    score: float


class DocResults(TypedDict):
    results: list[DocResult]


class DocContext(TypedDict):
    topic: str
    found: bool
    matched_file: str | None
    content: str
    sources: list[Citation]
    others: NotRequired[ForCompact[list[Citation]]]  # sections that match less well


class DocumentRow(TypedDict):
    id: str
    title: str
    url: str | None
    public: bool
    featured: bool


class DocumentList(TypedDict):
    documents: list[DocumentRow]
    next_cursor: str | None


class DocumentPage(TypedDict):
    id: str
    title: str
    url: str | None
    public: NotRequired[bool]  # only if it is false
    content: str
    next_cursor: str | None


class PathStatus(TypedDict):
    indexed: bool
    reason: str | None


class EmbeddingStatus(TypedDict):
    model: str
    embedded: int
    passages: int


class IndexStatus(TypedDict):
    state: Literal["building", "ready", "degraded"]
    files: int
    skipped: dict[str, int]
    problems: list[str]
    role: str
    roots: list[str]
    freshness: str
    unread: NotRequired[dict[str, str]]  # the first documents that could not be read, each with its reason
    embeddings: NotRequired[EmbeddingStatus]
    path: NotRequired[PathStatus]


class RootState(TypedDict):
    name: str
    files: int
    text_bytes: int
    disk_bytes: NotRequired[int]  # for editors: it depends on the private files too
    unread_seconds: float  # for which changed files have been waiting to be read
    building_seconds: float
    problems: int


class IndexSize(TypedDict):
    files: int
    folders: dict[str, int]  # the bytes in each


class LibraryCheck(TypedDict):
    manifest: str
    faults: list[str]
    documents: int
    public: int
