"""Parsing Python's `re` syntax, with what ripgrep's adds to it.

No library gives the tree that planning and RE2 need: `re`'s parser is private and lacks `\\p{...}`, and
those of `regex` and RE2 are not exposed. The `regex` module decides what matches. It is given the
pattern rewritten wherever its reading differs from that of `re` or ripgrep: braces are never fuzzy
matching, POSIX classes are ASCII, and `i` does not match the Turkish dotted and dotless letters.
"""

import re
import unicodedata
from typing import Literal, NamedTuple

import regex

from indexer.errors import KartotekaError
from indexer.search.exact.pattern import ambiguity, ast

MAX_DEPTH = 50
# The `regex` module copies a repeated item for each required turn and once for the rest, so the
# product over nested repeats is its memory.
MAX_UNROLLED = 100_000
_LONGEST_QUANTIFIER = 24

_POSIX = "alnum, alpha, ascii, blank, cntrl, digit, graph, lower, print, punct, space, upper, word, xdigit"
_ASCII = "".join(map(chr, range(128)))
_WORD_EDGES = {"start": r"\b(?=\w)", "end": r"\b(?<=\w)", "start-half": r"(?<!\w)", "end-half": r"(?!\w)"}
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_QUANTIFIER = re.compile(r"[*+?]|\{(?=[\d,])(\d*)(,?)(\d*)\}")
_CODE_POINT = re.compile(r"[xuU]\{(H{1,8})\}|x(H{2})|u(H{4})|U(H{8})".replace("H", "[0-9a-fA-F]"))
_OCTAL = re.compile(r"0[0-7]{0,2}|[0-3][0-7]{2}")
_CATEGORY = re.compile(r"[dDsSwW]|[pP](?:\{\^?[\w &./-]+(?:[=:][\w &./-]+)?\}|[CLMNPSZ])", re.ASCII)
_WORD_EDGE = re.compile(r"b\{((?:start|end)(?:-half)?)\}")
_NAMED = re.compile(r"N\{([^}]+)\}")
_REFERENCE = re.compile(r"[1-9]\d?")
_POSIX_CLASS = re.compile(r"\[:(\^?)([a-z]+):\]")
_FLAGS = re.compile(r"\?([aimsuxU]*)(?:-([imsxU]+))?([:)])")
_GROUP = re.compile(r"\?(?:P?<\w+>|(?P<look><?[=!])|(?P<atomic>>)|(?P<condition>\(\w+\)))")
_NAMED_REFERENCE = re.compile(r"\?P=\w+\)")
_COMMENT = re.compile(r"\(\?#[^)]*\)")
# A run of plain characters, less the last if a repeat follows. Verbose patterns go one by one.
_PLAIN = re.compile(r"(?:(?:[^\\()\[\]{}.^$|*+?]|\\[^\w<>])(?![*+?{]|\(\?#))+")
_BACKSLASH = re.compile(r"\\(.)", re.DOTALL)
_SPECIAL = re.compile(r"\W")
_TURKISH = re.compile("([İı]+)")
_ASCII_SET = re.compile(r"\[(?:[0-9A-Za-z-]|\\U000000[0-7].)+\]")
_LETTER_I = re.compile("[iI]")
_VERBOSE_SPACE = re.compile(r"(?:[ \t\n\r\f\v]|#[^\n]*)+")


class Parsed(NamedTuple):
    tree: ast.Node
    source: str  # for the `regex` module, with every flag spelt out where it applies


def invalid(reason: str) -> KartotekaError:
    return KartotekaError(
        "invalid_regex",
        f"The regex is not valid: {reason}. Escape special characters with a backslash, or search for "
        "literal text with search_project_files (-F on the command line).",
    )


