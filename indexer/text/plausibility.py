"""How unlikely a text's non-ASCII characters are in a language, in bits. ASCII itself is free.

The figures are rough negative logarithms of frequency. They need only rank the right decoding of some
bytes below the wrong ones.
"""

import re
from collections import Counter
from functools import lru_cache
from math import log2

_IMPOSSIBLE = 24.0
_RARE = 16.0


def _prices(*groups: tuple[str, float]) -> dict[str, float]:
    return {character: bits for characters, bits in groups for character in characters}


_PUNCTUATION = _prices(("«»—–’“”…©°\xa0", 8), ("„‘•·€£®™§±×", 10))


def _alphabet(*groups: tuple[str, float]) -> dict[str, float]:
    capitals = ((letters.upper(), bits + 3) for letters, bits in groups)
    return {**_PUNCTUATION, **_prices(*capitals, *groups)}


# Occurrences in a thousand letters of Russian; the last ones are Ukrainian, Belarusian and Serbian.
_CYRILLIC_SHARES = (
    ("о", 105), ("еаи", 78), ("нт", 64), ("срвл", 47), ("кмдпу", 30), ("яыьзбг", 18),
    ("чйхж", 11), ("шюцщфі", 6), ("эъёїє", 2), ("ґўјљњћђџ", 0.2),
)  # fmt: skip
_CYRILLIC = {
    **_PUNCTUATION,
    **_prices(("№", 9), ("─│═║", 9), ("┌┐└┘├┤┬┴┼╔╗╚╝╠╣╦╩╬█░▒▓", 13)),
    **_prices(*((letters + letters.upper(), log2(1000 / share)) for letters, share in _CYRILLIC_SHARES)),
}
# The letters that commonly follow each letter. Single letters alone cannot tell KOI8-R capitals from
# windows-1251 lower case, which are the same bytes.
_FOLLOWERS = (
    "а:бвгдежзйклмнпрстфхцчшщюя б:аеилнорсуъыя в:аеиклнорстуыя г:аеилору д:аеиклнорсуыья "
    "е:вгдежзйклмнопрстхцчшщ ё:нмт ж:адеин з:авдеимноруыя и:абвгдезийклмнопрстфхцчюя к:аеилорстуц "
    "л:аежиноуыьюя м:аеимнопуыя н:агдеиконстуфцыья о:бвгдежзйклмнопрстфхцчшщя п:аеилоруы "
    "р:авеёимностуыья с:аеиклмнопстучыья т:авеикнорсуыья у:бгдежзклмнпрстчшщю ф:аеиор х:аоир ц:аеиы "
    "ч:аеёинт ш:аеик щ:аеиё ъ:ея ы:вейлмтх ь:кнзстшю э:клт ю:тчщ я:втезмнц й:длнст"
)
_USUAL_PAIRS = frozenset(entry[0] + after for entry in _FOLLOWERS.split() for after in entry[2:])
_USUAL_PAIR, _UNUSUAL_PAIR = -0.8, 2.5
_PAIR = re.compile("(?=([а-яё]{2}))")
_LETTER = "[\u0400-\u04ff]"
_CYRILLIC_ODDITIES = (
    (re.compile("[а-џ][Ѐ-Я]"), 8),
    (re.compile("[Ѐ-Я]{2}[а-џ]"), 8),
    (re.compile("(?<![Ѐ-Я])[Ѐ-Я]"), 2),
    # A letter after a backslash or a percent sign is an escape or a format, and no part of the word.
    (re.compile(rf"(?<![\\%])[A-Za-z](?={_LETTER})|{_LETTER}(?=[A-Za-z])"), 8),
    (re.compile(rf"{_LETTER}[^\x00-\x7f\xa0’\u0400-\u04ff]+(?={_LETTER})"), 8),
    # What windows-1251 has for punctuation, Mac Cyrillic has for capitals.
    (re.compile(f"(?<!{_LETTER})[—–‘’”„…•€™\xa0]{_LETTER}|{_LETTER}[„«№€•]"), 6),
    (re.compile(r"(?i)(?:\b|[аеиоуыэюяьъй])[ьъы]|[бвгджзклмнпрстфхцчшщ]й|\bй[^о]"), 8),
    (re.compile("(?i)[бвгджзклмнпрстфхцчшщ]{4}|[аеиоуыэ]{3}"), 4),
    (re.compile(r"(?i)\b[бвгджзклмнпрстфхцчшщ]{2,}\b|\b[бгджзлмнпртфхцчшщеэюёъыь]\b"), 4),
)

_WESTERN = {
    **_PUNCTUATION,
    **_prices(("é", 3), ("èàáíóäöüñçãåøæß", 5), ("êâôúîûùëïõòìœ", 7), ("ðþýÿšž", 10)),
    **_prices(("ÉÈÀÁÍÓÄÖÜÑÇÅØÆ", 7), ("ÃÊÂÔÚÎÛÙËÏÕÒÌŒ", 9), ("ÐÞÝŠŽ", 12), ("¿¡ºªµ²³½¼´¥¢", 11)),
}
_CENTRAL_EUROPEAN = (
    _alphabet(("łęąóż", 3), ("śćńź", 4)),  # Polish
    _alphabet(("áíéěýřčšž", 3.5), ("ůúňťďľôäóćđ", 6)),  # Czech, Slovak, Croatian
    _alphabet(("áé", 3), ("öóőüíúű", 4)),  # Hungarian
)
_TURKISH = _alphabet(("ı", 2), ("şüçğö", 3.5), ("İâî", 7))
_LATIN_ODDITIES = (
    (re.compile("[À-ž](?=[À-ž])"), 4),
    (re.compile("[a-zß-ÿ][À-Þ]"), 6),
    (re.compile(r"\b[^\W\x00-\x7fàéÀÉèåáµº]\b"), 5),
    (re.compile(r"(?<=[A-Za-zÀ-ÿ])[¡-¬®-³¶-¿](?=[A-Za-zÀ-ÿ])"), 8),
)

