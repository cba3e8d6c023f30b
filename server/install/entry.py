"""A client's entry: a team server's address, or a command line that works from any folder, with any PATH."""

import os
import sys
import sysconfig
from pathlib import Path

from indexer.api import KartotekaError
from kartoteka.system import WINDOWS
from server.install.clients import ClientApp
from server.options import OPTIONS, TOKEN_VARIABLE
from server.remote import ANSWERS_HEADER, base_of
from server.settings import Flags, Settings, Sources

Entry = dict[str, object]

_XDG = {"data_dir": "XDG_DATA_HOME", "index_dir": "XDG_CACHE_HOME", "log_file": "XDG_STATE_HOME"}
_HUB_VARIABLES = ("HF_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME")


def entry_for(client: ClientApp, flags: Flags, settings: Settings) -> Entry:
    if (url := flags.get("url")) is not None:
        return _remote_entry(client, str(url), settings.compact or not flags.get("answers"))
    command, *arguments = _entry_command(client, flags, settings)
    return {**({"type": "stdio"} if client.typed else {}), "command": command, "args": arguments}


def _remote_entry(client: ClientApp, given: str, compact: bool) -> Entry:
    """It names the token's variable and never holds its value, so the file can be committed."""
    is_sse = given.strip().rstrip("/").endswith("/sse")
    url, headers = base_of(given) + "/mcp", {ANSWERS_HEADER: "compact" if compact else "full"}
    if is_sse:
        raise KartotekaError("invalid_argument", f"install writes the newer transport. Give --url {url}.")
    if client.is_toml:
        return {"url": url, "bearer_token_env_var": TOKEN_VARIABLE, "http_headers": headers}
    if client.variable is None:
        raise KartotekaError(
            "invalid_argument",
            "This client's config can only start a program, so it cannot hold a team server. "
            "Install without --url, or use another client.",
        )
    headers = {"Authorization": f"Bearer {client.variable % TOKEN_VARIABLE}", **headers}
    return {**({"type": "http"} if client.typed else {}), "url": url, "headers": headers}


def _entry_command(client: ClientApp, flags: Flags, settings: Settings) -> list[str]:
    """A project's config file travels to its clones and work trees, and must serve the one that it is in."""
    given = Sources(flags)
    if not flags.get("answers") and not given.in_file.get("KARTOTEKA_ANSWERS"):
        flags = {**flags, "answers": "compact"}
    if client.hides_environment:
        # Its server must find the memory and the record of libraries where all the others do.
        moved = [name for name, variable in _XDG.items() if os.environ.get(variable) and not given.text(name)]
        flags = {**flags, **{name: str(getattr(settings, name)) for name in moved}}
    if flags.get("embeddings") and settings.embeddings and any(map(os.environ.get, _HUB_VARIABLES)):
        # An editor seldom has the shell's variables, and would look for the model in another cache.
        flags = {**flags, "embeddings": settings.embeddings}
    if client.root_variable is None:
        return serve_command({**flags, "follow": client.project_file}, settings)
    program, *words = serve_command(flags, settings)
    root, variable = settings.places[0], Path(client.root_variable)
    in_git = any(os.path.lexists(folder / ".git") for folder in [root, *root.parents])
    inside = [word for word in words if in_git and Path(word).is_relative_to(root)]
    portable = {word: (variable / Path(word).relative_to(root)).as_posix() for word in inside}
    return [program, *(portable.get(word, word) for word in words)]


def serve_command(flags: Flags, settings: Settings) -> list[str]:
    """The roots are always named; of the other settings, only those given as flags."""
    command, sources = [*_launcher(), "serve"], Sources(flags)
    for option in OPTIONS:
        given = list(map(str, settings.roots)) if option.name == "root" else flags.get(option.name)
        if option.name == "roots_in":
            given = str(settings.roots_in or "")
        if given and option.name == "packages_in":
            given = list(map(str, settings.packages_in))
        if given and isinstance(given, str):
            is_word = option.name == "manifest" and settings.manifest == "none"
            path = str(sources.path(option.name))
            given = [path if (option.is_path and not is_word) or path == settings.embeddings else given]
        if given is True:
            command.append(option.flag)
        elif given:
            command += [word for value in given for word in (option.flag, value)]
    return command


def _launcher() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "kartoteka.exe" if WINDOWS else "kartoteka")
    # -P keeps the client's working folder off the import path.
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "kartoteka"]
