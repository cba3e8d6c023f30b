"""The table of settings. The flags, the environment and the manual are all made from it."""

from typing import NamedTuple

TOKEN_VARIABLE = "KARTOTEKA_TOKEN"  # no setting: what a team server's clients send

_OTHER_VARIABLES = {"root": "PROJECT_ROOT", "follow": "", "env_file": ""}


class Setting(NamedTuple):
    flag: str
    value: str  # its placeholder; empty for a switch
    help: str
    default: str
    repeatable: bool = False

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def variable(self) -> str:
        """In the environment and the env file; empty if there is only the flag."""
        return _OTHER_VARIABLES.get(self.name, f"KARTOTEKA_{self.name.upper()}")

    @property
    def is_path(self) -> bool:
        return self.value.startswith(("DIR", "FILE"))


OPTIONS = (
    Setting(
        "--root", "DIR", "A folder to serve", "CLAUDE_PROJECT_DIR, else the current folder", repeatable=True
    ),
    Setting("--roots-in", "DIR", "Serve each repository below this folder, as they come and go", "none"),
    Setting("--role", "reader|editor", "Only an editor sees private documents", "reader"),
    Setting("--toolsets", "LIST", "Any of code, docs, memory and ops, or all", "code,docs"),
    Setting(
        "--answers", "full|compact", "The shape of a tool's data; compact is for a model to read", "full"
    ),
    Setting(
        "--manifest",
        "FILE|none",
        "The library's manifest",
        "corpus/manifest.json, else manifest.json beside corpus/",
    ),
    Setting("--index-dir", "DIR", "Where indexes are kept", "the user's cache directory"),
    Setting(
        "--data-dir", "DIR", "Where memory and the record of libraries are kept", "the user's data directory"
    ),
    Setting("--include", "GLOB", "Index only the files that match", "none", repeatable=True),
    Setting("--exclude", "GLOB", "Leave out the files and folders that match", "none", repeatable=True),
    Setting("--max-file-size", "SIZE", "Larger files are skipped", "32MB"),
    Setting("--encoding", "NAME", "For files that are not UTF-8 or UTF-16", "guessed"),
    Setting(
        "--embeddings",
        "MODEL",
        "Also rank documents by meaning: default, a name on the Hugging Face hub, or a folder",
        "none",
    ),
    Setting(
        "--packages-in",
        "DIR",
        "A place outside the root where dependencies may be read: an environment, Go's module cache, "
        "Cargo's registry",
        "only inside the root",
        repeatable=True,
    ),
    Setting(
        "--memory-file",
        "FILE",
        "The store of the memory toolset",
        "memory_data.json for this root in the data directory",
    ),
    Setting("--log-file", "FILE", "The log, which is rotated", "mcp-server.log in the user's log directory"),
    Setting("--tokens", "FILE", "The tokens that may use the HTTP server", "none"),
    Setting("--commands", "FILE", "Additions to the allow-list of the ops toolset", "none"),
    Setting("--no-daemon", "", "Run the engine in this process", "off"),
    Setting("--idle-timeout", "SECONDS", "How long a resident engine outlives its last client", "600"),
    Setting("--allow-broad-root", "", "Serve a home folder or a whole disk", "off"),
    Setting("--follow", "CONFIG", "Serve the client's own copy of the root; install sets it", "off"),
    Setting(
        "--env-file",
        "FILE",
        "A file of these variables",
        ".env of Kartoteka's own checkout, when run from one",
    ),
)
