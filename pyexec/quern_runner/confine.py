"""Put up the walls around a child of the zygote, before it reads anything from its channel."""

import contextlib
import os
import resource
import socket
import struct

from quern_runner import kernel
from quern_runner.kernel import call

MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_REMOUNT, MS_BIND = 1, 2, 4, 8, 32, 4096
PR_SET_SECCOMP, PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS = 22, 24, 38
SECCOMP_MODE_FILTER = 2
FSCONFIG_SET_STRING, FSCONFIG_CMD_CREATE = 1, 6
MOVE_MOUNT_F_EMPTY_PATH, AT_FDCWD, CLOEXEC = 4, -100, 1
CAPABILITY_VERSION_3 = 0x20080522

# The host sets the real size before each step.
SCRATCH_OPTIONS = {b"size": b"1m", b"nr_inodes": b"16384", b"mode": b"755"}
NAMESPACES = (
    kernel.CLONE_NEWNS | kernel.CLONE_NEWNET | kernel.CLONE_NEWIPC | kernel.CLONE_NEWUTS | kernel.CLONE_NEWCGROUP
)
MAX_OPEN_FILES = 1024


class Walls:
    def __init__(self, seccomp_filter: bytes, *, runs_programs: bool) -> None:
        self._filter = seccomp_filter
        self._filter_header = struct.pack("HP", len(seccomp_filter) // 8, kernel.address_of(seccomp_filter))
        self._has_proc = os.path.exists("/proc/self")
        self._scratch_flags = MS_NOSUID | MS_NODEV | (0 if runs_programs else MS_NOEXEC)

    def enter(self, channel: socket.socket, cgroups: list[int]) -> None:
        """Confine this process and report to the host. If any wall cannot be put up, the process ends."""
        try:
            for door in cgroups:
                os.write(door, b"0")
            _close_all_but(channel.fileno())
            call("unshare", NAMESPACES)
            os.setsid()
            scratch = self._mount()
            socket.send_fds(channel, [b"+"], scratch)
            for fd in scratch:
                os.close(fd)
            # Last, and with no id mapped: the jail then owns none of its other namespaces and can make no more.
            call("unshare", kernel.CLONE_NEWUSER)
            _limit_resources()
            _drop_privileges()
            call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._filter_header, 0, 0)
            channel.send(b"+")
        except BaseException as error:
            with contextlib.suppress(OSError):
                channel.send(f"-{error}".encode())
            os._exit(1)

    def _mount(self) -> list[int]:
        """Mount one tmpfs as all the folders that can change, and return its context and its root."""
        context = call("fsopen", b"tmpfs", CLOEXEC)
        for key, value in SCRATCH_OPTIONS.items():
            call("fsconfig", context, FSCONFIG_SET_STRING, key, value, 0)
        call("fsconfig", context, FSCONFIG_CMD_CREATE, None, None, 0)
        root = call("fsmount", context, CLOEXEC, self._scratch_flags)
        call("move_mount", root, b"", AT_FDCWD, b"/work", MOVE_MOUNT_F_EMPTY_PATH)
        # The folder named work comes last, and covers the root of the tmpfs.
        for folder in (b"/tmp", b"/inputs", b"/skills", b"/work"):
            os.mkdir(b"/work" + folder)
            call("mount", b"/work" + folder, folder, None, MS_BIND, None)
        for folder in (b"/inputs", b"/skills"):
            call("mount", None, folder, None, MS_REMOUNT | MS_BIND | MS_RDONLY | self._scratch_flags, None)
        if self._has_proc:
            call("mount", b"proc", b"/proc", b"proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, b"subset=pid")
        os.chdir("/work")
        return [context, root]


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    if null > 2:
        os.close(null)


def _close_all_but(kept: int) -> None:
    silence_standard_streams()
    call("close_range", 3, kept - 1, 0)  # The zygote's control socket is 3, so the range is never empty.
    call("close_range", kept + 1, 2**32 - 1, 0)


def _limit_resources() -> None:
    # A core limit of 1, unlike 0, also keeps a dump from being piped to the host's crash handler.
    for kind, wanted in ((resource.RLIMIT_CORE, 1), (resource.RLIMIT_NOFILE, MAX_OPEN_FILES)):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _drop_privileges() -> None:
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    with contextlib.suppress(OSError):  # Raised past the last capability that this kernel has.
        for capability in range(64):
            call("prctl", PR_CAPBSET_DROP, capability, 0, 0, 0)
    call("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
