"""A symbol as people write it: name, Class.method, ns::name, Class#method, name()."""

import re
from typing import NamedTuple

from indexer.errors import KartotekaError
from indexer.text.decoding import compose

_SEPARATOR = re.compile(r"::|\.|\\|(?<!operator)->|(?<=\w)#")
_DECORATION = re.compile(
    r"^(?:@|(?:async |def |class |function |func |fn |struct |enum |interface )+)|(?<!operator)\(\)$"
)
_PATH_SEPARATOR = re.compile(r"[/.]")


class Symbol(NamedTuple):
    owners: tuple[str, ...]
    name: str

    @classmethod
    def parse(cls, text: str) -> "Symbol":
        components = [part.strip() for part in _SEPARATOR.split(_DECORATION.sub("", compose(text).strip()))]
        if not components[-1] or "\n" in text.strip():
            raise KartotekaError(
                "invalid_argument",
                f"{text!r} is not a name. Give one such as save or Model.save; "
                "search_in_files takes a pattern.",
            )
        return cls(tuple(filter(None, components[:-1])), components[-1])

    def __str__(self) -> str:
        return ".".join((*self.owners, self.name))

    @property
    def key(self) -> str:
        """What the index knows its definitions by."""
        return ".".join((*self.owners[-1:], self.name))

    def names(self, qualified: str) -> bool:
        return f".{qualified}".endswith(f".{self}")

    def names_in(self, path: str, qualified: str) -> bool:
        """Modules and packages are in the path, not in a definition's name: `models.QuerySet`."""
        around = iter([*_PATH_SEPARATOR.split(path), *qualified.split(".")[:-1]])
        return all(owner in around for owner in self.owners)
