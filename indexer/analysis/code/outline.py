"""The definitions, calls, comments, strings and imports of a source file."""

from indexer.analysis import limits
from indexer.analysis.code import c_macros, captures, definitions, parsing, preprocessor, spans
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import Language, dialect_of, language_of
from indexer.analysis.code.slices import slices
from indexer.analysis.model import Outline


def outline(path: str, text: bytes) -> Outline:
    """Outlines UTF-8 text with LF line ends; empty if the path has no known language.

    A file with syntax errors gives what can be parsed. Raises `OversizedError` past a limit, and
    `TimeoutError` when time runs out, which it may not the next time.
    """
    whole = Outline([], [], [])
    if len(text) > limits.PARSED_BYTES:
        raise limits.OversizedError
    if language := language_of(path):
        for offset, code in slices(text):
            own_definitions, own_calls, own_spans = _outline(language, path, code, offset, text)
            whole.definitions.extend(own_definitions)
            whole.calls.extend(own_calls)
            whole.spans.extend(own_spans)
            mentions = len(whole.calls) + len(whole.spans)
            if len(whole.definitions) > limits.MOST_DEFINITIONS or mentions > limits.MOST_MENTIONS:
                raise limits.OversizedError
    return whole


def _outline(language: Language, path: str, text: bytes, offset: int, file: bytes) -> Outline:
    """Of the slice that starts at an offset of the file."""
    size, found = len(text), Findings()
    # Kotlin's scanner never returns from an annotation that touches the end of the text.
    code = text = text if text.endswith(b"\n") else text + b"\n"
    if language.preprocessed:
        code = c_macros.hide(preprocessor.simplify(text, found), found)
    captures.collect(parsing.matches_by_pattern(dialect_of(language, path, code), code), text, found)
    return Outline(
        definitions.assemble(found, text, offset, 1 + file.count(b"\n", 0, offset)),
        [offset + call for call in sorted(set(found.calls).difference(found.candidates))],
        spans.flatten(found, size, offset),
    )
