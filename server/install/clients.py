"""Where each client keeps its servers."""

import os
import sys
from pathlib import Path
from typing import NamedTuple


class Client(NamedTuple):
    title: str
    project_file: str | None  # from the project's root; None if the client has only the user's file
    section: str
    typed: bool  # whether an entry names its transport
    next_step: str

    def config_file(self, root: Path) -> Path:
        return root / self.project_file if self.project_file else _desktop_file()


CLIENTS = {
    "vscode": Client(
        "VS Code",
        ".vscode/mcp.json",
        "servers",
        True,
        'Run "MCP: List Servers" in VS Code and start kartoteka.',
    ),
    "cursor": Client(
        "Cursor", ".cursor/mcp.json", "mcpServers", False, "Turn kartoteka on in Cursor's MCP settings."
    ),
    "claude-code": Client(
        "Claude Code", ".mcp.json", "mcpServers", True, "Start Claude Code there and approve kartoteka."
    ),
    "claude-desktop": Client("Claude Desktop", None, "mcpServers", False, "Restart Claude Desktop."),
    "codex": Client(
        "Codex", ".codex/config.toml", "mcp_servers", False, "Start Codex there and trust the project."
    ),
}


def _desktop_file() -> Path:
    if sys.platform == "darwin":
        folder = Path.home() / "Library" / "Application Support"
    elif sys.platform == "win32":
        folder = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    else:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return folder / "Claude" / "claude_desktop_config.json"
