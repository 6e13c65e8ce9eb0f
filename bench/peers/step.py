"""A step with no jail: Arrow in, the code, Arrow out. Arguments: the table's path, the imports, the code."""

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
from trials import serve


def load(stream: bytes) -> Any:
    return pa.ipc.open_stream(stream).read_all().to_pandas(use_threads=False)


def dump(result: Any) -> bytes:
    table = pa.Table.from_pandas(result, nthreads=1)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def total(stream: bytes) -> float:
    return float(sum(pa.ipc.open_stream(stream).read_all()["value"].to_pylist()))


def main(path: str, imports: str, code: str) -> None:
    stream = Path(path).read_bytes()
    names: dict[str, Any] = {}
    exec(imports, names)

    def work() -> bytes:
        names["df"] = load(stream)
        exec(code, names)
        return dump(names["result"])

    serve(work, total)


if __name__ == "__main__":
    main(*sys.argv[1:])
