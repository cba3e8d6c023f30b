"""The command line that starts this server from any folder, with any PATH."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from kartoteka.system import WINDOWS
from server.options import OPTIONS, Option
from server.settings import Flags, Settings, Sources


def serve_command(flags: Flags, settings: Settings) -> list[str]:
    """The roots are always named; of the other settings, only those given as flags."""
    command = [*_launcher(), "serve"]
    for root in settings.roots:
        command += ["--root", str(root)]
    sources = Sources(flags)
    for option in OPTIONS:
        if option.name != "root":
            command += _words(option, flags, sources)
    return command


def _launcher() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "kartoteka.exe" if WINDOWS else "kartoteka")
    # -P keeps the client's working folder off the import path.
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "kartoteka"]


def _words(option: Option, flags: Flags, sources: Sources) -> Iterator[str]:
    given = flags.get(option.name)
    if not given:
        return
    if isinstance(given, bool):
        yield option.flag
        return
    for value in [given] if isinstance(given, str) else given:
        is_word = option.name == "manifest" and value.lower() == "none"
        is_path = option.value.startswith(("DIR", "FILE")) and not is_word
        yield from (option.flag, str(sources.path(option.name)) if is_path else value)
