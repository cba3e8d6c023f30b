"""Reading and replacing a client's config file, in the encoding that it has."""

import codecs
import contextlib
import errno
import itertools
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from indexer.api import KartotekaError
from server.install import json_config, toml_config
from server.install.clients import ClientApp

NAME = "kartoteka"

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BY_HAND = "add the entry from --print by hand"


class ConfigFile:
    def __init__(self, client: ClientApp, root: Path, command: Sequence[str]) -> None:
        self._client, self._root = client, root
        self.name = NAME
        self.path = client.config_file(root)
        self.target = Path(os.path.realpath(self.path))
        transport = {"type": "stdio"} if client.typed else {}
        self._entry: dict[str, object] = {**transport, "command": command[0], "args": list(command[1:])}

    def with_entry(self, text: str) -> str:
        form = toml_config if self.path.suffix == ".toml" else json_config
        edited: str = form.with_entry(text, self._client.section, self.name, self._entry)
        return edited

    def new_content(self) -> bytes | None:
        """The file with our entry in it, or None if it has that entry already."""
        old = self._read()
        mark = next(filter(old.startswith, _MARKS), b"")
        encoding = _MARKS.get(mark, "utf-8")
        try:
            # Bytes of a legacy encoding pass through as they are.
            text = old[len(mark) :].decode(encoding, "surrogateescape")
            if not self._client.project_file:
                self.name = self._name_among(json_config.roots_of_entries(text, self._client.section))
            new = mark + self.with_entry(text).encode(encoding, "surrogateescape")
        except (ValueError, RecursionError) as error:
            raise KartotekaError(
                "invalid_argument",
                f"Cannot parse {self.path}, so it is left untouched: {error}. Correct it, or {_BY_HAND}.",
            ) from error
        return None if new == old else new

    def _name_among(self, roots: Mapping[str, str | None]) -> str:
        """In the user's own file each project has an entry, and keeps it."""
        for name, root in roots.items():
            if name.startswith(NAME) and root and os.path.realpath(root) == str(self._root):
                return name
        if not roots.get(NAME):
            return NAME
        own = f"{NAME}-{re.sub(r'[^A-Za-z0-9]+', '-', self._root.name)[:20]}".strip("-")
        names = itertools.chain([own], (f"{own}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in roots)

    def _read(self) -> bytes:
        # A cloned project must not steer our write to a file of its choice.
        if self._client.project_file and not self.target.is_relative_to(self._root):
            raise KartotekaError(
                "path_outside_project",
                f"{self.path} is a link to {self.target}, outside the project. Remove it, or {_BY_HAND}.",
            )
        try:
            return self.target.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._unavailable("read", error) from error

    def write(self, content: bytes) -> None:
        """All or nothing. The file keeps its permissions, since it may hold other servers' secrets."""
        target = self.target
        temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            with open(temporary, "xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                file.write(content)
            temporary.replace(target)
        except OSError as error:
            with contextlib.suppress(OSError):
                temporary.unlink()
            raise self._unavailable("write", error) from error

    def _unavailable(self, action: str, error: OSError) -> KartotekaError:
        return KartotekaError(
            "unavailable", f"Cannot {action} {self.path}: {error.strerror}. Mend that, or {_BY_HAND}."
        )
