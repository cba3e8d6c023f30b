import shlex
import subprocess

from tests.support import write


def ask(tools, line, **more):
    command, *args = shlex.split(line) if isinstance(line, str) else line
    return tools.call("run_safe_command", command=command, args=args, **more)


def stdout(tools, line, exit_code=0):
    envelope = ask(tools, line)
    assert envelope["data"] and envelope["data"]["exit_code"] == exit_code, (line, envelope)
    return envelope["data"]["stdout"]


def git(root, *args, **options):
    line = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "core.autocrlf=false"]
    done = subprocess.run([*line, *args], cwd=root, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root, message, files):
    if not (root / ".git").exists():
        git(root, "init", "-b", "main")
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-m", message)
