"""A very large source file as slices that are parsed one at a time: a tree takes 200 bytes a token."""

import re
from collections.abc import Iterator

import numpy as np

MOST_TOKENS = 1_000_000
_STEP = 16 * 1024
_SPACE, _SIGN, _WORD = range(3)
_CLASSES = bytes(
    _WORD if re.match(rb"\w", bytes([n])) else _SPACE if bytes([n]).isspace() else _SIGN for n in range(256)
)
_STATEMENT_END = re.compile(rb";|\}(?=\s*+[A-Za-z_])|\n(?=\n|[A-Za-z_]\w*+[ (])")
# The last place of each kind: between two definitions at the margin, or else after any statement.
_LAST_CUTS = [
    re.compile(rb"(?s).*(?:%b)" % end) for end in (rb"[};\n]\n(?=[A-Za-z_#/@])", _STATEMENT_END.pattern)
]
ONLY_LINE_ENDS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def slices(text: bytes) -> Iterator[tuple[int, bytes]]:
    """Each slice's offset and text. Together they are as long as the file, and have its lines."""
    start = 0
    while (limit := _limit(text, start)) < len(text):
        if cut := next(filter(None, (last.match(text, start + _STEP, limit) for last in _LAST_CUTS)), None):
            end, code = cut.end(), text[start : cut.end()]
        else:
            end = found.end() if (found := _STATEMENT_END.search(text, limit)) else len(text)
            code = _without_data(text[start:end])
        yield start, code
        start = end
    yield start, text[start:]


def _limit(text: bytes, start: int) -> int:
    """Where the slice that starts here must end at the latest."""
    tokens = 0
    while tokens + len(text) - start > MOST_TOKENS:
        if tokens >= MOST_TOKENS:
            return start
        tokens += _count_tokens(text[start : start + _STEP])
        start += _STEP
    return len(text)


def _count_tokens(text: bytes) -> int:
    """Words, and other bytes that are no spaces."""
    classes = np.frombuffer(text.translate(_CLASSES), np.uint8)
    return int(np.count_nonzero(classes) - np.count_nonzero(classes[1:] & classes[:-1] & _WORD))


def _without_data(code: bytes) -> bytes:
    """So long a statement is a table. Its first and last lines stay, so that its name is still defined."""
    head = code.find(b"\n", _STEP, 2 * _STEP) + 1 or code.find(b",", _STEP, 2 * _STEP) + 1 or _STEP
    tail = code.rfind(b"\n", -_STEP, -1) + 1 or code.rfind(b",", -_STEP) + 1 or len(code)
    return code[:head] + code[head:tail].translate(ONLY_LINE_ENDS) + code[max(head, tail) :]
