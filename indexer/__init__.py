"""The engine: a live index of a folder and the queries on it. It knows nothing of MCP."""
