"""Asking systemd about a unit.

systemctl(1) calls its exit codes an imperfect mapping and its `status` text not for programs. So the
state comes from `show`, and `status` only supplies the text and the code for the reader.
"""

import re

from indexer.api import KartotekaError
from kartoteka.system import find_program
from server.call import Call
from server.ops.process import Finished, Launch, run
from server.ops.programs import plain_environment

_SECONDS = 10.0
_COMPLAINT_CHARS = 500
_LONGEST_UNIT = 255
# The letters of systemd.unit(5). A leading dash would be an option, and `name@` is only a template.
_NAME = re.compile(r"\w[\w:.\\-]*(?:@[\w:.@\\-]+)?", re.ASCII)
_TYPE = re.compile(r"\.(?:service|socket|device|mount|automount|swap|target|path|timer|slice|scope)\Z")
_PROPERTY = re.compile(r"^(\w+)=(.*)$", re.MULTILINE)


def service_status(call: Call, service: str) -> tuple[str, Finished]:
    unit = _unit(service)
    program = find_program("systemctl", plain_environment())
    if program is None:
        raise _unavailable("systemctl is not installed")

    def ask(*question: str) -> Finished:
        line = [program, "--no-pager", "--no-ask-password", *question, "--", unit]
        return run(call, Launch(line, plain_environment(), _SECONDS))

    # The journal's lines stay out, since services log secrets.
    return _state(ask("show", "--property=LoadState,ActiveState")), ask("status", "--lines=0", "--full")


def _unit(service: str) -> str:
    # Without a type, systemctl takes a number for a process id.
    unit = service if _TYPE.search(service) else f"{service}.service"
    if len(unit) > _LONGEST_UNIT or not _NAME.fullmatch(_TYPE.sub("", unit)):
        raise KartotekaError(
            "invalid_argument",
            f"{service[:100]!r} is not the name of a unit. Give one name of letters, digits and :_.@-, "
            "such as cron or getty@tty1.service.",
        )
    return unit


def _state(shown: Finished) -> str:
    properties: dict[str, str] = dict(_PROPERTY.findall(shown.stdout.text(_COMPLAINT_CHARS)))
    if not (state := properties.get("ActiveState")):
        complaint = " ".join(shown.stderr.text(_COMPLAINT_CHARS).split()).rstrip(".")
        raise _unavailable(f"systemd is not running or does not answer ({complaint or 'no output'})")
    # A unit can still run, or have failed, after its file is removed.
    return "not-found" if (properties.get("LoadState"), state) == ("not-found", "inactive") else state


def _unavailable(cause: str) -> KartotekaError:
    return KartotekaError(
        "unavailable",
        f"Services cannot be checked here: {cause}. This needs Linux with systemd, which most containers, "
        "macOS and Windows lack. Use this system's own service manager.",
    )
