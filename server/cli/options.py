"""The options that commands share: the settings, and the form of the output."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import click
from click.shell_completion import CompletionItem

from server.options import OPTIONS, Setting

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
package_option = click.option(
    "--package",
    metavar="NAME",
    help="Look in this installed dependency instead; NAME@VERSION picks a version.",
)
url_option = click.option(
    "--url", metavar="URL", help="Ask this team server instead. The token comes from KARTOTEKA_TOKEN."
)
glob_option = click.option(
    "-g", "--glob", "globs", metavar="GLOB", multiple=True, help="Only these files; !GLOB leaves files out."
)


class Command(click.Command):
    """It also takes the settings, as keywords for `load_settings`. Its help lists them apart."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += map(_option_for, OPTIONS)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, is_setting in (("Options", False), ("Settings", True)):
            own = [param for param in self.get_params(ctx) if (param.name in _SETTINGS) == is_setting]
            options = [param for param in own if isinstance(param, click.Option)]
            if rows := [row for option in options if (row := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _option_for(setting: Setting) -> click.Option:
    return click.Option(
        [setting.flag],
        metavar=setting.value or None,
        is_flag=not setting.value,
        multiple=setting.repeatable,
        help=f"{setting.help}. Default: {setting.default}.",
        shell_complete=partial(_complete, setting.value),
    )


def refuse_settings_beside_url(flags: Mapping[str, object], *, but: Collection[str] = ()) -> None:
    """Asking for another role or root, and getting the server's, would be a silent surprise."""
    harmless = {"answers", "env_file", "no_daemon", *but}
    if given := [each.flag for each in OPTIONS if flags.get(each.name) and each.name not in harmless]:
        raise click.UsageError(f"{given[0]} does not go with --url: the server and your token decide that.")


def as_text(word: str) -> str:
    """An argument's type. Under an ASCII locale Python leaves its bytes undecoded, and they mean UTF-8."""
    return word.encode(errors="surrogateescape").decode(errors="surrogateescape")


def _complete(placeholder: str, _context: object, _parameter: object, typed: str) -> list[CompletionItem]:
    if kind := _PATH_KINDS.get(placeholder):
        return [CompletionItem(typed, type=kind)]
    words = placeholder.split("|") if placeholder.islower() else []
    return [CompletionItem(word) for word in words if word.startswith(typed)]


complete_path = partial(_complete, "FILE")
