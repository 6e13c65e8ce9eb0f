"""Usage: python -m quern_runner PROFILE FILTER_PATH, as the first process of the zygote's namespaces."""

import sys
from pathlib import Path

from quern_runner import confine, guards, preload, serve, zygote


def main() -> None:
    profile, filter_path = sys.argv[1:]
    runs_programs = profile == "workspace"
    walls = confine.Walls(Path(filter_path).read_bytes(), runs_programs=runs_programs)
    server = serve.Server(runs_programs=runs_programs)
    preload.load(all_extensions=not runs_programs)

    channel, cgroups = zygote.fork_on_request()  # Returns only in a child.
    walls.enter(channel, cgroups)
    guards.install(runs_programs=runs_programs)
    server.serve(channel)


main()
