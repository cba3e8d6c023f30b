"""Everything a user touches: settings, tools, the MCP app and the commands."""
