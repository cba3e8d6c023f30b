"""Keys and namespaces. A full key is `namespace:name`, and its first colon divides it."""

import fnmatch
import re
from collections.abc import Iterable

from indexer.api import KartotekaError

DEFAULT_NAMESPACE = "default"
LONGEST_NAME = 256
LONGEST_NAMESPACE = 128

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_STEP_UP = re.compile(r"(?:\A|[/\\])\.\.(?:[/\\]|\Z)")


def full_key(key: str) -> str:
    return key if ":" in key else f"{DEFAULT_NAMESPACE}:{key}"


def check_key(full: str) -> None:
    namespace, _, name = full.partition(":")
    _check("namespace (the key's part before its first colon)", namespace, LONGEST_NAMESPACE)
    _check("key", name, LONGEST_NAME)


def check_namespace(namespace: str) -> None:
    if ":" in namespace:
        raise KartotekaError(
            "invalid_argument", "The namespace holds a colon, which divides it from the key. Remove it."
        )
    _check("namespace", namespace, LONGEST_NAMESPACE)


def matching(keys: Iterable[str], pattern: str) -> list[str]:
    """Only `*` and `?` are special. As with a key, a pattern may leave out the default namespace."""
    forms = (fnmatch.translate(form.replace("[", "[[]")) for form in {pattern, full_key(pattern)})
    return sorted(filter(re.compile("|".join(forms)).match, keys))


def _check(what: str, text: str, longest: int) -> None:
    if not text.strip():
        fault = "is empty. Give it a name"
    elif len(text) > longest:
        fault = f"has {len(text):,} characters. Shorten it to {longest}"
    elif control := _CONTROL.search(text):
        fault = f"holds U+{ord(control[0]):04X}, which is not a printable character. Remove it"
    elif _STEP_UP.search(text):
        fault = "holds '..' as a step of a path. Name it without one"
    else:
        return
    raise KartotekaError("invalid_argument", f"The {what} {fault}.")
