"""Setting one server's entry in a TOML config; tomlkit keeps the comments and the layout."""

import re
import tomllib
from collections.abc import Mapping

import tomlkit

_REMOTE_KEYS = ("url", "bearer_token_env_var", "http_headers", "env_http_headers")


def with_entry(text: str, section: str, name: str, entry: Mapping[str, object]) -> str:
    """Raises ValueError if the text is not a config."""
    before = tomllib.loads(text)
    servers = before.get(section, {})
    if not isinstance(servers, dict) or not isinstance(old := servers.get(name, {}), dict):
        raise ValueError(f"{section}.{name} is not a table")
    wanted = {key: value for key, value in old.items() if key not in _REMOTE_KEYS} | dict(entry)
    if wanted == old:
        return text
    changed = _edited(text, section, name, entry)
    if tomllib.loads(changed) != before | {section: servers | {name: wanted}}:
        raise ValueError("its layout cannot be kept")
    return re.sub(r"\r?\n", "\r\n", changed) if "\r\n" in text else changed


def _edited(text: str, section: str, name: str, entry: Mapping[str, object]) -> str:
    document = tomlkit.parse(text)
    servers = document.get(section, {})
    if name in servers:
        for key in _REMOTE_KEYS:
            servers[name].pop(key, None)
        servers[name].update(entry)
    elif isinstance(servers, tomlkit.items.InlineTable):
        servers[name] = dict(entry)
    else:
        # At the end, a new table can take no key or comment away from another.
        gap = "\n" * (2 - text.endswith("\n")) if text.strip() else ""
        return text + gap + tomlkit.dumps({section: {name: entry}})
    return tomlkit.dumps(document)
