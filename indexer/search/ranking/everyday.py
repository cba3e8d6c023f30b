"""The basic verbs, adjectives, adverbs and abstract nouns of English and Russian, which name no subject.

Small docs lack most words, so that they lack one of these says little of what they cover.
"""

import re

from indexer.text.terms import folded, terms, word_terms

_ENGLISH = """able above across actually add after again against ago all allow almost alone along already
    although always among amount another anybody anyone anything anywhere appear apply around arrive ask avoid
    away back bad based basic became because become before began begin behind believe below best better
    between big both break bring brought build built call came care carry case cause certain chance change
    check choose chose clear close come common complete consider contain continue correct create current deal
    decide define depend detail different difficult disable down during each early easy effect either else
    enable end enough enter entire especially even eventually ever every everyone everything exactly example
    except exist expect fact fail fall far fast feel few fewer finally fine finish first fit fix follow found
    free frequently full further gave general given go gone good got great grow half handle happen hard hear
    held help high hold hope idea immediately important improve include increase inside instead involve just
    keep kept kind knew known large last late later lead learn least leave led left less let like likely
    little live long longer look lose lost lot low made main manage matter maybe meant meet mention more most
    move name near nearly necessary never new next nice nobody normal not nothing now number occur off offer
    often old once one only open option other otherwise out outside over own part particular per perform
    perhaps pick place play point prefer prevent probably problem proper provide purpose put quick quite
    rather reach read ready real reason receive recommend reduce refer remain require rest result right run
    said same saw say second see seem seen send sent set several short similar simple since slow small
    somebody someone something sometimes somewhere soon sort special specific stand start stay step still stop
    suppose sure take taken talk thing think though thought three through time together told too took top
    toward try turn two type typical under understand unless until up upon usual various very via wait well
    went whatever whenever whether while whole wish within without wonder write written wrong wrote yet"""
_RUSSIAN = """без близко более больше большой брать будет будут бывает быстро быстрый важный вдруг везде верно
    весь взять вид видеть включить вместе вместо внутри возможно вокруг вообще вопрос время всегда всего
    второй выбрать выглядит выключить выполнить высокий главный говорить готов давно даже далеко дальше дать
    дает дело держать добавить долго долгий должен другой думать еще ждать забыл зависит задать закончить
    занимает занимать затем здесь знать идет идти изменить именно иметь имеет иначе иногда использует каждый
    кажется количество конец конкретный короткий кроме легко лучше лучший любой маленький мало медленно между
    менее меньше менять место много могу могут может момент назад написать например начало начать начинает не
    нельзя необходимо несколько нет ни никак никогда ничего новый обычно обязательно один однако около
    основной особый остается оставить остановить отключить открыть отправить очень первый перед писать плохо
    поздно пока получается получить поменять помогает помочь понять пора после последний поставить потом
    похожий почти поэтому правильно пример принять причина проблема произошло происходит просто простой против
    пусть раз разный разрешить раньше рано редко результат решить сам самый сейчас сильно сказать скоро
    следует следующий слишком случай случилось смотреть сначала снова совсем способ сразу среди срок стал
    старый стать стоит существует считать также теперь тип тогда только точно требует требуется тут убрать
    узнать уметь хорошо хороший хотеть хотя хочет цель часто часть через читать"""

EVERYDAY_TERMS = frozenset(terms(f"{_ENGLISH} {_RUSSIAN}"))

_VERB_OR_ADVERB = re.compile(r"[a-z]{3,}(?:ed|ly)|[а-я]{3,}(?:[аеиуыя](?:ть|л[аио])|[ую]т|ешь|[еи]те|ся|сь)")


def is_everyday(word: str) -> bool:
    return EVERYDAY_TERMS.issuperset(word_terms(word))


def may_name_a_subject(word: str) -> bool:
    return not (word.isdigit() or is_everyday(word) or _VERB_OR_ADVERB.fullmatch(folded(word)))
