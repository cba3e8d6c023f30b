"""Files whose text needs another grammar than their name says."""

import re

from indexer.analysis.code.languages import CPP, JAVASCRIPT, TSX, Language

# Lines that tell a C++ header from a C one, which may well use `class` or `new` as a name.
_CPP_LINE = re.compile(
    rb"""\n[ \t]*+(?: (?:inline\ )?namespace\b[\w:\s]{0,200}+\{ | template\s*+< | using\ \w++[\ :]
                    | (?:enum\ )?class\s++\w++\s*+(?:[:{;]|final\b) | (?:public|protected|private):[ \t]*+\n
                    | (?:virtual|constexpr)\ \w | struct\ \w++\s*+: | [\w \t]{1,80}+(?<=\w)::\w )""",
    re.VERBOSE,
)
_FLOW_PRAGMA = re.compile(rb"(?://|\*) *@flow\b")
_PRAGMA_BYTES = 2000


def resolve(language: Language, path: str, code: bytes) -> Language:
    if path.endswith(".h") and _CPP_LINE.search(b"\n" + code):
        return CPP
    # Flow's type annotations are nearly TypeScript's.
    if language is JAVASCRIPT and _FLOW_PRAGMA.search(code, 0, _PRAGMA_BYTES):
        return TSX
    return language
