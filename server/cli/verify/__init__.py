"""`kartoteka verify`: a real MCP client that tries every tool of a real server."""
