"""The definitions, calls, comments, strings and imports of a source file."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from tree_sitter import Node

from indexer.analysis import limits
from indexer.analysis.code import captures, definitions, flaws, parsing, spans
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import Language, dialect_of, language_of, settings_format_of
from indexer.analysis.code.macros import Macros, among
from indexer.analysis.code.slices import slices
from indexer.analysis.model import Outline


def outline(
    path: str, text: bytes, trees: list[Node] | None = None, macros: list[Macros] | None = None
) -> Outline:
    """Outlines UTF-8 text with LF line ends; empty if the path has no known language.

    A file with syntax errors gives what can be parsed. Raises `OversizedError` past a limit, and
    `TimeoutError` when time runs out, which it may not the next time. A file that is parsed whole and in one
    piece adds its tree to `trees`. Given `macros`, those of one line go there and not among the definitions.
    """
    whole, plain, line = Outline([], [], [], []), list[Macros](), 1
    if len(text) > limits.PARSED_BYTES:
        raise limits.OversizedError
    if language := language_of(path, text) or settings_format_of(path):
        for offset, code in slices(text):
            # Kotlin's scanner never returns from an annotation that touches the end of the text.
            ended = code if code.endswith(b"\n") else code + b"\n"
            found = _find(language, path, ended, trees if len(code) == len(text) else None)
            whole.definitions.extend(definitions.assemble(language, found, ended, offset, line, plain))
            calls = sorted(set(found.calls).difference(found.candidates, found.not_calls))
            whole.calls.extend([offset + call for call in calls] if offset else calls)
            whole.spans.extend(spans.flatten(found, len(code), offset))
            whole.flaws.extend(line + code.count(b"\n", 0, flaw) for flaw in sorted(found.flaws)[:1])
            defined = len(whole.definitions) + sum(len(each.names) for each in plain)
            if (
                defined > limits.MOST_DEFINITIONS
                or len(whole.calls) + len(whole.spans) > limits.MOST_MENTIONS
            ):
                raise limits.OversizedError
            line += code.count(b"\n") if offset + len(code) < len(text) else 0
    if macros is None:
        return whole._replace(definitions=among(whole.definitions, plain))
    macros += plain
    return whole


def _find(language: Language, path: str, text: bytes, trees: list[Node] | None) -> Findings:
    found = Findings()
    if language.preprocessed:
        from indexer.analysis.code.c.reading import read_c  # its patterns take long to compile

        read_c(language, path, text, found)
        return found
    code = _reader(language)(text, found) if language.reader else text
    if language.grammar:
        root, matches = parsing.parse(dialect_of(language, path, text, code), code)
        captures.collect(matches, text, found)
        found.flaws += flaws.find(root, len(text))
        if trees is not None:
            trees.append(root)
    return found


@cache
def _reader(language: Language) -> Callable[[bytes, Findings], bytes]:
    module, function = language.reader.split(":")
    read: Callable[[bytes, Findings], bytes] = getattr(import_module(f"{__package__}.{module}"), function)
    return read