_GREEK = _alphabet(("αοτενι", 4), ("σρπκμηυςλ", 4.5), ("άέίόήγδωύχθ", 6), ("ώφβξζψϊ", 7.5))
_GREEK_ODDITIES = (
    (re.compile(r"ς[ά-ώ]|[ά-ώ][Ά-Ω]|σ\b|\b[^\W\x00-\x7fοηήΟΗ]\b|[A-Za-z][Ά-ώ]|[Ά-ώ][A-Za-z]"), 8),
)
_HEBREW = _alphabet(("יוהל", 3.5), ("אבמרשתנ", 4.5), ("םעדחכקפן", 5.5), ("סגזטצךףץ", 7))
_HEBREW_ODDITIES = ((re.compile("[ךםןףץ][א-ת]|[כמנפצ]\\b|\\b[א-ת]\\b|[A-Za-z][א-ת]|[א-ת][A-Za-z]"), 8),)

# The commonest characters tell apart the encodings that share their byte ranges.
_COMMON_TO_BOTH_CHINESE = (
    "的一是不了在有人中大上我以要用生到作地出就分成可主年同能下子面而方后多定"
    "行法所得之等部度如自理起小加量都制使本去性好合因由其些然前外文件取回名"
)
_COMMONEST = {
    "ja": "のにはをたがでてとしすまるいなかりれンースルトイ、。",
    "zh": _COMMON_TO_BOTH_CHINESE + "这为个时来们于对会发动过说种经进现实体机当点从应开数据还着置",
    "zh-tw": _COMMON_TO_BOTH_CHINESE + "這為個時來們於對會發動過說種經進現實體機當點從應開數資料檔案設",
    "ko": "이다는의에을를하가고한지로서기사은리도자정수대시인어으일스나있해적부"
    "보것들전아상제라과성용합니습경우드터트",
}
# For each language: its national standard, and the codes at which that lists its everyday characters.
_EVERYDAY = {
    "ja": ("euc_jp", b"\xb0\xa1", b"\xcf\xd3"),
    "zh": ("gb2312", b"\xb0\xa1", b"\xd7\xf9"),
    "zh-tw": ("big5", b"\xa4\x40", b"\xc6\x7e"),
    "ko": ("euc_kr", b"\xb0\xa1", b"\xc8\xfe"),
}
_LONE_IDEOGRAPH_IN_A_WORD = re.compile("[A-Za-z][^\x00-\x7f](?![^\x00-\x7f])| [^\x00-\x7f][a-z]")
_COMMON_IN_UNICODE = re.compile("[\xa0-\u017f\u0391-\u03ce\u0401-\u0457\u2010-\u27bf\u3000-\u30ff]")
_REPEATED_RULE = re.compile(r"([^\w\x00-\x7f\ufffd])\1+")


def cyrillic(text: str) -> float:
    pairs = sum(
        _USUAL_PAIR if pair in _USUAL_PAIRS else _UNUSUAL_PAIR for pair in _PAIR.findall(text.lower())
    )
    # A text whose only Russian words have one letter is French, Italian or a table of accented letters.
    lone = 0 if re.search(_LETTER * 2, text) else 6 * len(re.findall(_LETTER, text))
    return pairs + lone + _alphabetic(text, _CYRILLIC, _CYRILLIC_ODDITIES)


def western(text: str) -> float:
    return _alphabetic(text, _WESTERN, _LATIN_ODDITIES)


def central_european(text: str) -> float:
    return min(_alphabetic(text, prices, _LATIN_ODDITIES) for prices in _CENTRAL_EUROPEAN)


def turkish(text: str) -> float:
    return _alphabetic(text, _TURKISH, _LATIN_ODDITIES)


def greek(text: str) -> float:
    return _alphabetic(text, _GREEK, _GREEK_ODDITIES)


def hebrew(text: str) -> float:
    return _alphabetic(text, _HEBREW, _HEBREW_ODDITIES)


def east_asian(text: str, language: str) -> float:
    bits = sum(_east_asian_price(character, language) * count for character, count in _counts(text))
    return bits + 6 * len(_LONE_IDEOGRAPH_IN_A_WORD.findall(text))


def damaged_unicode(text: str) -> float:
    return sum(
        (4 if _COMMON_IN_UNICODE.match(character) else _RARE) * count for character, count in _counts(text)
    )


def _counts(text: str) -> list[tuple[str, int]]:
    return [(character, count) for character, count in Counter(text).items() if character > "\x7f"]


def _alphabetic(
    text: str, prices: dict[str, float], oddities: tuple[tuple[re.Pattern[str], int], ...]
) -> float:
    # A ruled line is one decision of its author, however long it is.
    text = _REPEATED_RULE.sub(r"\1\1", text)
    bits = sum(
        prices.get(character, _IMPOSSIBLE if character == "\ufffd" else _RARE) * count
        for character, count in _counts(text)
    )
    return bits + sum(price * len(pattern.findall(text)) for pattern, price in oddities)


@lru_cache(maxsize=8192)
def _east_asian_price(character: str, language: str) -> float:
    if character in _COMMONEST[language] or character in "，。、：（）「」":
        return 7
    if language == "ja" and "ぁ" <= character <= "ー":
        return 8
    standard, first, last = _EVERYDAY[language]
    code = character.encode(standard, "ignore")
    if len(code) == 2 and first <= code <= last:
        return 13
    return 18 if code and not "\uff61" <= character <= "\uff9f" else _IMPOSSIBLE
