"""`kartoteka.json`: private globs, and rows for exceptions. Parsing only; nothing here reads the disk.

A fault that can be pinned to one file makes that file private. Any other closes the library.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from operator import or_

from indexer.errors import KartotekaError
from indexer.sources.library.fields import FIELDS, RawRow, may_lead_outside, normal_path, quoted, value_fault
from indexer.sources.library.manifest import Fault, Manifest, Row, file_key, load_json, row_from
from indexer.text.decoding import stored_form
from indexer.text.formats import is_document
from indexer.text.globs import Globs

RULES = "kartoteka.json"
VERSION = 1
MAX_BYTES = 16 * 2**20
ANY_PAGE = "\0.md"  # a name that only a rule for its whole folder matches

_KEYS = ("version", "private", "documents")
_SAMPLE = '{"version": 1, "private": ["drafts/"]}'
_BRACKET = re.compile(r"[\[{}]")
_NOTE = re.compile(r"(?is)(?:[$_#]|//|x-).*|comments?|notes?|description")


@dataclass(frozen=True)
class Rules(Manifest):
    """Paths start at the library's folder. `rows` are those that say more than `public`."""

    private: tuple[str, ...] = ()
    named: tuple[tuple[int, str], ...] = ()  # each row's number and file
    published: frozenset[str] = frozenset()  # in NFC
    withheld: dict[str, int] = field(default_factory=dict)  # the number of the row, by `file_key`

    def verdicts(self, paths: Sequence[str]) -> list[str | None]:
        """For each path, why it is private; "" if a row publishes it, and None if nothing applies."""
        paths = [path if path.isascii() else unicodedata.normalize("NFC", path) for path in paths]
        reasons = self.glob_verdicts(paths)

        @cache
        def withholder(key: str) -> int:
            return self.withheld.get(key, 0) or (withholder(key.rpartition("/")[0]) if key else 0)

        for place, path in enumerate(paths if self.named else ()):
            if number := withholder(file_key(path)):
                reasons[place] = f"row {number}"
            elif path in self.published:
                reasons[place] = ""
        return reasons

    def glob_verdicts(self, paths: Sequence[str]) -> list[str | None]:
        reasons: list[str | None] = [None] * len(paths)
        for glob in self.private:
            reason = None if glob.startswith("!") else f"glob {glob}"
            reasons = [reason if hit else old for hit, old in zip(matches(glob, paths), reasons, strict=True)]
        return reasons


def matches(glob: str, paths: Sequence[str]) -> list[bool]:
    """Whether a glob names each file or a folder above it.

    One that hides does so in any case of letters, and its brackets also stand for themselves, as in `[WIP]/`.
    """
    pattern = unicodedata.normalize("NFC", glob.removeprefix("!"))
    hits = _with_folders(pattern).select(paths)
    if glob.startswith("!"):
        return hits
    loose = _with_folders(pattern.lower(), _BRACKET.sub(r"[\g<0>]", pattern.lower()))
    return list(map(or_, hits, loose.select([path.lower() for path in paths])))


@lru_cache(maxsize=4096)
def _with_folders(*patterns: str) -> Globs:
    return Globs([form for each in dict.fromkeys(patterns) for form in (each, each.rstrip("/") + "/")])


def glob_fault(glob: object) -> str | None:
    if not isinstance(glob, str) or not (pattern := glob.strip().removeprefix("!")) or pattern[0] == "!":
        return f'{quoted(glob)} is not a glob. Write text such as "drafts/".'
    if "\\" in glob:
        return f"The glob {quoted(glob)} has a backslash. Separate folders with /, and write [*] for a star."
    if may_lead_outside(pattern.lstrip("/")):
        return f"The glob {quoted(glob)} leads outside. Globs start at the library's folder."
    try:
        matches(pattern, [])
    except KartotekaError as error:
        return error.message
    return None


def closed(message: str) -> Rules:
    return Rules(faults=(Fault(None, RULES, message),), broken=True)


