import os

import pytest

from tests.support import run, write


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("KARTOTEKA_ROLLE", "KARTOTEKA_ROLE"),
        ("kartoteka_role", "KARTOTEKA_ROLE"),
        ("KARTOTECA_TOOLSETS", "KARTOTEKA_TOOLSETS"),
        ("KARTOTEKA_ROOT", "PROJECT_ROOT"),
    ],
)
def test_a_misspelt_variable_in_an_env_file_is_warned_of(root, typed, meant):
    write(root, {"my.env": f"{typed}=editor\nDB_ROLE=x\nKARTOTEKA_TOKEN=x\nKARTOTEKA_EXCLUDE=*.js\n"})
    result = run("check", "--env-file", "my.env", cwd=root)
    [warning] = [line for line in result.stderr.splitlines() if "Warning" in line]
    assert result.returncode == 0 and typed in warning and warning.endswith(f"Did you mean {meant}?")


def test_a_misspelt_variable_in_the_environment_is_warned_of(root):
    result = run("check", cwd=root, env=os.environ | {"KARTOTEKA_ROLLE": "editor"})
    assert "'KARTOTEKA_ROLLE' is no setting, so it is ignored. Did you mean KARTOTEKA_ROLE?" in result.stderr
