"""The words of a question that are not its subject, in English and Russian."""

import re

from indexer.analysis.terms import stem

INTERROGATIVES = frozenset(
    re.findall(
        r"\w+",
        """how what when where which who whom whose why
        как что когда где куда откуда кто почему зачем сколько чем чего кого кому кем ли
        какой какая какое какие каких каком какую каким какого какими каков какова каково каковы""",
    )
)

# Matched as written, not by stem: "us" is one and "use" is not.
FUNCTION_WORDS = INTERROGATIVES | frozenset(
    re.findall(
        r"\w+",
        """a about also am an and any are as at be been being but by can could did do does doing done for
        from had has have having he her here him his i if in into is it its many may me might much must my of
        on or our please shall she should so some such than that the their them then there these they this
        those to us was we were will with would you your
        а бы был была были было быть в вам вас ваш во вот все вы да для до его ее ей если есть же за и из или
        им их к ко меня мне мной мое можно мои мой моя мы на над надо нам нас наш него нее них но нужно о об
        обо он она они оно от по под пожалуйста при про с свой свою свои со так такое такой там то того тоже
        том ты у уже чтобы эта эти это этого этой этом этот эту я который которая которое которые которых""",
    )
)

# They often only frame a request ("find the lesson on ..."), and sometimes are its subject.
FRAMING_TERMS = frozenset(
    map(
        stem,
        re.findall(
            r"\w+",
            """find show tell explain describe give want need know way possible mean work use get make
            instead own docs documentation document article lesson guide information
            найди найдите найти покажи покажите расскажи расскажите объясни объясните подскажи подскажите
            хочу нужен сделать делать работает использовать значит означает
            урок уроки статья статью документ документация руководство информация""",
        ),
    )
)

# With one of these, or a version number, release notes are what is wanted.
ASKS_FOR_HISTORY = re.compile(
    r"\b(?:releases?\b|released|change ?log|change[sd]\b|deprecat|what'?s new|new in|history|v?\d+\.\d+\b"
    r"|релиз|выпуск|изменени|изменил|что нового|истори)",
    re.IGNORECASE,
)
