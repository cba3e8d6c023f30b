"""The settings as flags that every command takes."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from server.options import OPTIONS

F = TypeVar("F", bound=Callable[..., Any])


def with_settings(command: F) -> F:
    """The command gets them as keyword arguments, ready for `load_settings`."""
    for option in reversed(OPTIONS):
        command = click.option(
            option.flag,
            metavar=option.value or None,
            is_flag=not option.value,
            multiple=option.repeatable,
            help=f"{option.help}. Default: {option.default}.",
        )(command)
    return command
