"""What the walkers of all languages share: scopes, and the recording of uses and declarations.

A language's walker has a method `on_TYPE` for each type of node that it understands. That visits the
node's children and returns the node's term. Other nodes are only descended into. A name that is never
recorded is still found by its text, as a possible usage.

The text is read as Latin-1, so that a string's offsets are the tree's. Packing turns it back.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import (
    ASSUMED,
    FUNCTION_TYPE,
    INSTANTIATED,
    NOTHING,
    RETURNED,
    SOME_MODULE,
    UNKNOWN,
)
from indexer.analysis.model import Outline
from indexer.text.terms import Memo

_LONGEST_TERM = 200  # every step repeats its receiver, so a longer one goes into a list
_MOST_ALTERNATIVES = 12
_OF_UNKNOWN = tuple(f"{UNKNOWN} {step}" for step in ".([*>")
_TELLING = re.compile(r"(?:\S++ )*?[.:#][A-Z]++[a-z]\w*+(?: \+| \(\))?$|#@\d+ \+$|!Class <").match
_is_telling = Memo[str, bool](lambda term: bool(_TELLING(term))).__getitem__
_CLASS_TYPES = ("Class", "Type", "type")
_TYPE_PARAMETER = re.compile(
    r"(?:: ?)?(?:(Class|Promise|Readonly|[Tt]ype)[<\[])?(_?[A-Z]\d?|_?T[A-Z]\w+|\w+[a-z_]T)[]>]?"
)
_NAME = re.compile(r"[\w$\x80-\xff]+")
_SEPARATORS = dict.fromkeys(map(ord, " \t\n\r" + table.OWN_NAME), "\x1f")

Binding = tuple[str, list[int]]
"""The term of a name's value, and where to record its uses."""


class Scope:
    __slots__ = ("names", "owner", "parent", "prefix", "returns")

    def __init__(self, parent: "Scope | None", prefix: str | None, owner: str, returns: list[str]) -> None:
        self.names: dict[str, Binding] = {}
        self.parent = parent
        self.prefix = prefix  # of the paths of what is declared here; None inside a function
        self.owner = owner  # the path of the class around it
        self.returns = returns  # the terms that the function around it returns


class Facts(NamedTuple):
    language: str
    namespaces: list[str]
    declarations: list[Declared]
    uses: dict[str, list[int]]  # offsets by term
    spellings: dict[str, set[str]]  # further names to file a term's uses under
    aliases: set[tuple[str, str]]
    lists: dict[tuple[str, ...], int]
    wildcards: dict[str, list[str]]


