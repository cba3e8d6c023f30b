"""A word's forms that the stemmer parts from it. Words that only mean the same are a model's work."""

import re

from indexer.text.terms import terms

SYNONYM_WEIGHT = 0.75  # the asker's own form comes first

_SHORT_FORMS = """maximum=max minimum=min configure=config database=db repository=repo application=app
    authentication=auth environment=env"""
_SHORTENED = {
    one: other for pair in _SHORT_FORMS.split() for one, other in (terms(pair), reversed(terms(pair)))
}

# What parts a Russian verb's stem from its noun's: удал(ить), удален(ие); настро(ить), настройк(а), настроек.
_SUFFIXES = ("", "а", "я", "к", "йк", "ок", "ек", "ен", "ан")
_RUSSIAN_ROOT = re.compile(rf"([а-я]{{4,}}?)(?:{'|'.join(_SUFFIXES)})")


def other_forms(term: str) -> list[str]:
    """Many of them are no words."""
    if root := _RUSSIAN_ROOT.fullmatch(term):
        return [form for suffix in _SUFFIXES if (form := root[1] + suffix) != term]
    return [_SHORTENED[term]] if term in _SHORTENED else []
