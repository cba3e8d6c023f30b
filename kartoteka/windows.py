"""`stat`, folder listings and `open` for Windows that behave as other systems' do.

Python's give a file's creation time for its change time, so an edit that keeps the size and restores the
write time would not show. And while they have a file open, nobody can delete or rename it.
"""

import ctypes
import msvcrt
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

assert sys.platform == "win32"  # so that mypy checks this file only for Windows

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = ctypes.c_ssize_t
_LIST_FOLDER, _READ_ATTRIBUTES, _READ = 0x1, 0x80, 0x120089
_SHARE_ALL, _OPEN_EXISTING = 0x7, 3
_ALLOW_FOLDER, _NO_FOLLOW, _NO_MORE_FILES = 0x2000000, 0x200000, 18
_BASIC_CLASS, _BASIC_INFO = 0, struct.Struct("q16xq8x")  # FILE_BASIC_INFO
_ENTRIES_CLASS, _ENTRY_INFO = 14, struct.Struct("I4xq8xqqq8xIII")  # FILE_FULL_DIR_INFO, before its name
_TICKS_TO_1970 = 116_444_736 * 10**9


class FileStatus(NamedTuple):
    """As much as we use of both `os.stat_result` and `os.DirEntry`."""

    name: str
    st_mode: int
    st_size: int
    st_mtime_ns: int
    st_ctime_ns: int
    st_reparse_tag: int
    st_ino: int = 0
    st_nlink: int = 0

    def stat(self, *, follow_symlinks: bool) -> Self:
        return self

    def is_dir(self, *, follow_symlinks: bool) -> bool:
        return stat.S_ISDIR(self.st_mode)


def file_status(file: str | int, *, follow_symlinks: bool = True) -> FileStatus:
    st = os.stat(file, follow_symlinks=follow_symlinks)
    info = ctypes.create_string_buffer(_BASIC_INFO.size)
    if isinstance(file, int):
        _ask(msvcrt.get_osfhandle(file), _BASIC_CLASS, info)
    else:
        with _opened(file, _READ_ATTRIBUTES, 0 if follow_symlinks else _NO_FOLLOW) as handle:
            _ask(handle, _BASIC_CLASS, info)
    created, changed = _BASIC_INFO.unpack(info)
    times = st.st_mtime_ns, _nanoseconds(changed or created)  # FAT keeps no change time
    return FileStatus("", st.st_mode, st.st_size, *times, st.st_reparse_tag, st.st_ino, st.st_nlink)


@contextmanager
def listing(folder: str) -> Iterator[list[FileStatus]]:
    entries: list[FileStatus] = []
    batch = ctypes.create_string_buffer(2**16)
    with _opened(folder, _LIST_FOLDER, 0) as handle:
        while _ask(handle, _ENTRIES_CLASS, batch):
            entries += _parse_entries(batch.raw)
    yield [entry for entry in entries if entry.name not in (".", "..")]


def _parse_entries(batch: bytes) -> Iterator[FileStatus]:
    offset, step = 0, -1
    while step:
        step, created, written, changed, size, attributes, length, tag = _ENTRY_INFO.unpack_from(
            batch, offset
        )
        start = offset + _ENTRY_INFO.size
        name = batch[start : start + length].decode("utf-16-le", "surrogatepass")
        tag = tag if attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT else 0
        kind = stat.S_IFDIR if attributes & stat.FILE_ATTRIBUTE_DIRECTORY else stat.S_IFREG
        mode = stat.S_IFLNK if tag == stat.IO_REPARSE_TAG_SYMLINK else kind
        yield FileStatus(name, mode, size, _nanoseconds(written), _nanoseconds(changed or created), tag)
        offset += step


def _nanoseconds(ticks: int) -> int:
    return (ticks - _TICKS_TO_1970) * 100


def open_shared(path: str) -> int:
    return msvcrt.open_osfhandle(_handle(path, _READ, 0), os.O_RDONLY | os.O_NOINHERIT)


def _handle(path: str, access: int, flags: int) -> int:
    handle: int = _kernel.CreateFileW(path, access, _SHARE_ALL, None, _OPEN_EXISTING, flags, None)
    if handle == -1:
        raise ctypes.WinError(ctypes.get_last_error())
    return handle


@contextmanager
def _opened(path: str, access: int, flags: int) -> Iterator[int]:
    handle = _handle(path, access, _ALLOW_FOLDER | flags)
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _ask(handle: int, info_class: int, buffer: ctypes.Array[ctypes.c_char]) -> bool:
    """Fills the buffer. False once a folder has no more entries."""
    done = _kernel.GetFileInformationByHandleEx(handle, info_class, buffer, len(buffer))
    if not done and (code := ctypes.get_last_error()) != _NO_MORE_FILES:
        raise ctypes.WinError(code)
    return bool(done)
