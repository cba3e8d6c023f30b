import random
import struct
import subprocess
import sys
import unicodedata

import pytest

from indexer.errors import KartotekaError
from indexer.text.decoding import check_encoding, compose, decode, stored_form

RUSSIAN = "Проверяем, что файл настроек существует"


def source(comment: str) -> str:
    return f"import os\n\n# {comment}\ndef load(path):\n    return os.stat(path)\n"


@pytest.mark.parametrize("text", ["", "plain\n", "é 数据库 😀\n", "a\fb\u2028c\x85d\n"])
def test_clean_utf8_is_unchanged(text):
    assert decode(text.encode()) == text.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["x = 1\n", RUSSIAN + "\n", "请先配置数据库连接", source("設定を読む 😀")])
def test_bom_beats_the_setting_and_is_no_guess(text, encoding):
    raw = ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)
    assert stored_form(raw, "koi8-r") == (text.encode(), "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [source("plain"), RUSSIAN + "\n", source("設定を読む 😀")])
def test_utf16_without_a_bom_is_guessed(text, encoding):
    assert stored_form(text.encode(encoding), "koi8-r") == (text.encode(), encoding)


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        *((RUSSIAN, encoding) for encoding in ("cp1251", "koi8-r", "cp866", "iso8859-5")),
        ("Größe ändern – “später”", "cp1252"),
        ("設定ファイルを読み込む", "cp932"),
        ("請先設定資料庫的連線", "big5"),
        ("설정 파일을 읽습니다", "cp949"),
    ],
)
def test_guessed_encoding_is_named(comment, encoding):
    assert stored_form(source(comment).encode(encoding)) == (source(comment).encode(), encoding)


def test_lone_comment_deep_in_a_file_is_weighed():
    text = source("plain") * 110 + source(RUSSIAN) + source("plain") * 70
    assert decode(text.encode("cp1251")) == text.encode()


def test_lone_accented_letters_are_not_cyrillic():
    text = "".join(f"compose '{letter}'\n" for letter in "ÀàÁáÂâÇçÈèÑñÖöÿß")
    assert decode(text.encode("latin-1")) == text.encode()


@pytest.mark.parametrize("name", ["Щи", "я"])
def test_declaration_guides_the_guess(name):
    text = f"# coding: koi8-r\nname = '{name}'\n"
    assert decode(text.encode("koi8-r")) == text.encode()


def test_utf8_beats_a_declaration_and_the_setting():
    raw = f"# coding: cp1251\n# {RUSSIAN}\n".encode()
    assert stored_form(raw, "koi8-r") == (raw, "")


def test_setting_is_no_guess():
    assert stored_form(b"caf\xe9", "cp1251") == ("cafй".encode(), "")


def test_utf8_with_a_stray_byte_is_a_named_guess_that_the_setting_mends():
    raw = source(RUSSIAN).encode() + b"\xff\n"
    text, guessed = stored_form(raw)
    assert guessed and b"def load(path):" in text
    assert stored_form(raw, check_encoding("UTF8")) == (f"{source(RUSSIAN)}\ufffd\n".encode(), "")


@pytest.mark.parametrize(
    ("name", "codec"),
    [("win-1251", "cp1251"), ("KOI8", "koi8-r"), ("x-mac-cyrillic", "mac-cyrillic"), ("latin1", "cp1252")],
)
def test_setting_takes_the_names_that_people_use(name, codec):
    assert check_encoding(name) == codec


@pytest.mark.parametrize("name", ["bogus", "hex", "rot13", "idna", "unicode_escape", "utf-7", "utf-16", "\0"])
def test_unusable_setting_names_the_option(name):
    with pytest.raises(KartotekaError, match="--encoding"):
        check_encoding(name)


@pytest.mark.parametrize(
    "raw",
    [
        b"\0",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"hello\0world\n",
        b"one\0two\0six\0ten\0",
        b"#!/bin/sh\n" * 1000 + b"\x1f\x8b\x08\0",
        b"\xff\xfea\0\0\0b\0",
        struct.pack("<300H", *range(1, 301)),
        b"a.txt".ljust(512, b"\0") + b"text line\n" * 1000,
        b"\0\n" + random.Random(1).randbytes(5000),
    ],
    ids=range(9),
)
def test_binary_file_has_no_text(raw):
    assert decode(raw) is None


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        (b"one\r\ntwo\r\n", b"one\ntwo\n"),
        (b"one\rtwo\r", b"one\ntwo\n"),
        (b"one\r\r\ntwo\n", b"one\ntwo\n"),
        (b"10%\r50%\r100%\ndone\r\n", b"10%\r50%\r100%\ndone\n"),
    ],
)
def test_line_ends_become_lf(raw, clean):
    assert decode(raw) == clean


@pytest.mark.parametrize("text", ["йод и ёж", "Việt café", "ガパ", "한글"])
def test_decomposed_letters_are_composed(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert compose(decomposed) == text
    assert decode(decomposed.encode()) == text.encode()


def test_composing_leaves_other_scripts_alone():
    others = "\u0958 \u09c7\u09be \uf900 \u212b \uf900\u0301 "
    assert compose(others + "e\u0301") == others + "é"


def test_any_bytes_give_clean_utf8_or_nothing():
    rng = random.Random(1)
    for _ in range(200):
        raw = rng.choice([b"", b"\xff\xfe", b"\xef\xbb\xbf"]) + rng.randbytes(rng.randrange(80))
        text = (decode(raw) or b"").decode()
        assert "\0" not in text and "\r\n" not in text and not text.startswith("\ufeff")


def test_utf8_and_binary_files_do_not_load_the_detector_library():
    code = (
        "import sys; from indexer.text.decoding import decode; decode(b'caf\\xc3\\xa9');"
        "decode(b'\\x89PNG\\n\\0\\0\\0'); sys.exit('charset_normalizer' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
