"""Small real repositories, and short forms of an answer."""

import subprocess

from tests.support import write

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": (
        "class Cart:\n    def total(self):\n        return tax(1)\n\n    def clear(self):\n        pass\n\n\n"
        "def tax(amount):\n    return amount\n"
    ),
    "shop/pay.py": "from shop.cart import Cart\n\n\ndef checkout():\n    return Cart().total()\n",
    "shop/other.py": "class Bill:\n    def total(self): pass\n\n\ndef owed():\n    Bill().total()\n",
    "tests/test_pay.py": "from shop.pay import checkout\n\n\ndef test_checkout():\n    checkout()\n",
    "tests/test_other.py": "from shop.other import owed\n\n\ndef test_owed():\n    owed()\n",
}


def git(folder, *arguments, check=True):
    settings = ["user.name=A", "user.email=a@example.org", "protocol.file.allow=always", "core.editor=true"]
    command = ["git", "-C", folder, *(word for each in settings for word in ("-c", each)), *arguments]
    return subprocess.run(command, capture_output=True, check=check, encoding="utf-8").stdout.strip()


def commit(folder, files):
    """A file whose content is None is deleted."""
    for path in [path for path, content in files.items() if content is None]:
        (folder / path).unlink()
    write(folder, {path: content for path, content in files.items() if content is not None})
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A change")


def branched(folder, files, *options):
    """A repository with these files on main, and the branch `work` checked out."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-q", "-b", "main", *options)
    commit(folder, files)
    git(folder, "checkout", "-q", "-b", "work")
    return folder


def edit(folder, path, old, new):
    text = (folder / path).read_bytes().decode()
    assert old in text
    write(folder, {path: text.replace(old, new)})


def statuses(tools, **arguments):
    return {row["file"]: row["status"] for row in tools.pages("get_changes", "files", **arguments)}


def symbols(tools, **arguments):
    return {row["file"]: row["symbols"] for row in tools.pages("get_changes", "files", **arguments)}


def uses(tools, **arguments):
    rows = tools.pages("get_changes", "affected", **arguments)
    return [(row["file"], row["line"], row["symbol"], row["change"]) for row in rows]
