"""The ops toolset: a few approved commands, and the state of a service."""

import shlex
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from indexer.api.sizes import CUT, json_chars
from server.call import Call
from server.ops.commands import run_allowed
from server.ops.process import Finished
from server.ops.services import service_status
from server.tools.answers import ANSWER_CHARS, FRAME_CHARS, LARGE_ANSWER_CHARS
from server.tools.compact.lines import without
from server.tools.registry import tool

_MOST_ARGUMENTS = 200
_LONGEST_ARGUMENT = 4096
_LONGEST_ECHO = 1000

Word = Annotated[str, Field(max_length=_LONGEST_ARGUMENT)]


class CommandResult(TypedDict):
    command: str
    status: Literal["success", "failed"]
    exit_code: int
    stdout: str
    stderr: str


class ServiceStatus(TypedDict):
    service: str
    status: str
    return_code: int
    output: str
    error: str


@tool("ops", read_only=False, open_world=True, compact=lambda result: without(result, "command"))
def run_safe_command(
    call: Call,
    command: Annotated[Word, Field(description="The program alone, such as git")],
    args: Annotated[
        list[Word] | None, Field(max_length=_MOST_ARGUMENTS, description='Such as ["log", "--oneline", "-5"]')
    ] = None,
    max_chars: Annotated[
        int, Field(ge=ANSWER_CHARS, le=LARGE_ANSWER_CHARS, description="Longer output loses its middle")
    ] = ANSWER_CHARS,
) -> CommandResult:
    """Run an approved command in the project's root, without a shell: git status, diff, log, show or
    blame; pytest; ruff check or format; black; python3 --version; python3 -m pytest, ruff or black.
    A refusal lists what is allowed. pytest runs the project's code with the user's rights, and ruff
    and black can rewrite files."""
    line = [command, *(args or ())]
    done = run_allowed(call, line)
    echo = shlex.join(line)
    echo = echo if len(echo) <= _LONGEST_ECHO else echo[:_LONGEST_ECHO] + CUT
    stdout, stderr = _streams(done, max_chars - json_chars(echo))
    status: Literal["success", "failed"] = "failed" if done.exit_code else "success"
    return CommandResult(command=echo, status=status, exit_code=done.exit_code, stdout=stdout, stderr=stderr)


@tool("ops", compact=lambda result: without(result, "service"))
def check_service_status(
    call: Call, service: Annotated[str, Field(description="A unit, such as cron or getty@tty1.service")]
) -> ServiceStatus:
    """Tell whether a systemd service is active, inactive, failed or not-found."""
    state, done = service_status(call, service)
    output, error = _streams(done, ANSWER_CHARS - json_chars(service))
    return ServiceStatus(
        service=service, status=state, return_code=done.exit_code, output=output, error=error
    )


def _streams(done: Finished, chars: int) -> tuple[str, str]:
    """Each stream is sure of half the room, and may have what the other leaves."""
    room = chars - FRAME_CHARS
    stdout = done.stdout.text(room - json_chars(done.stderr.text(room // 2)))
    return stdout, done.stderr.text(room - json_chars(stdout))
