"""A symbol as people write it: name, Class.method, ns::name, Class#method, name()."""

import re
from typing import NamedTuple

from indexer.errors import KartotekaError
from indexer.text.decoding import compose

_SEPARATOR = re.compile(r"::|\.|\\|(?<!operator)->|(?<=\w)#")
_DECORATION = re.compile(
    r"^(?:@(?!.*/)|(?:async |def |class |function |func |fn |struct |enum |interface )+)|(?<!operator)\(\)$"
)
# How stack traces spell a name, and what each form means.
_TRACED = [
    (re.compile(pattern), meaning)
    for pattern, meaning in {
        r"^(?:[\w./%-]+\.)?\(\*?(\w+)(?:\[.*\])?\)\.": r"\1.",  # Go: p.(*S).Run
        r"^(?:[\w.-]*\w/)+(?=\w+\.\w)|^[\w.]*\w@[\w.-]+/": "",  # the path of a Go package; a Java module
        r"(?<=[\w}])(?:\.func\d+(?:\.\d+)*|-fm|::h[0-9a-f]{16}|\$default)$|::\{\{closure\}\}": "",
        r"(?<=\w)(?:\[\.\.\.\]|`\d+|\$\d+|\$Companion|\.prototype|\.<locals>)(?=[.$+]|$)": "",
        r"^<&?(?:mut )?([\w:]+)(?:<.*>)? as .*>(?=::)": r"\1",  # Rust: <S as Trait>::run
        r"(?<=\w)(?:::)?<[\w ,<>?*&:']+>(?=\.|::)": "",  # type arguments
        r"(?<=\w)[$+](?=[A-Z]\w*[.$+])": ".",  # a nested class
        r"lambda\$(\w+)\$\d+$|(?<=\.)lambda\$(\w+)$": r"\1\2",
        r"(?<=\w)\[[\d*]*\](?=\.)|(?<=\w)\[\d+\]$": "",  # a key is named without its places in lists
        r"^([A-Z][\w.]*):(?=\w+$)": r"\1.",  # Lua's M:run; a key such as test:unit stays whole
        r"^([\w.]+[?!]?)/\d$": r"\1",  # Elixir's arity
        r"\.(?:<init>|\.ctor)$": "",
    }.items()
]
_FOLDER_MODULES = ("__init__", "index", "mod")
_PATH_SEPARATOR = re.compile(r"[/.]")


class Symbol(NamedTuple):
    owners: tuple[str, ...]
    name: str

    @classmethod
    def parse(cls, text: str) -> "Symbol":
        spelled = _DECORATION.sub("", compose(text).strip())
        for pattern, meaning in () if spelled.isidentifier() else _TRACED:
            spelled = pattern.sub(meaning, spelled)
        components = [part.strip() for part in _SEPARATOR.split(spelled)]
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
        """In a key a slash parts names too, since `kubernetes.io/ingress.class` is read as a Go package's."""
        return f".{qualified}".endswith((f".{self}", f"/{self}") if self.owners else f".{self}")

    def names_in(self, path: str, qualified: str) -> bool:
        """Modules and packages are in the path, not in a definition's name: `models.QuerySet`."""
        around = iter([*_PATH_SEPARATOR.split(path), *qualified.split(".")[:-1]])
        return all(owner in around for owner in self.owners)

    def fit(self, path: str, qualified: str) -> int:
        """3 if the qualifier ends with the file's module, 2 with its folder, 1 if `names_in`, else 0."""
        *folders, name = path.split("/")
        stem, owners = name.partition(".")[0], qualified.split(".")[:-1]
        module = [*folders, *[stem] * (stem not in _FOLDER_MODULES)]
        if name.endswith(".go"):  # a package is a folder, whatever its files are called
            module, folders = folders, module
        for fit, around in ((3, module), (2, folders)):
            if tuple(around + owners)[-len(self.owners) :] == self.owners:
                return fit
        return int(self.names_in(path, qualified))
