"""What an install or its removal changes. All is worked out first, so that one bad file changes none."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from indexer.api import KartotekaError
from server.install.clients import CLIENTS
from server.install.config_file import ConfigFile, with_entry
from server.install.entry import entry_for
from server.install.rules import RulesFile, advice, rules_paths
from server.install.text_file import TextFile, is_inside
from server.settings import Flags, Settings


class Change(NamedTuple):
    file: TextFile
    content: bytes | None  # None for no file
    done: str  # what to say after it
    needless: str  # what to say if the file is so already

    @property
    def is_due(self) -> bool:
        return self.content != self.file.content


def additions(client: str, flags: Flags, settings: Settings, *, rules: bool) -> str:
    entry = with_entry(CLIENTS[client], entry_for(CLIENTS[client], flags, settings), "")
    return "\n".join([entry, *advice(settings.toolsets), ""]) if rules else entry


def install(client: str, flags: Flags, settings: Settings, *, rules: bool) -> list[Change]:
    """The change to the config comes first."""
    app, root = CLIENTS[client], settings.places[0]
    if rules and not app.rules_files:
        raise KartotekaError(
            "invalid_argument",
            f"{client} reads no instruction file. Install without --rules, and paste what --rules --print "
            "shows into the project's instructions there.",
        )
    config = ConfigFile(app, root, settings.data_dir, "add the entry from --print by hand")
    content = config.installed(entry_for(app, flags, settings))
    done = f"Wrote the entry {config.name} to {config.path}"
    changes = [Change(config, content, done, f"{config.path} has this entry already.")]
    if rules:
        file = RulesFile(client, rules_paths(client, root)[0], root, "add those of --rules --print by hand")
        done, needless = f"Wrote the rules to {file.path}", f"{file.path} has these rules already."
        changes.append(Change(file, file.installed(settings.toolsets), done, needless))
    return changes


def removal(client: str, settings: Settings) -> list[Change]:
    root = settings.places[0]
    config = ConfigFile(CLIENTS[client], root, settings.data_dir, "take the entry out by hand")
    done = f"Removed the entry {config.name} from {config.path}"
    changes = [Change(config, config.removed(), done, f"{config.path} has no entry for this project.")]
    # Each file once, and none that `install` would have refused to write.
    for target, path in {os.path.realpath(path): path for path in rules_paths(client, root)}.items():
        if is_inside(Path(target), root):
            file = RulesFile(client, path, root, "take the rules out by hand")
            changes.append(Change(file, file.removed(), f"Removed {client}'s rules from {path}", ""))
    return changes


def carried_out(changes: Sequence[Change]) -> list[str]:
    """Gives what to tell the user."""
    due = [change for change in changes if change.is_due]
    for change in due:
        change.file.check_writable()
    for change in due:
        change.file.write(change.content)
    return list(filter(None, (change.done if change.is_due else change.needless for change in changes)))
