"""What a term can evaluate to. An expression has a tuple of these: it is any one of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from indexer.analysis.code.facts.terms import FUNCTION_TYPE
from indexer.search.references.sources import Declaration, Source


class Mode(Enum):
    DECLARED = auto()  # it may be of a subtype
    SELF = auto()  # the same, and as a method's result it is the receiver
    EXACT = auto()
    SUPER = auto()  # exact, with its own class's members hidden


@dataclass(slots=True, unsafe_hash=True)
class Instance:
    type: Declaration
    mode: Mode = Mode.DECLARED
    arguments: "tuple[Values, ...]" = ()


@dataclass(slots=True, unsafe_hash=True)
class Named:
    """A declaration as it is named, before a variable gives way to its value."""

    declaration: Declaration
    receiver: Instance | None = None


@dataclass(slots=True, unsafe_hash=True)
class Guess:
    """A declaration that a name may mean. Nothing follows from it."""

    named: Named


@dataclass(slots=True, unsafe_hash=True)
class Parameter:
    """An instance of a type parameter."""

    declaration: Declaration


@dataclass(slots=True, unsafe_hash=True)
class Module:
    """Or a package or namespace. What its fields mean is up to its language's rules."""

    language: str
    name: str
    source: Source | None = None


@dataclass(slots=True, unsafe_hash=True)
class Foreign:
    """Declared outside the project."""

    name: str = ""
    is_instance: bool = False
    arguments: "tuple[Values, ...]" = ()


class Vague(Enum):
    UNKNOWN = auto()
    MODULE = auto()  # one that may be the project's
    EXPORT = auto()  # something of such a module, or that a module does not visibly have
    FOREIGN_RESULT = auto()  # what foreign code gives, which is seldom the project's
    FOREIGN_MEMBER = auto()  # declared outside the project, with a value that is not known
    LOCAL = auto()  # a local variable
    KEYWORD = auto()  # an argument that no known parameter takes, so that it may set any field


Value = Instance | Named | Guess | Parameter | Module | Foreign | Vague
Values = tuple[Value, ...]

UNKNOWN: Values = (Vague.UNKNOWN,)
FOREIGN_RESULT: Values = (Vague.FOREIGN_RESULT,)
FROM_OUTSIDE = (Vague.FOREIGN_RESULT, Vague.FOREIGN_MEMBER)

_MOST_VALUES = 32  # that one expression may be


def distinct(values: Iterable[Value]) -> Values:
    found = tuple(values)
    if len(found) > 1:
        found = tuple(dict.fromkeys(found))
    return found if len(found) <= _MOST_VALUES else found[:_MOST_VALUES] + UNKNOWN


def for_each(step: Callable[..., Values], values: Values, *arguments: Any) -> Values:
    if len(values) == 1:
        return step(values[0], *arguments)
    return distinct([each for value in values for each in step(value, *arguments)])


def container(*arguments: Values, name: str = "") -> Values:
    return (Foreign(name, True, arguments),)


def returning(result: Values) -> Values:
    return container(result, name=FUNCTION_TYPE)
