"""Which legacy encoding a file is in, when nothing says.

Each candidate decodes the same sample, and a small model of its languages prices the result in bits: the
cheapest reading is the likeliest. Only the words with non-ASCII bytes are priced, so one comment in a long
source file is enough, where detectors that weigh the whole text go wrong. charset-normalizer is asked
about what none of the models explains.
"""

import re
from collections.abc import Callable
from functools import partial

from indexer.text import plausibility

# Each with its model and a handicap in bits for being rarer, which decides only very short samples.
_CANDIDATES: dict[str, tuple[Callable[[str], float], float]] = {
    "cp1252": (plausibility.western, 0),
    "cp1251": (plausibility.cyrillic, 0),
    "koi8-r": (plausibility.cyrillic, 2),
    "cp866": (plausibility.cyrillic, 2),
    "iso8859-5": (plausibility.cyrillic, 6),
    "mac-cyrillic": (plausibility.cyrillic, 6),
    "cp1250": (plausibility.central_european, 7),
    "cp1254": (plausibility.turkish, 7),
    "cp1253": (plausibility.greek, 12),
    "cp1255": (plausibility.hebrew, 12),
    "cp932": (partial(plausibility.east_asian, language="ja"), 2),
    "euc_jp": (partial(plausibility.east_asian, language="ja"), 4),
    "gb18030": (partial(plausibility.east_asian, language="zh"), 2),
    "cp950": (partial(plausibility.east_asian, language="zh-tw"), 4),
    "cp949": (partial(plausibility.east_asian, language="ko"), 4),
    "utf-8": (plausibility.damaged_unicode, 0),
}
_SAMPLE_BYTES = 600
_HIGH_BYTES = bytes(range(0x80, 0x100))
# The second byte of a double-byte character may be ASCII from "@" up, so a word ends only below that.
_WORD_FROM_HIGH_BYTE = re.compile(rb"[\x80-\xff][\x40-\xff]{0,599}")
# A right reading costs 4 to 8 bits a byte. Below a few dozen bytes the library does no better than chance.
_UNEXPLAINED_BITS_A_BYTE = 8
_FEWEST_BYTES_FOR_LIBRARY = 24
_LIBRARY_SAMPLE_BYTES = 16_384
_OTHER_ENCODINGS = ["iso8859_2", "mac_roman", "cp850", "cp1256", "cp1257", "cp874"]
# Legacy text forms valid UTF-8 sequences by chance, but several times fewer than invalid ones.
_GOOD_CHARACTERS_A_BAD_ONE = 3


def guess_encoding(raw: bytes) -> str:
    """Return the likeliest codec for bytes that are not valid UTF-8."""
    sample = _sample(raw)
    bits, name = _cheapest(sample)
    high = len(sample) - len(sample.translate(None, _HIGH_BYTES))
    if high >= _FEWEST_BYTES_FOR_LIBRARY and bits > high * _UNEXPLAINED_BITS_A_BYTE:
        return _ask_library(raw, name)
    return name


def is_damaged_utf8(raw: bytes) -> bool:
    """Tell UTF-8 with a few bad bytes from a legacy encoding."""
    valid = raw.decode("utf-8", "ignore")
    good = len(valid) - len(valid.encode("ascii", "ignore"))
    bad = len(raw.decode("utf-8", "replace")) - len(valid)
    if good >= bad * _GOOD_CHARACTERS_A_BAD_ONE:
        return True
    return good * _GOOD_CHARACTERS_A_BAD_ONE >= bad and _cheapest(_sample(raw))[1] == "utf-8"


def _cheapest(sample: bytes) -> tuple[float, str]:
    return min(
        (handicap + price(sample.decode(name, "replace")), name)
        for name, (price, handicap) in _CANDIDATES.items()
    )


def _sample(raw: bytes) -> bytes:
    """The first distinct words that hold non-ASCII bytes, each with the two bytes before it."""
    words: dict[bytes, None] = {}
    size = 0
    for count, match in enumerate(_WORD_FROM_HIGH_BYTE.finditer(raw)):
        before = raw[max(match.start() - 2, 0) : match.start()]
        word = (before if before.isascii() else b"") + match[0]
        size += 0 if word in words else len(word)
        words[word] = None
        if size >= _SAMPLE_BYTES or count >= _SAMPLE_BYTES:
            break
    return b" " + b" ".join(words) + b" "


def _ask_library(raw: bytes, own_guess: str) -> str:
    from charset_normalizer import from_bytes  # slow to import, and most projects never need it

    lines = b"\n".join(line for line in raw.split(b"\n") if not line.isascii())
    best = from_bytes(
        lines[:_LIBRARY_SAMPLE_BYTES], cp_isolation=[own_guess, *_OTHER_ENCODINGS], preemptive_behaviour=False
    ).best()
    return best.encoding if best else own_guess
