import pytest


@pytest.fixture
def ops(local, root, tmp_path):
    """Opens the ops toolset."""

    def open_(commands=None, at=root, **flags):
        if commands:
            flags["commands"] = tmp_path / "commands.toml"
            flags["commands"].write_text(commands, encoding="utf-8")
        return local(at, watch=False, role="editor", toolsets="all", **flags)

    return open_
