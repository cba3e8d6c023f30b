"""The options that commands share: the settings, and the form of the output."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from server.options import OPTIONS, Setting

F = TypeVar("F", bound=Callable[..., Any])

OWN_PROCESS = object()  # the context's `obj` when the process ends with the command

_SETTINGS = {option.name for option in OPTIONS}
_PATH_KINDS = {"DIR": "dir", "FILE": "file", "FILE|none": "file"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the tool's envelope.")
colour_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    metavar="WHEN",
    help="auto (on a terminal, unless NO_COLOR is set), always or never.",
)
glob_option = click.option(
    "-g", "--glob", "globs", metavar="GLOB", multiple=True, help="Only these files; !GLOB leaves files out."
)


class Command(click.Command):
    """Its help lists its own options apart from the settings, which are the same everywhere."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, is_setting in (("Options", False), ("Settings", True)):
            own = [param for param in self.get_params(ctx) if (param.name in _SETTINGS) == is_setting]
            options = [param for param in own if isinstance(param, click.Option)]
            if rows := [row for option in options if (row := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def with_settings(command: F) -> F:
    """The command gets them as keyword arguments, ready for `load_settings`."""
    for option in reversed(OPTIONS):
        command = click.option(
            option.flag,
            metavar=option.value or None,
            is_flag=not option.value,
            multiple=option.repeatable,
            help=f"{option.help}. Default: {option.default}.",
            shell_complete=_completer(option),
        )(command)
    return command


def as_text(word: str) -> str:
    """An argument's type. Under an ASCII locale Python leaves its bytes undecoded, and they mean UTF-8."""
    return word.encode(errors="surrogateescape").decode(errors="surrogateescape")


def complete_path(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def _completer(option: Setting) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        if kind := _PATH_KINDS.get(option.value):
            return [CompletionItem(typed, type=kind)]
        words = option.value.split("|") if option.value.islower() else []
        return [CompletionItem(word) for word in words if word.startswith(typed)]

    return complete
