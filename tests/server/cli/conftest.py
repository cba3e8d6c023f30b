import pytest
from click.testing import CliRunner

from server.cli.main import cli


@pytest.fixture
def kartoteka(root, monkeypatch):
    """Runs a command in this process, in the project's folder."""
    monkeypatch.chdir(root)

    def run(*args, **options):
        arguments = list(map(str, args))
        return CliRunner().invoke(cli, arguments, prog_name="kartoteka", catch_exceptions=False, **options)

    return run
