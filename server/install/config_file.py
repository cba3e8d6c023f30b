"""This server's entry in a client's config file."""

import itertools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from indexer.api import KartotekaError
from server.install import json_config, toml_config
from server.install.clients import ClientApp
from server.install.receipt import Receipt
from server.install.text_file import TextFile

NAME = "kartoteka"


def with_entry(client: ClientApp, entry: Mapping[str, object], text: str, name: str = NAME) -> str:
    edit = toml_config.with_entry if client.is_toml else json_config.with_entry
    return edit(text, client.section, name, entry)


class ConfigFile(TextFile):
    def __init__(self, client: ClientApp, root: Path, data_dir: Path, by_hand: str) -> None:
        super().__init__(client.config_file(root), root if client.project_file else None, by_hand)
        self._client, self._project = client, root
        self._receipt = Receipt(data_dir, self.target)
        self.name = NAME
        if not client.project_file:
            self.edited(self._choose_name)

    def installed(self, entry: Mapping[str, object]) -> bytes:
        return self.edited(partial(with_entry, self._client, entry, name=self.name))

    def removed(self) -> bytes | None:
        """Its content without the entry; None if the file is there only for that."""
        if (rest := self.edited(self._without_entry)) == self.content or self.content is None:
            return self.content
        earlier = self._receipt.restored(rest)
        return (rest or None) if earlier is None else earlier

    def write(self, content: bytes | None) -> None:
        super().write(content)
        with suppress(KartotekaError):
            if self.content is not None and self.edited(self._without_entry) != self.content:
                return  # an entry was there: the record is of the install that first put it in
            self._receipt.record(self.edited(self._without_entry, content), self.content)

    def _without_entry(self, text: str) -> str:
        edit = toml_config.without_entry if self._client.is_toml else json_config.without_entry
        return edit(text, self._client.section, self.name)

    def _choose_name(self, text: str) -> str:
        self.name = self._name_among(json_config.roots_of_entries(text, self._client.section))
        return text

    def _name_among(self, roots: Mapping[str, str | None]) -> str:
        """In the user's own file each project has an entry, and keeps it."""
        for name, root in roots.items():
            if name.startswith(NAME) and root and os.path.realpath(root) == str(self._project):
                return name
        if not roots.get(NAME):
            return NAME
        own = f"{NAME}-{re.sub(r'[^A-Za-z0-9]+', '-', self._project.name)[:20]}".strip("-")
        names = itertools.chain([own], (f"{own}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in roots)
