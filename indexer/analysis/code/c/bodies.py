"""The bodies that the parser is spared: most of a C file, with nothing in them but calls.

They are those of functions, initialisers and structs, unless a type is defined inside.
"""

import re
from bisect import bisect_right

import numpy as np

from indexer.analysis.code.c.ranges import Offsets, Ranges, matched
from indexer.analysis.code.c.tokens import NOT_CALLS

# One pattern for each word, because `re` skips quickly only to a literal.
_RECORDS = [re.compile(rb"%b\b\s*+(\w*+)\s*+\{" % word) for word in (b"struct", b"union")]
_DEFINING = [
    re.compile(rb"enum\b(?:\s*+__\w++\s*+\([^;{}]{0,200}?\)\)?)?[^;(){}=]{0,200}+\{"),
    re.compile(rb"typedef\b"),
]
# A method's body or declaration, in a header that nothing else shows to be C++.
_METHOD = re.compile(rb"\)[\s\w]{0,80}+\{|\w[ *&]{1,4}+[A-Za-z]\w*+\((?!\*)")
_LOOK_BEHIND = 80
_NONE = Ranges(np.empty(0, np.intp), np.empty(0, np.intp))
# These read the text backwards, so that they can start at the bracket.
_CALL = re.compile(
    rb"(\([ \t]*+(?:/\*[^\n*]{0,200}+\*/[ \t]*+)?"
    rb"(?:\n(?:\\[ \t]*+|[ \t]*+(?![^\n#]{0,200}+#)))?"  # a directive ends with its line
    rb"(?!(?:%b)(?![\w$\x80-\xff]))[\w$\x80-\xff]++(?<!\d))"
    % b"|".join(word[::-1] for word in sorted(NOT_CALLS))
)
_POINTER = re.compile(
    rb"\( ?\*++\s*+(?:const )?(?:(?:\w++|\[[^\[\]]{0,80}+\]| ?\([^()]{0,80}+\)){1,8}+(?:->|\.)){0,8}+"
    rb"(\w*+)(\[\w*+\])? ?\)\s*+([(\[])"
)
_TYPE_BEFORE = re.compile(rb"(?P<operator>[-+=|&?<]\s*+)?\b(?P<word>\w++)\s*+\**+\s*+\Z")
_PROTOTYPE = re.compile(rb"extern[ \t](?:\w*+[ \t*]++){1,8}?(\w++) ?\(")
_BEFORE_EXPRESSION = (b"return", b"else", b"do")


def bodies_in(code: bytes) -> Ranges:
    """What is between their braces. Expects code as the preprocessor leaves it."""
    if b"{" not in code:
        return _NONE
    text = np.frombuffer(code, np.uint8)
    braces = ((text == ord("{")) | (text == ord("}"))).nonzero()[0]
    opens = text[braces] == ord("{")
    depths = np.add.accumulate(2 * opens - 1)
    starts, ends = braces[opens & (depths == 1)], braces[depths == 0]
    if depths[-1] or -1 in depths.data:
        return _NONE
    records = {found.end() - 1: found[1] for pattern in _RECORDS for found in pattern.finditer(code)}
    is_plain = np.array(
        [
            start in records or code[max(0, start - _LOOK_BEHIND) : start].rstrip().endswith((b")", b"="))
            for start in starts.tolist()
        ]
    )
    # A closing brace at the margin means that a macro hides a brace, and so where the body ends.
    inner = braces[~opens & (depths > 0)]
    telling = [
        *inner[text[inner - 1] == ord("\n")].tolist(),
        *(found.end() - 1 for pattern in _DEFINING for found in pattern.finditer(code)),
        *(brace - 1 for brace, name in records.items() if name),
    ]
    firsts, lasts = starts.tolist(), ends.tolist()
    for place in telling:
        if (n := bisect_right(firsts, place) - 1) >= 0 and place < lasts[n]:
            is_plain[n] = False
    for n, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        if first in records and code.find(b")", first, last) > 0 and _METHOD.search(code, first, last):
            is_plain[n] = False
    return Ranges(starts + 1, ends).only(is_plain & (ends - starts > 1))


def calls_in(text: bytes) -> Offsets:
    """Where each name starts that is called or looks so, in comments and literals too."""
    calls: Offsets = len(text) - matched(_CALL.split(text[::-1]), 2).ends
    pointers, declared = [], [found.start(1) for found in _PROTOTYPE.finditer(text)]
    for found in _POINTER.finditer(text):
        before = _TYPE_BEFORE.search(text, max(0, found.start() - _LOOK_BEHIND), found.start())
        if before and before["word"] not in _BEFORE_EXPRESSION and not before["operator"]:
            declared.append(before.start("word"))  # size_t (*read)(void)
        elif found[1] and found[3] == b"(" and not found[2]:
            pointers.append(found.start(1))
    if pointers or declared:
        calls = np.array(sorted({*calls.tolist(), *pointers}.difference(declared)), np.intp)
    return calls
