"""The commands. They call the tools' functions directly, without importing fastmcp."""
