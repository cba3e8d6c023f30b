"""Settings from flags, the environment and the env file, in that order of strength.

Nothing is ever read from a served project: a cloned repository must not grant itself anything.
"""

import difflib
import hashlib
import io
import os
import re
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import platformdirs

from indexer.api import KartotekaError, Role
from indexer.api.settings import (
    ManifestSetting,
    Selection,
    check_encoding,
    check_globs,
    decode,
    find_model,
    package_folder,
    resolve_root,
    resolve_top,
)
from indexer.api.worktree import is_secret
from kartoteka.system import read_regular_file
from server.console import console
from server.options import OPTIONS, TOKEN_VARIABLE

APP = "kartoteka"
TOOLSETS = ("code", "docs", "memory", "ops")
DEFAULT_TOOLSETS = "code,docs"

_CHECKOUT = Path(__file__).resolve().parents[1]
_LARGEST_FILE_SIZE = 2**30  # offsets in a segment have 32 bits
_SIZE = re.compile(r"(\d+(?:[.,]\d+)?)\s*([kmg]?)i?b?", re.IGNORECASE)
_SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("", "0", "false", "no", "off"), False
)
_FOLDER_VARIABLES = (
    *("HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"),
    *("LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"),
)
_PLACES = frozenset({"root", "roots_in"})
_lending = threading.Lock()

Flags = Mapping[str, str | Sequence[str] | bool | None]
"""By option name; what is absent or empty was not given."""


@dataclass(frozen=True)
class Settings:
    roots: tuple[Path, ...]  # the named ones; with `roots_in` there may be none
    roots_in: Path | None
    role: Role
    toolsets: frozenset[str]
    compact: bool  # whether answers are
    manifest: ManifestSetting
    index_dir: Path
    data_dir: Path
    selection: Selection
    embeddings: str | None  # the model's folder
    packages_in: tuple[Path, ...]
    memory_file: Path
    log_file: Path
    tokens: Path | None
    commands: Path | None
    env_file: Path | None
    no_daemon: bool
    idle_timeout: float | None  # None leaves an engine's as it is

    @property
    def places(self) -> list[Path]:
        """All that is served lies in these. Memory and commands belong to the first."""
        return [*self.roots, *filter(None, [self.roots_in])]

    @property
    def own_files(self) -> list[Path]:
        """What no tool may show, wherever it lies."""
        # A `.env` is hidden by its name, and as an own file it would take `.env.example` with it.
        env_file = None if not self.env_file or is_secret(self.env_file.name) else self.env_file.resolve()
        return [self.data_dir, self.memory_file, self.log_file, *filter(None, [self.tokens, env_file])]


def load_settings(flags: Flags, default_root: str = os.curdir) -> Settings:
    given = Sources(flags)
    _warn_of_misspelt(given.in_file)
    broad, environment = given.switch("allow_broad_root"), console().environment
    top = resolve_top(str(path), broad) if (path := given.path("roots_in")) else None
    default = [] if top else [_from(console().folder, environment.get("CLAUDE_PROJECT_DIR") or default_root)]
    roots = tuple(dict.fromkeys(resolve_root(root, broad) for root in given.roots() or default))
    user_data, user_cache, user_logs = _user_folders(*map(environment.get, _FOLDER_VARIABLES))
    role = parse_role(given.text("role") or "reader")
    data_dir = given.path("data_dir") or user_data.resolve()
    first = os.fsencode(roots[0] if roots else str(top))
    own_memory = data_dir / "memory" / hashlib.sha256(first).hexdigest()[:16] / "memory_data.json"
    manifest = None if given.text("manifest").lower() == "none" else _manifest(given.path("manifest"))
    if manifest and top and not (roots or manifest.is_relative_to(top)):
        raise _invalid(f"The manifest {manifest} is in none of the repositories. Add its folder with --root.")
    return Settings(
        roots=roots,
        roots_in=top,
        role=role,
        toolsets=parse_toolsets(given.text("toolsets") or DEFAULT_TOOLSETS, role),
        compact=_is_compact(given.text("answers") or "full"),
        manifest=manifest or ("none" if given.text("manifest") else None),
        index_dir=given.path("index_dir") or user_cache.resolve(),
        data_dir=data_dir,
        selection=Selection(
            include=given.globs("include"),
            exclude=given.globs("exclude"),
            max_file_size=_size(given.text("max_file_size") or "32MB"),
            encoding=check_encoding(name) if (name := given.text("encoding")) else None,
        ),
        embeddings=_model(given),
        packages_in=_package_folders(given, broad),
        memory_file=given.path("memory_file") or own_memory,
        log_file=given.path("log_file") or user_logs.resolve() / "mcp-server.log",
        tokens=given.path("tokens"),
        commands=given.path("commands"),
        env_file=given.env_file,
        no_daemon=given.switch("no_daemon"),
        idle_timeout=_seconds(text) if (text := given.text("idle_timeout")) else None,
    )