def parse(pattern: str, ignore_case: bool) -> Parsed:
    parser = _Parser(pattern, {"m", "i"} if ignore_case else {"m"})
    parsed = parser.choice(0)
    if parser.position < len(pattern):
        raise parser.error("a ) closes no group")
    if _unrolled(parsed.tree) > MAX_UNROLLED:
        raise invalid(f"its repeats multiply to more than {MAX_UNROLLED:,} characters")
    return parsed


def literal(text: str, ignore_case: bool) -> Parsed:
    return _text(text, "i" if ignore_case else "")


def whole_word(parsed: Parsed, multiline: bool) -> Parsed:
    """For RE2 a match takes in its neighbours. Capturing it is slow, and needed only across lines."""
    edge = ast.CharSet(r"\W")
    start, inner = (r"\A", ast.Capture(parsed.tree)) if multiline else ("^", parsed.tree)
    tree = ast.Sequence((ast.Choice((ast.Anchor(start), edge)), inner, ast.Choice((edge, ast.Anchor("$")))))
    return Parsed(tree, rf"(?<!\w)(?:{parsed.source})(?!\w)")


def _joined(items: list[Parsed], sign: Literal["", "|"] = "") -> Parsed:
    if len(items) == 1:
        return items[0]
    kind = ast.Choice if sign else ast.Sequence
    return Parsed(kind(tuple(item.tree for item in items)), sign.join(item.source for item in items))


def _escaped(char: str) -> str:
    return char if char.isalnum() else f"\\U{ord(char):08x}"


def _text(text: str, flags: str) -> Parsed:
    source = _SPECIAL.sub(lambda match: _escaped(match[0]), text)
    if "i" not in flags or (text.isascii() and text.lower() == text.upper()):
        return Parsed(ast.Text(text, False), source)
    if len(pieces := _TURKISH.split(text)) > 1:
        return _joined([_text(piece, "" if n % 2 else flags) for n, piece in enumerate(pieces) if piece])
    tree = ast.Text(text, True)  # it folds beyond ASCII
    source = _LETTER_I.sub("(?-i:[iI])", source)
    return Parsed(ast.Loose(tree) if "a" in flags else tree, f"(?{flags}:{source})")


def _unrolled(node: ast.Node) -> int:
    match node:
        case ast.Sequence(items) | ast.Choice(items):
            return sum(map(_unrolled, items)) or 1
        case ast.Repeat(item, least, most):
            return _unrolled(item) * max(1, least + (most != least))
        case ast.Loose(item):
            return _unrolled(item)
        case ast.Text(text, _):
            return len(text)
    return 1


