"""Checking a command's arguments against its rule. Nothing here starts a process."""

import os
import re
from collections.abc import Iterator, Sequence

from indexer.api import KartotekaError
from server.ops.allowlist import CommandRule, Option, Words
from server.ops.paths import Paths

_UNSAFE = re.compile("[\0\ud800-\udfff]")
_NUMBER = re.compile("[0-9]+")
# Git's own short names for HEAD, such as @~1 and @{upstream}.
_HEAD = re.compile(r"@(?:\Z|[~^{:]|\.\.)")
# A colon in braces belongs to the revision, as in HEAD@{10:30}.
_REVISION = re.compile(r"((?:[^:{}]|\{[^{}]*\})+)(?::(.*))?", re.DOTALL)
_EXCLUSIONS = (":!", ":^", ":(exclude)")


class ArgumentChecker:
    def __init__(self, words: Words, rule: CommandRule, paths: Paths) -> None:
        self._command, self._rule, self._paths = " ".join(words), rule, paths
        self.revisions: list[str] = []  # the checked arguments that git may take for an object's name

    def check(self, given: Sequence[str]) -> list[str]:
        if any(not word or _UNSAFE.search(word) for word in given):
            raise KartotekaError(
                "invalid_argument",
                "An argument is empty, or holds a NUL or half a surrogate pair. Remove it.",
            )
        checked: list[str] = []
        rest = iter(given)
        for word in rest:
            if word == "--":
                checked += [word, *(self._operand(each, after_dashes=True) for each in rest)]
            elif word.startswith("-"):
                checked += self._options(word, rest)
            else:
                checked.append(self._operand(word, after_dashes=False))
        return checked

    def _options(self, word: str, rest: Iterator[str]) -> list[str]:
        known = self._rule.named_options
        if "-NUMBER" in known and _NUMBER.fullmatch(word[1:]):
            return [word]
        name, equals, value = word.partition("=")
        if name in known and len(name) > 2:
            return self._with_value(known[name], name + equals, value if equals else None, rest)
        # One-letter options may be joined; the first that takes a value takes the rest of the word.
        for end, letter in enumerate(word[1:], 2):
            if not (option := known.get(f"-{letter}")):
                break
            if option.value or end == len(word):
                return self._with_value(option, word[:end], word[end:] or None, rest)
        allowed = " ".join(dict.fromkeys(self._rule.options)) or "none"
        raise self._refusal(f"the option {name[:100]!r} is not allowed. Allowed, spelt in full: {allowed}")

    def _with_value(self, option: Option, head: str, attached: str | None, rest: Iterator[str]) -> list[str]:
        if attached is not None:
            return [head + self._value(option, attached)]
        if not option.required:
            return [head]
        value = next(rest, "-")
        # A program might read such a word as an option or as a file of arguments.
        if value.startswith(("-", "@")):
            raise self._refusal(f"{option.name} needs a value. Attach one that starts with - or @ to it")
        return [head, self._value(option, value)]

    def _value(self, option: Option, value: str) -> str:
        if option.value == "PATH":
            return self._paths.checked(value)
        if option.value == "TEXT":
            fits = True
        elif option.value == "NUMBER":
            fits = bool(_NUMBER.fullmatch(value))
        else:
            fits = bool(value) and value in option.value.split("|")
        if not fits:
            raise self._refusal(f"{option.name} takes {option.value or 'no value'}, not {value[:100]!r}")
        return value

    @property
    def _is_git(self) -> bool:
        return self._rule.arguments in ("revisions", "objects")

    def _operand(self, word: str, after_dashes: bool) -> str:
        kind = self._rule.arguments
        if kind == "none":
            raise self._refusal(f"{word[:100]!r} is not allowed, as the command takes no such arguments")
        if word.startswith("@") and not (self._is_git and _HEAD.match(word)):
            raise self._refusal(
                "a file of arguments (@file) is not allowed. For a name with @, write ./@name"
            )
        if kind == "text":
            if word.startswith("-"):
                raise self._refusal("an option is not allowed after --")
            return word
        if kind == "tests":
            return self._test(word)
        if self._is_git and word.startswith(_EXCLUSIONS) and ".." not in word:
            return word
        return (
            self._revision_or_path(word) if self._is_git and not after_dashes else self._paths.checked(word)
        )

    def _test(self, word: str) -> str:
        path, colons, test = word.partition("::")
        checked = self._paths.checked(path)
        # Pytest ends a path at a bracket, so it would open another than the one checked.
        if "[" in checked:
            raise self._refusal("a path cannot hold '['. Name a test as path::name[parameters]")
        return checked + colons + test

    def _revision_or_path(self, word: str) -> str:
        parts = _REVISION.fullmatch(word)
        is_path = os.path.isabs(word) or word.startswith("file:")
        if parts and parts[2] is not None and not is_path:
            return self._object(parts[1], parts[2])
        checked = self._paths.checked(word)
        checked = word if _HEAD.match(word) else checked
        # What git will read is the path as resolved, so that must not name an object either.
        if not (parts := _REVISION.fullmatch(checked)) or parts[2] is not None:
            raise self._unclear(word)
        self.revisions.append(checked)
        return checked

    def _object(self, revision: str, path: str) -> str:
        checked = self._paths.checked(path).removeprefix("./")
        # To git, two dots make a range of two objects, and it prints both.
        if self._rule.arguments != "objects" or ".." in checked:
            raise self._unclear(f"{revision}:{path}")
        self.revisions.append(revision)
        # Without ./ git starts from the repository's top, which may lie above the root.
        return f"{revision}:./{checked}"

    def _unclear(self, word: str) -> KartotekaError:
        return self._refusal(
            f"{word[:100]!r} is not allowed. Give revisions, then --, then paths; "
            "git show also takes REVISION:PATH"
        )

    def _refusal(self, fault: str) -> KartotekaError:
        return KartotekaError("command_not_allowed", f"For {self._command}, {fault}.")