@lru_cache
def _user_folders(*values: str | None) -> tuple[Path, Path, Path]:
    """For data, caches and logs. platformdirs reads only the process's environment, so it is lent these."""
    with _lending:
        own = list(map(os.environ.get, _FOLDER_VARIABLES))
        try:
            _set_folder_variables(values)
            folders = platformdirs.PlatformDirs(APP, appauthor=False)
            return folders.user_data_path, folders.user_cache_path, folders.user_log_path
        finally:
            _set_folder_variables(own)


def _set_folder_variables(values: Sequence[str | None]) -> None:
    for name, value in zip(_FOLDER_VARIABLES, values, strict=True):
        if value != os.environ.get(name):
            os.environ.pop(name) if value is None else os.environ.update({name: value})


class Sources:
    """Each option's strongest value, and the folder that a relative path in it starts from."""

    def __init__(self, flags: Flags) -> None:
        flags, here, environment = _followed(flags), console().folder, console().environment
        self.env_file = env_file = _env_file(flags.get("env_file"))
        self.in_file = in_file = _read_env_file(env_file) if env_file else {}
        self._values: dict[str, tuple[list[str], Path]] = {}
        self._flagged = {name for name, value in flags.items() if value}
        for option in OPTIONS:
            if flag := flags.get(option.name):
                self._values[option.name] = (
                    [str(flag)] if isinstance(flag, str | bool) else list(flag),
                    here,
                )
            elif value := environment.get(option.variable, "").strip():
                self._values[option.name] = [value], here
            elif env_file and (value := (in_file.get(option.variable) or "").strip()):
                self._values[option.name] = [value], env_file.parent
        if not self._flagged.isdisjoint(_PLACES):  # a flag for one outranks a variable for the other
            self._values = {
                name: each for name, each in self._values.items() if name not in _PLACES - self._flagged
            }

    def text(self, name: str) -> str:
        return self._values[name][0][-1].strip() if name in self._values else ""

    def switch(self, name: str) -> bool:
        if (text := self.text(name)).lower() not in _SWITCH:
            raise _invalid(f"KARTOTEKA_{name.upper()} is {text!r}. Use true or false.")
        return _SWITCH[text.lower()]

    def path(self, name: str) -> Path | None:
        if name not in self._values:
            return None
        path = self._values[name][1] / os.path.expanduser(self.text(name))
        # A manifest's own name is kept, since its corpus lies beside the link and not beside the target.
        return path.parent.resolve() / path.name if name == "manifest" else path.resolve()

    def globs(self, name: str) -> tuple[str, ...]:
        return check_globs(self._values[name][0] if name in self._values else [])

    @property
    def names_a_place(self) -> bool:
        return not self._values.keys().isdisjoint(_PLACES)

    def roots(self) -> list[str]:
        return self.folders("root")

    def folders(self, name: str) -> list[str]:
        """A variable holds several as PATH does."""
        values, base = self._values.get(name, ([], Path()))
        if (
            values
            and name not in self._flagged
            and not values[0].startswith("file:")
            and not (base / values[0]).is_dir()
        ):
            values = list(filter(None, values[0].split(os.pathsep)))
        return [_from(base, value) for value in values]


def _from(base: Path, root: str) -> str:
    return root if root.startswith(("file:", "~")) else str(base / root)


def _followed(flags: Flags) -> Flags:
    """Moves the paths below the first root to the copy of it whose config file started this server."""
    config, roots = flags.get("follow"), flags.get("root")
    if not isinstance(config, str) or not isinstance(roots, list | tuple) or not roots:
        return flags
    here = (console().folder / console().environment.get("CLAUDE_PROJECT_DIR", "")).resolve()
    # In the home folder that name is the user's own config, which belongs to no project.
    folders = (folder for folder in [here, *here.parents] if folder != Path.home().resolve())
    has_entry = (each for each in folders if b"--follow" in (read_regular_file(each / config, 2**24) or b""))
    copy = next(has_entry, Path(roots[0]))

    def moved(path: str) -> str:
        return str(copy / Path(path).relative_to(roots[0])) if Path(path).is_relative_to(roots[0]) else path

    paths = {option.name: flags.get(option.name) for option in OPTIONS if option.is_path}
    single = {name: moved(path) for name, path in paths.items() if isinstance(path, str)}
    return {**flags, **single, "root": list(map(moved, roots))}


