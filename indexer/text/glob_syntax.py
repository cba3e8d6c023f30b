"""Reading and writing ripgrep's glob syntax."""

import re
from collections.abc import Callable
from itertools import islice

from indexer.errors import KartotekaError
from indexer.text.wildcards import WILDCARDS, one_of

# Braces multiply: ten pairs of two make 1,024 patterns.
MAX_ALTERNATIVES = 1024
MAX_LENGTH = 4096

_LEXEME = re.compile(r"\\.|\[(?>[!^]?).[^\]]*\]|.", re.DOTALL)
_RANGE = re.compile(r"(.)(?:-(.))?", re.DOTALL)
_SPECIAL = re.compile(r"[\\*?\[\]{},!]")
_LEAD = re.compile(r"\s*!?(?:\.?/)?")
_NAME_END = re.compile(r"[/,]|\Z")
_MOST_NAME_ENDS = 32
_EDGE_SPACE = re.compile(r"\A\s|\s\Z")


def escape(path: str) -> str:
    """A glob in which every character of `path` stands for itself. Put `/` before it to anchor it."""
    return _EDGE_SPACE.sub(r"[\g<0>]", _SPECIAL.sub(r"\\\g<0>", path))


def split_globs(text: str, exists: Callable[[str], bool] = lambda path: False) -> list[str]:
    """The globs of a comma-separated list. Commas within braces or brackets do not separate.

    Where a glob starts with a file or folder that `exists`, such as `app/[id]`, that stands for itself.
    """
    globs, at = [], 0
    while at < len(text):
        glob, at = _leading_path(text, at, exists)
        depth = 0
        for lexeme in (match[0] for match in _LEXEME.finditer(text, at)):
            at += len(lexeme)
            depth = max(0, depth + (lexeme == "{") - (lexeme == "}"))
            if lexeme == "," and not depth:
                break
            glob += lexeme
        globs.append(trimmed(glob))
    return list(filter(None, globs))


def _leading_path(text: str, at: int, exists: Callable[[str], bool]) -> tuple[str, int]:
    """The path that the glob at `at` starts with, escaped, and where it ends. A name may start with `!`."""
    start = next(_LEAD.finditer(text, at)).end()
    if start > at and "*" not in text[at:].partition(",")[0] and (whole := _path_at(text, at, exists))[0]:
        return whole
    path, end = _path_at(text, start, exists)
    return text[at:start] + path, end


def _path_at(text: str, start: int, exists: Callable[[str], bool]) -> tuple[str, int]:
    """The longest path that needs escapes, with them, and its end. A star is always a wildcard."""
    found = "", start
    for end in islice(_NAME_END.finditer(text, start), _MOST_NAME_ENDS):
        given = text[start : end.start()]
        if "*" in given or escape(given) == given:
            continue
        # The command line puts the current folder before a glob, already escaped.
        if path := next(filter(exists, dict.fromkeys([given, re.sub(r"\\(.)", r"\1", given)])), None):
            found = escape(path), end.start()
        elif end[0] == "/":
            break
    return found


def trimmed(glob: str) -> str:
    """Without the spaces around it, unless the last is escaped."""
    return glob.lstrip() if glob.endswith("\\ ") else glob.strip()


def alternatives(body: str, glob: str) -> list[list[str]]:
    """The atoms of each pattern that the braces in `body` stand for. Errors quote `glob`."""
    if len(body) > MAX_LENGTH:
        raise _bad(glob[:40] + "...", f"it is over {MAX_LENGTH} characters long", "Use a wildcard")
    current: list[list[str]] = [[]]
    # For each open brace: the patterns before it, and its finished branches.
    opened: list[tuple[list[list[str]], list[list[str]]]] = []
    for lexeme in _LEXEME.findall(body):
        if lexeme == "{":
            opened.append((current, []))
            current = [[]]
        elif lexeme == "," and opened:
            opened[-1][1].extend(current)
            current = [[]]
        elif lexeme == "}":
            if not opened:
                raise _bad(glob, "a } has no {", r"Write \} for the character itself")
            heads, branches = opened.pop()
            current = _product(heads, branches + current, glob)
        else:
            atom = _atom(lexeme, glob)
            for atoms in current:
                atoms.append(atom)
    if opened:
        raise _bad(glob, "a { is not closed", r"Close it, as in *.{ts,tsx}, or write \{ for the character")
    return current


def _product(heads: list[list[str]], tails: list[list[str]], glob: str) -> list[list[str]]:
    if len(heads) * len(tails) > MAX_ALTERNATIVES:
        raise _bad(glob, f"its braces make over {MAX_ALTERNATIVES} patterns", "Use a wildcard for some")
    return [head + tail for head in heads for tail in tails]


def _atom(lexeme: str, glob: str) -> str:
    if lexeme == "[":
        raise _bad(glob, "a [ is not closed", r"Close it, as in *.[ch], or write \[ for the character")
    if lexeme == "\\":
        raise _bad(glob, "it ends in a backslash", "Separate folders with /")
    if lexeme.startswith("["):
        return _bracket(lexeme[1:-1], glob)
    return WILDCARDS.get(lexeme, lexeme[-1])


def _bracket(body: str, glob: str) -> str:
    negated = body[0] in "!^"
    ranges = [(low, high or low) for low, high in _RANGE.findall(body[negated:])]
    for low, high in ranges:
        if low > high:
            raise _bad(glob, f"the range {low}-{high} runs backwards", f"Write {high}-{low}")
    if not negated and len(body) == 1 and body != "/":
        return body
    return one_of(ranges, negated)


def _bad(glob: str, fault: str, remedy: str) -> KartotekaError:
    return KartotekaError("invalid_argument", f"The glob '{glob}' is not valid: {fault}. {remedy}.")
