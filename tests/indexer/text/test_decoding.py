import random
import struct
import subprocess
import sys
import unicodedata

import pytest

from indexer.errors import KartotekaError
from indexer.text.decoding import compose, decode

RUSSIAN = "Проверяем, что файл настроек существует"
CYRILLIC_PAGES = ["cp1251", "koi8-r", "cp866", "iso8859-5", "mac-cyrillic"]


def source(comment: str) -> str:
    return f"import os\n\n# {comment}\ndef load(path):\n    return os.stat(path)\n"


@pytest.mark.parametrize("text", ["", "plain\n", "é 数据库 😀\n", "a\fb\u2028c\x85d\n"])
def test_clean_utf8_is_unchanged(text):
    assert decode(text.encode()) == text.encode()


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["x = 1\n", RUSSIAN + "\n", "请先配置数据库连接\n", source("設定を読む 😀")])
def test_unicode_is_read_with_and_without_a_bom(text, encoding, bom):
    assert decode((bom + text.replace("\n", "\r\n")).encode(encoding), "koi8-r") == text.encode()


@pytest.mark.parametrize("encoding", CYRILLIC_PAGES)
@pytest.mark.parametrize("comment", [RUSSIAN, RUSSIAN.upper(), "Привет, мир", "НЕ ТРОГАТЬ", "счётчик строк"])
def test_one_russian_comment_is_enough(comment, encoding):
    assert decode(source(comment).encode(encoding)) == source(comment).encode()


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("café", "cp1252"),
        ("Retour à la liste", "cp1252"),
        ("Größe ändern – “später”", "cp1252"),
        (" ".join(f"'{letter}'" for letter in "ÀàÁáÂâÃãÄäÅåÆæÇçÈèÉéÊêËëÌìÍíÑñÒòÓóÖöÙùÜü"), "cp1252"),
        ("© 2020, 5 €", "cp1252"),
        ("設定ファイルを読み込む", "shift_jis"),
        ("設定ファイルを読み込む", "euc_jp"),
        ("请先配置数据库连接", "gbk"),
        ("請先設定資料庫的連線", "big5"),
        ("설정 파일을 읽습니다", "euc_kr"),
        ("Перевіряємо, чи існує цей файл", "cp1251"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Έλεγχος αν υπάρχει το αρχείο ρυθμίσεων", "cp1253"),
    ],
)
def test_other_legacy_encodings_are_guessed(comment, encoding):
    assert decode(source(comment).encode(encoding)) == source(comment).encode()


@pytest.mark.parametrize("text", [RUSSIAN, "café"])
def test_stray_byte_spoils_only_itself(text):
    assert decode(text.encode() + b" \xff end", "koi8-r") == f"{text} \ufffd end".encode()


def test_cut_last_character_spoils_only_itself():
    assert decode("привет".encode()[:-1]) == "приве\ufffd".encode()
    assert decode("привет".encode("utf-16")[:-1]) == "приве\ufffd".encode()


@pytest.mark.parametrize(
    "declaration",
    [
        "# coding: koi8-r",
        "#!/usr/bin/python\n# vim: set fileencoding=koi8-r :",
        "/* -*- mode: c; coding: cyrillic-koi8-unix -*- */",
        '<?xml version="1.0" encoding="KOI8-R"?>',
        '<html>\n<head>\n<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">',
        '@charset "koi8-r";',
    ],
)
def test_declaration_beats_the_setting(declaration):
    text = f"{declaration}\nЩ\n"
    assert decode(text.encode("koi8-r"), "cp1251") == text.encode()


@pytest.mark.parametrize(
    "name",
    ["bogus", "base64", "rot13", "zlib", "unicode_escape", "idna", "utf-16", "utf-8", "ascii", "cp037"],
)
def test_impossible_declaration_is_ignored(name):
    text = f"# coding: {name}\n# {RUSSIAN}\n"
    assert decode(text.encode("cp1251")) == text.encode()


def test_utf8_beats_an_outdated_declaration():
    raw = f"# coding: cp1251\n# {RUSSIAN}\n".encode()
    assert decode(raw) == raw


def test_setting_beats_the_guess():
    assert decode(b"caf\xe9", "windows-1251") == "cafй".encode()


@pytest.mark.parametrize("name", ["bogus", "hex", "utf-16"])
def test_unusable_setting_names_the_option(name):
    with pytest.raises(KartotekaError, match="--encoding"):
        decode(b"caf\xe9", name)


@pytest.mark.parametrize(
    "raw",
    [
        b"\0",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"hello\0world\n",
        b"one\0two\0six\0ten\0",
        b"text line\n" * 1000 + b"\0",
        b"\xff\xfea\0\0\0b\0",
        struct.pack("<300H", *range(1, 301)),
    ],
    ids=range(7),
)
def test_nul_means_binary(raw):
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


def test_common_files_do_not_load_the_detector_library():
    code = (
        "import sys; from indexer.text.decoding import decode; decode(b'caf\\xe9');"
        "sys.exit('charset_normalizer' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
