"""Finding a repository, and asking git about it without letting the repository run anything."""

import os
import re
import subprocess
import sys
from typing import NamedTuple

from kartoteka.system import NO_WINDOW, find_program, read_regular_file

TIME_LIMIT = 10.0

_MAX_POINTER_FILE = 2**16
SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone fetches what it lacks, through programs that its config names. Older versions of git
    # know only the second switch. It must name a protocol, and a config can define any that it can guess.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": os.urandom(16).hex(),
}
# Without replacements an id always means the same content, so it can be a cache's key.
_ENVIRONMENT = SAFE_ENVIRONMENT | {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1"}
# The empty value turns fsmonitor off in every version; older ones take "false" for a program's name.
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")


class GitError(Exception):
    """Git is missing, failed or took too long. The text completes a sentence."""


class GitLayout(NamedTuple):
    """Where a work tree keeps its index (`own`) and what it shares with other work trees (`common`)."""

    top: str
    own: str
    common: str

    @property
    def is_linked(self) -> bool:
        return self.own != self.common


def layout_at(folder: str) -> GitLayout | None:
    """The repository whose work tree starts at `folder`. It needs no git."""
    own = os.path.join(folder, ".git")
    if not os.path.isdir(own):
        pointer = _read_pointer(own)
        if not pointer.startswith("gitdir: "):
            return None
        own = os.path.normpath(os.path.join(folder, pointer.removeprefix("gitdir: ")))
    if not os.path.lexists(os.path.join(own, "HEAD")):
        return None
    common = _read_pointer(os.path.join(own, "commondir"))
    return GitLayout(folder, own, os.path.normpath(os.path.join(own, common)) if common else own)


def layout_around(folder: str) -> GitLayout | None:
    """The nearest repository whose work tree holds `folder`."""
    while not (os.path.lexists(os.path.join(folder, ".git")) and (layout := layout_at(folder))):
        folder, name = os.path.split(folder)
        if name in ("", ".git"):
            return None
    return layout


def _read_pointer(path: str) -> str:
    content = read_regular_file(path, _MAX_POINTER_FILE) or b""
    return content.decode("utf-8", "surrogateescape").rstrip("\r\n")


def run_git(folder: str, *arguments: str, given: bytes = b"", may_deny: bool = False) -> bytes:
    """The output of a git command that only reads. Git looks for a repository in `folder` alone.

    `given` is its input. With `may_deny`, the exit code 1 is an answer: there is no such thing.
    """
    program = find_program("git")
    if program is None:
        raise GitError("git is not installed, or not on PATH")
    try:
        done = subprocess.run(
            [program, "-C", folder, *_OPTIONS, *arguments],
            # Windows also looks for libraries and helpers in the folder that a program starts in.
            cwd=os.path.dirname(program),
            env=_environment(folder),
            input=given,
            capture_output=True,
            timeout=TIME_LIMIT,
            creationflags=NO_WINDOW,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {TIME_LIMIT:g} s") from None
    except OSError as error:
        raise GitError(f"git could not be started ({error.strerror})") from None
    if done.returncode not in (0, int(may_deny)):
        complaint = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0][:200]
        raise GitError(f"git failed ({complaint or f'exit code {done.returncode}'})")
    return done.stdout


def git_fields(folder: str, command: str, *arguments: str) -> list[str]:
    """The output of a command that lists things, decoded as names of files are."""
    # The option overrides a core.worktree that points elsewhere.
    output = run_git(folder, "--work-tree=.", command, "-z", *arguments)
    return output.decode(sys.getfilesystemencoding(), "surrogateescape").split("\0")[:-1]


def _environment(folder: str) -> dict[str, str]:
    # GIT_CONFIG_COUNT and its like are the user's settings too. The options override them.
    kept = {key: value for key, value in os.environ.items() if not re.match("GIT_(?!CONFIG_)", key)}
    kept["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return kept | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": os.path.dirname(folder)}
