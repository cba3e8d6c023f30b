"""The words of English and Russian that carry no subject. They are matched as written, not by stem."""

_INTERROGATIVES = """how what when where which who whom whose why
    как что когда где куда откуда кто почему зачем сколько чем чего кого кому кем ли
    какой какая какое какие каких каком какую каким какого какими каков какова каково каковы"""
_OTHERS = """a about also am an and any are as at be been being but by can could did do does doing done for
    from had has have having he her here him his i if in into is it its many may me might much must my of
    on or our please shall she should so some such than that the their them then there these they this
    those to us was we were will with would you your yours ours hers theirs ins ons dos tos ifs
    а бы был была были было быть в вам вас ваш во вот все вы да для до его ее ей если есть же за и из или
    им их к ко меня мне мной можно мой мы на над надо нам нас наш него нее них но нужно о об обо он она они
    оно от по под пожалуйста при про с свой со та так там те тем то того тоже той том ты у уже чтобы этот я
    который которая которое которые которых"""
_PRONOUNS = {
    "как так": "ой ая ое ие их ом ую им ого ому ими",
    "эт": "а и о у ого ому ой ом им их ими",
    "наш ваш": "а е и у его ему ей ем им их ими",
    "мо сво": "я е и ю его ему ей ем им их ими",
}

INTERROGATIVES = frozenset(_INTERROGATIVES.split())
STOP_WORDS = INTERROGATIVES.union(
    _OTHERS.split(),
    (stem + end for stems, ends in _PRONOUNS.items() for stem in stems.split() for end in ends.split()),
)
