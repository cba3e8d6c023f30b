"""Ripgrep's flags: what each one sets, and for those that an index cannot obey, what to do instead."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.api.requests import Order, Report


@dataclass
class Choices:
    """What the flags of one command line come to. Of two that set the same field, the later wins."""

    patterns: list[str] = field(default_factory=list)
    pattern_files: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    literal: bool = False
    case: str = "sensitive"
    boundary: str = ""
    multiline: bool = False
    dotall: bool = False
    unicode: bool = True
    invert: bool = False
    most: int | None = None

    globs: list[str] = field(default_factory=list)
    iglobs: list[str] = field(default_factory=list)
    fold_globs: bool = False
    types: list[tuple[str, str]] = field(default_factory=list)  # each flag's long name and value, in order
    hidden: bool = True
    depth: int | None = None

    report: Report = "lines"
    type_list: bool = False
    order: Order = "index"
    quiet: bool = False
    zeros: bool = False
    stats: bool = False
    messages: bool = True
    before: int | None = None
    after: int | None = None
    context: int = 0
    passthru: bool = False

    only_matching: bool = False
    replacement: str | None = None
    with_path: bool = True
    with_number: bool = True
    column: bool | None = None
    vimgrep: bool = False
    heading: bool = False
    null: bool = False
    trim: bool = False
    max_columns: int = 0
    preview: bool = False
    color: str = "auto"
    line_buffered: bool = False
    gap: str | None = "--"
    match_mark: str = ":"
    context_mark: str = "-"
    slash: str = "/"


class Flag(NamedTuple):
    spelling: str  # its names, then the placeholder of its value if it takes one
    field: str = ""  # none if it asks for what is always so
    value: object = True  # of a flag that takes none
    help: str = ""  # only the commoner flags have one
    undone_by: str = ""  # the name that sets the field back to its default


FLAGS = (
    Flag("-e --regexp PATTERN", "patterns", help="A pattern; with several, a line may match any."),
    Flag("-f --file FILE", "pattern_files", help="A file of patterns, one a line."),
    Flag("-F --fixed-strings", "literal", True, "The pattern is literal text.", "--no-fixed-strings"),
    Flag("-i --ignore-case", "case", "ignored", "Match either case."),
    Flag("-S --smart-case", "case", "smart", "Match either case if the pattern is all lower case."),
    Flag("-s --case-sensitive", "case", "sensitive", "Match the case as typed: the default."),
    Flag("-w --word-regexp", "boundary", "word", "Match whole words only."),
    Flag("-x --line-regexp", "boundary", "line", "Match whole lines only."),
    Flag("-v --invert-match", "invert", True, "Take the lines that do not match.", "--no-invert-match"),
    Flag("-U --multiline", "multiline", True, "Let a match span lines.", "--no-multiline"),
    Flag("--multiline-dotall", "dotall", undone_by="--no-multiline-dotall"),
    Flag("--no-unicode --no-pcre2-unicode", "unicode", False, undone_by="--unicode"),
    Flag("-m --max-count N", "most", help="At most N lines a file; with --json, N a page."),
    Flag("-g --glob GLOB", "globs", help="Only these files; !GLOB leaves files out."),
    Flag("--iglob GLOB", "iglobs", help="The same, in either case."),
    Flag("--glob-case-insensitive", "fold_globs", undone_by="--no-glob-case-insensitive"),
    Flag("-t --type TYPE", "types", help="Only files of this type, such as py."),
    Flag("-T --type-not TYPE", "types", help="Leave out files of this type."),
    Flag("--type-add NAME:GLOB", "types"),
    Flag("--type-clear TYPE", "types"),
    Flag("--type-list", "type_list", help="Print the types and their globs."),
    Flag("--no-hidden", "hidden", False, undone_by="-. --hidden"),
    Flag("-d --max-depth --maxdepth N", "depth", help="Go at most N folders deep."),
    Flag("-A --after-context N", "after", help="Lines to show after each match."),
    Flag("-B --before-context N", "before", help="Lines to show before each match."),
    Flag("-C --context N", "context", help="Lines to show on both sides."),
    Flag("--passthru --passthrough", "passthru"),
    Flag("-l --files-with-matches", "report", "files", "Print only the files' paths."),
    Flag("--files-without-match", "report", "without", "Print the paths of the files with no match."),
    Flag("--files", "report", "names", "Print the files' paths, with no pattern."),
    Flag("-c --count", "report", "count", "Print each file's number of matching lines."),
    Flag("--count-matches", "report", "matches", "Print each file's number of matches."),
    Flag("--include-zero", "zeros", undone_by="--no-include-zero"),
    Flag("-q --quiet", "quiet", help="Print nothing, and stop at the first match."),
    Flag("-o --only-matching", "only_matching", help="Print each match alone."),
    Flag("-r --replace TEXT", "replacement", help="Print this in place of each match; $1 is a group."),
    Flag("-N --no-line-number", "with_number", False, "Leave out line numbers.", "-n --line-number"),
    Flag("-I --no-filename", "with_path", False, "Leave out paths.", "-H --with-filename"),
    Flag("--column", "column", help="Print the column of the first match."),
    Flag("--no-column", "column", False),
    Flag("--vimgrep", "vimgrep", help="Print a line for each match, with its column."),
    Flag("--heading", "heading", True, "Print each path once, above its lines.", "--no-heading"),
    Flag("-p --pretty", "heading"),
    Flag("-0 --null", "null", help="End each path with NUL."),
    Flag("-M --max-columns N", "max_columns", help="Leave out the text of lines over N bytes."),
    Flag("--max-columns-preview", "preview", undone_by="--no-max-columns-preview"),
    Flag("--trim", "trim", undone_by="--no-trim"),
    Flag("--sort KEY", "order", help="path or none. By default source comes before tests."),
    Flag("--sortr KEY", "order"),
    Flag("--sort-files", "order", "path", undone_by="--no-sort-files"),
    Flag("--stats", "stats", undone_by="--no-stats"),
    Flag("--no-messages", "messages", False, undone_by="--messages"),
    Flag("--line-buffered", "line_buffered", undone_by="--no-line-buffered --block-buffered"),
    Flag("--context-separator TEXT", "gap"),
    Flag("--no-context-separator", "gap", None),
    Flag("--field-match-separator TEXT", "match_mark"),
    Flag("--field-context-separator TEXT", "context_mark"),
    Flag("--path-separator TEXT", "slash"),
    Flag("--color WHEN", "color", help="auto (on a terminal, unless NO_COLOR is set), always or never."),
    Flag("-P --pcre2 --no-pcre2 --auto-hybrid-regex --crlf --mmap --no-mmap --no-config --no-require-git"),
    Flag("--ignore --ignore-vcs --no-ignore-files --no-ignore-messages --no-follow --no-text --no-binary"),
    Flag("--no-search-zip --no-pre --no-block-buffered"),
    Flag("-j --threads --engine --dfa-size-limit --regex-size-limit VALUE"),
)

_USE_RG = "Use ripgrep for that."
REFUSED = {
    "-u --unrestricted --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-exclude --no-ignore-global "
    "--no-ignore-parent": "ignored files are not in the index. To search an ignored folder, run the command "
    "inside it; to have it indexed, add !NAME to a file named .ignore.",
    "--ignore-file --ignore-file-case-insensitive": "the index has one set of ignore rules. Leave files out "
    "with -g '!GLOB', or in a file named .ignore.",
    "-a --text --binary --null-data": f"binary files are not in the index. {_USE_RG}",
    "-z --search-zip --pre --pre-glob": f"the index holds files as they are, not unpacked. {_USE_RG}",
    "-L": "the index follows no links. Name the link's target as a PATH; for grep's -L, write "
    "--files-without-match.",
    "-E": "files are decoded when they are indexed, so name their encoding with --encoding. Unlike grep, a "
    "regex needs no -E.",
    "-R --recursive": "folders are always searched with all below them. Leave it out.",
    "--exclude-dir": "write -g '!NAME/' to leave out a folder.",
    "-b --byte-offset": "the index holds decoded text, whose offsets are not the file's. Use --column.",
    "--max-filesize": "which files are too large is decided when they are indexed: see --max-file-size.",
    "--one-file-system": "the index does not know where a file is mounted. Leave it out with -g '!NAME/'.",
    "--colors --hyperlink-format --hostname-bin": "the styles are fixed. --color never turns them off.",
    "--debug --trace": "`kartoteka status --why PATH` tells why a file is or is not searched.",
    "--stop-on-nonmatch --no-crlf": _USE_RG,
}
