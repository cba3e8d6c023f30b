"""The allow-list: the built-in table of commands, plus the user's additions in the same TOML format."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from indexer.api import KartotekaError
from indexer.api.settings import decode
from server.console import Console, console

_BUILT_IN = Path(__file__).with_name("allowlist.toml")
_OPTION = re.compile(r"(--?\w[\w-]*)(?:=([^\s\[\]]+)|\[=([^\s\[\]]+)\])?")
_KINDS = ("TEXT", "NUMBER", "PATH")
_LONGEST_SECONDS = 24 * 3600


class Option(NamedTuple):
    name: str
    value: str  # one of `_KINDS`, or choices such as `a|b`; empty if it takes none
    required: bool  # an optional value counts only when attached


def _option(text: str) -> Option:
    if not (form := _OPTION.fullmatch(text)):
        raise ValueError(f"{text!r} is not an option. Write --name, --name=KIND or --name[=KIND]")
    value = form[2] or form[3] or ""
    # A misspelt kind would silently become the option's only choice.
    if value not in _KINDS and (value.upper() in _KINDS or (value.isupper() and value.isalpha())):
        raise ValueError(f"{text!r} has an unknown kind. Use {', '.join(_KINDS)} or choices such as a|b")
    return Option(form[1], value, bool(form[2]))


def _checked_option(text: str) -> str:
    _option(text)
    return text


class CommandRule(BaseModel):
    """What may follow one command's words, and how it is run."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    like: str = ""
    options: list[Annotated[str, AfterValidator(_checked_option)]] = []
    arguments: Literal["none", "text", "paths", "tests", "revisions", "objects"] = "none"
    always: list[str] = []
    seconds: float = Field(default=60, gt=0, le=_LONGEST_SECONDS)
    environment: dict[Annotated[str, Field(pattern=r"^\w+$")], str] = {}
    inherit: list[str] = []

    @cached_property
    def named_options(self) -> dict[str, Option]:
        return {option.name: option for option in map(_option, self.options)}

    def extended(self, more: "CommandRule") -> "CommandRule":
        """Lists and tables are joined; other fields are replaced."""
        fields = self.model_dump(exclude_unset=True)
        for name, value in more.model_dump(exclude_unset=True).items():
            if isinstance(value, list):
                value = [*getattr(self, name), *value]
            fields[name] = getattr(self, name) | value if isinstance(value, dict) else value
        return CommandRule(**fields)


Words = tuple[str, ...]
Allowlist = Mapping[Words, CommandRule]


_loaded: WeakKeyDictionary[Console, Callable[[Path | None], Allowlist]] = WeakKeyDictionary()


def load_allowlist(path: Path | None) -> Allowlist:
    """A server reads the file once, so an agent that can write to it gains nothing until a restart."""
    return _loaded.setdefault(console(), cache(_read_allowlist))(path)


def _read_allowlist(path: Path | None) -> Allowlist:
    rules: dict[Words, CommandRule] = {}
    for source in filter(None, (_BUILT_IN, path)):
        for name, table in _tables(source).items():
            words = tuple(name.split())
            rules[words] = rules.get(words, CommandRule()).extended(_rule(source, name, table))
    resolved = {words: _resolved(rules, words, path or _BUILT_IN) for words in rules}
    return {words: rule for words, rule in resolved.items() if not words[0].startswith("_")}


def find_rule(allowlist: Allowlist, line: Sequence[str]) -> Words:
    """The longest listed command that the line begins with."""
    if fitting := [words for words in allowlist if tuple(line[: len(words)]) == words]:
        return max(fitting, key=len)
    related = [words for words in allowlist if words[0] == line[0]]
    allowed = ", ".join(map(" ".join, related or allowlist))
    asked = " ".join(line[: 3 if related else 1])[:100]
    how = " Give the program alone as command, and each further word in args." * (" " in line[0])
    raise KartotekaError(
        "command_not_allowed",
        f"{asked!r} is not an allowed command.{how} Allowed: {allowed}. "
        "The user can add more with --commands.",
    )


def _tables(path: Path) -> dict[str, Any]:
    try:
        text = decode(path.read_bytes())
        if text is None:
            raise _bad(path, "it is not text")
        return tomllib.loads(text.decode())
    except OSError as error:
        raise _bad(path, f"it cannot be read ({error.strerror})") from None
    except tomllib.TOMLDecodeError as error:
        raise _bad(path, f"it is not TOML: {error}") from None


def _rule(path: Path, name: str, table: object) -> CommandRule:
    if not name.strip() or not isinstance(table, dict):
        raise _bad(path, f"{name!r} is not a table that is named for a command")
    try:
        return CommandRule.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            reason = f"there is no such field. The fields are {', '.join(CommandRule.model_fields)}"
        raise _bad(path, f"in [{name}], {fault['loc'][0]}: {reason}") from None


def _resolved(rules: Allowlist, words: Words, path: Path, through: tuple[Words, ...] = ()) -> CommandRule:
    rule = rules[words]
    if not (model := tuple(rule.like.split())):
        return rule
    if model not in rules or model in through:
        raise _bad(path, f"in [{' '.join(words)}], like = {rule.like!r} is unknown or leads in a circle")
    return _resolved(rules, model, path, (*through, words)).extended(rule)


def _bad(path: Path, fault: str) -> KartotekaError:
    return KartotekaError(
        "invalid_argument",
        f"Cannot use the commands file {path}: {fault}. Correct it or --commands. "
        'An entry is a line such as ["make test"], then one such as options = ["-k", "-j=NUMBER"].',
    )