class _Parser:
    def __init__(self, pattern: str, flags: set[str]) -> None:
        self.pattern, self.flags = pattern, flags
        self.position = 0

    def error(self, message: str) -> KartotekaError:
        return invalid(f"{message} at position {self.position}")

    def _refuse(self, ambiguous: str | None) -> None:
        if ambiguous:
            raise invalid(f"at position {self.position}, {ambiguous}")

    def _take(self, expected: re.Pattern[str]) -> re.Match[str] | None:
        if match := expected.match(self.pattern, self.position):
            self.position = match.end()
        return match

    def _accept(self, text: str) -> bool:
        found = self.pattern.startswith(text, self.position)
        self.position += len(text) * found
        return found

    def _next(self, missing: str) -> str:
        if self.position == len(self.pattern):
            raise self.error(missing)
        self.position += 1
        return self.pattern[self.position - 1]

    def _skip_comments(self) -> None:
        while self._take(_COMMENT) or ("x" in self.flags and self._take(_VERBOSE_SPACE)):
            pass

    @property
    def _char_flags(self) -> str:
        return "".join(flag for flag in "ai" if flag in self.flags)

    def choice(self, depth: int) -> Parsed:
        if depth > MAX_DEPTH:
            raise self.error(f"groups are nested more than {MAX_DEPTH} deep")
        options = [self._sequence(depth)]
        while self._accept("|"):
            options.append(self._sequence(depth))
        return _joined(options, "|")

    def _sequence(self, depth: int) -> Parsed:
        items = []
        self._skip_comments()
        while self.position < len(self.pattern) and self.pattern[self.position] not in "|)":
            if _QUANTIFIER.match(self.pattern, self.position):
                raise self.error("there is nothing to repeat")
            if (atom := self._atom(depth)) is not None:
                self._skip_comments()
                items.append(self._repeated(atom))
            self._skip_comments()
        return _joined(items)

    def _repeated(self, atom: Parsed) -> Parsed:
        if not (match := self._take(_QUANTIFIER)):
            self._refuse(ambiguity.of_braces(self.pattern, self.position))
            return atom
        if len(match[0]) > _LONGEST_QUANTIFIER:
            raise self.error("a repeat's count is too large")
        if match[0] in "*+?":
            least, most = int(match[0] == "+"), 1 if match[0] == "?" else None
        else:
            least = int(match[1] or 0)
            most = int(match[3]) if match[3] else None if match[2] else least
        if most is not None and most < least:
            raise self.error("a repeat's minimum is above its maximum")
        manner = "?" if self._accept("?") else "+" if self._accept("+") else ""
        if "U" in self.flags and manner != "+":
            manner = "" if manner else "?"
        tree = ast.Repeat(atom.tree, least, most, lazy=manner == "?")
        source = f"(?:{atom.source}){{{least},{'' if most is None else most}}}{manner}"
        return Parsed(ast.Loose(tree) if manner == "+" else tree, source)

    def _atom(self, depth: int) -> Parsed | None:
        if "x" not in self.flags and (plain := self._take(_PLAIN)):
            return _text(_BACKSLASH.sub(r"\1", plain[0]), self._char_flags)
        char = self._next("")
        if char == "(":
            return self._group(depth)
        if char == "[":
            return self._set(self._bracket())
        if char == "\\":
            return self._escape()
        if char == ".":
            return Parsed(ast.ANY_CHAR, "(?s:.)") if "s" in self.flags else Parsed(ast.CharSet("."), ".")
        if char in "^$" and "m" in self.flags:
            return Parsed(ast.Anchor(char), f"(?m:{char})")
        if char in "^$":
            return Parsed(ast.Anchor(r"\A") if char == "^" else ast.Loose(ast.Anchor(char)), char)
        return _text(char, self._char_flags)

    def _set(self, source: str) -> Parsed:
        flagged = f"(?{self._char_flags}:{source})"
        if self._char_flags == "i" and source.startswith("["):
            # `regex` folds İ and ı to i, so they are taken only where the set names them.
            named = "" if _ASCII_SET.fullmatch(source) else f"|(?=[İı]){source}"
            flagged = f"(?:(?![İı]){flagged}{named})"
        return Parsed(ast.CharSet(flagged), flagged)

    def _group(self, depth: int) -> Parsed | None:
        if reference := self._take(_NAMED_REFERENCE):
            return Parsed(ast.Loose(ast.ANY_TEXT), f"(?{self._char_flags}:({reference[0]})")
        outer = self.flags
        kind, opening = None, "("
        if flags := self._take(_FLAGS):
            self.flags = (outer | set(flags[1])) - set(flags[2] or "") - ({"a"} if "u" in flags[1] else set())
            if flags[3] == ")":
                return None
            opening = "(?:"
        elif group := self._take(_GROUP):
            kind, opening = group.lastgroup, "(" + group[0]
        elif self.pattern.startswith("?", self.position):
            raise self.error("Python's syntax has no such group or flag (for ripgrep's (?-u), write (?a))")
        inner = self.choice(depth + 1)
        if not self._accept(")"):
            raise self.error("a group is not closed: ) is missing")
        self.flags = outer
        stand_ins: dict[str | None, ast.Node] = {
            "look": ast.Loose(ast.Repeat(inner.tree, 0, 0)),
            "atomic": ast.Loose(inner.tree),
            "condition": ast.Loose(ast.Choice((inner.tree, ast.NOTHING))),
        }
        return Parsed(stand_ins.get(kind, inner.tree), f"{opening}{inner.source})")

    def _escape(self) -> Parsed:
        if category := self._take(_CATEGORY):
            return self._set("\\" + category[0])
        if (char := self._escaped_char()) is not None:
            if self.pattern[self.position - 2 : self.position] in (r"\<", r"\>"):
                self._refuse(ambiguity.of_angles(self.pattern, verbose="x" in self.flags))
            return _text(char, self._char_flags)
        if reference := self._take(_REFERENCE):
            return Parsed(ast.Loose(ast.ANY_TEXT), f"(?{self._char_flags}:\\{reference[0]})")
        flags = "a" * ("a" in self.flags)
        if edge := self._take(_WORD_EDGE):
            tree = ast.NOTHING if edge[1].endswith("half") else ast.Anchor(r"\b", rf"(?{flags}:\w)")
            return Parsed(ast.Loose(tree), f"(?{flags}:{_WORD_EDGES[edge[1]]})")
        letter = self._next("")
        if letter in "bB":
            return Parsed(ast.Anchor("\\" + letter, rf"(?{flags}:\w)"), f"(?{flags}:\\{letter})")
        if letter in "AZz":
            return Parsed(ast.Anchor(r"\A"), r"\A") if letter == "A" else Parsed(ast.Anchor(r"\z"), r"\Z")
        if letter in "pP":
            raise self.error(r"a property is written \pL or \p{sc=Greek}, and its opposite with \P")
        if letter == "K":
            raise self.error(r"there is no \K (for a+\Kb, write the lookbehind (?<=a+)b)")
        raise self.error(f"\\{letter} is not a known escape")

    def _escaped_char(self) -> str | None:
        """The character that an escape stands for, if it stands for one."""
        if code := self._take(_CODE_POINT):
            point = int(code[code.lastindex or 0], 16)
            if point > 0x10FFFF or 0xD800 <= point <= 0xDFFF:
                raise self.error("this is not a Unicode character")
            return chr(point)
        if octal := self._take(_OCTAL):
            return chr(int(octal[0], 8))
        if named := self._take(_NAMED):
            try:
                return unicodedata.lookup(named[1])[0]
            except KeyError:
                raise self.error("no character has this name") from None
        char = self._next("the pattern ends in a backslash")
        if char in _CONTROLS or not (char.isascii() and char.isalnum()):
            return _CONTROLS.get(char, char)
        self.position -= 1
        return None

    def _bracket(self) -> str:
        self._refuse(ambiguity.of_set(self.pattern, self.position - 1))
        source = "[^" if self._accept("^") else "["
        first = True
        while first or not self._accept("]"):
            first = False
            if posix := self._take(_POSIX_CLASS):
                source += self._posix(posix[2], negated=bool(posix[1]))
                continue
            low, least = self._member()
            source += low
            if least and not self.pattern.startswith("-]", self.position) and self._accept("-"):
                high, most = self._member()
                if most and most < least:
                    raise self.error("a range of characters runs backwards")
                source += ("-" if most else r"\-") + high
        return source + "]"

    def _member(self) -> tuple[str, str]:
        """One member of a bracket, and its character if it is a single one."""
        char: str | None = self._next("a character set is not closed: ] is missing")
        if char == "\\":
            if category := self._take(_CATEGORY):
                return "\\" + category[0], ""
            char = "\b" if self._accept("b") else self._escaped_char()
        if char is None:
            raise self.error("this escape is not known in a character set")
        return _escaped(char), char

    def _posix(self, name: str, *, negated: bool) -> str:
        if name not in _POSIX.split(", "):
            raise self.error(f"[:{name}:] is not one of the POSIX classes ({_POSIX})")
        inside = regex.findall(f"[[:{'^' * negated}{name}:]]", _ASCII)
        return "".join(map(_escaped, inside)) + r"\x80-\U0010ffff" * negated
