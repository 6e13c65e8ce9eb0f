"""Refusals inside Python. They give clear messages and stop ordinary use of ctypes; the kernel is the boundary."""

import _ctypes
import ctypes
import socket
import sys
from typing import Any, NoReturn

NO_NETWORK = "the sandbox has no network"
NO_PROGRAMS = "the analysis sandbox cannot start programs or processes"
NO_CTYPES = "the analysis sandbox cannot use ctypes or load native code"

NETWORK_EVENTS = ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
PROGRAM_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty")
CTYPES_EVENTS = (
    "ctypes.dlopen",
    "ctypes.dlsym",
    "ctypes.dlsym/handle",
    "ctypes.call_function",
    "ctypes.cdata",
    "ctypes.PyObj_FromPtr",
)

IMMUTABLE_TYPE = 1 << 8
TP_FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)


def install(*, runs_programs: bool) -> None:
    refusals = dict.fromkeys(NETWORK_EVENTS, NO_NETWORK)
    if not runs_programs:
        refusals |= dict.fromkeys(PROGRAM_EVENTS, NO_PROGRAMS) | dict.fromkeys(CTYPES_EVENTS, NO_CTYPES)
        _disable_foreign_calls()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        # Wrapping one end of a socket pair is allowed: asyncio and multiprocessing need it.
        if event in refusals and not (event == "socket.__new__" and arguments[1] in (socket.AF_UNIX, -1)):
            raise PermissionError(refusals[event])

    sys.addaudithook(audit)


def _disable_foreign_calls() -> None:
    """Make every ctypes function object refuse to be made or called. Neither raises an audit event."""

    def refuse(*_arguments: object, **_keywords: object) -> NoReturn:
        raise PermissionError(NO_CTYPES)

    function_type: Any = _ctypes.CFuncPtr
    flags = ctypes.c_ulong.from_address(id(function_type) + TP_FLAGS_OFFSET)
    if flags.value != function_type.__flags__:
        raise RuntimeError("this Python lays out its types in an unknown way")
    flags.value &= ~IMMUTABLE_TYPE
    function_type.__call__ = function_type.__new__ = refuse
    flags.value |= IMMUTABLE_TYPE
    vars(ctypes)["cast"] = _cast


def _cast(source: Any, kind: Any) -> Any:
    """Do what ctypes.cast does with a foreign call. SciPy needs it to hand arrays to its own compiled integrands."""
    address = ctypes.addressof(source) if isinstance(source, ctypes.Array) else source
    pointer = kind.from_buffer_copy(ctypes.c_void_p(address) if isinstance(address, int | None) else address)
    pointer.kept_alive = source
    return pointer
