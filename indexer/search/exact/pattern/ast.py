"""The shape of a pattern, as far as planning and RE2 need it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Text:
    """One or more literal characters."""

    text: str
    ignore_case: bool


@dataclass(frozen=True, slots=True)
class CharSet:
    """One character out of several. The `regex` module says which, given `source`."""

    source: str


@dataclass(frozen=True, slots=True)
class Anchor:
    kind: str  # one of ^ $ \A \z \b \B
    word: str = ""  # for the last two, the source of the set of word characters


@dataclass(frozen=True, slots=True)
class Sequence:
    items: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    item: "Node"
    least: int
    most: int | None
    lazy: bool = False


@dataclass(frozen=True, slots=True)
class Loose:
    """Stands for a construct that RE2 lacks: `item` matches all that it does, and perhaps more."""

    item: "Node"


@dataclass(frozen=True, slots=True)
class Capture:
    item: "Node"


Node = Text | CharSet | Anchor | Sequence | Choice | Repeat | Loose | Capture

NOTHING = Sequence(())
BOUNDARY = Anchor(r"\b", r"(?:\w)")
ANY_CHAR = CharSet("(?s:.)")
ANY_TEXT = Repeat(ANY_CHAR, 0, None)
