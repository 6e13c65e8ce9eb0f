"""Run a workspace's shell and JavaScript steps, and end whatever a step leaves running."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

SCRIPT = Path("/tmp/.step")
# The environment as it was before any step could change it.
ENVIRONMENT = dict(os.environ)


def run(kind: str, code: str, params: dict[str, Any]) -> str | None:
    """Return how the program failed, or None."""
    SCRIPT.write_text(code)
    # Node reads its script from stdin, so that require('./x') starts from the working directory.
    command, source = (["bash", str(SCRIPT)], os.devnull) if kind == "shell" else (["node", "-"], str(SCRIPT))
    with open(source, "rb") as stdin:
        environment = ENVIRONMENT | {"QUERN_PARAMS": json.dumps(params)}
        status = subprocess.call(command, stdin=stdin, env=environment, start_new_session=True)
    SCRIPT.unlink(missing_ok=True)
    if status < 0:
        return f"the {kind} step was killed ({signal.strsignal(-status)})"
    return f"the {kind} step exited with status {status}" if status else None


def end_descendants() -> None:
    """Kill and reap every other process of the jail. As its first process, this one inherits all orphans."""
    with contextlib.suppress(ProcessLookupError, ChildProcessError):
        os.kill(-1, signal.SIGKILL)
        while True:
            os.waitpid(-1, 0x40000000)  # __WALL: also children that send no SIGCHLD.
