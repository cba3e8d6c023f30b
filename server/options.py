"""The table of settings. The flags, the environment and the manual are all made from it."""

from typing import NamedTuple


class Option(NamedTuple):
    flag: str
    variable: str
    value: str  # its placeholder; empty for a switch
    help: str
    default: str
    repeatable: bool = False

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")


OPTIONS = (
    Option(
        "--root",
        "PROJECT_ROOT",
        "DIR",
        "A folder to serve",
        "CLAUDE_PROJECT_DIR, else the current folder",
        True,
    ),
    Option("--role", "KARTOTEKA_ROLE", "reader|editor", "Only an editor sees private documents", "reader"),
    Option(
        "--toolsets", "KARTOTEKA_TOOLSETS", "LIST", "Any of code, docs, memory and ops, or all", "code,docs"
    ),
    Option(
        "--manifest",
        "KARTOTEKA_MANIFEST",
        "FILE|none",
        "The library's manifest",
        "corpus/manifest.json, else manifest.json beside corpus/",
    ),
    Option(
        "--index-dir", "KARTOTEKA_INDEX_DIR", "DIR", "Where indexes are kept", "the user's cache directory"
    ),
    Option("--include", "KARTOTEKA_INCLUDE", "GLOB", "Index only the files that match", "none", True),
    Option(
        "--exclude", "KARTOTEKA_EXCLUDE", "GLOB", "Leave out the files and folders that match", "none", True
    ),
    Option("--max-file-size", "KARTOTEKA_MAX_FILE_SIZE", "SIZE", "Larger files are skipped", "32MB"),
    Option(
        "--encoding",
        "KARTOTEKA_ENCODING",
        "NAME",
        "For files that are not Unicode and declare nothing",
        "detected",
    ),
    Option(
        "--memory-file",
        "KARTOTEKA_MEMORY_FILE",
        "FILE",
        "The store of the memory toolset",
        "memory_data.json for this root in the user's data directory",
    ),
    Option(
        "--log-file",
        "KARTOTEKA_LOG_FILE",
        "FILE",
        "The log, which is rotated",
        "mcp-server.log in the user's log directory",
    ),
    Option("--tokens", "KARTOTEKA_TOKENS", "FILE", "The tokens that may use the HTTP server", "none"),
    Option(
        "--commands", "KARTOTEKA_COMMANDS", "FILE", "Additions to the allow-list of the ops toolset", "none"
    ),
    Option(
        "--allow-broad-root", "KARTOTEKA_ALLOW_BROAD_ROOT", "", "Serve a home folder or a whole disk", "off"
    ),
    Option(
        "--env-file",
        "",
        "FILE",
        "A file of these variables",
        ".env of Kartoteka's own checkout, when run from one",
    ),
)
