import os
import sysconfig

import pytest


@pytest.fixture
def ops(local, root, tmp_path, monkeypatch):
    """Opens the ops toolset, with this environment's pytest, ruff and black on PATH."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

    def open_(commands=None, at=root, **flags):
        if commands:
            flags["commands"] = tmp_path / "commands.toml"
            flags["commands"].write_text(commands, encoding="utf-8")
        return local(at, watch=False, role="editor", toolsets="all", **flags)

    return open_
