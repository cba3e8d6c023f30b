"""What Kotlin and C# share: a bare name may be a member of any of the receivers around it.

Its term is `|3 :name`, where list 3 has those receivers, the innermost first. A function's signature
has its arity, then `this:4` if it extends the type in list 4, then the modifiers that decide overriding.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import UNKNOWN
from indexer.analysis.code.facts.walker import Walker

_MOST_RECEIVERS = 24  # the outermost are kept, and those beyond them are one that is unknown


class ImplicitWalker(Walker):
    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.facts.namespaces.append("")
        self.receivers: tuple[str, ...] = ()

    def free(self, name: str) -> str:
        return f"|{self.listed(self.receivers)} :{name}"

    @contextmanager
    def receiving(self, receiver: str | None) -> Iterator[None]:
        outer = self.receivers
        if receiver and len(outer) < _MOST_RECEIVERS:
            self.receivers = (receiver, *outer)
        elif receiver:
            self.receivers = (UNKNOWN, *outer[-_MOST_RECEIVERS:])
        try:
            yield
        finally:
            self.receivers = outer

    def on_ERROR(self, node: Node) -> str:
        """It may hold the members of a class that was not recognized."""
        with self.receiving(UNKNOWN):
            return self.descend(node)

    def named(self, node: Node, form: str) -> str:
        """A bare name with the suffix that says what it must be, unless it is a local one."""
        name = self.name(node)
        return self.read(node) if self.lookup(name) else self.use(self.free(f"{name}/{form}"), node)

    def signature(self, arity: str, extended: str | None, modifiers: set[str]) -> str:
        this = [f"{table.EXTENDS}{self.listed([extended])}"] if extended else []
        return " ".join(
            [arity, *this, *sorted(modifiers & {table.EXPECT, table.OVERRIDE, table.PRIVATE, table.REQUIRED})]
        )

    def modifiers(self, node: Node | None) -> set[str]:
        return {self.name(each) for each in node.named_children if "modifier" in each.type} if node else set()