def _warn_of_misspelt(in_file: Collection[str]) -> None:
    """Other programs' variables pass, and so does the token that a team's clients send."""
    known = {option.variable.partition("_")[2]: option.variable for option in OPTIONS if option.variable}
    for name in sorted({*console().environment, *in_file} - {*known.values(), TOKEN_VARIABLE}):
        head, _, tail = name.upper().partition("_")
        ours = head == APP.upper()
        if ours or (name in in_file and difflib.get_close_matches(name.upper(), known.values(), cutoff=0.8)):
            for near in difflib.get_close_matches(tail, known, n=1, cutoff=0 if name in in_file else 0.6):
                message = f"{name!a} is no setting, so it is ignored. Did you mean {known[near]}?"
                console().write(f"{APP}: Warning: {message}\n", err=True)


def _invalid(message: str) -> KartotekaError:
    return KartotekaError("invalid_argument", message)


def _env_file(flag: object) -> Path | None:
    if flag:
        return (console().folder / Path(str(flag)).expanduser()).absolute()
    from_checkout = (_CHECKOUT / "pyproject.toml").is_file() and (_CHECKOUT / ".env.example").is_file()
    return _CHECKOUT / ".env" if from_checkout and (_CHECKOUT / ".env").is_file() else None


def _read_env_file(path: Path) -> Mapping[str, str | None]:
    from dotenv import dotenv_values

    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise _invalid(f"Cannot read the env file {path}: {error.strerror}. Correct --env-file.") from error
    if text is None:
        raise _invalid(f"The env file {path} is not text. Write it as NAME=value lines.")
    return dotenv_values(stream=io.StringIO(text.decode()))


def parse_role(text: str) -> Role:
    if text.lower() not in ("reader", "editor"):
        raise _invalid(f"The role {text!r} is not known. Use reader or editor.")
    return "editor" if text.lower() == "editor" else "reader"


def parse_toolsets(text: str, role: Role) -> frozenset[str]:
    """`all` means all that the role may have."""
    names = set(text.lower().replace(",", " ").split())
    if not names or names - {*TOOLSETS, "all"}:
        raise _invalid(f"The toolsets {text!r} are not known. Use any of {', '.join(TOOLSETS)}, or all.")
    if "ops" in names and role != "editor":
        raise KartotekaError(
            "forbidden",
            "The ops toolset is for the editor role only, since git diff can show private notes. "
            "Add --role editor, or leave ops out.",
        )
    return frozenset(
        name for name in TOOLSETS if name in names or ("all" in names and (name != "ops" or role == "editor"))
    )


def _is_compact(text: str) -> bool:
    if text.lower() not in ("full", "compact"):
        raise _invalid(f"--answers is {text!r}. Use full or compact.")
    return text.lower() == "compact"


def _manifest(path: Path | None) -> Path | None:
    if path is not None and not path.parent.is_dir():
        raise _invalid(f"The manifest's folder {path.parent} does not exist. Correct --manifest.")
    if path is not None and path.is_dir():
        raise _invalid(f"{path} is a folder. Give --manifest the manifest.json in it or beside it.")
    return path


def _package_folders(given: Sources, allow_broad: bool) -> tuple[Path, ...]:
    """One that is missing is no error: a config may be shared, and a cache is made on first use."""
    folders = tuple(dict.fromkeys(package_folder(each, allow_broad) for each in given.folders("packages_in")))
    for missing in (folder for folder in folders if not folder.is_dir()):
        console().write(f"{APP}: Warning: --packages-in {str(missing)!a} is no folder.\n", err=True)
    return folders


def _model(given: Sources) -> str | None:
    name, folder = given.text("embeddings"), given.path("embeddings")
    if folder is None or name.lower() == "none":
        return None
    return str(find_model(name, folder, console().environment))


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d+([.,]\d+)?", text):
        raise _invalid(f"--idle-timeout is {text!r}. Give a number of seconds, such as 600 or 0.")
    return float(text.replace(",", "."))


def _size(text: str) -> int:
    match = _SIZE.fullmatch(text)
    size = (
        int(float(match[1].replace(",", ".")) * 1024 ** " kmg".index(match[2].lower() or " ")) if match else 0
    )
    if not 0 < size <= _LARGEST_FILE_SIZE:
        raise _invalid(f"--max-file-size is {text!r}. Give a size up to 1GB, such as 500KB or 64MB.")
    return size