class Walker:
    language: ClassVar[str]
    skipped: ClassVar[str] = "comment"  # types of nodes that hold no names
    scopes: ClassVar[str] = ""  # types that only open a scope
    transparent: ClassVar[str] = ""  # types that have the term of their last child
    built_in: ClassVar[str] = ""  # literals and primitive types
    _handlers: ClassVar[dict[str, Callable[[Any, Node], str]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = dict.fromkeys(cls.skipped.split(), lambda *_: UNKNOWN)
        cls._handlers |= dict.fromkeys(cls.built_in.split(), lambda *_: "!")
        cls._handlers |= dict.fromkeys(cls.scopes.split(), cls.scoped)
        cls._handlers |= dict.fromkeys(cls.transparent.split(), cls.last)
        cls._handlers |= {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}

    def __init__(self, path: str, text: bytes) -> None:
        self.path, self.text = path.encode(errors="replace").decode("latin-1"), text.decode("latin-1")
        self.facts = Facts(self.language, [], [], defaultdict(list), defaultdict(set), set(), {}, {})
        self.uses = self.facts.uses
        self.scope = self.top = Scope(None, "", "", [])
        self.defined: set[int] = set()  # the offsets of the names in the outline
        self._postponed: deque[tuple[Scope, Callable[[], object]]] = deque()

    def walk(self, root: Node, outline: Outline) -> Facts:
        """A statement that is nested too deeply loses its facts, and the others keep theirs."""
        self.defined = {each.name_offset for each in outline.definitions}
        for child in root.named_children:
            with suppress(RecursionError):
                self.visit(child)
            self.scope = self.top
        self.end_top_level()
        while self._postponed:
            self.scope, job = self._postponed.popleft()
            with suppress(RecursionError):
                job()
        self.scope = self.top
        for offset in sorted(set(outline.calls).difference(*self.uses.values())):
            self._stray_call(offset)
        for offsets in self.uses.values():
            if not self.defined.isdisjoint(offsets):  # a definition's own name is no use of it
                offsets[:] = [each for each in offsets if each not in self.defined]
        return self.facts

    def _stray_call(self, offset: int) -> None:
        """One that the walk has not met: in a component's markup, or where the syntax is broken."""
        if name := _NAME.match(self.text, offset):
            binding = None if self.text[offset - 1] == "." else self.lookup(name[0])
            (binding[1] if binding else self.uses[f"{SOME_MODULE} .{name[0]}"]).append(offset)

    def end_top_level(self) -> None:
        """Called before the postponed jobs."""

    def postpone(self, job: Callable[[], object]) -> None:
        """For a function's body, which sees the names that the scopes around it bind later."""
        self._postponed.append((self.scope, job))

    # Walking

    def visit(self, node: Node | None) -> str:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.type)
        return handler(self, node) if handler else self.descend(node)

    def field(self, node: Node, name: str) -> str:
        child = node.child_by_field_name(name)
        return UNKNOWN if child is None else self._handlers.get(child.type, Walker.descend)(self, child)

    def descend(self, node: Node) -> str:
        handlers = self._handlers
        for child in node.named_children:
            if handler := handlers.get(child.type):
                handler(self, child)
            elif child.named_child_count:
                self.descend(child)
        return UNKNOWN

    def each(self, node: Node | None) -> list[str]:
        return [self.visit(child) for child in children(node)]

    def last(self, node: Node) -> str:
        terms = self.each(node)
        return terms[-1] if terms else UNKNOWN

    def name(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def plain(self, text: str) -> str:
        """Any text as a part of a term."""
        return text if text.isidentifier() else text.translate(_SEPARATORS)

    # Scopes

    def enter(self) -> None:
        scope = self.scope
        self.scope = Scope(scope, None, scope.owner, scope.returns)

    def enter_function(self) -> list[str]:
        """Gives the list that `return` statements add to."""
        self.scope = Scope(self.scope, None, self.scope.owner, [])
        return self.scope.returns

    def enter_type(self, declared: Declared) -> None:
        if declared.kind != table.EXTENSION and self.scope.owner:
            declared.term = f"#{self.scope.owner}"
        self.scope = Scope(self.scope, f"{declared.path}.", declared.path, [])

    def leave(self) -> None:
        self.scope = self.scope.parent or self.top

    def scoped(self, node: Node) -> str:
        self.enter()
        self.descend(node)
        self.leave()
        return UNKNOWN

    def lookup(self, name: str) -> Binding | None:
        scope: Scope | None = self.scope
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return None

    def bind(self, node: Node | None, term: str) -> None:
        """A local variable or a parameter."""
        if node and node.start_byte in self.defined:  # the outline lists it, since it holds a function
            path = self.add(f"{self.name(node)}@{node.start_byte}", table.VARIABLE, node, term).path
            self.scope.names[self.name(node)] = f"#{path}", self.uses[f"#{path}"]
        elif node:
            name = self.name(node)
            self.scope.names[name] = self.short(term), (places := self.uses[f"={name}"])
            places.append(node.start_byte)

    def narrow(self, node: Node, term: str) -> None:
        """A test has shown that a variable, if the node is one, has a type."""
        if node.type == "identifier" and (binding := self.lookup(name := self.name(node))):
            self.scope.names[name] = term, binding[1]

    # Uses

    def read(self, node: Node) -> str:
        """A name that stands alone."""
        name = self.text[(start := node.start_byte) : node.end_byte]
        if binding := self.scope.names.get(name) or self.lookup(name):
            binding[1].append(start)
            return binding[0]
        return self.use(self.free(name), node) if name else UNKNOWN

    def dotted(self, name: str) -> str:
        """The term of a name in a string or a comment, which is no use of it."""
        first, *rest = name.split(".")
        return " .".join([binding[0] if (binding := self.lookup(first)) else self.free(first), *rest])

    def free(self, name: str) -> str:
        return f":{name}"

    def use(self, term: str, node: Node) -> str:
        self.uses[term].append(node.start_byte)
        return term

    def member(self, receiver: str, node: Node | None, arity: str = "") -> str:
        if node is None or (start := node.start_byte) == (end := node.end_byte):
            return UNKNOWN
        if receiver.startswith(_OF_UNKNOWN) or len(receiver) > _LONGEST_TERM:
            receiver = self.short(receiver)
        name = self.text[start:end]
        term = f"{receiver} .{self.plain(name) if name[0] == '`' else name}{arity}"
        self.uses[term].append(start)
        return term

    # Terms

    def listed(self, terms: Iterable[str]) -> int:
        lists = self.facts.lists
        return lists.setdefault(tuple(terms), len(lists))

    def short(self, term: str) -> str:
        if term.startswith(_OF_UNKNOWN):
            return UNKNOWN
        return f"|{self.listed([term])}" if len(term) > _LONGEST_TERM else term

    def either(self, terms: Iterable[str]) -> str:
        distinct = [term for term in dict.fromkeys(terms) if term != NOTHING]
        if len(distinct) > _MOST_ALTERNATIVES:
            distinct[_MOST_ALTERNATIVES:] = [UNKNOWN]
        return f"|{self.listed(distinct)}" if len(distinct) > 1 else distinct[0] if distinct else NOTHING

    def generic(self, instance: str, arguments: list[str]) -> str:
        return f"{instance} <{self.listed(arguments)}" if arguments else instance

    def container(self, *elements: str) -> str:
        return self.generic("!", list(elements))

    def called(self, callee: str, arguments: list[str]) -> str:
        """Only classes and new objects are kept: they are what factories and wrappers are given."""
        if not (arguments and any(map(_is_telling, arguments))):
            return f"{callee} ()"
        return f"{callee} ({self.listed(each if _is_telling(each) else UNKNOWN for each in arguments)}"

    def passing(self, declared: Declared, returned: Node | None, types: list[Node | None]) -> None:
        """Notes the parameter whose type parameter a function returns, given the types as written."""
        if returned and (found := _TYPE_PARAMETER.fullmatch(self.name(returned))):
            for position, written in enumerate(types):
                if (own := written and _TYPE_PARAMETER.fullmatch(self.name(written))) and own[2] == found[2]:
                    declared.parameters += [UNKNOWN] * (len(types) - len(declared.parameters))
                    declared.parameters[position] = INSTANTIATED if own[1] in _CLASS_TYPES else RETURNED
                    return

    def returning(self, result: str, *parameters: str) -> str:
        """The term of a function that is not declared."""
        return (
            UNKNOWN
            if {result, *parameters} == {UNKNOWN}
            else self.generic(f"!{FUNCTION_TYPE}", [result, *parameters])
        )

    def assuming(self, callee: str, result: str) -> str:
        """A call, with what it gives if it is of the standard library's function of that name."""
        return f"{callee} {ASSUMED}{self.listed([result])}"

    # Declarations

    def add(self, path: str, kind: str, node: Node, term: str = UNKNOWN) -> Declared:
        self.facts.declarations.append(declared := Declared(path, kind, node.start_byte, term))
        return declared

    def declare(self, node: Node, kind: str, term: str = UNKNOWN, *, bind: bool = True) -> Declared:
        """Under the node's name, in the current scope."""
        name, prefix = self.plain(self.name(node)), self.scope.prefix
        declared = self.add(
            f"{name}@{node.start_byte}" if prefix is None else prefix + name, kind, node, term
        )
        if bind:
            self.scope.names[name] = f"#{declared.path}", self.uses[f"#{declared.path}"]
        return declared

    def anonymous(self, node: Node, kind: str = table.CLASS) -> Declared:
        return self.add(f"@{node.start_byte}", kind, node)

    def extend(self, name: str, node: Node, term: str) -> Declared:
        """Opens a type that is declared elsewhere, to add members or bases. The term names that type."""
        return self.add(f"+{self.plain(name)}", table.EXTENSION, node, term)

    def hide(self, node: Node | None) -> None:
        """A type parameter, until it is declared. A result of its type is whatever the caller chooses."""
        if node:
            self.scope.names[self.name(node)] = UNKNOWN, self.uses[f"={self.name(node)}"]

    def type_parameter(self, node: Node, position: int, bound: str) -> None:
        """Those of a type are replaced by its instances' arguments. Those of a function are their bounds."""
        if self.scope.prefix:
            self.declare(node, table.PARAMETER, bound).signature = str(position)
        else:
            self.bind(node, bound)

    def bring(self, node: Node, term: str, original: str) -> None:
        """An import binds the node's name to what the term names, which elsewhere is called `original`."""
        name = self.name(node)
        self.scope.names[name] = term, self.uses[term]
        if self.scope.prefix is not None:
            self.add(self.scope.prefix + name, table.IMPORT, node, term)
        if original != name:
            self.facts.spellings[term].update((name, original))

    def bring_all(self, term: str, key: str = "") -> None:
        self.facts.wildcards.setdefault(key, []).append(term)

    def alias(self, original: str, name: str) -> None:
        if original and original != name:
            self.facts.aliases.add((original, name))


def children(node: Node | None) -> list[Node]:
    """The named ones, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child_of(node: Node, *types: str) -> Node | None:
    return next((child for child in node.named_children if child.type in types), None)


def arity(fewest: int, most: int | None) -> str:
    return f"{fewest}-{'' if most is None else most}"
