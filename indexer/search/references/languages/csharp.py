"""The namespaces and `using` directives of C#. A project is the folder of a `.csproj` file."""

import re

from indexer.analysis.code.facts import table, terms
from indexer.search.references.languages.implicit.overloads import has, is_extension, path_of
from indexer.search.references.languages.implicit.scopes import Implicit
from indexer.search.references.memory import remembered
from indexer.search.references.rules import Resolving, has_namespace, library, shared_folders
from indexer.search.references.sources import Declaration, Source, Sources
from indexer.search.references.values import (
    UNKNOWN,
    Foreign,
    Instance,
    Module,
    Named,
    Value,
    Values,
    distinct,
)

_FAMILY = ("csharp",)
_ALONE = "alone"  # marks a namespace that is seen without the file's directives
_USING = re.compile(rb'<Using\s+Include="([\w.]+)"(?![^>]*Alias)')
_IMPLICIT = ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading.Tasks"]
_TASKS = ("Task", "ValueTask")


class CSharp(Implicit):
    has_extensions = True
    indexer = f".{terms.INDEXER}/* ()"
    iterator = ".GetEnumerator/0 () [0"
    iterables = frozenset({"IEnumerable"})
    collections = terms.words(
        "Array Dictionary HashSet ICollection IDictionary IList IReadOnlyCollection IReadOnlyList List"
    )
    library = library(
        element="Current Dequeue ElementAt Find First FirstOrDefault GetOrAdd GetResult GetValueOrDefault "
        "Invoke Last LastOrDefault MaxBy MinBy Peek Pop Result Single SingleOrDefault Value",
        same="AsEnumerable AsReadOnly Concat ConfigureAwait Distinct Except FindAll GetAwaiter GetEnumerator "
        "OrderBy OrderByDescending Reverse Skip Take ThenBy ToArray ToHashSet ToList Union Where",
        key="Key",
        keys="Keys",
        values="Values",
    )

    def module(self, resolver: Resolving, folder: str, root: str, spelled: str) -> Values:
        return (Module("csharp", spelled),)

    def member(self, resolver: Resolving, module: Module, name: str) -> Values:
        plain, inner = name.partition("/")[0], f"{module.name}.{name.partition('/')[0]}".lstrip(".")
        if found := self.chosen(resolver, _in_namespace(resolver, module.name, path_of(name)), name):
            return found
        return (Module("csharp", inner) if has_namespace(resolver, _FAMILY, inner) else Foreign(plain),)

    def forms(self, name: str) -> list[str]:
        """A method's name may stand for a delegate."""
        return super().forms(name) if "/" in name else [name, f"{name}/*"]

    def is_type_name(self, name: str) -> bool:
        return not name[-1].isdecimal() or "/<" in name

    def members(self, resolver: Resolving, instance: Instance, name: str, is_static: bool) -> Values:
        """An extension is also a static method, whose first argument is the receiver."""
        found, (plain, _, form) = super().members(resolver, instance, name, is_static), name.partition("/")
        if form.startswith("<"):
            return _joined(found)
        extensions = filter(is_extension, resolver.declared_in(instance.type, plain))
        fewer = str(int(form) - 1) if form.isdecimal() else form
        return found + self.chosen(resolver, extensions if form != "0" else (), f"{plain}/{fewer}")

    def implicitly(self, resolver: Resolving, source: Source, receiver: Value, name: str) -> Values:
        return self.members(resolver, receiver, name, False) if isinstance(receiver, Instance) else ()

    def outermost(self, resolver: Resolving, source: Source, scopes: Values, name: str) -> Values:
        inner = next((each for each in scopes if isinstance(each, Module)), Module("csharp", ""))
        return _outermost(resolver, self, source, inner, name)

    def is_in_scope(self, resolver: Resolving, source: Source, extension: Declaration) -> bool:
        if not self.may_be_in_scope(resolver, source, extension):
            return False
        owners = resolver.owners(extension)
        namespace = owners[0].path.rpartition(":")[0].replace("/", ".") if owners else ""
        if not namespace or any(f"{each}.".startswith(f"{namespace}.") for each in source.namespaces):
            return True
        return any(
            each == Module("csharp", namespace) or (isinstance(each, Named) and each.declaration in owners)
            for each in _used(resolver, source)
        )

    def step(self, resolver: Resolving, source: Source, values: Values, step: str) -> Values | None:
        if step == f"~{_ALONE}":
            return tuple(Module(_ALONE, each.name) for each in values if isinstance(each, Module))
        if step == "~await":
            return distinct(each for value in resolver.settled(values) for each in _awaited(value))
        if step[0] == terms.PARAMETER:  # an expression tree takes the lambda that its argument does
            is_tree = all(
                isinstance(each, Foreign) and each.name == "Expression" and each.arguments for each in values
            )
            return resolver.stepped(source, values, f"[0 {step}") if values and is_tree else None
        if step.startswith(terms.CALL) and any(
            isinstance(each, Foreign) and each.name == "Func" for each in resolver.settled(values)
        ):
            return resolver.stepped(source, values, "[]")
        found = super().step(resolver, source, values, step)
        return _nearest(source, found) if found and len(found) > 1 else found


