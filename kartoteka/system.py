"""What differs between Linux, macOS and Windows."""

import ctypes
import os
import signal
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from operator import attrgetter
from subprocess import Popen
from typing import Any

WINDOWS = sys.platform == "win32"
# Whether the usual file system opens a file under any case of its name.
FOLDS_CASE = sys.platform in ("win32", "darwin")
# `creationflags` for a child process, so that no console window flashes up.
NO_WINDOW = 0x08000000 if WINDOWS else 0
# Where a virtual environment keeps its programs.
SCRIPTS_FOLDER = "Scripts" if WINDOWS else "bin"
# On Windows `python3` is often only a link to the app store.
PYTHON_NAMES = ("python", "python3") if WINDOWS else ("python3", "python")

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_NICENESS, _OWN_PROCESS, _BELOW_NORMAL = 15, -1, 0x4000
_JUNCTION_TAG = 0xA0000003

if sys.platform == "win32":
    from kartoteka import windows

    file_status: Callable[..., Any] = windows.file_status
    listing: Callable[[str], Any] = windows.listing

    def open_to_read(path: str | os.PathLike[str], follow: bool) -> int:
        return windows.open_shared(os.fspath(path))

    def file_identity(st: os.stat_result) -> tuple[int, ...]:
        # A listing has no inode. Python's own `stat` and `fstat` agree only on the creation time.
        return st.st_size, st.st_mtime_ns, getattr(st, "st_birthtime_ns", st.st_ctime_ns)

else:
    import fcntl
    import resource

    # Whatever is compared with a listing's `stat` comes from `file_status`, never from `os`.
    file_status = os.stat
    # What tells versions of a file apart. It runs for every file of a walk, so it is not Python code.
    file_identity: Callable[[os.stat_result], tuple[int, ...]] = attrgetter(
        "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
    )

    def open_to_read(path: str | os.PathLike[str], follow: bool) -> int:
        """A descriptor of a user's file. Opening never waits, even if the file has just become a pipe."""
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK | (0 if follow else os.O_NOFOLLOW))

    @contextmanager
    def listing(folder: str) -> Iterator[list[os.DirEntry[str]]]:
        """A folder's entries. Their `stat` works until the block ends."""
        # Through a descriptor each stat resolves one name, and a folder just swapped for a link is refused.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            with os.scandir(descriptor) as entries:
                yield list(entries)
        finally:
            os.close(descriptor)


def is_folder_entry(entry: os.DirEntry[str]) -> bool:
    """Whether this is a folder itself, not a link to one."""
    try:
        return entry.is_dir(follow_symlinks=False) and not (
            WINDOWS and is_link(entry.stat(follow_symlinks=False))
        )
    except OSError:
        return False


def is_link(st: os.stat_result) -> bool:
    """Whether `lstat` found a symbolic link or a junction."""
    return stat.S_ISLNK(st.st_mode) or (WINDOWS and getattr(st, "st_reparse_tag", 0) == _JUNCTION_TAG)


def is_real_folder(path: str) -> bool:
    """Whether `path` is a folder itself, not a link to one."""
    try:
        st = os.lstat(path)
    except (OSError, ValueError):
        return False
    return stat.S_ISDIR(st.st_mode) and not is_link(st)


def is_spelled_as_on_disk(path: str, listed: Callable[[str, int], frozenset[str]]) -> bool:
    """False if the last name in an existing `path` only opens because the file system folds case.

    `listed` is `names_in`, cached for one batch of changes. A name that it lacks may be newer than the cache.
    """
    if not FOLDS_CASE:
        return True
    folder, name = os.path.split(path)
    try:
        return name in listed(folder, 0) or name in listed(folder, os.stat(folder).st_mtime_ns)
    except OSError:
        return False


def names_in(folder: str, version: int) -> frozenset[str]:
    """`version` only tells a cache's entries apart."""
    return frozenset(os.listdir(folder))


def read_regular_file(path: str | os.PathLike[str], limit: int, follow: bool = True) -> bytes | None:
    """A regular file's bytes. None for anything else or anything over `limit`; a pipe never blocks it."""
    try:
        # Opening a device can have effects, so the kind is checked before as well as after.
        if not stat.S_ISREG(os.stat(path, follow_symlinks=follow).st_mode):
            return None
        with open(open_to_read(path, follow), "rb") as file:
            st = os.fstat(file.fileno())
            return file.read() if stat.S_ISREG(st.st_mode) and st.st_size <= limit else None
    except (OSError, ValueError):
        return None


