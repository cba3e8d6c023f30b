"""The keys under which the index finds a file: the names it defines, and the names it refers to."""

import re

from indexer.analysis.model import Outline

_WORD = re.compile(rb"\$?[\w\x80-\xff]{0,400}")
_IMPORTED = re.compile(rb"\b[A-Za-z_]\w{2,}+(?![./:\\]| import\b)")  # not the modules on the way to it
# Every word would cost a tenth of the text. Besides calls and imports, these are what a map needs.
_TYPES = re.compile(rb"[A-Z](?<!\w[A-Z])[A-Z]{0,5}+[a-z]\w*"), re.compile(rb"struct (\w+)")
_AFTER_DOT = re.compile(rb"\.([A-Za-z_\x80-\xff][\w\x80-\xff-]{0,400})")


FLAWED = "\n"
"""The key of the files that were not parsed whole."""


def setting_key(name: str) -> str:
    return f"={name}"


def reference_key(name: str) -> str:
    return f" {name}"


def symbols_of(outline: Outline, text: bytes, of_facts: set[str] | None = None) -> set[str]:
    keys = _names(outline) | ({FLAWED} if outline.flaws else set())
    if of_facts is not None:
        return keys | of_facts
    keys.update(reference_key(word.decode(errors="ignore")) for word in _references(outline, text))
    return keys


def attribute_keys(text: bytes) -> set[str]:
    """All that Terraform refers to follows a dot."""
    return {reference_key(word.decode(errors="ignore")) for word in _AFTER_DOT.findall(text)}


def keys_of(settings: Outline) -> set[str]:
    """Apart from the names of code, so that they weigh on nothing that is asked about code."""
    names = _names(settings)
    names |= {end for name in names if "." in (end := name.rpartition("/")[2])}  # as `Symbol.names` has it
    return set(map(setting_key, names)) | ({FLAWED} if settings.flaws else set())


def _names(outline: Outline) -> set[str]:
    """A name is also kept with its owner, so that `Model.save` need not open every file with a `save`."""
    names = {definition.name for definition in outline.definitions}
    keys = {name.rpartition(".")[2] for name in names}
    return keys.union(".".join(name.rsplit(".", 2)[-2:]) for name in names if "." in name)


def _references(outline: Outline, text: bytes) -> set[bytes]:
    words = {match[0] for offset in outline.calls if (match := _WORD.match(text, offset))}
    stretches, position = [], 0
    for start, end, kind in outline.spans:
        stretches.append(text[position:start])
        position = end
        if kind == "import" and not text.startswith(b"#", start):
            words.update(_IMPORTED.findall(text, start, end))
    code = b" ".join([*stretches, text[position:]])
    return words.union(*(pattern.findall(code) for pattern in _TYPES))
