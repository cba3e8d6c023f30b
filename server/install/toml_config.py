"""Setting and removing one server's entry in a TOML config; tomlkit keeps the comments and the layout."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress

import tomlkit

from server.install.splice import shared_ends

_REMOTE_KEYS = ("url", "bearer_token", "bearer_token_env_var", "http_headers", "env_http_headers")
_LOCAL_KEYS = ("command", "args", "env", "env_vars", "cwd")


def with_entry(text: str, section: str, name: str, entry: Mapping[str, object]) -> str:
    """Raises ValueError if the text is not a config."""
    before = tomllib.loads(text)
    servers = before.get(section, {})
    if not isinstance(servers, dict) or not isinstance(old := servers.get(name, {}), dict):
        raise ValueError(f"{section}.{name} is not a table")
    wanted = {key: value for key, value in old.items() if key not in _outdated(entry)} | dict(entry)
    if wanted == old:
        return text
    changed = _edited(text, section, name, entry)
    if tomllib.loads(changed) != before | {section: servers | {name: wanted}}:
        raise ValueError("its layout cannot be kept")
    head, tail = shared_ends(text, changed)
    added = changed[head : len(changed) - tail]
    added = re.sub(r"\r?\n", "\r\n", added) if "\r\n" in text else added
    return changed[:head] + added + changed[len(changed) - tail :]


def _outdated(entry: Mapping[str, object]) -> tuple[str, ...]:
    return (*_REMOTE_KEYS, *_LOCAL_KEYS) if "url" in entry else _REMOTE_KEYS


def without_entry(text: str, section: str, name: str) -> str:
    before = tomllib.loads(text)
    if not isinstance(servers := before.get(section), dict) or name not in servers:
        return text
    del servers[name]
    for edit in (_without_tables, _without_key):
        with suppress(ValueError):
            changed = edit(text, section, name)
            if {section: {}} | tomllib.loads(changed) == before:
                return changed
    raise ValueError("its layout cannot be kept")


def _without_tables(text: str, section: str, name: str) -> str:
    """tomlkit would take the comments above the next table with ours."""
    keys = r"[ \t]*\.[ \t]*".join(f"""["']?{re.escape(key)}["']?""" for key in (section, name))
    header = rf"^(?:\r?\n)?[ \t]*\[[ \t]*{keys}[ \t]*[.\]].*\n?"
    # Each further line that is no header, with the blank lines and comments above it.
    return re.sub(header + r"(?:(?:[ \t]*(?:#.*|\r)?\n)*+[ \t]*[^\[#\s].*\n?)*", "", text, flags=re.MULTILINE)


def _without_key(text: str, section: str, name: str) -> str:
    document = tomlkit.parse(text)
    document.get(section, {}).pop(name)
    return tomlkit.dumps(document)


def _inline(values: Mapping[str, object]) -> tomlkit.items.InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _edited(text: str, section: str, name: str, entry: Mapping[str, object]) -> str:
    document = tomlkit.parse(text)
    entry = {key: _inline(value) if isinstance(value, dict) else value for key, value in entry.items()}
    servers = document.get(section, {})
    if name in servers:
        for key in _outdated(entry):
            servers[name].pop(key, None)
        servers[name].update(entry)
    elif isinstance(servers, tomlkit.items.InlineTable):
        servers[name] = dict(entry)
    else:
        # At the end, a new table can take no key or comment away from another.
        gap = "\n" * (2 - text.endswith("\n")) if text.strip() else ""
        return text + gap + tomlkit.dumps({section: {name: entry}})
    return tomlkit.dumps(document)
