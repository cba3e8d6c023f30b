"""Builds the wheel, installs it in a clean environment outside the checkout, and verifies it there."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGES = ("kartoteka", "indexer", "server")
UV = [sys.executable, "-m", "uv", "--quiet"]
# A served project may have modules with the names of ours, and a .env that is not UTF-8.
TRAP = b"raise SystemExit('a module of the served project was imported')\n"
PROJECT = {
    "server.py": TRAP,
    "indexer/__init__.py": TRAP,
    "app.py": b"def greet(name):\n    return name\n",
    ".env": "# Настройки\nKARTOTEKA_ROLE=nobody\n".encode("cp1251"),
}


def build(work: Path) -> Path:
    subprocess.run(
        [*UV, "build", "--python", sys.executable, "--wheel", "--out-dir", work, CHECKOUT], check=True
    )
    [wheel] = work.glob("*.whl")
    sources = {
        path.relative_to(CHECKOUT).as_posix()
        for package in PACKAGES
        for path in (CHECKOUT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        if missing := sorted(sources - set(archive.namelist())):
            sys.exit(f"The wheel lacks {', '.join(missing)}.")
    return wheel


def install(wheel: Path, folder: Path) -> Path:
    """Nothing may need a compiler. Returns the command."""
    venv.create(folder, symlinks=os.name != "nt")
    subprocess.run([*UV, "pip", "install", "--python", folder, "--only-binary", ":all:", wheel], check=True)
    return folder / ("Scripts/kartoteka.exe" if os.name == "nt" else "bin/kartoteka")


def make_project(root: Path) -> None:
    shutil.copytree(CHECKOUT / "corpus", root / "corpus")
    for path, content in PROJECT.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(content)


def verify(command: Path, root: Path, work: Path) -> None:
    places = ["--index-dir", str(work / "index"), "--log-file", str(work / "log")]
    environment = os.environ | {"XDG_DATA_HOME": str(work / "data")}
    before = sorted(root.rglob("*"))
    for arguments in (["verify", "--role", "editor", "--toolsets", "all"], ["symbol", "greet"]):
        done = subprocess.run(
            [command, *arguments, *places], cwd=root, env=environment, stderr=subprocess.PIPE
        )
        if done.returncode or done.stderr:
            sys.exit(f"kartoteka {arguments[0]} failed or warned:\n{done.stderr.decode(errors='replace')}")
    if sorted(root.rglob("*")) != before:
        sys.exit("Something was written into the served project.")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        work = Path(name)
        command = install(build(work), work / "venv")
        make_project(work / "project")
        verify(command, work / "project", work)


if __name__ == "__main__":
    main()
