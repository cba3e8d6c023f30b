"""The definitions, calls, comments, strings and imports of a source file."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from tree_sitter import Node

from indexer.analysis import limits
from indexer.analysis.code import captures, definitions, flaws, parsing, spans
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import Language, dialect_of, language_of, settings_format_of
from indexer.analysis.code.slices import slices
from indexer.analysis.model import Outline


def outline(path: str, text: bytes, trees: list[Node] | None = None) -> Outline:
    """Outlines UTF-8 text with LF line ends; empty if the path has no known language.

    A file with syntax errors gives what can be parsed. Raises `OversizedError` past a limit, and
    `TimeoutError` when time runs out, which it may not the next time. A file that is parsed in one piece
    adds its tree to `trees`.
    """
    whole = Outline([], [], [], [])
    if len(text) > limits.PARSED_BYTES:
        raise limits.OversizedError
    if language := language_of(path, text) or settings_format_of(path):
        for offset, code in slices(text):
            own = _outline(language, path, code, offset, text, trees if len(code) == len(text) else None)
            own_definitions, own_calls, own_spans, own_flaws = own
            whole.definitions.extend(own_definitions)
            whole.calls.extend(own_calls)
            whole.spans.extend(own_spans)
            whole.flaws.extend(own_flaws)
            mentions = len(whole.calls) + len(whole.spans)
            if len(whole.definitions) > limits.MOST_DEFINITIONS or mentions > limits.MOST_MENTIONS:
                raise limits.OversizedError
    return whole


def _outline(
    language: Language, path: str, text: bytes, offset: int, file: bytes, trees: list[Node] | None
) -> Outline:
    """Of the slice that starts at an offset of the file."""
    size, found = len(text), Findings()
    # Kotlin's scanner never returns from an annotation that touches the end of the text.
    code = text = text if text.endswith(b"\n") else text + b"\n"
    if language.reader:
        code = _reader(language)(text, found)
    if language.grammar:
        root, matches = parsing.parse(dialect_of(language, path, text, code), code)
        captures.collect(matches, text, found)
        found.flaws += flaws.find(root, text, language)
        if trees is not None:
            trees.append(root)
    first_line = 1 + file.count(b"\n", 0, offset)
    return Outline(
        definitions.assemble(language, found, text, offset, first_line),
        [offset + call for call in sorted(set(found.calls).difference(found.candidates, found.not_calls))],
        spans.flatten(found, size, offset),
        [first_line + text.count(b"\n", 0, flaw) for flaw in sorted(found.flaws)[:1]],
    )


@cache
def _reader(language: Language) -> Callable[[bytes, Findings], bytes]:
    module, function = language.reader.split(":")
    read: Callable[[bytes, Findings], bytes] = getattr(import_module(f"{__package__}.{module}"), function)
    return read
