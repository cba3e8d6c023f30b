"""MDX without its code: imports, exports, comments and tags go, and the words in them stay."""

import re
from itertools import groupby

from indexer.analysis.documents.markdown import blank_mdx_code
from indexer.analysis.documents.markdown_lines import fence_end

_STRING = r""""[^"]*+"|'[^'\n]*+'|`(?:[^`\\]|\\.)*+`"""
_DEEPEST_BRACES = 6


def _braces(depth: int) -> str:
    """A quote that is not closed is an apostrophe."""
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"""\{{(?:[^{{}}"'`]++|{_STRING}|["'`]{inner}){{0,5000}}+\}}"""


_VALUE = rf"""{_STRING}|'[^']*+'|{_braces(_DEEPEST_BRACES)}"""
_PROPERTY = re.compile(rf"([\w:-]++)\s*+=\s*+({_VALUE})", re.DOTALL)
_CODE = re.compile(
    r"(?P<kept>(?P<ticks>`++)[^\n]*?(?P=ticks)|\\.)"
    r"|\{\s*+/\*.{0,5000}?\*/\s*+\}|<!--.{0,5000}?-->|\{ *+(?P<quote>[\"']) (?P=quote) *+\}"
    r"|\{\s*+`(?P<template>(?:[^`\\]|\\.)*+)`\s*+\}"
    rf"|</?(?:(?P<tag>[A-Za-z][\w.-]*+)"
    rf"(?P<properties>(?:\s++(?:[\w:-]++(?:\s*+=\s*+(?:{_VALUE}))?|\{{[^{{}}]*+\}}))*+))?"
    r"\s*+/?>",
    re.DOTALL,
)
_LITERAL = re.compile(_STRING, re.DOTALL)
_SHOWN = frozenset(
    ("title", "label", "name", "header", "heading", "summary", "caption", "text", "code", "alt")
)
_NEVER_SHOWN = frozenset(("class", "className", "style", "d", "viewBox", "sizes", "srcSet", "rel", "allow"))
_LIVE_FENCE = "mdx-code-block"  # Docusaurus runs it as MDX


def without_code(lines: list[str], start: int) -> list[str]:
    """As many lines. Those before `start`, and fenced code, stay as they are."""
    body, fenced = lines[start:], set[int]()
    index = 0
    while index < len(body):
        end = fence_end(body, index)
        if end and _LIVE_FENCE in body[index]:
            body[index] = body[end - 1] = ""
        index = end or index + 1
    blank_mdx_code(body)
    index, unquoted = 0, [line.lstrip(" >") if line.lstrip().startswith(">") else line for line in body]
    while index < len(body):
        end = fence_end(unquoted, index)
        fenced.update(range(index, end or index))
        index = end or index + 1
    shown = lines[:start]
    for is_fenced, indexes in groupby(range(len(body)), fenced.__contains__):
        text = "\n".join(map(body.__getitem__, indexes))
        shown += (text if is_fenced else _CODE.sub(_shown, text)).split("\n")
    return shown


def _shown(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    text = match["template"] or _words_in(match["tag"] or "", match["properties"] or "")
    is_space = match["quote"] or match[0].startswith(("<br", "</td", "</th", "</li", "</p"))
    return text + " " * bool(is_space) + "\n" * (match[0].count("\n") - text.count("\n"))


def _words_in(tag: str, properties: str) -> str:
    """A title or a label is shown on the page, and so is, most likely, any text of several words.

    A component that describes an API's field shows all that it is given.
    """
    texts = (
        text
        for name, value in _PROPERTY.findall(properties)
        if name not in _NEVER_SHOWN
        for text in (literal[1:-1] for literal in _LITERAL.findall(value))
        if text.strip() and (name in _SHOWN or tag.endswith(("Field", "Param")) or " " in text.strip())
    )
    return "".join(f"{text} " for text in dict.fromkeys(texts))
