"""Encodings that a file or a user states: BOMs, the shape of UTF-16 and UTF-32, declarations, the setting."""

import codecs
import re
from functools import lru_cache

from indexer.errors import KartotekaError

# UTF-32 LE comes first: its BOM begins with that of UTF-16 LE.
_WIDE_BOMS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
_HEAD_BYTES = 4096
_FEWEST_WIDE_CHARACTERS = 4
_UNPRINTABLE_IN_TEXT = re.compile("[\t\n\r\f\x1b\xa0\xad\u2000-\u200f\u2028-\u202f\u3000\ufeff]")
# Two ASCII bytes read as one UTF-16 unit give U+2020 or above, so lower characters are real evidence.
_ALPHABETIC = re.compile("[\t-\u1fff]")
_NATIONAL_SETS = ("gb2312", "cp932", "big5", "euc_kr")

_NAME = rb"[\"']?([A-Za-z][\w.-]{1,39})"
_COMMENT = rb"^[ \t]*(?:#|//|/?\*|;|%|--|\"|'|\.\.|<!--|<\?|\(\*|\{|!|::|@?rem\b)"
_DECLARATION = re.compile(
    b"|".join(
        [
            rb"\A(?:.*\n)?" + _COMMENT + rb".{0,200}?coding[ \t]*[:=][ \t]*" + _NAME,  # Python, Ruby, Vim
            rb"-\*-.{0,200}?\bcoding:[ \t]*" + _NAME + rb".{0,200}?-\*-",  # Emacs
            rb"\A\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*" + _NAME,
            rb"<meta\s[^>]{0,200}?charset\s*=\s*" + _NAME,
            rb"\A@charset\s+" + _NAME,
        ]
    ),
    re.IGNORECASE | re.MULTILINE,
)
_NAME_DECORATION = re.compile(r"^x-|-(?:unix|dos|mac)$")
# Names that Python lacks, and sets whose files are in practice written in a vendor's superset.
_MEANT = {
    "win-1251": "cp1251",
    "cp-1251": "cp1251",
    "koi8": "koi8-r",
    "cyrillic-koi8": "koi8-r",
    "windows-31j": "cp932",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}
_NOT_CHARSETS = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7"})
_ASCII = bytes(range(0x20, 0x7F))


def wide_encoding(raw: bytes) -> str | None:
    """Return the form of UTF-16 or UTF-32 that the file is in, by its BOM or else by its shape."""
    for name, bom in _WIDE_BOMS.items():
        if raw.startswith(bom):
            return name
    head = raw[:_HEAD_BYTES]
    if b"\0" not in head:
        return None
    return next((name for name in _WIDE_BOMS if _reads_as_text(head, name)), None)


def declared_encoding(raw: bytes) -> str | None:
    """Return the legacy encoding that the file declares, unless the declaration cannot be true."""
    match = _DECLARATION.search(raw[:_HEAD_BYTES])
    name = _codec(match[match.lastindex or 0].decode("ascii")) if match else None
    # The declaration has just been read as ASCII, and the file is known not to be Unicode.
    if name is None or name.startswith("utf") or _ASCII.decode(name, "replace") != _ASCII.decode():
        return None
    bad = raw.decode(name, "replace").count("\ufffd")
    not_ascii = len(raw) - len(raw.decode("ascii", "ignore"))
    return name if bad * 20 <= not_ascii else None


def check_encoding(setting: str) -> str:
    """Return the codec for the user's `--encoding`, or say why there is none."""
    name = _codec(setting)
    if name is None or name.startswith(("utf-16", "utf-32")):
        raise KartotekaError(
            "invalid_argument",
            f"{setting!r} is not a legacy text encoding. Set --encoding (KARTOTEKA_ENCODING) to a name "
            "such as windows-1251, koi8-r or shift_jis, or leave it out: Unicode is always detected.",
        )
    return name


@lru_cache(maxsize=64)
def _codec(label: str) -> str | None:
    label = _NAME_DECORATION.sub("", label.strip().lower())
    try:
        name = codecs.lookup(_MEANT.get(label, label)).name
        if name in _NOT_CHARSETS:
            return None
        b"a".decode(name, "replace")  # refuses base64, zlib and their like
    except (LookupError, ValueError):
        return None
    return _MEANT.get(name, name)


def _reads_as_text(head: bytes, name: str) -> bool:
    try:
        text = codecs.getincrementaldecoder(name)().decode(head)
    except UnicodeDecodeError:
        return False
    if len(text) < _FEWEST_WIDE_CHARACTERS or not _UNPRINTABLE_IN_TEXT.sub("", text).isprintable():
        return False
    has_spaces = " " in text or "\n" in text
    if len(_ALPHABETIC.findall(text)) * 3 >= len(text) * 2:
        return has_spaces or text.isascii()
    return has_spaces and _is_east_asian(text)


def _is_east_asian(text: str) -> bool:
    """Real text keeps to one country's characters; other bytes read as UTF-16 scatter over all of them."""
    wide = _ALPHABETIC.sub("", text)
    return any(wide.encode(name, "replace").count(b"?") * 20 <= len(wide) for name in _NATIONAL_SETS)
