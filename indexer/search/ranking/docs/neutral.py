"""Questions about nothing that documentation is about, in each script.

What their vectors share is the form of a question and its language, which is no part of what is asked. And
how near they come to a collection's passages shows what mere chance gives with that model.
"""

from indexer.search.ranking.language import LATIN

_PAIRS = """how do I grow tomatoes on a balcony|как вырастить помидоры на балконе
    why does the moon change its shape|почему луна меняет форму
    what should I wear to a winter wedding|что надеть на зимнюю свадьбу
    teach a puppy to sit|как научить щенка сидеть
    who painted the ceiling of that chapel|кто расписал потолок этой капеллы
    my knee hurts after running|после бега болит колено
    how long should rice be boiled|сколько нужно варить рис
    where do swallows go in autumn|куда осенью улетают ласточки
    how can I get a stain out of a carpet|как вывести пятно с ковра
    tuning a guitar by ear|как настроить гитару на слух
    is it possible to swim across the lake|можно ли переплыть это озеро
    I want to make my garden look bigger|хочу, чтобы мой сад казался больше
    when did the war of the roses end|когда закончилась война роз
    what is the difference between a frog and a toad|чем лягушка отличается от жабы
    how to choose a present for a grandmother|как выбрать подарок бабушке
    keep a child busy on a long train ride|чем занять ребёнка в долгой поездке на поезде"""

_ENGLISH, _RUSSIAN = zip(*(line.strip().split("|") for line in _PAIRS.split("\n")), strict=True)
NEUTRAL_QUESTIONS: dict[str, tuple[str, ...]] = {LATIN: _ENGLISH, "Cyrillic": _RUSSIAN}
