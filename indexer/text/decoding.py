"""A file's bytes as the one form that the index holds: valid UTF-8, no BOM, no NUL, LF line ends.

The evidence is weighed in this order: a BOM, the shape of UTF-16 or UTF-32, being UTF-8 (a few bad bytes
aside), the file's own declaration, the user's setting, a guess.
"""

import codecs
import re
import unicodedata

from indexer.text.charsets import check_encoding, declared_encoding, wide_encoding
from indexer.text.guessing import guess_encoding, is_damaged_utf8

_DECOMPOSED = re.compile(
    "[^\u0300-\u036f\u3099\u309a][\u0300-\u036f\u3099\u309a]{1,30}"
    "|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
    "|[\uac00-\ud7a3][\u11a8-\u11c2]"
)
_MARK = re.compile("[\u0300-\u036f\u3099\u309a\u1161-\u1175\u11a8-\u11c2]")
# The first UTF-8 byte of every character of _MARK. Looking for one byte is far quicker than any regex.
_MARK_LEADS = (b"\xcc", b"\xcd", b"\xe1", b"\xe3")
_CRS_BEFORE_LF = re.compile(rb"(?<!\r)\r+\n")


def decode(raw: bytes, encoding: str | None = None) -> bytes | None:
    """Return the file as clean UTF-8, or None if it is binary.

    `encoding` is the user's setting. It applies only to a file that is not Unicode and declares nothing.
    """
    if raw.isascii() and b"\0" not in raw:
        return _with_lf_ends(raw)
    text = to_text(raw, encoding)
    if text is None:
        return None
    data = text.encode("utf-8", "replace")
    if any(lead in data for lead in _MARK_LEADS):
        data = compose(text).encode("utf-8", "replace")
    return _with_lf_ends(data)


def to_text(raw: bytes, encoding: str | None = None) -> str | None:
    """Return the file's characters as stored, less the BOM, or None if it is binary."""
    if wide := wide_encoding(raw):
        text = raw.decode(wide, "replace")
    elif b"\0" in raw:
        return None
    else:
        try:
            text = raw.decode("utf-8")
        except UnicodeDecodeError:
            text = raw.decode(_narrow_encoding(raw, encoding), "replace")
    return None if "\0" in text else text.lstrip("\ufeff")


def compose(text: str) -> str:
    """Join letters with their separate accents, kana with their voicing marks, and Hangul jamo.

    Full NFC would also take Indic letters apart and replace CJK compatibility ideographs, and the text
    would no longer be what its author typed.
    """
    if text.isascii() or not _MARK.search(text):
        return text
    return _DECOMPOSED.sub(_composed, text)


def _composed(match: re.Match[str]) -> str:
    cluster = match[0]
    return unicodedata.normalize("NFC", cluster) if unicodedata.is_normalized("NFC", cluster[0]) else cluster


def _narrow_encoding(raw: bytes, setting: str | None) -> str:
    if raw.startswith(codecs.BOM_UTF8) or is_damaged_utf8(raw):
        return "utf-8"
    return declared_encoding(raw) or (check_encoding(setting) if setting else guess_encoding(raw))


def _with_lf_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    # Where there is any LF, a lone CR stays inside its line, so that line numbers equal ripgrep's.
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    data = data.replace(b"\r\n", b"\n")
    # A file converted to CRLF twice ends its lines with CR CR LF.
    return _CRS_BEFORE_LF.sub(b"\n", data) if b"\r\n" in data else data
