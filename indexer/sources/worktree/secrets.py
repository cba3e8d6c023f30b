"""Which files hold secrets, going by their names alone."""

import re
from collections.abc import Iterable

_NAMES = frozenset(
    {
        ".dev.vars",
        ".dockercfg",
        ".envrc",
        ".flaskenv",
        ".git-credentials",
        ".htpasswd",
        ".my.cnf",
        ".netrc",
        ".npmrc",
        ".pgpass",
        ".pypirc",
        ".s3cfg",
        ".vault-token",
        "_netrc",
        "application_default_credentials.json",
        "secring.gpg",
    }
)
_ENDINGS = (".env", ".jks", ".kdbx", ".key", ".keystore", ".p12", ".p8", ".pem", ".pfx", ".ppk", ".tfstate")
# Names that are secret only in one folder.
_PLACES = frozenset(
    {
        (".aws", "credentials"),
        (".cargo", "credentials"),
        (".cargo", "credentials.toml"),
        (".docker", "config.json"),
        (".gem", "credentials"),
        (".kube", "config"),
        (".streamlit", "secrets.toml"),
        ("gh", "hosts.yml"),
    }
)
_ENV = re.compile(r"\.env[._-]|.+\.env\.(?:local|dev|development|prod|production|stage|staging|test)\Z")
_SSH_KEY = re.compile(r"(?:id_(?:rsa|dsa|ecdsa|ed25519|xmss)(?:[_-][^.]*|\.txt)?|ssh_host_\w+_key)\Z")
_TEMPLATE = re.compile(r"[._-](?:example|sample|template|tmpl|tpl|dist)(?:[.~ ]|\Z)")
_BACKUP = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|tmp|sw[a-p]|un|~?\d+)| copy(?: \d+)?| \(\d+\))\Z")
# Every secret's name holds one of these.
_MARKS = (*_NAMES, *_ENDINGS, *(name for _, name in _PLACES), "id_", "ssh_host_")
_MARK = re.compile("|".join(map(re.escape, sorted(_MARKS))))


def may_hold_secret(names: Iterable[str]) -> bool:
    """False only if none of the names is a secret's. For a folder it is far cheaper than `is_secret`."""
    return _MARK.search("/".join(names).lower()) is not None


def is_secret(path: str) -> bool:
    """Whether the file is named like credentials, a private key, or an editor's copy of one."""
    above, _, name = path.lower().replace("\\", "/").rpartition("/")
    if not _MARK.search(name):
        return False
    folder = above.rpartition("/")[2]
    # Emacs saves `#name#`, and Vim hides its `name.swp` behind a dot.
    name = name.strip("#")
    while not _is_secret_name(folder, name):
        backup = _BACKUP.search(name)
        if backup is None:
            return False
        name = name[: backup.start()]
        if name.startswith(".") and _is_secret_name(folder, name[1:]):
            break
    return True


def _is_secret_name(folder: str, name: str) -> bool:
    if name in _NAMES or name.endswith(_ENDINGS) or (folder, name) in _PLACES:
        return not (name.endswith(".env") and _TEMPLATE.search("." + name))
    if _ENV.match(name) or _SSH_KEY.match(name):
        return not name.endswith(".pub") and not _TEMPLATE.search(name)
    return False