def parse_rules(raw: bytes) -> Rules:
    """This never raises."""
    # A name in a wrongly guessed encoding would match nothing, and so hide nothing.
    if (guessed := stored_form(raw)[1]) and not guessed.startswith("utf"):
        return closed("this is not Unicode text. Save it again in UTF-8.")
    top, fault = load_json(raw, _SAMPLE)
    if not isinstance(top, RawRow):
        return closed(fault or f"this is not a JSON object. Write {_SAMPLE}.")
    if fault := next(_top_faults(top), None):
        return closed(fault)
    fields = dict(top.pairs)
    globs = tuple(str(glob).strip() for glob in _items(fields.get("private")))
    return _with_rows(globs, [item for item in _items(fields.get("documents")) if isinstance(item, RawRow)])


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _top_faults(top: RawRow) -> Iterator[str]:
    fields = dict(top.pairs)
    version = fields.get("version")
    if isinstance(version, float) and version > VERSION:
        yield f"it is of version {version:g}, and this Kartoteka reads version {VERSION}. Upgrade Kartoteka."
    if version is True or version != VERSION:
        yield f'"version" is {quoted(version) if "version" in fields else "missing"}. Write {_SAMPLE}.'
    yield from _key_faults(top, _KEYS)
    for key in ("private", "documents"):
        if not isinstance(fields.get(key, []), list):
            yield f'"{key}" is {quoted(fields[key])}. Write a list, in square brackets.'
    yield from filter(None, map(glob_fault, _items(fields.get("private"))))
    for number, item in enumerate(_items(fields.get("documents")), 1):
        files = item.files() if isinstance(item, RawRow) else []
        if len(files) != 1 or value_fault("file", files[0]) or may_lead_outside(files[0]):
            yield f'row {number} must name one file of this folder: {{"file": "a.md", "public": false}}.'
        elif "*" in files[0]:
            yield f'row {number} names a glob. Move it to "private".'


def _key_faults(item: RawRow, known: Sequence[str]) -> Iterator[str]:
    for key, count in Counter(key for key, _ in item.pairs if not _NOTE.fullmatch(key)).items():
        if key not in known:
            yield f'{quoted(key)} is not a field. The fields are {", ".join(known)}, and "comment" for notes.'
        elif count > 1:
            yield f'"{key}" is given {count} times. Keep one.'


def _row_faults(item: RawRow) -> Iterator[str]:
    yield from _key_faults(item, list(FIELDS))
    for key, value in item.pairs:
        if key in FIELDS and (fault := value_fault(key, value)):
            yield fault
        elif key == "id" and is_document(f"docs/_{value}"):
            yield f'"id" is {quoted(value)}, which may be the path of a page. Leave out the extension.'


def _with_rows(globs: tuple[str, ...], items: list[RawRow]) -> Rules:
    rows: list[Row] = []
    faults: list[Fault] = []
    named, published, withheld = [], set(), {}
    files: dict[str, int] = {}
    ids: dict[str, int] = {}
    for number, item in enumerate(items, 1):
        file, fields = normal_path(item.files()[0]), dict(item.pairs)
        named.append((number, file))
        messages = list(_row_faults(item))
        if (first := files.setdefault(file_key(file), number)) != number:
            messages.append(f"row {first} names this file too. Keep one row.")
        faults += [Fault(number, file, f"{message} Until then it is private.") for message in messages]
        if messages or fields.get("public") is False:
            withheld["" if file == "." else file_key(file)] = number
        elif fields.get("public"):
            published.add(unicodedata.normalize("NFC", file))
        if not messages and any(map(fields.get, ("id", "title", "url", "featured"))):
            rows.append(row := row_from(item, file, number))
            if row.id and (owner := ids.setdefault(row.id, number)) != number:
                faults.append(Fault(number, file, f'the id "{row.id}" belongs to row {owner}. Change one.'))
    return Rules(tuple(rows), tuple(faults), False, globs, tuple(named), frozenset(published), withheld)
