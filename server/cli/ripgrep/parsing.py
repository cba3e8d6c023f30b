"""From the words of a command line to `Choices`. Click forgets the order of options, which decides here."""

import getopt
import re
from collections.abc import Iterator
from typing import Any

import click
from click.shell_completion import CompletionItem

from server.cli.options import Command, as_text, complete_path
from server.cli.ripgrep.flags import FLAGS, REFUSED, Choices, Flag

_DEFAULTS = Choices()
_COLOURS = {"auto": "auto", "always": "always", "ansi": "always", "never": "never"}
_SEPARATORS = ("gap", "match_mark", "context_mark", "slash")
_ESCAPES = {r"\t": "\t", r"\n": "\n", r"\r": "\r", r"\0": "\0", r"\x00": "\0"}
_REMEDIES = {name: remedy for names, remedy in REFUSED.items() for name in names.split()}
_MOST_DIGITS = 18


def names_of(flag: Flag) -> list[str]:
    return [word for word in flag.spelling.split() if word.startswith("-")]


def _placeholder(flag: Flag) -> str:
    last = flag.spelling.split()[-1]
    return "" if last.startswith("-") else last


def _by_name() -> Iterator[tuple[str, Flag]]:
    for flag in FLAGS:
        yield from ((name, flag) for name in names_of(flag))
        for name in flag.undone_by.split():
            yield name, Flag(name, flag.field, getattr(_DEFAULTS, flag.field))


_FLAGS = dict(_by_name())


class RipgrepCommand(Command):
    """Its callback gets ripgrep's flags and the arguments as `choices`; click reads the other options."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        valued = {name: bool(_placeholder(flag)) for name, flag in _FLAGS.items()}
        valued |= dict.fromkeys([*_REMEDIES, "-h", "--help"], False)
        for option in self.params:
            valued |= dict.fromkeys(option.opts, not getattr(option, "is_flag", False))
        self._short = "".join(name[1] + ":" * takes for name, takes in valued.items() if name[1] != "-")
        self._long = [name[2:] + "=" * takes for name, takes in valued.items() if name[1] == "-"]
        self._valued = valued

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return []
        choices, others = Choices(), []
        try:
            given, words = self._split(args)
            for name, value in given:
                if name in _FLAGS:
                    _apply(choices, name, value)
                else:
                    _refuse(name, value)
                    others += [name, value] if self._valued[name] else [name]
            super().parse_args(ctx, others)
            _take_arguments(choices, words)
        except click.UsageError as error:
            error.ctx = ctx
            raise
        ctx.params["choices"] = choices
        return []

    def _split(self, args: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
        try:
            return getopt.gnu_getopt(args, self._short, self._long)
        except getopt.GetoptError as error:
            name = "-" * min(2, len(error.opt)) + error.opt
            _refuse(name, "")
            if name in self._valued:
                raise click.UsageError(f"The {error.msg}.") from None
            raise click.UsageError(
                f"No such option: {name}. To search for a pattern that starts with a dash, put -e before it."
            ) from None

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "PATTERN [PATH]..."]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Ripgrep's commoner options"):
            formatter.write_dl(
                [(flag.spelling.replace(" -", ", -"), flag.help) for flag in FLAGS if flag.help]
            )
        super().format_options(ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if not incomplete.startswith("-"):
            return complete_path(ctx, None, incomplete)
        own = [CompletionItem(name) for name in _FLAGS if name.startswith(incomplete)]
        return own + super().shell_complete(ctx, incomplete)


def _refuse(name: str, value: str) -> None:
    # The setting of this name takes a client's config. Ripgrep's flag would swallow the pattern.
    if name == "--follow" and not value.endswith((".json", ".toml")):
        raise click.UsageError(
            "--follow cannot be obeyed: the index follows no links. Name the link's target."
        )
    if name in _REMEDIES:
        raise click.UsageError(f"{name} cannot be obeyed: {_REMEDIES[name]}")


def _apply(choices: Choices, name: str, typed: str) -> None:
    flag = _FLAGS[name]
    if not flag.field:
        return
    # Ripgrep takes -A=3 for -A 3. A pattern may well start with =, and is left as it is.
    typed = typed if name[1] in "-er" else typed.removeprefix("=")
    value = _converted(flag, name, typed) if _placeholder(flag) else flag.value
    if isinstance(earlier := getattr(choices, flag.field), list):
        earlier.append(value)
    else:
        setattr(choices, flag.field, value)
    if name in ("-p", "--pretty"):
        choices.color, choices.with_number = "always", True
    elif flag.field == "passthru":
        choices.before, choices.after, choices.context = None, None, 0
    elif flag.field in ("before", "after", "context"):
        choices.passthru = False


def _converted(flag: Flag, name: str, typed: str) -> object:
    if _placeholder(flag) == "N":
        if not (typed.isascii() and typed.isdecimal()):
            raise click.UsageError(f"{name} needs a whole number, not {typed!r}.")
        return int(typed.lstrip("0")[:_MOST_DIGITS] or 0)
    if flag.field == "types":
        return names_of(flag)[-1], as_text(typed)
    if flag.field == "color":
        return _one_of(_COLOURS, name, typed)
    if flag.field == "order":
        orders = {"none": "index", "path": "path" if name == "--sort" else "reverse"}
        return _one_of(orders, name, typed, "The index keeps no times: pipe -l into `xargs ls -t` for those.")
    if flag.field in _SEPARATORS:
        return re.sub("|".join(map(re.escape, _ESCAPES)), lambda match: _ESCAPES[match[0]], as_text(typed))
    return as_text(typed) if flag.field in ("patterns", "replacement") else typed


def _one_of(meanings: dict[str, str], name: str, typed: str, remedy: str = "") -> str:
    if typed not in meanings:
        raise click.UsageError(f"{name} takes {' or '.join(meanings)}, not {typed!r}. {remedy}".strip())
    return meanings[typed]


def _take_arguments(choices: Choices, words: list[str]) -> None:
    if not (choices.patterns or choices.pattern_files or choices.type_list or choices.report == "names"):
        if not words:
            raise click.UsageError("Missing argument 'PATTERN'.")
        choices.patterns.append(as_text(words.pop(0)))
    if "-" in words or "/dev/stdin" in words:
        raise click.UsageError(
            "Standard input cannot be searched: only the project's files are in the index. Use ripgrep or "
            "grep on a pipe."
        )
    choices.paths = words
