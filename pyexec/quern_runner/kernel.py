"""The system calls that Python's os module lacks, or that conda builds it without."""

import ctypes
import os

CLONE_NEWNS = 0x00020000
CLONE_NEWCGROUP = 0x02000000
CLONE_NEWUTS = 0x04000000
CLONE_NEWIPC = 0x08000000
CLONE_NEWUSER = 0x10000000
CLONE_NEWPID = 0x20000000
CLONE_NEWNET = 0x40000000

_libc = ctypes.CDLL(None, use_errno=True)
_FUNCTIONS = {name: getattr(_libc, name) for name in ("unshare", "setns", "mount", "prctl", "capset", "syscall")}
# Calls this recent have one number on every architecture.
_NUMBERS = {"move_mount": 429, "fsopen": 430, "fsconfig": 431, "fsmount": 432, "pidfd_open": 434, "close_range": 436}


def call(name: str, *arguments: int | bytes | None) -> int:
    """Make a call with integers and buffers as its arguments, and raise OSError if it fails."""
    function = _FUNCTIONS.get(name)
    if function is None:
        function, arguments = _FUNCTIONS["syscall"], (_NUMBERS[name], *arguments)
    result: int = function(*[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments])
    if result < 0:
        errno = ctypes.get_errno()
        raise OSError(errno, f"{name}: {os.strerror(errno)}")
    return result


def address_of(buffer: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(buffer), ctypes.c_void_p).value or 0
