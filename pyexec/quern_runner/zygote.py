"""Fork on the host's request. The protocol is described in internal/jail/doc.go.

The zygote never sees a step's code or rows, so no jail can inherit another's.
"""

import array
import contextlib
import os
import resource
import select
import socket

from quern_runner.kernel import CLONE_NEWPID, call

CONTROL_FD = 3


def fork_on_request() -> tuple[socket.socket, list[int]]:
    """Serve the host until it goes away. In each child, return its channel and the cgroup files to join."""
    control = socket.socket(fileno=CONTROL_FD)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # Each living child takes two.
    own_pidfd = call("pidfd_open", os.getpid(), 0)
    children: dict[int, tuple[int, socket.socket]] = {}
    events = select.poll()
    events.register(control, select.POLLIN)
    control.send(b"ready")
    while True:
        for fd, _ in events.poll():
            if fd != CONTROL_FD:
                events.unregister(fd)
                os.close(fd)
                _report_exit(*children.pop(fd))
                continue
            message, fds, _, _ = socket.recv_fds(control, 16, 8)
            if not message:
                os._exit(0)
            channel, status_fd, *cgroups = fds
            status = socket.socket(fileno=status_fd)
            pid = _fork_into_pid_namespace(own_pidfd, status)
            if pid == 0:
                for inherited in (control, status, *(peer for _, peer in children.values())):
                    inherited.detach()  # Else the collector would one day close a descriptor of the step's.
                return socket.socket(fileno=channel), cgroups
            for given in (channel, *cgroups):
                os.close(given)
            if pid is not None:
                pidfd = call("pidfd_open", pid, 0)
                children[pidfd] = pid, status
                events.register(pidfd, select.POLLIN)
                _tell(status, b"forked", pidfd)


def _fork_into_pid_namespace(own_pidfd: int, status: socket.socket) -> int | None:
    pid = None
    try:
        call("unshare", CLONE_NEWPID)
        pid = os.fork()
    except OSError as error:
        _tell(status, str(error).encode())
        status.close()
    if pid != 0:
        call("setns", own_pidfd, CLONE_NEWPID)
    return pid


def _report_exit(pid: int, status: socket.socket) -> None:
    _, wait_status = os.waitpid(pid, 0)
    _tell(status, str(os.waitstatus_to_exitcode(wait_status)).encode())
    status.close()


def _tell(status: socket.socket, message: bytes, *fds: int) -> None:
    with contextlib.suppress(OSError):  # The host has given up on this jail.
        status.sendmsg([message], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else [])
