"""One server's entry in a JSON config, set or removed by splicing, so that all else stays as typed."""

import json
import re
from collections.abc import Mapping

from server.install.jsonc import Node, parse, skip_gap

_INDENTED_KEY = re.compile(r'^([ \t]+)"', re.MULTILINE)
_BLANK_REST = re.compile(r"[ \t]*(?=\r?\n)")


def with_entry(text: str, section: str, name: str, entry: Mapping[str, object]) -> str:
    """Raises ValueError if the text is not a config."""
    if skip_gap(text, 0) == len(text):
        text = (text.rstrip() + _newline(text) if text.strip() else "") + "{}" + _newline(text)
    top = parse(text)
    if not isinstance(top.value, dict):
        raise ValueError("it is not a JSON object")
    if top.value.get(section) is None:
        return _set(text, top, section, {name: entry})
    servers = top.members[section]
    if not isinstance(servers.value, dict):
        raise ValueError(f'"{section}" is not a JSON object')
    old = servers.value.get(name)
    if not isinstance(old, dict) or "url" in old or "url" in entry:
        return _set(text, servers, name, entry)
    # The user's additions to a local entry, such as `env`, are kept.
    for key, value in entry.items():
        text = _set(text, parse(text).members[section].members[name], key, value)
    return text


def without_entry(text: str, section: str, name: str) -> str:
    """A section that held nothing else goes too, and "" is left of a file that held nothing else."""
    original = text
    while skip_gap(text, 0) < len(text):  # a key may be there twice
        top = parse(text)
        if not (servers := top.members.get(section)) or name not in servers.members:
            break
        text = _without(text, servers, name)
        top = parse(text)
        if text[top.members[section].start : top.members[section].end] == "{}":
            text = _without(text, top, section)
    return "" if text != original and text.strip() == "{}" else text


def _without(text: str, holder: Node, key: str) -> str:
    """Comments outside the member stay."""
    member = holder.members[key]
    head, tail = text[: member.key_start], text[member.end :]
    comma = skip_gap(text, member.end)
    if text[comma] == ",":
        tail = text[member.end : comma] + text[comma + 1 :]
    elif earlier := [each.end for each in holder.members.values() if each.end < member.key_start]:
        comma = skip_gap(text, max(earlier))
        head = head[:comma] + head[comma + 1 :]
    if rest_of_line := _BLANK_REST.match(tail):
        head, tail = re.sub(r"(?:\r?\n)?[ \t]*\Z", "", head), tail[rest_of_line.end() :]
    if len(holder.members) == 1 and not head[holder.start + 1 :].strip() and tail.lstrip().startswith("}"):
        head, tail = head.rstrip(), tail.lstrip()
    return head + tail


def roots_of_entries(text: str, section: str) -> dict[str, str | None]:
    """Each entry's name, and the first root that it names."""
    top = parse(text).members if skip_gap(text, 0) < len(text) else {}
    entries = top[section].members if section in top else {}
    return {name: _root_of(entry.value) for name, entry in entries.items()}


def _root_of(entry: object) -> str | None:
    match entry:
        case {"args": list(words)} if "--root" in words[:-1]:
            return str(words[words.index("--root") + 1])
        case {"args": list(words)} if "--roots-in" in words[:-1]:
            return str(words[words.index("--roots-in") + 1])
        case {"env": {"PROJECT_ROOT": str(root)}}:
            return root
    return None


def _set(text: str, holder: Node, key: str, value: object) -> str:
    if key not in holder.members:
        return _append(text, holder, key, value)
    old = holder.members[key]
    if old.value == value:
        return text
    return text[: old.start] + _written(value, text, _indent_at(text, old.key_start)) + text[old.end :]


def _append(text: str, holder: Node, key: str, value: object) -> str:
    newline, outer = _newline(text), _indent_at(text, holder.start)
    indent = outer + _step(text)
    member = f"{newline}{indent}{json.dumps(key)}: {_written(value, text, indent)}"
    # It goes after the last comment, which belongs to the member before it.
    head, closer = text[: holder.end - 1].rstrip(), text[holder.end - 1 :]
    if holder.members:
        end = max(each.end for each in holder.members.values())
        if text[skip_gap(text, end)] == ",":
            member += ","
        else:
            head = f"{head[:end]},{head[end:]}"
    return head + member + newline + outer + closer


def _written(value: object, text: str, indent: str) -> str:
    """A list stays on one line, so that a flag stands beside its value."""
    if not isinstance(value, Mapping):
        # Escapes are right in every encoding that the file may have.
        return json.dumps(value)
    inner, newline = indent + _step(text), _newline(text)
    members = (f"{newline}{inner}{json.dumps(key)}: {_written(value[key], text, inner)}" for key in value)
    return f"{{{','.join(members)}{newline}{indent}}}"


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _step(text: str) -> str:
    first = _INDENTED_KEY.search(text)
    return first[1] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