def _awaited(value: Value) -> Values:
    is_task = isinstance(value, Foreign) and value.name in _TASKS
    return value.arguments[0] if isinstance(value, Foreign) and is_task and value.arguments else UNKNOWN


@remembered(())
def _in_namespace(resolver: Resolving, namespace: str, name: str) -> tuple[Declaration, ...]:
    """Of the parts of a partial type, the first in each project."""
    sources = resolver.sources.filed(table.namespace_key(namespace, name), name.partition("<")[0])
    path = f"{namespace.replace('.', '/')}:{name}".lstrip(":")
    first: dict[object, Declaration] = {}
    for each in (each for source in sources if source.language in _FAMILY for each in source.declared(path)):
        first.setdefault(
            _project(resolver.sources, each.source) if has(each, table.PARTIAL) else each.source, each
        )
    return tuple(first.values())


def _joined(types: Values) -> Values:
    """Nested types of one name are the parts of a partial one."""
    return types[:1]


def _nearest(source: Source, values: Values) -> Values:
    """Several projects may each have a type of one full name."""
    types = [each.declaration for each in values if isinstance(each, Named) and each.declaration.is_type]
    if len(types) < len(values):
        return values
    shared = [shared_folders(source.folder, each.source.folder) for each in types]
    return tuple(each for each, length in zip(values, shared, strict=True) if length == max(shared))


@remembered(())
def _outermost(resolver: Resolving, rules: CSharp, source: Source, inner: Module, name: str) -> Values:
    parts, plain = inner.name.split(".") if inner.name else [], name.partition("/")[0]
    is_alone = inner.language == _ALONE
    for holder, space in [] if is_alone else [(source, ""), *_globals(resolver, source)]:
        if aliases := holder.declared(f"{space}=:{plain}"):
            return rules.chosen(resolver, aliases, name) if rules.is_type_name(name) else ()
    for length in range(len(parts), -1, -1) if rules.is_type_name(name) and "*" not in name else ():
        found = resolver.member((Module("csharp", ".".join(parts[:length])),), name, rules)
        if not isinstance(found[0], Foreign):
            return found
    used = () if is_alone else _used(resolver, source)
    found = rules.step(resolver, source, used, f".{name}") or ()
    return tuple(each for each in found if isinstance(each, Named))


@remembered(())
def _used(resolver: Resolving, source: Source) -> Values:
    """The project's namespaces and types that a file's directives, and the global ones, open."""
    values = [
        each
        for holder, space in [(source, ""), *_globals(resolver, source)]
        for term in holder.listed(table.WILDCARDS + space)
        for each in resolver.evaluate(holder, term)
    ]
    settings = resolver.sources.kept(_settings, lambda: _settings(resolver.sources))
    for path, namespaces in settings.items():
        if f"/{source.folder}/".startswith(f"/{path}".rpartition("/")[0] + "/"):
            values += [Module("csharp", each) for each in namespaces]
    return tuple(dict.fromkeys(each for each in values if isinstance(each, Module | Named)))


def _globals(resolver: Resolving, source: Source) -> list[tuple[Source, str]]:
    """The files with global directives in a file's project, or in none: projects share those."""
    sources = resolver.sources
    holders = sources.kept(_globals, lambda: sources.filed(table.namespace_key("!", "using"), terms.GLOBAL))
    projects = (None, _project(sources, source))
    return [
        (each, terms.GLOBAL)
        for each in holders
        if each.language in _FAMILY and _project(sources, each) in projects
    ]


def _project(sources: Sources, source: Source) -> str | None:
    def folders() -> set[str]:
        settings = sources.kept(_settings, lambda: _settings(sources))
        return {path.rpartition("/")[0] for path in settings if path.endswith(".csproj")}

    known, folder = sources.kept(_project, folders), source.folder
    while folder and folder not in known:
        folder = folder.rpartition("/")[0]
    return folder if folder in known else None


def _settings(sources: Sources) -> dict[str, list[str]]:
    """The project files, each with the namespaces that it opens in all source files below it."""
    paths = sorted(
        view.origin.prefix + path
        for view in sources.snapshot.views
        for number, path in enumerate(view.files.paths)
        if path.endswith((".csproj", "Directory.Build.props")) and view.visible[number]
    )
    files = ((path, sources.snapshot.file(path)) for path in paths)
    return {path: _opened(file.text()) for path, file in files if file}


def _opened(project: bytes) -> list[str]:
    return [each.decode() for each in _USING.findall(project)] + _IMPLICIT * (b"<ImplicitUsings>" in project)
