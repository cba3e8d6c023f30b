"""From a command line's choices to the engine's request."""

import re
from io import StringIO, TextIOWrapper
from json import detect_encoding

import click

from indexer.api.requests import Report, StreamLines
from server.cli.place import Whereabouts
from server.cli.ripgrep.file_types import name_globs
from server.cli.ripgrep.flags import Choices
from server.cli.terminal import tell
from server.console import console

_NO_LINE = r"[^\s\S]"
# What in a regex is not a literal character, and so has no say in smart case.
_SYNTAX = re.compile(
    r"\\[pPbN]\{[^}]*\}|\\[pP].|\\[xuU]\{?[0-9a-fA-F]+\}?|\\[A-Za-z]|\[:\^?\w+:\]|\{[\d,]+\}"
    r"|\(\?(?:P?<\w+>|P=\w+|<?[=!]|[a-zA-Z-]*[:)])|(\\.)|[()\[\]|*+?.^$]",
    re.DOTALL,
)
_GLOB_LETTERS = re.compile(r"(\[[!^]?)(.[^\]]*)\]|\\?([^\W\d_])|\\.", re.DOTALL)
_LONGEST_PATTERN_FILE = 100_000  # characters; the engine refuses far fewer, so nothing is cut unseen


def request_for(choices: Choices, place: Whereabouts, *, coloured: bool) -> StreamLines:
    patterns = choices.patterns + [line for file in choices.pattern_files for line in _lines_of(file)]
    query, literal = _joined(patterns, choices)
    globs, names = _filters(choices, place)
    report = _report(choices)
    lines = report == "lines"
    before, after = (choices.context if side is None else side for side in (choices.before, choices.after))
    shows_matches = choices.only_matching or choices.column or choices.vimgrep
    return StreamLines(
        query=query,
        literal=literal,
        ignore_case=choices.case == "ignored" or (choices.case == "smart" and _is_lower(patterns, choices)),
        whole_word=choices.boundary == "word",
        multiline=choices.multiline,
        globs=globs,
        within=[place.from_root(path) for path in choices.paths or ["."] * bool(place.folder)],
        names=names,
        depth=choices.depth,
        report=report,
        order="index" if choices.quiet else choices.order,
        invert=choices.invert,
        every_file=choices.passthru if lines else choices.zeros and report in ("count", "matches"),
        before=before * lines,
        after=after * lines,
        most=choices.most,
        spans=lines and bool(coloured or shows_matches or choices.replacement is not None),
        replacement=choices.replacement if lines else None,
        quiet=choices.quiet,
    )


def _report(choices: Choices) -> Report:
    if choices.quiet and choices.report not in ("without", "names"):
        return "files"
    if choices.report in ("count", "matches") and (choices.invert or choices.only_matching):
        return "count" if choices.invert else "matches"
    return choices.report


def _joined(patterns: list[str], choices: Choices) -> tuple[str, bool]:
    """One pattern that matches what any of these does, and whether it is literal."""
    modes = "s" * (choices.multiline and choices.dotall) + "a" * (not choices.unicode)
    if len(patterns) == 1 and choices.boundary != "line" and not modes:
        return patterns[0], choices.literal
    regexes = map(re.escape, patterns) if choices.literal else patterns
    either = "|".join(f"(?:{regex})" for regex in regexes) or _NO_LINE
    either = f"^(?:{either})$" if choices.boundary == "line" else either
    return f"(?{modes}:{either})" if modes else either, False


def _is_lower(patterns: list[str], choices: Choices) -> bool:
    literals = "".join(pattern if choices.literal else _SYNTAX.sub(r"\1", pattern) for pattern in patterns)
    return bool(literals) and not any(map(str.isupper, literals))


def _lines_of(typed: str) -> list[str]:
    path = console().folder / typed
    if typed.startswith("/dev/") or not path.is_file():
        raise click.UsageError(f"-f needs a regular file, and {typed!r} is none. Give each pattern with -e.")
    try:
        with open(path, "rb") as raw, TextIOWrapper(raw, detect_encoding(raw.peek()[:4])) as file:
            return [line.removesuffix("\n") for line in StringIO(file.read(_LONGEST_PATTERN_FILE))]
    except UnicodeDecodeError:
        raise click.UsageError(f"The patterns in {typed!r} are not UTF-8. Save the file as UTF-8.") from None


def _filters(choices: Choices, place: Whereabouts) -> tuple[list[str], list[str]]:
    """The globs for a path, and those for a name."""
    cased = list(map(_either_case, choices.globs)) if choices.fold_globs else choices.globs
    globs, names = place.globs([*cased, *map(_either_case, choices.iglobs)]), name_globs(choices.types)
    if any(not glob.startswith("!") for glob in globs):
        if names and choices.messages:
            tell(
                "As in ripgrep, a -g that chooses files overrides -t and -T. Name a folder as a PATH instead."
            )
        names = []
    return globs + ["!.*"] * (not choices.hidden), names


def _either_case(glob: str) -> str:
    def both(match: re.Match[str]) -> str:
        opening, members, letter = match.groups()
        if opening:
            ranges = re.findall(r"[^\W\d_](?:-[^\W\d_])?", members)
            body = members.removesuffix("-")
            return f"{opening}{body}{''.join(ranges).swapcase()}{members[len(body) :]}]"
        return f"[{letter}{letter.swapcase()}]" if letter and len(letter.swapcase()) == 1 else match[0]

    return _GLOB_LETTERS.sub(both, glob)
