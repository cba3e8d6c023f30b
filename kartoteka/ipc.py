"""What differs between systems in reaching a resident engine. It is apart from `system`, to import less."""

import _socket
import os
import stat
import sys

Socket = _socket.socket
Address = str | tuple[str, int]


class UnsafeFolderError(OSError):
    pass


if sys.platform == "win32":
    import msvcrt

    # Python has no Unix sockets here. Any user can reach a port, so a link begins with secrets.
    _FAMILY = _socket.AF_INET
    _NEW_GROUP, _LEAVE_JOB, _NO_WINDOW = 0x200, 0x1000000, 0x8000000
    # A client may end its server's whole job, and may forbid leaving that job.
    DETACHING = (_NEW_GROUP | _NO_WINDOW | _LEAVE_JOB, _NEW_GROUP | _NO_WINDOW)

    def private_folder() -> str:
        """Only its user can read a profile."""
        folder = os.path.join(os.path.expanduser("~"), "AppData", "Local", "kartoteka-engines")
        os.makedirs(folder, 0o700, exist_ok=True)
        return folder

    def try_lock(descriptor: int, place: int, *, shared: bool = False) -> bool:
        os.lseek(descriptor, place, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def unlock(descriptor: int, place: int) -> None:
        os.lseek(descriptor, place, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

    def leave_parent() -> None:
        pass

    def allow_colour(descriptor: int) -> None:
        import ctypes

        kernel, mode = ctypes.WinDLL("kernel32"), ctypes.c_ulong()
        handle, escape_sequences = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), 0x4
        if kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            kernel.SetConsoleMode(handle, mode.value | escape_sequences)

else:
    import fcntl

    _FAMILY = _socket.AF_UNIX
    DETACHING = (0,)

    def private_folder() -> str:
        """Editors start servers without TMPDIR and XDG_RUNTIME_DIR, and a home may be too long or on NFS."""
        folder = f"/tmp/kartoteka-{os.geteuid()}"
        try:
            status = os.lstat(folder)
        except FileNotFoundError:
            os.makedirs(folder, 0o700, exist_ok=True)
            status = os.lstat(folder)
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise UnsafeFolderError(folder)
        return folder

    def try_lock(descriptor: int, place: int, *, shared: bool = False) -> bool:
        """Locks one byte of a file, until this process ends or closes any descriptor of that file."""
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_NB | (fcntl.LOCK_SH if shared else fcntl.LOCK_EX), 1, place)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(descriptor: int, place: int) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_UN, 1, place)

    def leave_parent() -> None:
        """Goes on as a process that is nobody's child, so that ending a client's children spares it."""
        if os.fork():
            os._exit(0)

    def allow_colour(descriptor: int) -> None:
        pass


def sandbox() -> str:
    """Equal for two processes only if paths and process numbers mean the same to both."""
    try:
        return os.readlink("/proc/self/ns/mnt") + os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def listen(path: str) -> tuple[Socket, Address]:
    """`path` is in the private folder."""
    listener = Socket(_FAMILY, _socket.SOCK_STREAM)
    listener.bind(("127.0.0.1", 0) if sys.platform == "win32" else path)
    listener.listen(_socket.SOMAXCONN)
    return listener, listener.getsockname()


def connect(address: Address, seconds: float) -> Socket:
    socket = without_delay(Socket(_FAMILY, _socket.SOCK_STREAM))
    socket.settimeout(seconds)
    socket.connect(address)
    return socket


def without_delay(socket: Socket) -> Socket:
    if sys.platform == "win32":
        socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    return socket


def kill(pid: int) -> None:
    os.kill(pid, 9)  # SIGKILL. On Windows it is the exit status


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == 22)


def is_piped(descriptor: int) -> bool:
    """Whether it is a pipe or a file with content, as stdin is after `|` or `<`."""
    try:
        status = os.fstat(descriptor)
    except OSError:
        return False
    return stat.S_ISFIFO(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_size > 0)
