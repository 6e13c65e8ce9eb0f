"""A peer's side of the benchmark: say when ready, then work once for each line of input and answer in JSON."""

import contextlib
import io
import json
import sys
import time
from collections.abc import Callable
from typing import Any


def serve(work: Callable[[], Any], check: Callable[[Any], float]) -> None:
    """Time only the work: not the check on its result, nor freeing that."""
    print(json.dumps("ready"), flush=True)
    for _ in sys.stdin:
        with contextlib.redirect_stdout(io.StringIO()):
            started = time.perf_counter()
            result = work()
            seconds = time.perf_counter() - started
        reply = {"seconds": seconds, "check": float(check(result))}
        del result
        print(json.dumps(reply), flush=True)
