"""Everything a user touches: settings, tools, the MCP app and the commands."""

__version__ = "0.1.0"
