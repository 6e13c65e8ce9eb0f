"""The step as a cell of a warm Jupyter kernel that already holds the table's bytes. Arguments as for step.py."""

import os
import sys
import tempfile
from pathlib import Path

from jupyter_client.manager import KernelManager
from step import total
from trials import serve


def main(path: str, imports: str, code: str) -> None:
    with tempfile.TemporaryDirectory() as sockets:
        manager = KernelManager(transport="ipc", ip=os.path.join(sockets, "kernel"))
        manager.start_kernel(
            cwd=Path(__file__).parent, stdout=sys.stderr, extra_arguments=["--HistoryManager.enabled=False"]
        )
        client = manager.blocking_client()
        try:
            client.start_channels()
            client.wait_for_ready(60)

            def run(cell: str, **expressions: str) -> dict[str, str]:
                reply = client.execute(cell, user_expressions=expressions, reply=True, timeout=60)["content"]
                if reply["status"] != "ok":
                    raise RuntimeError(reply)
                return {name: value["data"]["text/plain"] for name, value in reply["user_expressions"].items()}

            run(f"from step import dump, load\nstream = open({path!r}, 'rb').read()\n{imports}")
            serve(
                lambda: run(f"df = load(stream)\n{code}", table="dump(result).hex()")["table"],
                lambda quoted: total(bytes.fromhex(quoted.strip("'"))),
            )
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


main(*sys.argv[1:])
