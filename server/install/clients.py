"""Where each client keeps its servers."""

import os
import sys
from pathlib import Path
from typing import NamedTuple


class ClientApp(NamedTuple):
    project_file: str | None  # from the project's root; None if the client has only the user's file
    next_step: str
    section: str = "mcpServers"
    typed: bool = False  # whether an entry names its transport
    root_variable: str | None = None  # what it replaces by the project's folder
    variable: str | None = None  # how its JSON names a variable of the environment
    hides_environment: bool = False  # from the servers that it starts
    rules_files: tuple[str, ...] = ()  # the first that is there is used, else the last is created

    @property
    def is_toml(self) -> bool:
        return (self.project_file or "").endswith(".toml")

    def config_file(self, root: Path) -> Path:
        if self.project_file:
            return root / self.project_file
        return _desktop_folder() / "Claude" / "claude_desktop_config.json"


_WORKSPACE = "${workspaceFolder}"
CLIENTS = {
    "vscode": ClientApp(
        ".vscode/mcp.json",
        'Run "MCP: List Servers" in VS Code and start kartoteka.',
        section="servers",
        typed=True,
        root_variable=_WORKSPACE,
        variable="${env:%s}",
        rules_files=(".github/copilot-instructions.md",),
    ),
    "cursor": ClientApp(
        ".cursor/mcp.json",
        "Turn kartoteka on in Cursor's MCP settings.",
        root_variable=_WORKSPACE,
        variable="${env:%s}",
        rules_files=(".cursor/rules/kartoteka.mdc",),
    ),
    "claude-code": ClientApp(
        ".mcp.json",
        "Start Claude Code there and approve kartoteka.",
        typed=True,
        variable="${%s}",
        rules_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.md"),
    ),
    "claude-desktop": ClientApp(None, "Restart Claude Desktop.", hides_environment=True),
    "codex": ClientApp(
        ".codex/config.toml",
        "Start Codex there and trust the project.",
        "mcp_servers",
        hides_environment=True,
        rules_files=("AGENTS.override.md", "AGENTS.md"),
    ),
}


def _desktop_folder() -> Path:
    # The build from the Microsoft Store has a %APPDATA% of its own.
    if (local := os.environ.get("LOCALAPPDATA")) and (
        packages := sorted(Path(local).glob("Packages/Claude_*"))
    ):
        return packages[0] / "LocalCache" / "Roaming"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
