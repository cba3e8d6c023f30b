"""A stand-in for systemctl gives the states and exit codes that systemctl(1) documents."""

import pytest

from kartoteka.system import WINDOWS

pytestmark = pytest.mark.skipif(WINDOWS, reason="a shell script")


@pytest.fixture
def check(ops, tmp_path, monkeypatch):
    tools, program = ops(), tmp_path / "bin" / "systemctl"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", str(program.parent))

    def check_(service, script=None):
        if script:
            program.write_text(f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
        return tools.call("check_service_status", service=service)

    return check_


@pytest.mark.parametrize(
    ("service", "unit", "load", "active", "code", "status"),
    [
        ("getty@tty1.service", "getty@tty1.service", "loaded", "active", 0, "active"),
        ("cron", "cron.service", "loaded", "inactive", 3, "inactive"),
        ("php8.2-fpm", "php8.2-fpm.service", "loaded", "failed", 3, "failed"),
        ("apt-daily.timer", "apt-daily.timer", "masked", "inactive", 3, "inactive"),
        ("123", "123.service", "not-found", "inactive", 4, "not-found"),
        ("removed", "removed.service", "not-found", "active", 0, "active"),
    ],
)
def test_any_state_is_an_answer(check, service, unit, load, active, code, status):
    script = (
        f'[ "$3" = show ] && echo "ActiveState={active}\nLoadState={load}" && exit\necho "$@"; exit {code}'
    )
    assert check(service, script)["data"] == {
        "service": service,
        "status": status,
        "return_code": code,
        "output": f"--no-pager --no-ask-password status --lines=0 --full -- {unit}\n",
        "error": "",
    }


def test_bad_names_are_refused(check):
    for service in [
        "cron; id",
        "--all",
        "-H",
        "",
        "a b",
        "cron\n",
        "cr*",
        "/dev/a",
        "getty@",
        "я",
        "a" * 300,
    ]:
        assert check(service)["error"]["code"] == "invalid_argument", service


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "not installed"),
        ("echo 'System has not been booted with systemd' >&2; exit 1", "not been booted"),
        ("echo 'Running in chroot, ignoring command' >&2", "chroot"),
    ],
)
def test_without_systemd_it_is_unavailable(check, script, cause):
    error = check("cron", script)["error"]
    assert (error["code"], cause in error["message"]) == ("unavailable", True)
