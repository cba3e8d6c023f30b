"""An outline on one page: with less and less said of each definition, until it fits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from indexer.analysis.code.chunks import FUNCTION, TYPE, VALUE, tag_of
from indexer.analysis.model import Definition, Section
from indexer.api.results import Fold
from indexer.api.sizes import clipped, json_chars
from indexer.search.symbols.outlines import FileOutline

MOST_FOLDED = 5000  # definitions; more never fit, and are paged
_SIGNATURE_CHARS = 120
_MOST_VALUES = 30  # named under one owner; more are a table
_FEWEST_HEADINGS = 3  # a title alone is no outline
_ROOMY_SHARE = 0.5  # of the page; beyond it, the members' signatures cost more than they save

SIGNATURES, MEMBERS_NAMED, ALL_NAMED, MEMBERS_COUNTED = range(4)


def folded(outline: FileOutline, definitions: Sequence[Definition], chars: int) -> tuple[list[Fold], int]:
    """The folds and their level of detail. There are none if even the least does not fit."""
    definitions = list(_structural(definitions))
    members: dict[str, list[Definition]] = defaultdict(list)
    for definition in definitions:
        members[_owner(definition)].append(definition)
    for level in range(MEMBERS_COUNTED + 1):
        folds = sorted(_folds(outline, definitions, members, level), key=lambda fold: fold["line"])
        if sum(map(fold_chars, folds)) <= chars * (_ROOMY_SHARE if level == SIGNATURES else 1):
            return folds, level
    return [], MEMBERS_COUNTED


def folded_headings(sections: Sequence[Section], chars: int) -> list[Fold]:
    """Without as many of the deepest levels as it takes."""
    for deepest in sorted({section.level for section in sections}, reverse=True):
        folds = [
            Fold(line=each.line, end_line=each.end_line, depth=0, text=_heading(each), members="")
            for each in sections
            if each.level <= deepest
        ]
        if sum(map(fold_chars, folds)) <= chars:
            return folds if len(folds) >= min(len(sections), _FEWEST_HEADINGS) else []
    return []


def _heading(section: Section) -> str:
    return f"{'#' * section.level} {clipped(section.headings[-1])}"


def members_of(outline: FileOutline, first: int, last: int, chars: int) -> tuple[int, list[str]]:
    """For a type that is too long to show: the last line before its first method, and its methods' names."""
    inside = takewhile(lambda each: each.line <= last, outline.definitions(first))
    if not outline or not (owner := next(inside, None)) or tag_of(owner.kind) == FUNCTION:
        return last, []
    own = [each for each in islice(inside, MOST_FOLDED) if _owner(each) == owner.name and not _is_value(each)]
    names = list(map(_named, own))
    if not own or own[0].start_line <= owner.line or json_chars(names) > chars:
        return last, []
    return own[0].start_line - 1, names


def _structural(definitions: Sequence[Definition]) -> Iterator[Definition]:
    """Without what a method defines for its own use."""
    closed: set[str] = set()
    for each in definitions:
        is_inside, is_method = _owner(each) in closed, tag_of(each.kind) == FUNCTION and bool(_owner(each))
        if is_inside or is_method:
            closed.add(each.name)
        else:
            closed.discard(each.name)
        if not is_inside:
            yield each


def _folds(
    outline: FileOutline, definitions: Sequence[Definition], members: dict[str, list[Definition]], level: int
) -> Iterator[Fold]:
    """Each owner has one, and so has each other definition whose signature this level shows."""
    told: set[str] = set()
    for each in definitions:
        owns = each.name in members and each.name not in told
        if owns or (not _is_value(each) and _has_signature(each, level)):
            told.add(each.name)
            signature = clipped(_unwrapped(outline.signature(each)), _SIGNATURE_CHARS) or _own_name(each)
            depth = each.name.count(".") if _owner(each) in told else 0
            inner = _summary(members[each.name], members, level) if owns else ""
            yield Fold(line=each.line, end_line=each.end_line, depth=depth, text=signature, members=inner)
    # The top of the file, and a type that is defined in another, as Go's and Rust's may be.
    for owner, own in members.items():
        if owner not in told and (inner := _summary(own, members, level, is_group=bool(owner))):
            line = next(each.line for each in own if _is_value(each) or not _has_signature(each, level))
            yield Fold(line=line, end_line=line, depth=0, text=clipped(owner), members=inner)


def _summary(
    own: list[Definition], members: dict[str, list[Definition]], level: int, *, is_group: bool = False
) -> str:
    """Those of an owner's members that have no fold: functions and types, then fields.

    A group, such as Terraform's `var`, has no definition to be read for them, so they are never only counted.
    """
    leaves = [each for each in own if each.name not in members]
    values = [each for each in leaves if _is_value(each)]
    others = [each for each in leaves if not (_is_value(each) or _has_signature(each, level))]
    counted = level == MEMBERS_COUNTED and bool(_owner(own[0]))
    parts = [_counted(others, "member") if counted else ", ".join(map(_named, others))] * bool(others)
    noun = "field" if _owner(own[0]) else "value"
    if values and not is_group and (len(values) > _MOST_VALUES or level >= ALL_NAMED):
        parts.append(_counted(values, noun))
    elif values:
        parts.append(f"{noun}s: " + ", ".join(map(_named, values)))
    return "; ".join(parts)


def _unwrapped(signature: str) -> str:
    return signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")


def methods_outside(outline: FileOutline, first: int, last: int, chars: int) -> list[str]:
    """Those of a type whose methods are written after it, as in Go and Rust."""
    if not outline or not (owner := next(outline.definitions(first), None)) or tag_of(owner.kind) != TYPE:
        return []
    later = islice(outline.definitions(last + 1), MOST_FOLDED)
    names = [_named(each) for each in later if _owner(each) == owner.name and not _is_value(each)]
    return names if json_chars(names) <= chars else []


def _counted(definitions: list[Definition], noun: str) -> str:
    return f"{len(definitions)} {noun}" + "s" * (len(definitions) > 1)


def _has_signature(definition: Definition, level: int) -> bool:
    return level == SIGNATURES or (level == MEMBERS_NAMED and not _owner(definition))


def _is_value(definition: Definition) -> bool:
    return tag_of(definition.kind) == VALUE and definition.kind != "namespace"


def _owner(definition: Definition) -> str:
    return definition.name.rpartition(".")[0]


def _own_name(definition: Definition) -> str:
    return clipped(definition.name.rpartition(".")[2])


def _named(definition: Definition) -> str:
    return f"{_own_name(definition)} {definition.line}"


def fold_chars(fold: Fold) -> int:
    return (
        json_chars(f"{fold['line']}-{fold['end_line']}: {fold['text']} ({fold['members']})") + fold["depth"]
    )
