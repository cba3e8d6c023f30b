"""The one exception that reaches users."""

from typing import Literal

Code = Literal[
    "path_outside_project",
    "not_found",
    "not_indexed",
    "invalid_regex",
    "invalid_argument",
    "timeout",
    "too_large",
    "command_not_allowed",
    "forbidden",
    "unavailable",
    "internal",
]


class KartotekaError(Exception):
    """A fault that the user can act on. The message names the cause and the remedy."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
