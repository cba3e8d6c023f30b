"""`make test` installs only the `test` extra, while a developer's environment often holds more."""

import ast
import importlib.metadata
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import CHECKOUT


def installed_by(requirements, extras=("",)):
    """The names of these requirements, and of all that they bring with them."""
    names = set()
    for requirement in map(Requirement, requirements):
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in extras):
            names.add(canonicalize_name(requirement.name))
            names |= installed_by(
                importlib.metadata.requires(requirement.name) or (), ("", *requirement.extras)
            )
    return names


def imported_modules():
    for folder in ("kartoteka", "indexer", "server", "tests"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


def test_test_extra_brings_all_that_the_tests_import_or_run():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {"kartoteka"} | installed_by(
        project["dependencies"] + project["optional-dependencies"]["test"]
    )
    commands = tomllib.loads((CHECKOUT / "server/ops/allowlist.toml").read_text("utf-8"))
    modules = {*imported_modules(), *(command.split()[0] for command in commands)}
    providers = importlib.metadata.packages_distributions()
    used = {module: set(map(canonicalize_name, providers[module])) for module in modules & providers.keys()}
    assert {"ruff", "psutil", "numpy"} <= used.keys()
    assert sorted(module for module, names in used.items() if not names & declared) == []
