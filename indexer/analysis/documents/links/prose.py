"""Markdown without its code and comments.

It is a scan and no parse: several times faster, and it knows the indented blocks of MkDocs, which CommonMark
takes for code.
"""

import re

from indexer.analysis.documents.lines import indent

HIDDEN = "\x01"  # stands for each character that is no prose

_QUOTES = re.compile(r"(?:[ \t]*+>[ ]?)++")
_MARKERS = re.compile(r"[ \t]*+(?:(?:[-*+:]|\d{1,9}[.)])(?:[ ]{1,4}(?![ ])|[ \t]|$))++")
_INDENTS_ITS_BODY = re.compile(r"(?:!!!|\?\?\?\+?|===[!+]?) |\[\^[^\]]+\]:")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}+|\$\$(?=\s*$)")
_CODE_INDENT = 4
_IN_BLOCK = r"(?:[^\n]|\n(?![ \t>]*+(?:\n|[|#]|[-*+] |\d+\. )))"
_NO_PROSE = re.compile(
    rf"""\\[!-/:-@\[-`{{-~]
    | (?P<ticks>`++)(?:{_IN_BLOCK}+?(?<!`)(?P=ticks)(?!`))?
    | <!--(?:(?<=\n<!--).*?(?:-->|\Z) | (?:(?!<!--|-->).)*+-->)
    | \{{/\*(?:(?!\{{/\*|\*/\}}).)*+\*/\}}
    | <(?P<tag>script|style|code)>(?:(?!</?(?P=tag)>).)*+</(?P=tag)>""",
    re.VERBOSE | re.DOTALL,
)


def without_code_blocks(lines: list[str], *, mdx: bool) -> list[str]:
    """Each line of code becomes an empty one. MDX has no indented code."""
    kept = lines.copy()
    margins = [0]  # of the page, and of the open list items and admonitions
    index, quotes, in_paragraph = -1, 0, False
    while (index := index + 1) < len(lines):
        depth, body = _unquoted(lines[index])
        if not (text := body.strip()):
            in_paragraph = False
            continue
        if depth and depth != quotes:
            margins = [0]
        quotes, width, markers = depth, indent(body), _MARKERS.match(body)
        while width < margins[-1] and (markers or not in_paragraph or _FENCE.match(text)):
            margins.pop()
        if not (mdx or in_paragraph) and width >= margins[-1] + _CODE_INDENT:
            kept[index] = ""
            continue
        if markers:
            width, text = len(markers[0].expandtabs(_CODE_INDENT)), body[markers.end() :]
            margins.append(width)
        if _INDENTS_ITS_BODY.match(text):
            margins.append(width + _CODE_INDENT)
        if fence := _FENCE.match(text):
            end = _fence_end(lines, index, fence[0], depth, range(margins[-1], width + _CODE_INDENT))
            kept[index:end], index = [""] * (end - index), end - 1
        in_paragraph = not fence and not text.startswith("#")
    return kept


def _unquoted(line: str) -> tuple[int, str]:
    quoted = _QUOTES.match(line) if ">" in line else None
    return (quoted[0].count(">"), line[quoted.end() :]) if quoted else (0, line)


def _fence_end(lines: list[str], start: int, marks: str, quotes: int, indents: range) -> int:
    """The line after its close, or the first that has left its quote or its list item."""
    for index in range(start + 1, len(lines)):
        depth, body = _unquoted(lines[index]) if quotes else (0, lines[index])
        if marks in body and not body.strip().strip(marks[0]) and indent(body) < indents.stop:
            return index + 1
        if depth < quotes or (indents.start and body.strip() and indent(body) < indents.start):
            return index
    return len(lines)


def masked(text: str) -> str:
    """Code spans, comments and escapes are hidden, and every character keeps its place."""
    return _NO_PROSE.sub(_hide, f"\n{text}")[1:]


def _hide(match: re.Match[str]) -> str:
    if "\n" not in match[0]:
        return HIDDEN * len(match[0])
    return "\n".join(HIDDEN * len(line) for line in match[0].split("\n"))
