"""Rust's paths and methods. `analysis/code/facts/rust/paths.py` explains the suffixes of names."""

from typing import ClassVar

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages import rust_modules
from indexer.search.references.languages.rust_modules import module_of, outwards
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Library, Resolving, Rules, library, own
from indexer.search.references.sources import Declaration, Source
from indexer.search.references.values import (
    UNKNOWN,
    Foreign,
    Guess,
    Instance,
    Mode,
    Module,
    Named,
    Parameter,
    Vague,
    Value,
    Values,
    container,
    distinct,
    for_each,
    returning,
)

# These have no `Deref` to their elements, as a library's other generic types may.
_CONTAINERS = frozenset(
    ["", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "Iterator", "Option", "Result", "Vec", "array_type"]
)
_PRELUDE = terms.words(
    "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn "
    "FnMut FnOnce From FromIterator Into IntoIterator Iterator None Ok Option Ord PartialEq "
    "PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec drop"
)
_MAKERS = ("default", "from", "new", "with_capacity")
# A type of the standard library may have these itself, and then a trait's are not called.
_COMMON = terms.words(
    "as_bytes as_mut as_ref as_slice as_str capacity clear contains default find from get insert "
    "is_empty iter len new next push read remove split write"
)
_MOST_DEREFERENCES = 4


class Rust(Rules):
    has_overloads = has_extensions = True
    indexer = ".index/* ()"
    iterator = ".next/* () [0"
    library: ClassVar[Library] = {
        **library(
            element="expect get_or_init get_or_insert_with into_inner or_default or_insert or_insert_with "
            "unwrap unwrap_or unwrap_or_default unwrap_or_else borrow borrow_mut",
            same="as_deref as_deref_mut as_mut as_ref as_slice by_ref chain clone cloned context copied "
            "drain entry filter into_iter iter iter_mut lock map_err ok ok_or ok_or_else or or_else "
            "peekable read rev skip skip_while take take_while to_owned to_vec with_context write",
            keys="keys into_keys",
            values="back first front get get_mut last last_mut pop pop_back pop_front values values_mut "
            "into_values",
        ),
        **dict.fromkeys(["find", "next", "nth", "peek"], lambda of: container(_item(of))),
        "enumerate": lambda of: container(container(container(), _item(of), name=terms.TUPLE)),
    }

    def agrees(self, member: Declaration, base: Declaration) -> bool:
        trait = member.signature.partition(table.IMPLEMENTS)[2]
        return member.kind == base.kind and trait == terms.own_name(base.owner_path) and "+" not in base.path

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        if spelled == "::":  # its members are the crates
            return (Module("rust", folder),)
        return rust_modules.file_module(resolver.sources, folder, spelled.replace("\x1f", " "))

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        if module.source is None:
            return rust_modules.crate_named(resolver.sources, module.name, name.partition("/")[0])
        return _in_module(resolver, module, name, True) or (Vague.EXPORT,)

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        if step == "~&":
            return for_each(
                lambda each: each.arguments[-1] if isinstance(each, Foreign) and each.arguments else (each,),
                values,
            )
        if step == "~slice":
            return tuple(
                each if isinstance(each, Foreign) else Vague.UNKNOWN for each in resolver.settled(values)
            )
        if step[0] == "~":
            return (module_of(source, step[1:]),)
        if step[0] == terms.FREE and isinstance(values[0], Module):
            return _free(resolver, values[0], step[1:])
        return _selected(resolver, values, step[1:]) if step[0] == terms.MEMBER else None


_RULES = Rust()


def _item(of: Foreign) -> Values:
    return container(*of.arguments, name=terms.TUPLE) if of.name.endswith("Map") else of.arguments[-1]


# Paths


@remembered(UNKNOWN)
def _free(resolver: Resolving, module: Module, name: str) -> Values:
    plain, _, form = name.partition("/")
    if module.source is None or form == "!":
        return _macro(resolver, module, plain)
    if found := _in_module(resolver, module, name, True):
        return found
    crate = rust_modules.crate_named(resolver.sources, module.source.folder, plain)
    if form != "*" and not isinstance(crate[0], Foreign):
        return crate
    # What is neither in the prelude nor from a library's `*` was declared or imported by a macro.
    globs = {type(each) for each in _globs(resolver, module, True)}
    is_library = plain in _PRELUDE or (form == "<" and plain.islower()) or Foreign in globs
    return (Foreign(plain),) if is_library and Vague not in globs else (Foreign(plain), Vague.EXPORT)


