"""One pass over C or C++. The parser sees no directive, no comment, and in C only the rarer forms."""

import numpy as np
from numpy.typing import ArrayLike

from indexer.analysis.code import captures, flaws, parsing
from indexer.analysis.code.c import mending
from indexer.analysis.code.c.bodies import bodies_in, calls_in
from indexer.analysis.code.c.items import confine, read_items
from indexer.analysis.code.c.preprocessor import Preprocessor
from indexer.analysis.code.c.ranges import Excerpt, Offsets, Ranges, restore
from indexer.analysis.code.findings import Findings
from indexer.analysis.code.languages import CPP, Language, dialect_of


def read_c(language: Language, path: str, text: bytes, found: Findings) -> None:
    preprocessor, dropped, inner = Preprocessor(text), Findings(), Findings()
    plain, code = preprocessor.read(found, dropped)
    if dropped.calls:
        restore(dropped, found, plain)
    language = dialect_of(language, path, text, code)
    # C++ defines inside bodies, and its calls need the grammar.
    bodies = bodies_in(b"" if language is CPP else code)
    skeleton = Excerpt(code, bodies)

    def in_text(offsets: ArrayLike) -> Offsets:
        return plain.outward(skeleton.outward(np.array(offsets, np.intp)))

    def count_lines(*span: int) -> int:
        return code.count(b"\n", *skeleton.outward(np.array(span)))

    rest = mending.hide(skeleton.text, inner)
    rest, calling, others = (rest, [], []) if language is CPP else read_items(rest, inner)
    if rest.strip():
        root, matches = parsing.parse(language, rest)
        captures.collect(matches, skeleton.text, inner)
        if root.has_error:
            confine(inner, others)
        if lost := flaws.find(root, len(rest), count_lines):
            found.flaws += in_text(lost).tolist()
    restore(inner, found, skeleton, plain)
    calls = calls_in(text)
    unparsed = Ranges(*map(plain.outward, bodies)).hold(calls) | preprocessor.directives.hold(calls)
    if calling:
        unparsed |= Ranges(*in_text(calling).T).hold(calls)
    found.calls += calls[unparsed & ~preprocessor.lexemes.hold(calls)].tolist()
