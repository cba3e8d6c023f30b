"""What can be wrong with one row of the manifest, taken alone."""

import json
import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from indexer.text.formats import may_be_document

# Each field with a right value, for the remedy.
FIELDS = {
    "id": '"urls"',
    "title": '"Permanent addresses"',
    "url": '"/articles/urls.php"',
    "file": '"urls.md"',
    "public": "true or false",
    "featured": "true or false",
}
_OPTIONAL = ("url", "featured")
_BOOLEAN = ("public", "featured")
_OUTSIDE = re.compile(r"/|[A-Za-z]:|[A-Za-z][\w+.-]*:/|~/|(?:.*/)?\.\.(?:/|$)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f]")
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class RawRow:
    """A JSON object with all its pairs: a dict would keep only the last of `"public": false` and `true`."""

    pairs: list[tuple[str, object]]

    def is_public(self) -> bool:
        values = self._values("public")
        return bool(values) and all(value is True for value in values)

    def files(self) -> list[str]:
        return [value for value in self._values("file") if isinstance(value, str) and value.strip()]

    def _values(self, field: str) -> list[object]:
        return [value for key, value in self.pairs if _plain(key) == field]


def normal_path(file: str) -> str:
    return posixpath.normpath(_with_slashes(file))


def may_lead_outside(file: str) -> bool:
    return bool(_OUTSIDE.match(_with_slashes(file)))


def field_faults(item: object) -> list[str]:
    """Return a message for each fault of a row; none if it is sound."""
    if not isinstance(item, RawRow):
        return [f'{quoted(item)} is not a row. Write an object with "id", "title", "file" and "public".']
    counts = Counter(_plain(key) if _plain(key) in FIELDS else key for key, _ in item.pairs)
    faults = [
        f"{quoted(key)} is given {count} times. Keep one." for key, count in counts.items() if count > 1
    ]
    fields = dict(item.pairs)
    return faults + [fault for name in FIELDS if (fault := _field_fault(name, fields))]


def _field_fault(name: str, fields: dict[str, object]) -> str | None:
    value = fields.get(name)
    if name not in fields and (near := [key for key in fields if _plain(key) == name]):
        return f'{quoted(near[0])} is not a field. Write "{name}".'
    if name not in fields and name not in _OPTIONAL:
        return f'"{name}" is missing. Add it, as in "{name}": {FIELDS[name]}.'
    return value_fault(name, value) or (_path_fault(str(value)) if name == "file" else None)


def value_fault(name: str, value: object) -> str | None:
    if value is None and name in _OPTIONAL:
        return None
    if name in _BOOLEAN:
        fault = f'"{name}" is {quoted(value)}, not a JSON boolean. Write true or false, without quotes.'
        return None if isinstance(value, bool) else fault
    if not isinstance(value, str) or (name != "url" and not value.strip()):
        return f'"{name}" is {quoted(value)}. Write text in quotes, such as {FIELDS[name]}.'
    if _SURROGATE.search(value) or (name in ("id", "file") and _CONTROL.search(value)):
        return f'"{name}" is {quoted(value)}, with a character that is not text. Remove it; in paths write /.'
    return None


def _path_fault(file: str) -> str | None:
    if may_lead_outside(file):
        return "the path may lead outside corpus/. Give it relative to that folder, without '..'."
    if not may_be_document(_with_slashes(file)):
        return "the file is not Markdown or another format of document. List only such files, as a.md."
    return None


def _with_slashes(file: str) -> str:
    return file.strip().replace("\\", "/")


def _plain(key: str) -> str:
    return key.strip().lower()


def quoted(value: object) -> str:
    if isinstance(value, RawRow | list):
        return "a list" if isinstance(value, list) else "an object"
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    text = _SURROGATE.sub("\ufffd", text)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
