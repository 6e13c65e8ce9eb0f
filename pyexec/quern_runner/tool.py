"""Usage: python -m quern_runner.tool FILTER_PATH SCRIPT. Runs one script in one jail; the host's side is tool.go."""

import os
import runpy
import sys
from pathlib import Path

from quern_runner import confine, zygote


def main() -> None:
    filter_path, script = sys.argv[1:]
    walls = confine.Walls(Path(filter_path).read_bytes(), runs_programs=True)

    channel, cgroups = zygote.fork_on_request()  # Returns only in a child.
    walls.enter(channel, cgroups)
    channel.recv(1)  # The files are in place, and the limits set.
    try:
        runpy.run_path(script, run_name="__main__")
    except BaseException as error:
        channel.sendall(f"{type(error).__name__}: {error}".encode(errors="replace")[:2000])
        os._exit(1)
    os._exit(0)


main()
