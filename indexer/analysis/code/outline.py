"""The definitions, calls, comments, strings and imports of a source file."""

from indexer.analysis.code import c_macros, captures, definitions, dialects, parsing, preprocessor, spans
from indexer.analysis.code.budget import Budget, Unparsable
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import language_of
from indexer.analysis.model import Outline

__all__ = ["Unparsable", "outline"]


def outline(path: str, text: bytes) -> Outline:
    """Outlines UTF-8 text with LF line ends; empty if the path has no known language.

    A file with syntax errors gives what can be parsed. Raises `Unparsable` when time runs out.
    """
    language = language_of(path)
    if language is None:
        return Outline([], [], [])
    size = len(text)
    # Kotlin's scanner never returns from an annotation that touches the end of the text.
    if not text.endswith(b"\n"):
        text += b"\n"
    budget = Budget(size)
    found = Findings()
    code = text
    if language.preprocessed:
        code = c_macros.hide(preprocessor.simplify(text, found), found)
    language = dialects.resolve(language, path, code)
    captures.collect(parsing.matches_by_pattern(language, code, budget), text, found)
    calls = sorted(set(found.calls).difference(found.candidates))
    return Outline(definitions.assemble(found, text), calls, spans.flatten(found, size))
