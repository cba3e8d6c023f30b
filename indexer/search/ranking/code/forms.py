"""The other ways in which code writes a word of a question."""

import re
from collections import defaultdict
from functools import lru_cache

from indexer.text.terms import STEM_MARK, terms

OTHER_FORM_WEIGHT = 0.75  # the asker's own word comes first

_ABBREVIATIONS = """address:addr allocate:alloc application:app argument:arg asynchronous:async attribute:attr
    authentication:auth authorization:auth buffer:buf calculate:calc certificate:cert character:char
    command:cmd configuration:conf configuration:config connection:conn context:ctx database:db delete:del
    dependency:dep destination:dest device:dev dictionary:dict directory:dir document:doc environment:env
    error:err exception:exc execute:exec expression:expr extension:ext filesystem:fs function:func image:img
    information:info initialize:init interrupt:irq iterator:iter length:len library:lib maximum:max memory:mem
    message:msg minimum:min number:num object:obj option:opt package:pkg parameter:param password:passwd
    permission:perm position:pos previous:prev reference:ref repository:repo request:req response:resp
    scheduler:sched source:src specification:spec statistics:stats string:str synchronous:sync temporary:tmp
    transaction:tx utility:util variable:var"""

_DOER = re.compile(r"(?:(?<=([gmnpt]))\1)?(?:er|or)$")
_DOUBLING = re.compile(r"[^aeiou][aeiou][gmnpt]$")
_SHORTEST_STEM = 3


def _abbreviations() -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for word, short in map(terms, _ABBREVIATIONS.split()):
        found[word].append(short)
    return dict(found)


_SHORT_FORMS = _abbreviations()


@lru_cache(maxsize=4096)
def forms_of(term: str) -> dict[str, float]:
    """With their weights. They count as one term."""
    others = [*_SHORT_FORMS.get(term, ()), *_kin(term.rstrip(STEM_MARK))]
    return dict.fromkeys(others, OTHER_FORM_WEIGHT) | {term: 1.0}


def _kin(root: str) -> list[str]:
    """The stemmer keeps apart an act and what does it: logging and logger, parsing and parser."""
    if len(root) < _SHORTEST_STEM or not (root.isascii() and root.isalpha()):
        return []
    if doer := _DOER.search(root, _SHORTEST_STEM):
        return [root[: doer.start()]]
    doubled = [f"{root}{root[-1]}er"] if _DOUBLING.search(root) else []
    return [f"{root.removesuffix('e')}er", *doubled, *[f"{root}or"] * root.endswith(("t", "ss"))]
