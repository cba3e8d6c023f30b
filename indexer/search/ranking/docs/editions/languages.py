"""Language codes as sites spell them, and the language that a text is in."""

import re
from collections import Counter

ENGLISH = "en"
LATIN = "Latin"

# Each script's letters, and its languages with the likeliest first.
_SCRIPTS = {
    "Cyrillic": ("\u0400-\u052f", "ru uk be bg kk ky mk mn sr tg"),
    "Kana": ("\u3040-\u30ff", "ja"),
    "Han": ("\u3400-\u4dbf\u4e00-\u9fff", "zh ja"),
    "Hangul": ("\uac00-\ud7af", "ko"),
    "Arabic": ("\u0600-\u06ff", "ar fa ur"),
    "Hebrew": ("\u0590-\u05ff", "he"),
    "Greek": ("\u0370-\u03ff", "el"),
    "Devanagari": ("\u0900-\u097f", "hi mr ne"),
    "Bengali": ("\u0980-\u09ff", "bn"),
    "Tamil": ("\u0b80-\u0bff", "ta"),
    "Thai": ("\u0e00-\u0e7f", "th"),
    "Khmer": ("\u1780-\u17ff", "km"),
    "Georgian": ("\u10a0-\u10ff", "ka"),
    "Armenian": ("\u0530-\u058f", "hy"),
}
_IN_LATIN = (
    "az ca cs da de en es et eu fi fr gl hr hu id it lt lv ms nb nl no pl pt ro sk sl sq sr sv sw tr uz vi"
)
_COUNTRIES = {"cn": "zh", "jp": "ja", "kr": "ko", "ua": "uk", "cz": "cs"}  # written for their languages
# Frequent words that are none in English, nor in code.
_FUNCTION_WORDS = {
    ENGLISH: "the and of to with that this you your are how what which from it when can does be or",
    "de": "der die das und ist nicht mit sie ein eine für wie den von zu ich wird auf",
    "es": "el los las una es para con por que cómo qué del se y la en",
    "fr": "le les des une est pour avec dans vous et du que sur la pas",
    "id": "yang dan untuk dengan ini dari anda adalah cara tidak",
    "it": "il di che una con della sono gli è non la si nel",
    "nl": "het een van voor niet zijn je hoe wordt deze en",
    "pl": "się jest nie na jak że oraz aby dla przez",
    "pt": "uma para com não que você como é são um em da",
    "tr": "ve bir için bu ile nasıl olarak nedir",
    "uz": "va uchun bilan bu qanday emas",
    "vi": "và của là các một được trong để có",
}
_OWN_SHARE = 0.1  # of a text's letters, for a script beside Latin: a technical page is mostly code and names
_ACCENTED_SHARE = 0.1  # of a text's words; English has only a stray "café"

CODES = frozenset(" ".join([_IN_LATIN, *_COUNTRIES, *(codes for _, codes in _SCRIPTS.values())]).split())
_CODE = re.compile(r"([a-z]{2})((?:[-_]han[st])?(?:[-_](?:[a-z]{2}|419|latn|cyrl))?)")
_LETTERS = {script: re.compile(f"[{letters}]+") for script, (letters, _) in _SCRIPTS.items()}
_MARKERS = {code: frozenset(words.split()) for code, words in _FUNCTION_WORDS.items()}
_WORD = re.compile(r"[^\W\d_]+")


def code_of(name: str) -> str:
    """`pt_BR` is `pt-br` and `kr` is `ko`. Empty if the name is not that of a language."""
    match = _CODE.fullmatch(name.lower())
    if not match or match[1] not in CODES:
        return ""
    return _COUNTRIES.get(match[1], match[1]) + match[2].replace("_", "-")


def primary(code: str) -> str:
    return code.partition("-")[0]


def script_in(text: str) -> str:
    if text.isascii():
        return LATIN
    counts = {script: sum(map(len, letters.findall(text))) for script, letters in _LETTERS.items()}
    if counts["Kana"]:
        counts["Kana"] += counts.pop("Han")
    script = max(counts, key=counts.__getitem__)
    return script if counts[script] > _OWN_SHARE * sum(map(len, _WORD.findall(text))) else LATIN


def uses_script(code: str, script: str) -> bool:
    return primary(code) in (_IN_LATIN if script == LATIN else _SCRIPTS[script][1]).split()


def language_in(text: str) -> str:
    """The likeliest one; empty if nothing tells."""
    if (script := script_in(text)) != LATIN:
        return _SCRIPTS[script][1].partition(" ")[0]
    words = Counter(_WORD.findall(text.lower()))
    counts = {code: sum(words[word] for word in own & words.keys()) for code, own in _MARKERS.items()}
    code = max(counts, key=counts.__getitem__)
    return code if counts[code] else ""


def is_written_in(text: str, code: str) -> bool:
    """Whether a text bears out a name such as `it`, which may as well be a department's."""
    if not uses_script(code, script := script_in(text)):
        return False
    if script != LATIN or primary(code) == ENGLISH:
        return True
    found, words = language_in(text), _WORD.findall(text)
    is_accented = sum(not word.isascii() for word in words) > _ACCENTED_SHARE * len(words)
    return is_accented or found not in ("", ENGLISH)
