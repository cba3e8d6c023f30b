"""The library's manifest: a JSON list of rows, one a document. Parsing only; nothing here reads the disk.

Two rules keep private documents private. A file is public only if every row that names it says so. And
which rows are public never depends on the private rows of other files, so a reader cannot tell that they
exist.
"""

import json
import re
import unicodedata
from dataclasses import dataclass, replace

from indexer.sources.library.fields import RawRow, field_faults, may_lead_outside, normal_path
from indexer.text.decoding import compose, to_text

_PREFIX = "corpus/"
_NO_LIST = 'line 1, column 1: this is not a JSON list. Write [{"id": ...}, ...], one row a document.'
_CONTROLS = re.compile("[\\x00-\\x1f]")


@dataclass(frozen=True)
class Row:
    id: str
    title: str  # empty in a row of kartoteka.json that leaves it to the page
    url: str | None  # as stored; None if the row has none
    file: str  # a normalised posix path, relative to the library
    public: bool
    featured: bool
    number: int  # its place in the list, from 1


@dataclass(frozen=True)
class Fault:
    row: int | None
    file: str | None
    message: str  # the cause and the remedy

    def __str__(self) -> str:
        place = self.file or "manifest"
        if self.row is not None:
            place = f"row {self.row} ({self.file})" if self.file else f"row {self.row}"
        line = f"{place}: {self.message}"
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


@dataclass(frozen=True)
class Manifest:
    rows: tuple[Row, ...] = ()  # the sound ones, in order
    faults: tuple[Fault, ...] = ()
    broken: bool = False  # nothing in the file can be used


def parse_manifest(raw: bytes, *, inner_corpus: bool = False) -> Manifest:
    """Read a manifest. A faulty row is withheld and the rest are served; this never raises.

    `inner_corpus` says whether corpus/ holds another folder named corpus, which settles what a `corpus/`
    prefix means.
    """
    items, fault = load_json(raw, "[] for a library without documents")
    if not isinstance(items, list):
        return Manifest(faults=(Fault(None, None, fault or _NO_LIST),), broken=True)
    rows: list[Row] = []
    faults: list[Fault] = []
    for number, item in enumerate(items, 1):
        file = _file_of(item, inner_corpus)
        messages = field_faults(item)
        faults += [Fault(number, file, message) for message in messages]
        if file and isinstance(item, RawRow) and not messages:
            rows.append(row_from(item, file, number))
    rows = _close_disputed(rows, _closed_files(items, inner_corpus), faults)
    rows = _drop_repeated_ids(rows, faults)
    return Manifest(tuple(rows), tuple(sorted(faults, key=lambda fault: fault.row or 0)))


def file_key(file: str) -> str:
    """The same for all the spellings that some file system takes for one file."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", file).casefold())


def load_json(raw: bytes, sample: str) -> tuple[object, str | None]:
    """The value, or why there is none. An object comes as a `RawRow`, and a number as a float."""
    text = to_text(raw)
    if text is None:
        return None, "line 1, column 1: this is not a text file. Save it again as JSON in UTF-8."
    text = re.sub(r"\r\n?", "\n", text)
    try:
        # `int` refuses very long numbers.
        return json.loads(text, object_pairs_hook=RawRow, parse_int=float), None
    except json.JSONDecodeError as error:
        return None, _syntax_fault(text, error, sample)
    except RecursionError:
        return None, "line 1, column 1: the JSON is nested too deeply. Write a flat list of rows."


def _syntax_fault(text: str, error: json.JSONDecodeError, sample: str) -> str:
    before, rest = text[: error.pos].rstrip(), text[error.pos :].strip()
    if not text.strip():
        remedy = f"The file is empty; write {sample}"
    elif not rest:
        remedy = "The file ends too early; complete it"
    elif re.search(r"^(?:<{7}|>{7}) ", text, re.MULTILINE):
        remedy = "Resolve the merge conflict"
    elif rest.startswith("```"):
        remedy = "Remove the Markdown fence around the JSON"
    elif rest.startswith(("//", "/*", "#")):
        remedy = "JSON has no comments; remove this one"
    elif re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
        remedy = "Remove the comma before the closing bracket"
    elif rest.startswith(("'", "“", "«")):
        remedy = 'Use straight double quotes (")'
    elif "escape" in error.msg:
        remedy = "Write / in paths, or double the backslash"
    else:
        remedy = "Correct the JSON there"
    return f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}. {remedy}."


def _file_of(item: object, inner_corpus: bool) -> str | None:
    files = item.files() if isinstance(item, RawRow) else []
    return normal_path(files[0]).removeprefix("" if inner_corpus else _PREFIX) if files else None


def row_from(item: RawRow, file: str, number: int) -> Row:
    fields = dict(item.pairs)
    url = fields.get("url")
    return Row(
        id=compose(str(fields.get("id", "")).strip()),
        title=compose(" ".join(_CONTROLS.sub(" ", str(fields.get("title", ""))).split())),
        url=url if isinstance(url, str) else None,
        file=file,
        public=item.is_public(),
        featured=fields.get("featured") is True,
        number=number,
    )


def _closed_files(items: list[object], inner_corpus: bool) -> dict[str, int]:
    """Map each file named by a row, sound or not, that is not public, to that row's number."""
    closed: dict[str, int] = {}
    for number, item in enumerate(items, 1):
        if isinstance(item, RawRow) and not item.is_public():
            closed.update((key, number) for file in item.files() for key in _may_mean(file, inner_corpus))
        elif isinstance(item, str):
            closed.update((key, number) for key in _may_mean(item, inner_corpus))
    return closed


def _close_disputed(rows: list[Row], closed: dict[str, int], faults: list[Fault]) -> list[Row]:
    result = []
    for row in rows:
        if row.public and (other := closed.get(file_key(row.file))):
            message = f"row {other} names this file too and is not public, so it is private. Keep one row."
            faults.append(Fault(row.number, row.file, message))
            row = replace(row, public=False)
        result.append(row)
    return result


def _may_mean(file: str, inner_corpus: bool) -> set[str]:
    """Every file of the library that a path, even a faulty one, could be meant for."""
    key = file_key(normal_path(file))
    if not may_lead_outside(file):
        return {key} if inner_corpus else {key, key.removeprefix(_PREFIX)}
    tails = {key[match.end() :] for match in re.finditer(f"(?:^|/){_PREFIX}", key)}
    return {key, key.lstrip("/"), *tails}


def _drop_repeated_ids(rows: list[Row], faults: list[Fault]) -> list[Row]:
    owners: dict[str, Row] = {}
    # Public rows choose first: a private row must not take an id away from readers.
    for row in sorted(rows, key=lambda row: not row.public):
        owner = owners.setdefault(row.id, row)
        if owner is not row:
            message = f'the id "{row.id}" belongs to row {owner.number}. Give this row an id of its own.'
            faults.append(Fault(row.number, row.file, message))
    return [row for row in rows if owners[row.id] is row]
