"""What is known of single words: which carry no subject, and which mean the same. English and Russian."""

import re

from indexer.text.terms import stem, word_terms, words

INTERROGATIVES = frozenset(
    words(
        """how what when where which who whom whose why
        как что когда где куда откуда кто почему зачем сколько чем чего кого кому кем ли
        какой какая какое какие каких каком какую каким какого какими каков какова каково каковы"""
    )
)

# Matched as written, not by stem: "us" is one and "use" is not.
FUNCTION_WORDS = INTERROGATIVES | frozenset(
    words(
        """a about also am an and any are as at be been being but by can could did do does doing done for
        from had has have having he her here him his i if in into is it its many may me might much must my of
        on or our please shall she should so some such than that the their them then there these they this
        those to us was we were will with would you your
        а бы был была были было быть в вам вас ваш во вот все вы да для до его ее ей если есть же за и из или
        им их к ко меня мне мной мое можно мои мой моя мы на над надо нам нас наш него нее них но нужно о об
        обо он она они оно от по под пожалуйста при про с свой свою свои со так такое такой там то того тоже
        том ты у уже чтобы эта эти это этого этой этом этот эту я который которая которое которые которых"""
    )
)
FUNCTION_TERMS = frozenset(map(stem, FUNCTION_WORDS))

# They often only frame a request ("find the lesson on ..."), and sometimes are its subject.
_FRAMING = """find show tell explain describe give want need know way possible mean work use get make
    instead own docs documentation document article lesson guide information
    найди найдите найти покажи покажите расскажи расскажите объясни объясните подскажи подскажите
    хочу нужен сделать делать работает использовать значит означает называется является
    урок уроки статья статью документ документация руководство информация"""
FRAMING_TERMS = frozenset(map(stem, words(_FRAMING)))

# What people ask with and what manuals write, where the two commonly differ or the stemmer parts them.
_ALIKE = """maximum max limit quota; minimum min; delete remove; configure config; database db;
    directory folder; repository repo; application app; authentication auth; environment env;
    parameter argument; error exception; price cost; picture image; update upgrade;
    максимум максимальный лимит ограничение; удалить удаление; создать создание; настроить настройка настроек;
    установить установка; запустить запуск; проверить проверка; ссылка ссылок; ошибка ошибок;
    папка каталог директория; цена стоимость; картинка изображение"""
_GROUPS = [list(dict.fromkeys(map(stem, group.split()))) for group in _ALIKE.split(";")]
SYNONYMS = {term: [other for other in group if other != term] for group in _GROUPS for term in group}

# With one of these, or a version number, release notes are what is wanted.
ASKS_FOR_HISTORY = re.compile(
    r"\b(?:releases?\b|released|change ?log|change[sd]\b|deprecat|what'?s new|new in|history|v?\d+\.\d+\b"
    r"|релиз|выпуск|изменени|изменил|что нового|истори)",
    re.IGNORECASE,
)

CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
CJK_FRAMING = re.compile(
    "请问|如何|怎么样?|怎样|[为是]?什么|是否|哪里|[吗呢]|どうやって|どのように|とは|[でま]すか|어떻게"
)


def folded(text: str) -> str:
    return text.casefold().replace("ё", "е")


def core_terms(name: str) -> set[str]:
    """One term for each word that carries meaning; an identifier counts as its pieces."""
    found: set[str] = set()
    for word in words(name):
        if folded(word) not in FUNCTION_WORDS:
            own = word_terms(word)
            found.update(own[1:] if len(own) > 1 and not CJK.search(word) else own)
    return found
