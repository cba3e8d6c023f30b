"""Vue, Svelte and Astro files: their scripts are parsed, and the calls in their markup are read here."""

import re

from indexer.analysis.code.findings import Findings, Range
from indexer.analysis.code.slices import ONLY_LINE_ENDS

_FRONT_MATTER = re.compile(rb"(?s)\s*+---[ \t]*+\n(.*?\n)??---")
_ELEMENT = re.compile(
    rb"""(?P<comment><!--.*?(?:-->|\Z))
    | <(?P<tag>script|style)(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^<>"'])*+)(?<!/)>
      (?P<content>.*?)(?:</(?P=tag)\s*+>|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_NOT_CODE = re.compile(rb"""type=["'][^"']*(?:json|template|importmap)|lang=["']coffee""")
_COMPONENT = re.compile(rb"<(?:\w++\.)*+([A-Z]\w*+)")
_VUE_EXPRESSION = re.compile(
    rb"""\{\{(?:[^{}]|\{[^{}]*+\})*+\}\}|[\s(](?:v-|[:@\#])[\w.:\[\]-]*+=("[^"]*+"|'[^']*+')"""
)
# Vue calls a handler that is only named: @click="save".
_VUE_HANDLER = re.compile(
    rb"""[\s(](?:@|v-on:)[^=]*+=.(?:[\w$]++\.)*+([A-Za-z_$\x80-\xff][\w$\x80-\xff]*+)."""
)
_BRACE = re.compile(rb"[{}]")
_LEXEME = re.compile(
    rb"""(?P<string>"[^"{\n]*+"|'[^'{\n]*+')"""
    rb"|(?<![\w$#@\x80-\xff])(?!(?:if|in|of|for|switch|function|async|return|typeof)\b)"
    rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+(?=\()"
)


def vue(text: bytes, found: Findings) -> bytes:
    code, markup = _split(text, 0, found)
    for stretch in markup:
        for match in _VUE_EXPRESSION.finditer(text, *stretch):
            start, end = match.span(match.lastindex or 0)
            _read_expression(text, start + 1, end - 1, found)
            if handler := _VUE_HANDLER.fullmatch(text, *match.span()):
                found.calls.append(handler.start(1))
    return bytes(code)


def svelte(text: bytes, found: Findings, start: int = 0) -> bytes:
    code, markup = _split(text, start, found)
    for stretch in markup:
        depth = opened = 0
        for brace in _BRACE.finditer(text, *stretch):
            if brace[0] == b"{":
                opened, depth = opened if depth else brace.end(), depth + 1
            elif depth and not (depth := depth - 1):
                _read_expression(text, opened, brace.start(), found)
    return bytes(code)


def astro(text: bytes, found: Findings) -> bytes:
    if not (front := _FRONT_MATTER.match(text)):
        return svelte(text, found)
    start, end = front.span(1) if front[1] else (0, 0)
    code = svelte(text, found, front.end())
    return code[:start] + text[start:end] + code[end:]


def _split(text: bytes, start: int, found: Findings) -> tuple[bytearray, list[Range]]:
    """The scripts in their places, and the stretches of markup, which count as strings."""
    code, markup = bytearray(text.translate(ONLY_LINE_ENDS)), []
    for match in _ELEMENT.finditer(text, start):
        markup.append((start, match.start()))
        start = match.end()
        if match["comment"]:
            found.comments.append(match.span())
        elif match["tag"] == b"script" and not _NOT_CODE.search(match["attributes"]):
            code[slice(*match.span("content"))] = match["content"]
        else:
            found.strings.append(match.span())
    markup = [(first, end) for first, end in [*markup, (start, len(text))] if text[first:end].strip()]
    found.strings += markup
    # Rendering a component calls it.
    for tag in (tag for stretch in markup for tag in _COMPONENT.finditer(text, *stretch)):
        found.interpolations.append(tag.span(1))
        found.calls.append(tag.start(1))
    return code, markup


def _read_expression(text: bytes, start: int, end: int, found: Findings) -> None:
    found.interpolations.append((start, end))
    for match in _LEXEME.finditer(text, start, end):
        if match["string"]:
            found.strings.append(match.span())
        else:
            found.calls.append(match.start())
