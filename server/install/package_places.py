"""The usual places outside a project where its dependencies are installed. They are only suggested."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from kartoteka.system import read_regular_file
from server.settings import Settings

_PYTHON_FILES = ("pyproject.toml", "setup.py", "requirements*.txt", "Pipfile", "environment.y*ml", "*.py")
_CONDA_HOMES = (".conda", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba")
_DEPTHS = ("", "[!.]*/", "[!.]*/[!.]*/")


def usual_places(settings: Settings) -> list[Path]:
    """Those that exist, and that the settings do not admit yet."""
    found = (place.resolve() for root in settings.roots for place in _places(root) if os.path.isdir(place))
    admitted = (*settings.roots, *settings.packages_in)
    return [place for place in dict.fromkeys(found) if not any(map(place.is_relative_to, admitted))]


def _places(root: Path) -> Iterator[Path]:
    for number, folder in enumerate(_folders_with(root, *_PYTHON_FILES)):
        named = (_variable(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"))
        candidates = [*filter(None, named if number == 0 else ()), *_environments(folder)]
        yield from (
            each for each in candidates if any(os.path.exists(each / m) for m in ("pyvenv.cfg", "conda-meta"))
        )
    if _folders_with(root, "go.mod"):
        yield _go_cache()
    if _folders_with(root, "Cargo.toml"):
        home = _variable("CARGO_HOME") or Path.home() / ".cargo"
        yield from (home / "registry", home / "git")
    if (root / "package.json").is_file():  # a member of a workspace that is served alone
        yield from (above / "node_modules" for above in root.parents if (above / "package.json").is_file())


def _folders_with(root: Path, *names: str) -> list[Path]:
    """A loose script counts only at the top."""
    patterns = (depth + name for depth in _DEPTHS for name in names if not (depth and name == "*.py"))
    found = (file.parent for pattern in patterns for file in root.glob(pattern))
    return [folder for folder in dict.fromkeys(found) if "node_modules" not in folder.relative_to(root).parts]


def _environments(project: Path) -> Iterator[Path]:
    home = Path.home()
    yield from (project / name for name in (".venv", "venv"))  # if it is a link
    yield from _of_poetry(project)
    data = _variable("XDG_DATA_HOME") or home / ".local/share"
    for folder in filter(None, (_variable("WORKON_HOME"), data / "virtualenvs", home / ".virtualenvs")):
        # Pipenv and virtualenvwrapper note the project in the environment.
        yield from (note.parent for note in folder.glob("*/.project") if _text(note).strip() == str(project))
        yield folder / project.name
    declared = _text(project / "environment.yml") or _text(project / "environment.yaml")
    name = found[1] if (found := re.search(r"""(?m)^name: *["']?(\w[\w.-]*)""", declared)) else project.name
    yield from (
        each for each in map(Path, _text(home / ".conda/environments.txt").splitlines()) if each.name == name
    )
    yield from (home / folder / "envs" / name for folder in _CONDA_HOMES)
    if version := re.match(r"\w[\w.-]*", _text(project / ".python-version")):
        yield (_variable("PYENV_ROOT") or home / ".pyenv") / "versions" / version[0]


def _of_poetry(project: Path) -> list[Path]:
    """Poetry names an environment after the project, and a digest of its folder."""
    cache = _variable("POETRY_CACHE_DIR") or platformdirs.user_cache_path("pypoetry", appauthor=False)
    folder = _variable("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs"
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(os.path.normcase(project))).digest())
    named = re.search(r"""(?m)^name *= *["']([\w.-]+)""", _text(project / "pyproject.toml"))
    name = re.sub(r"[-_.]+", "-", named[1] if named else project.name).lower()
    every = sorted(folder.glob("*-py*"))
    own = [each for each in every if f"-{digest[:8].decode()}-py" in each.name]
    return own or [
        each for each in every if re.fullmatch(rf"{re.escape(name)}-[\w-]{{8}}-py[\d.]+", each.name)
    ]


def _go_cache() -> Path:
    """`go env -w` keeps its values in a file."""
    saved = _text(
        _variable("GOENV") or platformdirs.user_config_path("go", appauthor=False, roaming=True) / "env"
    )
    values = dict(re.findall(r"(?m)^(\w+)=(.+)$", saved)) | {
        key: each for key, each in os.environ.items() if each
    }
    if cache := values.get("GOMODCACHE"):
        return Path(cache)
    return Path(values.get("GOPATH", "").split(os.pathsep)[0] or Path.home() / "go") / "pkg/mod"


def _variable(name: str) -> Path | None:
    return Path(value) if os.path.isabs(value := os.environ.get(name, "")) else None


def _text(path: Path) -> str:
    return (read_regular_file(path, 2**20) or b"").decode("utf-8-sig", errors="replace").replace("\r", "")
