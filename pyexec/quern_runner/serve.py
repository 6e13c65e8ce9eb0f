"""Answer the host's requests inside a jail. The protocol is described in pyexec/protocol.go."""

import contextlib
import errno
import json
import mmap
import os
import signal
import socket
import struct
import sys
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from quern_runner import clock, confine, inputs, programs, rehearsal, results
from quern_runner.interpreter import Interpreter, explain

Message = dict[str, Any]
LENGTH = struct.Struct("<I")
MAX_MESSAGE_CHARACTERS = 4000


class Server:
    def __init__(self, *, runs_programs: bool) -> None:
        self._runs_programs = runs_programs
        self._interpreter = Interpreter()
        self._exercises = list(rehearsal.EXERCISES)
        pd.set_option("display.width", 200, "display.max_columns", 40)

    def serve(self, channel: socket.socket) -> NoReturn:
        np.random.seed()  # Python reseeds its own generator at a fork, and numpy does not.
        sys.argv[:] = ["step"]
        while True:
            request, fds = _receive(channel)
            reply, table = self._rehearse() if request["kind"] == "rehearse" else self._step(request, *fds)
            body = json.dumps(reply).encode()
            with channel.makefile("wb") as out:
                out.write(LENGTH.pack(len(body)) + body)
                if table is not None:
                    results.write(table, out)  # Straight from its columns, so a large table is never held twice.
            del table

    def _rehearse(self) -> tuple[Message, None]:
        rehearsal.perform(self._exercises.pop(0))
        return {"status": "more" if self._exercises else "ok"}, None

    def _step(self, request: Message, stdout: int, stderr: int, tables: int) -> tuple[Message, pa.Table | None]:
        for given, standard in ((stdout, 1), (stderr, 2)):
            os.dup2(given, standard)
            os.close(given)
        _restore_surroundings()
        try:
            return self._execute(request, tables)
        except BaseException as error:
            return _failure(error), None
        finally:
            if os.getpid() != 1:
                os._exit(0)  # A process that the step forked has run off the end of its code.
            signal.alarm(0)
            for stream in (sys.stdout, sys.stderr):
                with contextlib.suppress(Exception):
                    stream.flush()
            if self._runs_programs:
                programs.end_descendants()
            confine.silence_standard_streams()

    def _execute(self, request: Message, tables: int) -> tuple[Message, pa.Table | None]:
        params = request["params"] or {}
        clock.use_zone(request["time_zone"])
        frames = _load(request["inputs"] or [], tables)
        if request["kind"] != "python":
            complaint = programs.run(request["kind"], request["code"], params, clock.posix_name(request["time_zone"]))
            return {"status": "exit" if complaint else "ok", "message": complaint}, None
        sys.modules["__main__"] = self._interpreter.module
        self._interpreter.bind(frames, params)
        del frames
        limit = request["output_limit"]
        table = results.to_table(self._interpreter.run(request["code"]), limit)
        return {"status": "ok", "table_bytes": 0 if table is None else results.stream_size(table, limit)}, table


def _receive(channel: socket.socket) -> tuple[Message, list[int]]:
    header, fds, _, _ = socket.recv_fds(channel, LENGTH.size, 3)
    if not header:
        os._exit(0)
    body, (length,) = bytearray(), LENGTH.unpack(header)
    while len(body) < length:
        body += channel.recv(length - len(body), socket.MSG_WAITALL) or os._exit(0)
    return json.loads(body), fds


def _restore_surroundings() -> None:
    """Undo what an earlier step may have done to the streams and the working directory."""
    for name, fd in (("stdout", 1), ("stderr", 2)):
        stream = getattr(sys, f"__{name}__")
        if stream.closed:
            stream = open(fd, "w", buffering=1, closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.chdir("/work")
    sys.path_importer_cache.pop("/work", None)


def _load(spans: list[Message], fd: int) -> dict[str, pd.DataFrame]:
    try:
        if not spans:
            return {}
        data = pa.py_buffer(mmap.mmap(fd, 0, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ))
    finally:
        os.close(fd)
    return {
        s["name"]: inputs.read(s["name"], data.slice(s["offset"], s["length"]), parquet=s["parquet"]) for s in spans
    }


def _failure(error: BaseException) -> Message:
    if isinstance(error, inputs.TruncatedError):
        return {"status": "truncated", "message": str(error)}
    if isinstance(error, results.TooLargeError):
        return {"status": "output", "table_bytes": error.args[0]}
    code = error.errno if isinstance(error, OSError) else None
    status = "memory" if isinstance(error, MemoryError) or code == errno.ENOMEM else "error"
    message = type(error).__name__
    with contextlib.suppress(Exception):  # The step may have broken stderr, or left no memory to work with.
        message, traceback = explain(error)
        with open(2, "w", errors="backslashreplace", closefd=False) as stderr:
            stderr.write(traceback)
    if len(message) > MAX_MESSAGE_CHARACTERS:
        message = f"{message[: MAX_MESSAGE_CHARACTERS // 2]} … {message[-MAX_MESSAGE_CHARACTERS // 2 :]}"
    return {"status": "disk" if code == errno.ENOSPC else status, "message": message}
