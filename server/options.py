"""The table of settings. The flags, the environment and the manual are all made from it."""

from typing import NamedTuple


class Setting(NamedTuple):
    flag: str
    variable: str
    value: str  # its placeholder; empty for a switch
    help: str
    default: str
    repeatable: bool = False

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def is_path(self) -> bool:
        return self.value.startswith(("DIR", "FILE"))


OPTIONS = (
    Setting(
        "--root",
        "PROJECT_ROOT",
        "DIR",
        "A folder to serve",
        "CLAUDE_PROJECT_DIR, else the current folder",
        True,
    ),
    Setting("--role", "KARTOTEKA_ROLE", "reader|editor", "Only an editor sees private documents", "reader"),
    Setting(
        "--toolsets", "KARTOTEKA_TOOLSETS", "LIST", "Any of code, docs, memory and ops, or all", "code,docs"
    ),
    Setting(
        "--manifest",
        "KARTOTEKA_MANIFEST",
        "FILE|none",
        "The library's manifest",
        "corpus/manifest.json, else manifest.json beside corpus/",
    ),
    Setting(
        "--index-dir", "KARTOTEKA_INDEX_DIR", "DIR", "Where indexes are kept", "the user's cache directory"
    ),
    Setting(
        "--data-dir",
        "KARTOTEKA_DATA_DIR",
        "DIR",
        "Where memory and the record of libraries are kept",
        "the user's data directory",
    ),
    Setting("--include", "KARTOTEKA_INCLUDE", "GLOB", "Index only the files that match", "none", True),
    Setting(
        "--exclude", "KARTOTEKA_EXCLUDE", "GLOB", "Leave out the files and folders that match", "none", True
    ),
    Setting("--max-file-size", "KARTOTEKA_MAX_FILE_SIZE", "SIZE", "Larger files are skipped", "32MB"),
    Setting(
        "--encoding",
        "KARTOTEKA_ENCODING",
        "NAME",
        "For files that are not UTF-8 or UTF-16",
        "guessed",
    ),
    Setting(
        "--memory-file",
        "KARTOTEKA_MEMORY_FILE",
        "FILE",
        "The store of the memory toolset",
        "memory_data.json for this root in the data directory",
    ),
    Setting(
        "--log-file",
        "KARTOTEKA_LOG_FILE",
        "FILE",
        "The log, which is rotated",
        "mcp-server.log in the user's log directory",
    ),
    Setting("--tokens", "KARTOTEKA_TOKENS", "FILE", "The tokens that may use the HTTP server", "none"),
    Setting(
        "--commands", "KARTOTEKA_COMMANDS", "FILE", "Additions to the allow-list of the ops toolset", "none"
    ),
    Setting(
        "--allow-broad-root", "KARTOTEKA_ALLOW_BROAD_ROOT", "", "Serve a home folder or a whole disk", "off"
    ),
    Setting("--follow", "", "CONFIG", "Serve the client's own copy of the root; install sets it", "off"),
    Setting(
        "--env-file",
        "",
        "FILE",
        "A file of these variables",
        ".env of Kartoteka's own checkout, when run from one",
    ),
)