def _macro(resolver: Resolving, module: Module, name: str) -> Values:
    """Its scope follows the order of the text and attributes, so it is sure only if it has no rival."""
    sources = resolver.sources.filed(table.namespace_key("macro", name), name)
    found = [Named(each) for source in sources for each in source.declared(f"macro:{name}")]
    if nearest := [each for each in found if each.declaration.source is module.source]:
        return tuple(nearest)
    return tuple(found if len(found) == 1 else map(Guess, found)) or (Foreign(name),)


@remembered(())
def _in_module(resolver: Resolving, module: Module, name: str, is_inside: bool) -> Values:
    """Its items, its imports by name, and those by `*`. Only from inside are the private ones seen."""
    (plain, _, form), source = name.partition("/"), module.source
    if source is None or plain == "self":
        return (module,)
    if plain in ("crate", "super"):
        around = outwards(resolver, module)
        return tuple(around[-1:] if plain == "crate" else around[1:2]) or (Vague.MODULE,)
    declared = [
        each
        for each in source.declared(module.name + plain)
        if is_inside or table.PRIVATE not in each.signature
    ]
    found: Values = tuple(Named(each) for each in declared if _fits(each, form))
    if found and form:
        return found
    imported = distinct(
        value for each in declared if each.kind == table.IMPORT for value in _imported(resolver, each, form)
    )
    if found := found + (own(imported) if found or own(imported) else imported):
        return found
    for glob in _globs(resolver, module, is_inside):
        if isinstance(glob, Module):
            found += _in_module(resolver, glob, name, is_inside and glob in outwards(resolver, module))
        elif isinstance(glob, Named):  # an enum
            found += tuple(map(Named, glob.declaration.source.declared(f"{glob.declaration.path}.{plain}")))
        if own(found):
            return own(found)
    return found


def _fits(declaration: Declaration, form: str) -> bool:
    if declaration.kind == table.IMPORT or not form:
        return declaration.kind != table.IMPORT
    is_module = (
        declaration.kind == table.VARIABLE
        and declaration.term.startswith(("@", "0 ~"))
        and " :" not in declaration.term
    )
    is_value = declaration.kind in (table.FUNCTION, table.VARIABLE) and not is_module
    return is_value == (form == "*")


@remembered(())
def _imported(resolver: Resolving, declaration: Declaration, form: str) -> Values:
    """Empty if what it names is in another of the namespaces."""
    holder, _, last = declaration.term.rpartition(" ")
    name, _, own_form = last[1:].partition("/")
    if own_form and form == "*":
        return ()
    values, name = (
        resolver.settled(resolver.evaluate(declaration.source, holder)),
        f"{name}/{form or own_form}".rstrip("/"),
    )
    if last[0] == terms.FREE and name.partition("/")[0] == declaration.name and not own_form:  # `use rand;`
        return rust_modules.crate_named(resolver.sources, declaration.source.folder, declaration.name)
    found = _RULES.step(resolver, declaration.source, values, last[0] + name) or ()
    if Vague.EXPORT in found and form and own(_imported(resolver, declaration, "")):
        return ()
    return found


@remembered(())
def _globs(resolver: Resolving, module: Module, is_inside: bool) -> Values:
    if (source := module.source) is None:
        return ()
    keys = [table.WILDCARDS + module.name + each for each in ("", table.PRIVATE)[: 1 + is_inside]]
    return distinct(
        each for key in keys for term in source.listed(key) for each in _glob(resolver, source, term)
    )


@remembered(())
def _glob(resolver: Resolving, source: Source, term: str) -> Values:
    return resolver.settled(resolver.evaluate(source, term))


# Members


def _selected(resolver: Resolving, values: Values, name: str, depth: int = 0) -> Values:
    """A value has one type, so what is known of one branch or one bound is enough."""
    found = distinct(each for value in values for each in _select(resolver, value, name, depth))
    return tuple(each for each in found if isinstance(each, Named)) or found


