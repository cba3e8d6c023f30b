"""Whether a use of a name is a use of the target."""

from enum import IntEnum
from functools import partial

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages import RULES
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.subtypes import Subtypes, may_override
from indexer.search.references.target import Target, words_of
from indexer.search.references.values import Foreign, Guess, Instance, Mode, Named, Vague, Value, Values

_OPEN = (Mode.DECLARED, Mode.SELF)  # the object may be of a subtype


class Verdict(IntEnum):
    RESOLVED = 0
    POSSIBLE = 1
    UNLIKELY = 2
    OTHER = 3


def verdict_on(resolver: Subtypes, target: Target, source: Source, term: str) -> Verdict:
    if term.startswith(terms.INJECTED) and any(
        each.signature == table.FIXTURE for each in target.declarations
    ):
        return Verdict.POSSIBLE
    if term.startswith(terms.INJECTED) or (term.startswith(terms.LOCAL) and " " not in term):
        is_unplaced = any(each.outline.file == source.file for each in target.unplaced)
        return Verdict.POSSIBLE if is_unplaced else Verdict.OTHER
    values = resolver.evaluate(source, term) or (Vague.UNKNOWN,)
    return min(_on_value(resolver, target, source, term, value) for value in values)


def constructs(resolver: Subtypes, target: Target, source: Source, term: str) -> bool:
    values = resolver.evaluate(source, term)
    return any(isinstance(each, Named) and each.declaration in target.constructed for each in values)


def _on_value(resolver: Subtypes, target: Target, source: Source, term: str, value: Value) -> Verdict:
    if isinstance(value, Named):
        return _on_declaration(resolver, target, value.declaration, value.receiver)
    if isinstance(value, Guess):
        return max(Verdict.POSSIBLE, _on_value(resolver, target, source, term, value.named))
    if value is Vague.EXPORT:
        return Verdict.POSSIBLE if _may_be_free(target) else Verdict.UNLIKELY
    if value is Vague.KEYWORD:
        is_field = any(each.kind == table.VARIABLE for each in target.members)
        return Verdict.UNLIKELY if is_field else Verdict.OTHER
    if value in (Vague.UNKNOWN, Vague.FOREIGN_RESULT):
        if term.rpartition(" ")[2][:1] == terms.MEMBER and not _may_be_member(target):
            is_offered = resolver.sources.kept((_is_offered, target), lambda: _is_offered(resolver, target))
            return Verdict.UNLIKELY if is_offered else Verdict.OTHER
        # A bare name that is looked up from a class may be a member of an unknown base or receiver.
        if " " not in term and term[0] == terms.FREE and not _may_be_free(target):
            return Verdict.OTHER
        return Verdict.POSSIBLE if value is Vague.UNKNOWN else Verdict.UNLIKELY
    if isinstance(value, Foreign) or value is Vague.FOREIGN_MEMBER:
        return _on_foreign(resolver, target, source, term)
    return Verdict.OTHER


def _may_be_free(target: Target) -> bool:
    return len(target.members) < len(target.declarations) or bool(target.unplaced)


def _may_be_member(target: Target) -> bool:
    """A module that is passed around as a value mostly serves to get at its classes."""
    return (
        bool(target.members)
        or None in target.families
        or any("." in each.definition.name for each in target.unplaced)
        or any(each.is_type or each.path.startswith(terms.EXPORT) for each in target.declarations)
    )


def _is_offered(resolver: Subtypes, target: Target) -> bool:
    """Whether an unknown receiver may be its module, or stand in for that as `settings` does.

    Libraries' methods have names of one word, and a method in the project explains a call better.
    """
    if len(words_of(target.name)) < 2 and not target.name.isupper():
        return False
    return any(
        RULES[each.source.language].is_offered(each)
        and (each.kind == table.VARIABLE or not _is_a_method(resolver, each))
        for each in target.declarations
    )


def _is_a_method(resolver: Subtypes, function: Declaration) -> bool:
    members = resolver.members_named(function.name, function.source.language)
    return any(each.kind == table.FUNCTION for each in members)


