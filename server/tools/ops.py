"""The ops toolset."""
