"""Languages without facts. Only the word before a name is read, with the definitions of its own file."""

import re

from indexer.search.references.target import Target
from indexer.search.references.terraform import terraform_verdict
from indexer.search.references.verdicts import Verdict
from indexer.search.symbols.outlines import FileOutline, UsageKind

_BEFORE = re.compile(rb"(\w*)(\.|->|::|:)\Z")
_LOOK_BACK = 60
_SELF = frozenset({"self", "this", "static", "Self"})
_ONLY_MEMBERS_FOLLOW_A_DOT = frozenset({"c cpp", "php"})
_TYPE_NAME = re.compile(r"[A-Z]{1,6}[a-z]\w*", re.ASCII)


def is_filed(
    name: str, family: str | None, outline: FileOutline, offset: int, kind: UsageKind | None
) -> bool:
    """Whether this use has put its file in the index under the name (`analysis/code/symbols.py`)."""
    if kind == "reference" and family == "terraform":
        return outline.file.between(max(0, offset - 1), offset) == "."
    if kind == "reference":
        return (
            bool(_TYPE_NAME.fullmatch(name)) or outline.file.between(max(0, offset - 7), offset) == "struct "
        )
    return kind == "call" and name.isidentifier()


def plain_verdict(target: Target, family: str | None, outline: FileOutline, offset: int) -> Verdict:
    if family == "terraform":
        return terraform_verdict(target, outline, offset)
    file = outline.file
    start = file.offset + offset
    before = _BEFORE.search(file.view.files.text[max(file.offset, start - _LOOK_BACK) : start])
    receiver, sign = (before[1].decode(), before[2]) if before else ("", b"")
    owners, has_free = target.qualifiers - {""}, "" in target.qualifiers
    if sign and receiver not in _SELF:
        if receiver in owners:
            return Verdict.RESOLVED
        is_member = sign in (b".", b"->") and family in _ONLY_MEMBERS_FOLLOW_A_DOT
        return Verdict.OTHER if is_member and not owners else Verdict.POSSIBLE
    if target.is_bare and has_free and not sign:
        return Verdict.RESOLVED
    around = outline.around(offset, file.line_at(offset))
    inside = around.name.split(".") if around else []
    if not owners.isdisjoint(inside):
        return Verdict.RESOLVED
    if sign or target.is_bare:
        return Verdict.POSSIBLE
    own = {each.name_offset for each in outline.named(target.name) if "." not in each.name}
    meant = {each.definition.name_offset for each in target.definitions if each.outline.file == file}
    return Verdict.POSSIBLE if not own else Verdict.RESOLVED if own & meant else Verdict.OTHER