def _select(resolver: Resolving, value: Value, name: str, depth: int) -> Values:
    if depth > _MOST_DEREFERENCES:
        return UNKNOWN
    match value:
        case Named(declaration) if declaration.kind == table.VARIABLE:  # a variant has fields
            fields = declaration.source.declared(f"{declaration.path}.{name}")
            return tuple(map(Named, fields)) or _selected(resolver, resolver.settled((value,)), name, depth)
        case Named(declaration) if declaration.kind != table.FUNCTION:
            instances = resolver.stepped(declaration.source, (value,), terms.INSTANCE)
            return _selected(resolver, instances, name, depth + 1)
        case Parameter(declaration):
            bounds = resolver.evaluate(declaration.source, declaration.term)
            found = _selected(resolver, bounds, name, depth + 1)
            return found if own(found) and not isinstance(found[0], Guess) else found + UNKNOWN
        case Instance():
            return _of_instance(resolver, value, name, depth)
        case Foreign():
            return _of_foreign(resolver, value, name, depth)
    return resolver.member((value,), name, _RULES)


def _of_instance(resolver: Resolving, instance: Instance, name: str, depth: int) -> Values:
    plain, _, form = name.partition("/")
    traits = [each.type for each in resolver.ancestors(instance.type) if isinstance(each, Instance)]
    for type_ in (instance.type, *traits):
        declared = [each for each in resolver.declared_in(type_, plain) if each.kind != table.PARAMETER]
        found = [each for each in declared if (each.kind == table.FUNCTION) == (form == "*")]
        inherent = [each for each in found if table.IMPLEMENTS not in each.signature]
        if found:
            return tuple(Named(each, instance) for each in inherent or found)
    if plain in ("clone", "default", "to_owned"):
        return returning((instance,))
    if target := resolver.declared_in(instance.type, "Target"):
        pointee = resolver.substituted(resolver.evaluate(target[0].source, target[0].term), instance)
        return _selected(resolver, pointee, name, depth + 1) + _loose(resolver, instance, plain)
    if instance.type.kind == table.INTERFACE or form != "*":
        # It may be a variant that is imported, or a function that is imported from its type.
        functions = () if form else resolver.declared_in(instance.type, plain)
        return tuple(Named(each, instance) for each in functions) or UNKNOWN
    return (Vague.FOREIGN_MEMBER, *_loose(resolver, instance, plain))


def _of_foreign(resolver: Resolving, value: Foreign, name: str, depth: int) -> Values:
    plain, _, form = name.partition("/")
    if plain.isdecimal():
        return (
            value.arguments[int(plain)]
            if value.name == terms.TUPLE and int(plain) < len(value.arguments)
            else UNKNOWN
        )
    if not value.is_instance and (form != "*" or value.name[:1].islower()):
        return (Foreign(plain),)
    if value.arguments and plain in _RULES.library:
        return returning(_RULES.library[plain](value))
    guesses = _loose(resolver, value, plain) if form == "*" else ()
    if form == "*" and plain not in _COMMON and (sure := _implemented(resolver, value.name, plain)):
        return sure
    if value.arguments and value.name not in _CONTAINERS:
        pointee = _selected(resolver, value.arguments[-1], name, depth + 1)
        guesses += tuple(Guess(each) if isinstance(each, Named) else each for each in pointee)
    if plain in _MAKERS and value.name in _CONTAINERS | {"String"}:
        return returning(container(*value.arguments, name=value.name)) + guesses
    return (Vague.FOREIGN_MEMBER, *guesses)


@remembered(())
def _implemented(resolver: Resolving, type_: str, name: str) -> Values:
    """The methods that a library's type has from the project's traits."""
    found: list[Value] = []
    for impl in (each for each in resolver.extensions(type_) if not resolver.extended(each)):
        for trait in (each.type for each in resolver.ancestors(impl) if isinstance(each, Instance)):
            if provided := resolver.declared_in(trait, name):
                found += [
                    Named(each, Instance(trait, Mode.EXACT))
                    for each in impl.source.declared(f"{impl.path}.{name}") or provided
                ]
    return distinct(found)


@remembered(())
def _loose(resolver: Resolving, receiver: Instance | Foreign, name: str) -> Values:
    """The methods that a type may have through an impl for any type, for an alias, or in a macro."""
    found: list[Value] = []
    for each in resolver.members_named(name, "rust"):
        is_loose = any(
            owner.kind != table.CLASS or (isinstance(receiver, Instance) and owner is receiver.type)
            for owner in resolver.owners(each)
        )
        is_trait = isinstance(receiver, Foreign) and each.signature.endswith(table.IMPLEMENTS + receiver.name)
        if each.kind == table.FUNCTION and (is_loose or is_trait):
            found.append(Guess(Named(each)))
    return tuple(found)
