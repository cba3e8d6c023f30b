"""Rewrites valid code that a grammar misreads. No offset moves, and names are read from the original."""

import re

from indexer.analysis.code import parsing
from indexer.analysis.code.c.tokens import read_tokens
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import CSHARP
from indexer.analysis.code.slices import ONLY_LINE_ENDS

_KOTLIN = re.compile(
    rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | \"\"\".*?(?:\"\"\"|\Z) | "(?:[^"\\\n]++|\\.)*+" | '\\?.'
    | (?P<last>(?<=\S)[ \t]\})
    | \b(?P<modifier>final|open|abstract|sealed|inner|internal|external|const|by)(?=[ ]*+[=.,)])
    | (?P<newer>(?<![\w.])context\(\w++:[^\n{}]{1,200}?\)(?=\s++\w) | \${2,8}+(?="))
    | (?P<condition>\bis\ [\w.]++\ )if\b(?=[^\n]{0,200}->)""",
    re.VERBOSE | re.DOTALL,
)
_LINE_COMMENT = re.compile(rb"//[^\n]*+")
_LATE_CONSTRUCTOR = re.compile(
    rb"class \w++(?:<[^\n(){}]{1,200}>)?((?:\s++|//[^\n]*+|@\w++(?:\([^()]{0,200}+\))?|"
    rb"private|internal|protected|public|actual){1,40}+)constructor\b"
)
_CSHARP_DIRECTIVE = re.compile(rb"(?m)^[ \t]*+#[ \t]*+(?:if|elif|else|endif)\b(?:(?!//).)*+")
_CSHARP_BRANCH = re.compile(rb"#[ \t]*+el(?:se|if)\b.*+((?:\n(?![ \t]*+#[ \t]*+(?:el|endif)).*+)*+)")
_CSHARP_CHOSEN_BODY = re.compile(rb"=>\s*+#[ \t]*+if\b")  # the second would read as a constructor
_CSHARP_HEADER = re.compile(
    rb"(?m)^[ \t]*+(?:public|private|protected|internal|static|void)\b[^=(\n]{0,200}?\b(\w++)\("
)
_BARE_FOR = re.compile(rb"(for \w++) (?=do\b)")
_SWIFT_DIRECTIVE = re.compile(rb"(?m)^[ \t]*+#(?:if|elseif|else|endif|error|warning)\b(?:(?!//).)*+")
_SWIFT_VOID = re.compile(rb"\((?:(?<=\(\()|(?<=[,:] \())\)(?=[,)])")
# One pattern for each word, because `re` skips quickly only to a literal.
_TYPE_PARAMETERS = [
    re.compile(rb"%b \w++\[(?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,400}+\]" % word)
    for word in (b"class", b"def", b"type")
]
_NEW_VALUE = re.compile(rb"""new(?<![\w.]new)\((?=["'`\d-]|[\w.]++\()""")
_TYPE_STAR = re.compile(rb"export type(?= \*)")
_VARIANCE = re.compile(rb"([<,/]\s*+)(in out|in|out) (?=[A-Z])")
_USING = re.compile(rb"using(?=[:,).])")
_JSON_COMMENT = rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_TRAILING_COMMA = re.compile(
    rb'("(?:[^"\\\n]++|\\.)*+"?|%b)|,(?=(?:\s++|%b)*+[\]}])' % (_JSON_COMMENT, _JSON_COMMENT)
)
_TAG = (
    rb"\{\{-? ?/\*(?:(?!\*/|/\*).)*+\*/ ?-?\}\}"
    rb"|\{\{(?:(?!\}\}|\{\{).){0,2000}+\}\}|\{%(?:(?!%\}|\{%).){0,2000}+%\}"
)
# These give whole lines, or nothing.
_SILENT_TAGS = re.compile(rb"(?ms)(?:^[ \t]*+|(?<=: )(?=\{\{-))(?:(?:%b)[ \t]*+)++(?=$|\#)" % _TAG)
_TEMPLATE_VALUE = re.compile(_TAG, re.DOTALL)
# The scanner overruns its buffer at about 250 levels, and a column can open two.
_DEEP_LINE = re.compile(rb"(?m)^(?: |[-?:](?= )){120}.*+")


def _spaces(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def csharp(text: bytes, found: Findings) -> bytes:
    """The grammar skips what follows `#else`. Where the branches can follow one another, they do."""
    if not (skipped := list(_CSHARP_BRANCH.finditer(text))):
        return text
    code = _CSHARP_DIRECTIVE.sub(_spaces, text)
    if not _CSHARP_CHOSEN_BODY.search(text) and parsing.is_valid(CSHARP, code):
        return code
    for branch in skipped:
        read_tokens(text, *branch.span(1), found)
        found.not_calls.update(each.start(1) for each in _CSHARP_HEADER.finditer(text, *branch.span(1)))
    return text


def go(text: bytes, _: Findings) -> bytes:
    """To the grammar `new` takes only a type."""
    return _NEW_VALUE.sub(b"New(", text)


def kotlin(text: bytes, found: Findings) -> bytes:
    """The grammar wants a class's last member to end its line, its constructor on the line of its name,
    and no variable named as a modifier is. It lacks context parameters, guards in `when` and `$$"..."`."""

    def join(header: re.Match[bytes]) -> bytes:
        found.comments += [comment.span() for comment in _LINE_COMMENT.finditer(text, *header.span(1))]
        return _LINE_COMMENT.sub(_spaces, header[0]).replace(b"\n", b" ")

    def mend(match: re.Match[bytes]) -> bytes:
        if match["condition"]:
            return match["condition"] + b", "
        if match["newer"]:
            return _spaces(match)
        return b"\n}" if match["last"] else match[0].upper() if match["modifier"] else match[0]

    return _KOTLIN.sub(mend, _LATE_CONSTRUCTOR.sub(join, text))


def python(text: bytes, _: Findings) -> bytes:
    """A type parameter's default becomes part of its type."""
    for pattern in _TYPE_PARAMETERS:
        text = pattern.sub(lambda match: match[0].replace(b"=", b"|"), text)
    return text


def shell(text: bytes, _: Findings) -> bytes:
    """The grammar wants a semicolon in `for name do`."""
    return _BARE_FOR.sub(rb"\1;", text)


def swift(text: bytes, _: Findings) -> bytes:
    """The grammar takes `#if` only between statements, and no `()` as an argument."""
    return _SWIFT_VOID.sub(b"__", _SWIFT_DIRECTIVE.sub(_spaces, text))


def typescript(text: bytes, _: Findings) -> bytes:
    """The grammar lacks `export type *`, `in` and `out` before a type parameter, and `using` as a name."""
    text = _VARIANCE.sub(lambda match: match[1].ljust(len(match[0])), text)
    return _USING.sub(b"USING", _TYPE_STAR.sub(b"export     ", text))


def json(text: bytes, _: Findings) -> bytes:
    """Editors' and compilers' settings allow a comma before a closing bracket."""
    return _TRAILING_COMMA.sub(lambda match: match[1] or b" ", text)


def yaml(text: bytes, found: Findings) -> bytes:
    """Helm's and Jinja's tags: a line of them is dropped, and one within a line is a word."""

    def word(tag: re.Match[bytes]) -> bytes:
        first = len(tag[0].partition(b"\n")[0])
        return b"x" * first + tag[0][first:].translate(ONLY_LINE_ENDS)

    text = _SILENT_TAGS.sub(lambda tags: tags[0].translate(ONLY_LINE_ENDS), text)
    text = _TEMPLATE_VALUE.sub(word, text)
    found.flaws += [line.start() for line in _DEEP_LINE.finditer(text) if line[0].strip()]
    return _DEEP_LINE.sub(_spaces, text)
