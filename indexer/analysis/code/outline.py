"""The definitions, calls, comments, strings and imports of a source file."""

import re

from indexer.analysis.code import c_macros, captures, definitions, parsing, preprocessor, spans
from indexer.analysis.code.budget import Budget, Unparsable
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import CPP, language_of
from indexer.analysis.model import Outline

__all__ = ["Unparsable", "outline"]

# Lines that tell a C++ header from a C one, which may well use `class` or `new` as a name.
_CPP_ONLY = re.compile(
    rb"""^[ \t]*+(?: (?:inline\ )?namespace\b[\w:\s]{0,200}+\{ | template\s*+< | using\ \w+[\ :]
                  | (?:enum\ )?class\s++\w++\s*+(?:[:{;]|final\b) | (?:public|protected|private):\s*+$
                  | (?:virtual|constexpr)\ \w | struct\ \w++\s*+: | [\w \t]{0,80}+(?<=\w)::\w )""",
    re.MULTILINE | re.VERBOSE,
)


def outline(path: str, text: bytes) -> Outline:
    """Outlines UTF-8 text with LF line ends; empty if the path has no known language.

    A file with syntax errors gives what can be parsed. Raises `Unparsable` when time runs out.
    """
    language = language_of(path)
    if language is None:
        return Outline([], [], [])
    budget = Budget(len(text))
    found = Findings()
    code = text
    if language.preprocessed:
        code = c_macros.hide(preprocessor.take_directives(text, found), found)
        if path.endswith(".h") and _CPP_ONLY.search(code):
            language = CPP
    captures.collect(parsing.matches_by_pattern(language, code, budget), text, found)
    calls = sorted(set(found.calls).difference(found.candidates))
    return Outline(definitions.assemble(found, text), calls, spans.flatten(found))
