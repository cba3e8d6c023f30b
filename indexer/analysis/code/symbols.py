"""The keys under which the index finds a file: the names it defines, and the names it refers to."""

import re

import numpy as np

from indexer.analysis.model import Outline

_ONLY_WORDS = bytes(n if n >= 0x80 or chr(n).isalnum() or chr(n) == "_" else ord(" ") for n in range(256))
_IMPORTED = re.compile(rb"\b[A-Za-z_]\w{2,}+(?![./:\\]| import\b)")  # not the modules on the way to it
# Every word would cost a tenth of the text. Besides calls and imports, these are what a map needs.
_TYPE, _STRUCT = re.compile(rb"[A-Z](?<!\w[A-Z])[A-Z]{0,5}+[a-z]\w*"), re.compile(rb"struct (\w+)")
_BYTES_A_HUMP = 100  # that the pattern passes in the time that one look takes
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
    return keys.union([reference_key(word.decode(errors="ignore")) for word in _references(outline, text)])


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
    owned = {name: name.rsplit(".", 2)[-2:] for name in names if "." in name}
    return names.difference(owned).union([own for _, own in owned.values()], map(".".join, owned.values()))


def _references(outline: Outline, text: bytes) -> set[bytes]:
    words, stretches, position = set[bytes](), [], 0
    for start, end, kind in outline.spans:
        stretches.append(text[position:start])
        position = end
        if kind == "import" and not text.startswith(b"#", start):
            words.update(_IMPORTED.findall(text, start, end))
    code = b" ".join([*stretches, text[position:]])
    return words.union(_words_at(text, outline.calls), _STRUCT.findall(code), _types(code))


def _words_at(text: bytes, offsets: list[int]) -> list[bytes]:
    find, space = (text.translate(_ONLY_WORDS) + b" ").find, ord(" ")
    return [text[start : find(space, start + 1)] for start in offsets]


def _types(code: bytes) -> list[bytes]:
    """In C few capitals precede a small letter, and only the words with one are worth a look."""
    letters = np.frombuffer(code, np.uint8)
    humps = ((letters[:-1] - ord("A") < 26) & (letters[1:] - ord("a") < 26)).nonzero()[0]
    if len(humps) * _BYTES_A_HUMP > len(code):
        return _TYPE.findall(code)
    near = (_TYPE.search(code, max(0, hump - 5), hump + 2) for hump in humps.tolist())
    return [whole[0] for start in near if start and (whole := _TYPE.match(code, start.start()))]
