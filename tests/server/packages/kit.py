"""Installed packages, laid out as their package managers do."""

import json
import os

import pytest

from tests.support import write


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.symlink(target, path, target_is_directory=os.path.isdir(path.parent / target))
    except OSError:
        pytest.skip("links cannot be made here")


def distribution(site, name, version, files, readme="", rows=()):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    head = (
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nDescription-Content-Type: text/markdown\n"
    )
    record = "".join(f"{path},,\r\n" for path in [*files, f"{info}/METADATA", f"{info}/RECORD", *rows])
    write(site, {**files, f"{info}/METADATA": f"{head}\n{readme}", f"{info}/RECORD": record})
    return site / info


def environment(root, folder=".venv", site="lib/python3.12/site-packages"):
    write(root / folder, {"pyvenv.cfg": "home = /usr/bin\n", ".gitignore": "*\n"})
    return root / folder / site


def npm(folder, name, version, files, **fields):
    write(folder, {"package.json": json.dumps({"name": name, "version": version, **fields}), **files})


def node_project(root, **dependencies):
    write(root, {"package.json": json.dumps({"dependencies": dependencies}), ".gitignore": "node_modules\n"})


def files(project, package):
    return sorted(project.data("list_project_files", package=package)["files"])


def version(project, package):
    return project.data("list_project_files", package=package)["package"]["version"]
