"""Which words stand for one another. English and Russian."""

from collections import defaultdict

from indexer.text.terms import terms

SYNONYM_WEIGHT = 0.75  # the asker's own word comes first

# Words joined by "=" are one word: its short form, or forms that the stemmer parts. Words that only mean the
# same are a model's work. After ":" is what only code writes for the word before it.
_TABLE = """maximum=max minimum=min configure=config database=db repository=repo application=app
    authentication=auth environment=env
    максимум=максимальный удалить=удаление создать=создание настроить=настройка=настроек
    установить=установка запустить=запуск проверить=проверка ссылка=ссылок ошибка=ошибок

    address:addr allocate:alloc argument:arg asynchronous:async attribute:attr authorization:auth buffer:buf
    calculate:calc certificate:cert character:char command:cmd configuration:conf connection:conn context:ctx
    delete:del dependency:dep destination:dest device:dev dictionary:dict directory:dir document:doc error:err
    exception:exc execute:exec expression:expr extension:ext filesystem:fs function:func image:img
    information:info initialize:init interrupt:irq iterator:iter length:len library:lib memory:mem message:msg
    number:num object:obj option:opt package:pkg parameter:param password:passwd permission:perm position:pos
    previous:prev reference:ref registration:register request:req response:resp scheduler:sched source:src
    specification:spec statistics:stats string:str synchronous:sync temporary:tmp transaction:tx utility:util
    variable:var verification:verify"""


def _read(*, in_code: bool) -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for entry in _TABLE.split():
        group = list(dict.fromkeys(terms(entry)))
        for term in group if "=" in entry else group[:1] * in_code:
            found[term] += [other for other in group if other != term]
    return dict(found)


IN_PROSE, IN_CODE = _read(in_code=False), _read(in_code=True)
