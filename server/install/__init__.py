"""Adding this server to the config file of an MCP client, and leaving the rest of that file as it is."""
