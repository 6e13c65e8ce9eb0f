"""Run a workspace's shell and JavaScript steps, and end whatever a step leaves running."""

import contextlib
import json
import os
import signal
import subprocess
from typing import Any

# The environment as it was before any step could change it.
ENVIRONMENT = dict(os.environ)


def run(kind: str, code: str, params: dict[str, Any], zone: str) -> str | None:
    """Return how the program failed, or None."""
    # Neither needs a file, so a step can still run to clear a full disk.
    command, stdin = (["bash", "-c", code, "step"], "") if kind == "shell" else (["node", "/quern/step.cjs"], code)
    environment = ENVIRONMENT | {"QUERN_PARAMS": json.dumps(params), "TZ": zone}
    status = subprocess.run(command, input=stdin.encode(), env=environment, start_new_session=True).returncode
    if status < 0:
        return f"the {kind} step was killed ({signal.strsignal(-status)})"
    return f"the {kind} step exited with status {status}" if status else None


def end_descendants() -> None:
    """Kill and reap every other process of the jail. As its first process, this one inherits all orphans."""
    with contextlib.suppress(ProcessLookupError, ChildProcessError):
        os.kill(-1, signal.SIGKILL)
        while True:
            os.waitpid(-1, 0x40000000)  # __WALL: also children that send no SIGCHLD.
