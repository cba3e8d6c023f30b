"""Serving one client on stdin and stdout."""

from indexer.live.project import Project
from server.call import Caller
from server.mcp.app import build_app
from server.mcp.service import Service
from server.settings import Settings


def serve_stdio(project: Project, settings: Settings) -> None:
    """Returns when stdin closes."""
    caller = Caller(settings.role, settings.toolsets)
    build_app(Service(project, settings, lambda: caller), settings.toolsets).run(show_banner=False)
