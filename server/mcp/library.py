"""The library as MCP resources, with id completion and a prompt."""

from fastmcp import FastMCP

from server.mcp.service import Service


def add_library(app: FastMCP, service: Service) -> None:
    pass
