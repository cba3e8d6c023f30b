"""A file's bytes as the one form that the index holds: valid UTF-8, no BOM, no NUL, LF line ends."""

import codecs
import re
import unicodedata
from contextlib import suppress

from indexer.errors import KartotekaError

# What charset-normalizer chooses from. Each further code page costs these some right guesses.
_LEGACY = [
    *("cp1251", "koi8_r", "cp866", "iso8859_5", "mac_cyrillic", "cp1252", "latin_1", "cp1253", "cp1255"),
    *("cp932", "euc_jp", "gb18030", "cp949", "big5"),
]
# Their words are runs of high bytes. Where each stands alone, it is an accented letter or a sign.
_ALPHABETS = {"cp1251", "koi8_r", "cp866", "iso8859_5", "mac_cyrillic", "cp1253", "cp1255"}
_HIGH_PAIR = re.compile(rb"[\x80-\xff]{2}")
# For `--encoding`: names that Python lacks, and sets whose files are in practice in a vendor's superset.
_MEANT = {
    "win-1251": "cp1251",
    "cp-1251": "cp1251",
    "koi8": "koi8-r",
    "cyrillic-koi8": "koi8-r",
    "windows-31j": "cp932",
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE_BLANK = re.compile(rb"\0[\n ]|[\n ]\0")
_CONTROLS = bytes([*range(0x08), *range(0x0E, 0x1B)])
_HEAD_BYTES = 1024

_DECOMPOSED = re.compile(
    "[^\u0300-\u036f\u3099\u309a][\u0300-\u036f\u3099\u309a]{1,30}"
    "|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
    "|[\uac00-\ud7a3][\u11a8-\u11c2]"
)
_MARK = re.compile("[\u0300-\u036f\u3099\u309a\u1161-\u1175\u11a8-\u11c2]")
# The first UTF-8 byte of every character of _MARK. Looking for one byte is far quicker than any regex.
_MARK_LEADS = (b"\xcc", b"\xcd", b"\xe1", b"\xe3")
_CRS_BEFORE_LF = re.compile(rb"(?<!\r)\r+\n")


def check_encoding(setting: str) -> str:
    """The codec for the user's `--encoding`."""
    label = re.sub(r"^x-|-(?:unix|dos|mac)$", "", setting.strip().lower())  # as browsers and Emacs write it
    with suppress(LookupError, ValueError):
        name = codecs.lookup(_MEANT.get(label, label)).name
        if b"a\\n+.\xff".decode(name, "replace").startswith("a\\n+."):
            return _MEANT.get(name, name)
    raise KartotekaError(
        "invalid_argument",
        f"{setting!r} is not a text encoding that extends ASCII. Set --encoding (KARTOTEKA_ENCODING) to a "
        "name such as windows-1251, koi8-r or shift_jis, or leave it out: UTF-8 and UTF-16 need none.",
    )


def decode(raw: bytes) -> bytes | None:
    """The file as clean UTF-8, or None if it is binary."""
    return stored_form(raw)[0]


def to_text(raw: bytes) -> str | None:
    """The file's characters as they are, less the BOM, or None if it is binary."""
    return _characters(raw, None)[0]


def stored_form(raw: bytes, encoding: str | None = None) -> tuple[bytes | None, str]:
    """`decode`, and the encoding if it was guessed. `encoding` is for files that are not Unicode."""
    if raw.isascii() and b"\0" not in raw:
        return _with_lf_ends(raw), ""
    text, guessed = _characters(raw, encoding)
    if text is None:
        return None, ""
    data = text.encode()
    if any(lead in data for lead in _MARK_LEADS):
        data = compose(text).encode()
    return _with_lf_ends(data).replace(b"\0", "␀".encode()), guessed


def _characters(raw: bytes, encoding: str | None) -> tuple[str | None, str]:
    has_nul, has_bom, head = b"\0" in raw, raw.startswith(_WIDE_BOMS), raw[:_HEAD_BYTES]
    # Source may hold a few NULs in its strings. A binary file starts with many control bytes, or is no UTF-8.
    if not has_nul or (len(head) - len(head.translate(None, _CONTROLS))) * 16 <= len(head):
        with suppress(UnicodeDecodeError):
            return raw.decode().lstrip("\ufeff"), ""
    # The library is no test for binary files. Text in UTF-16 has blanks, and never three NULs in a row.
    if has_nul and not has_bom and (b"\0\0\0" in raw or not _WIDE_BLANK.search(head)):
        return None, ""
    wide = has_nul or has_bom
    if encoding and not wide:
        return raw.decode(encoding, "replace").lstrip("\ufeff"), ""
    from charset_normalizer import from_bytes  # slow to import, and most projects never need it
    from charset_normalizer.utils import any_specified_encoding

    # Its default sample misses a lone comment. Without a NUL a file is text, however odd it looks.
    candidates, tolerance = (_WIDE, 0.2) if wide else (_LEGACY, float("inf"))
    if not _HIGH_PAIR.search(raw) and any_specified_encoding(raw) not in _ALPHABETS:
        candidates = [name for name in candidates if name not in _ALPHABETS]
    best = from_bytes(raw, steps=4, chunk_size=8192, threshold=tolerance, cp_isolation=candidates).best()
    if best is None or "\0" in str(best):
        return None, ""
    return str(best).lstrip("\ufeff"), "" if best.bom else codecs.lookup(best.encoding).name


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


def _with_lf_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    # Where there is any LF, a lone CR stays inside its line, so that line numbers equal ripgrep's.
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    data = data.replace(b"\r\n", b"\n")
    # A file converted to CRLF twice ends its lines with CR CR LF.
    return _CRS_BEFORE_LF.sub(b"\n", data) if b"\r\n" in data else data
