"""The engines that are running for this user.

Each has an entry in the private folder, named `HOME-INSTALLATION-RANDOM`, and holds a lock for as long as
it lives. An engine whose entry is removed stops. Later versions must be able to do that to this one.
"""

import marshal
import os
import sys
import time
from zlib import crc32

from kartoteka import ipc

_PACKAGES = ("kartoteka", "indexer", "server")
_POLL_SECONDS = 0.01
_CONNECT_SECONDS = 2.0
_SOCKET = ".sock"


class Entry:
    def __init__(
        self, name: str, pid: int, key: str, roots: list[str], address: ipc.Address, secrets: list[bytes]
    ) -> None:
        self.name, self.pid, self.roots, self.address = name, pid, roots, address
        self.key = key  # a digest of the settings that belong to an engine
        self.secrets = secrets  # the front's and the engine's


class Register:
    """A process has one open at a time, since closing any would release all its locks."""

    def __init__(self) -> None:
        self.folder = ipc.private_folder()
        self._locks = os.open(os.path.join(self.folder, "locks"), os.O_RDWR | os.O_CREAT, 0o600)

    def __enter__(self) -> "Register":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._locks)

    def entries(self, prefix: str) -> list[Entry]:
        """Those of living engines whose names start so. What dead ones have left is cleared away."""
        found = []
        for name in os.listdir(self.folder):
            if name.startswith(prefix) and "-" in name:
                if not self.is_alive(name.removesuffix(_SOCKET)):
                    self.remove(name)
                elif not name.endswith(_SOCKET):
                    found += self._read(name)
        return found

    def _read(self, name: str) -> list[Entry]:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return [Entry(**marshal.loads(file.read()))]
        except (OSError, EOFError, ValueError, TypeError):  # it is being written or removed
            return []

    def socket_path(self, name: str) -> str:
        return os.path.join(self.folder, name + _SOCKET)

    def check_sockets(self) -> None:
        """Raises OSError in a sandbox that forbids them, where starting an engine would only cost time."""
        name = os.urandom(8).hex()
        try:
            listener, address = ipc.listen(self.socket_path(name))
            ipc.connect(address, _CONNECT_SECONDS).close()
            listener.close()
        finally:
            self.remove(name)

    def publish(self, entry: Entry) -> None:
        path = os.path.join(self.folder, entry.name)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(marshal.dumps(vars(entry), 4))

    def lists(self, entry: Entry) -> bool:
        socket = [entry.address] if isinstance(entry.address, str) else []
        return all(map(os.path.exists, [os.path.join(self.folder, entry.name), *socket]))

    def mark_used(self, entry: Entry) -> None:
        try:
            os.utime(os.path.join(self.folder, entry.name))
        except OSError:
            pass

    def used_after(self, entry: Entry) -> int:
        """How many engines of the same home were started or used since this one was."""
        home = entry.name.partition("-")[0]
        try:
            names = [name for name in os.listdir(self.folder) if name.startswith(home) and "." not in name]
            times = {name: os.stat(os.path.join(self.folder, name)).st_mtime_ns for name in names}
            return sum(each > times[entry.name] for each in times.values())
        except (OSError, KeyError):  # one has just ended
            return 0

    def remove(self, name: str) -> None:
        for path in (os.path.join(self.folder, name), self.socket_path(name)):
            try:
                os.unlink(path)
            except OSError:
                pass

    def lock(self, name: str, seconds: float = 0) -> bool:
        """False if another process has held it for these seconds."""
        end = time.monotonic() + seconds
        while not (taken := ipc.try_lock(self._locks, _place(name))) and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
        return taken

    def unlock(self, name: str) -> None:
        ipc.unlock(self._locks, _place(name))

    def is_alive(self, name: str) -> bool:
        """Never asked by an engine about itself."""
        if is_free := ipc.try_lock(self._locks, _place(name), shared=True):
            self.unlock(name)
        return not is_free

    def dismiss(self, entry: Entry) -> None:
        """Tells an engine to stop. It looks for its entry each second, and after each connection."""
        try:
            os.unlink(os.path.join(self.folder, entry.name))
            ipc.connect(entry.address, _POLL_SECONDS).close()
        except OSError:
            pass

    def end(self, entry: Entry, seconds: float = 0) -> None:
        """Kills an engine unless it ends by itself within these seconds, and returns when it is gone."""
        if self._outlives(entry, seconds):
            try:
                ipc.kill(entry.pid)
            except OSError:
                pass
            self._outlives(entry, 2.0)
        self.remove(entry.name)

    def _outlives(self, entry: Entry, seconds: float) -> bool:
        end = time.monotonic() + seconds
        while (alive := self.is_alive(entry.name)) and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
        return alive


def _place(name: str) -> int:
    return crc32(name.encode()) >> 1


def _digest(*parts: object) -> str:
    return f"{crc32(ascii(parts).encode()):08x}-"


def home_prefix() -> str:
    return _digest(os.path.expanduser("~"), ipc.sandbox())


def own_prefix() -> str:
    """How the names of engines start that run the very code which this process would run."""
    top = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    folders, versions = [os.path.join(top, package) for package in _PACKAGES], 0
    while folders:
        for each in os.scandir(folders.pop()):
            if each.name.endswith((".py", ".scm")):
                versions += each.stat().st_mtime_ns
            elif each.name != "__pycache__" and each.is_dir():
                folders.append(each.path)
    sites = [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]
    libraries = sorted(name for site in sites for name in os.listdir(site) if name.endswith(".dist-info"))
    return home_prefix() + _digest(top, versions, libraries, sys.version, sys.getfilesystemencoding())