def find_program(name: str, environment: Mapping[str, str] | None = None) -> str | None:
    """A program on PATH. Unlike `shutil.which`, never one from the current folder, nor a batch file."""
    found = (program_in(folder, name) for folder in os.get_exec_path(environment) if os.path.isabs(folder))
    return next(filter(None, found), None)


def program_in(folder: str, name: str) -> str | None:
    """The program of this name in a folder. Never a batch file, whose arguments a shell would read."""
    path = os.path.join(folder, name.removesuffix(".exe") + ".exe" if WINDOWS else name)
    return path if os.path.isfile(path) and os.access(path, os.X_OK) else None


def cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority(niceness: int = _NICENESS) -> None:
    """By default, for work that nobody waits for. On Linux it holds for this thread and those it starts."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(_OWN_PROCESS), _BELOW_NORMAL)
    else:
        with suppress(OSError):
            os.nice(niceness)


def widen_pipe(descriptor: int) -> None:
    """Gives a pipe a buffer of 1 MiB, where that can be set."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 2**20)


def keep_freed_memory() -> None:
    """Stops glibc from handing back each freed array, only to fault the next one in page by page."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no mallopt
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_MMAP_THRESHOLD, 16 * 2**20)
            mallopt(_TRIM_THRESHOLD, 32 * 2**20)
            mallopt(_ARENA_MAX, 2)


@contextmanager
def memory_capped(more_bytes: int) -> Iterator[None]:
    """Meanwhile the whole process can take only so much more. Only Linux enforces such a limit."""
    with ExitStack() as stack:
        if sys.platform == "linux":
            with suppress(OSError), open("/proc/self/statm") as pages:
                cap = int(pages.read().split()[5]) * resource.getpagesize() + more_bytes
                soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
                if not 0 <= soft <= cap:
                    resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))
                    stack.callback(resource.setrlimit, resource.RLIMIT_DATA, (soft, hard))
        yield


def release_freed_memory() -> None:
    """Hands back the free pages that large work has left between blocks still in use."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def allow_many_open_files() -> None:
    """Each mapped index file holds a descriptor, and macOS allows only 256 unless asked."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4096 if hard < 0 else min(hard, 4096)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def is_short_of_descriptors(newest: int) -> bool:
    """A new descriptor is the lowest that is free, so it tells how many are taken."""
    return sys.platform != "win32" and 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 / 4 < newest


def flush_file(descriptor: int) -> None:
    """Returns once the file's content is on the disk."""
    if sys.platform == "darwin":
        # There `fsync` stops at the drive's cache. Some file systems offer nothing more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(folder: str | os.PathLike[str]) -> None:
    """Puts a folder's names on the disk, where the system and the file system can be asked to."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                flush_file(descriptor)
            finally:
                os.close(descriptor)


def replace_file(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """`os.replace`. Windows refuses it while a reader or a virus scanner has the target open, so it waits."""
    for _ in range(100 if WINDOWS else 0):
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.02)
    return os.replace(source, target)


def adopt_descendants() -> None:
    """Keeps hold of every process started from this one, for `end_descendants`. macOS has no way to."""
    if sys.platform == "linux":
        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    elif sys.platform == "win32":
        # A job that kills its members when its last handle closes, which is when this process ends.
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 64-bit times.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        extended_limits, limits[4] = 9, 0x2000
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))


def wait_for_child(child: Popen[bytes]) -> int:
    """Its exit code. Adopted processes that end meanwhile are reaped, so that they are seen to be gone."""
    if sys.platform == "linux":
        while (ended := os.wait())[0] != child.pid:
            pass
        child.returncode = os.waitstatus_to_exitcode(ended[1])
    return child.wait()


def kill_group(child: Popen[bytes]) -> None:
    """Kills a child that was started in a session of its own, and its process group where there is one."""
    with suppress(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


def end_descendants() -> None:
    """Kills all that `adopt_descendants` holds, daemons too. On Windows this process's end does that."""
    if sys.platform == "linux":
        # The children of each one that dies become ours, and are found in the next round.
        # With no child left `waitpid` raises, which saves the usual case a scan of all processes.
        with suppress(OSError):
            while os.waitpid(-1, os.WNOHANG) and (children := _own_children()):
                for pid in children:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)


def _own_children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children