def _on_declaration(
    resolver: Subtypes, target: Target, found: Declaration, receiver: Instance | None
) -> Verdict:
    if found in target.declarations:
        return Verdict.RESOLVED
    if found.name != target.name:
        return Verdict.OTHER
    if found.signature == table.EMBEDDED:
        types = (each.type for each in resolver.settled((Named(found),)) if isinstance(each, Instance))
        if not target.declarations.isdisjoint(types):
            return Verdict.RESOLVED
    verdict = Verdict.OTHER
    if "." in found.path:
        if target.is_bare:  # a field that no outline lists
            return Verdict.POSSIBLE if _may_be_member(target) else Verdict.OTHER
        for member in target.members:
            if resolver.overrides(found, member):
                return Verdict.RESOLVED
            if heirs := resolver.implementing(member).get(found):
                is_held = receiver and any(receiver.type in resolver.lineage(heir) for heir in heirs)
                verdict = min(verdict, Verdict.RESOLVED if is_held else Verdict.POSSIBLE)
            if receiver and receiver.mode in _OPEN and may_override(member, found):
                key = _dispatch, receiver.type, member
                verdict = min(verdict, resolver.sources.kept(key, partial(key[0], resolver, *key[1:])))
    return verdict


def _dispatch(resolver: Subtypes, type_: Declaration, member: Declaration) -> Verdict:
    """Whether a call through a variable of a type can reach a member of a subtype."""
    owners = resolver.owners(member)
    if any(resolver.is_subtype(owner, type_) for owner in owners):
        return Verdict.RESOLVED
    # A mixin's method, or one that is inherited by a class that adds the interface.
    heirs = (heir for owner in owners for heir in resolver.heirs(owner) if resolver.is_subtype(heir, type_))
    if any(member in resolver.run_by(heir, member) for heir in heirs):
        return Verdict.RESOLVED if type_.kind == table.INTERFACE else Verdict.POSSIBLE
    return Verdict.POSSIBLE if any(resolver.satisfies(owner, type_) for owner in owners) else Verdict.OTHER


def _on_foreign(resolver: Subtypes, target: Target, source: Source, term: str) -> Verdict:
    rules = RULES[source.language]
    receiver, _, last = term.rpartition(" ")
    if last.startswith(terms.FREE):
        return Verdict.OTHER
    if (
        receiver
        and source.language == "javascript"
        and _is_added_to(target, resolver.evaluate(source, receiver))
    ):
        return Verdict.POSSIBLE
    if receiver and target.owners:
        names = resolver.sources.kept((_foreign_bases, target), lambda: _foreign_bases(resolver, target))
        for each in resolver.settled(resolver.evaluate(source, receiver)):
            name = each.name if isinstance(each, Foreign) and each.is_instance else ""
            if name in names or (name and any(rules.may_implement(own, name) for own in target.members)):
                return Verdict.UNLIKELY
            # A subtype in the project may override what the receiver's type has from outside.
            type_ = each.type if isinstance(each, Instance) and each.mode in _OPEN else None
            if type_ and any(type_ in resolver.lineage(owner) for owner in target.owners):
                return Verdict.RESOLVED if rules.has_overriding and not rules.is_dynamic else Verdict.POSSIBLE
    return Verdict.OTHER


def _is_added_to(target: Target, receivers: Values) -> bool:
    """Whether it is put on a library's object: `Date.prototype.day = ...`, or by a merged interface."""
    owners = [each.name for each in target.owners if each.kind == table.INTERFACE]
    owners += [each.definition.name.rpartition(".")[0] or "window" for each in target.unplaced]
    names = {each.name.lower() for each in receivers if isinstance(each, Foreign) and each.name}
    return not names.isdisjoint(map(str.lower, owners))


def _foreign_bases(resolver: Subtypes, target: Target) -> frozenset[str]:
    bases = (base for owner in target.owners for base in resolver.ancestors(owner))
    return frozenset(base.name for base in bases if isinstance(base, Foreign) and base.name) | {"Object"}
