"""Checks with uv that on each platform, an ordinary install picks only versions that have a wheel."""

import itertools
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.13", "3.14")  # the oldest, the README's and the newest
# By these names uv means glibc 2.28 and macOS 13.
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
)


def resolve(platform: str, python: str) -> dict[str, bool]:
    """Whether each chosen version has a wheel. The lock lists only those that fit the platform."""
    command = ["uv", "pip", "compile", str(PROJECT), "--format", "pylock.toml"]
    target = ["--python-platform", platform, "--python-version", python]
    done = subprocess.run([*command, *target], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"Nothing resolves on {platform} with Python {python}:\n{done.stderr}")
    packages = tomllib.loads(done.stdout)["packages"]
    return {f"{each['name']}=={each['version']}": bool(each.get("wheels")) for each in packages}


def main() -> None:
    targets = list(itertools.product(PLATFORMS, PYTHONS))
    with ThreadPoolExecutor(len(PYTHONS)) as pool:  # they mostly wait for the network
        choices = list(pool.map(lambda target: resolve(*target), targets))
    for (platform, python), chosen in zip(targets, choices, strict=True):
        if compiled := [name for name, has_wheel in chosen.items() if not has_wheel]:
            sys.exit(f"On {platform} with Python {python}, these need a compiler: {', '.join(compiled)}.")
        print(f"ok  {platform}, Python {python}: {len(chosen)} wheels")


if __name__ == "__main__":
    main()
