"""The benchmarks' baseline: do a step's work with no jail, Arrow in and out, once for each line of input."""

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa

imports, code, table_path = sys.argv[1:]
names: dict[str, Any] = {}
exec(imports, names)
data = Path(table_path).read_bytes()
for _ in sys.stdin:
    names["df"] = pa.ipc.open_stream(data).read_all().to_pandas(use_threads=False)
    exec(code, names)
    table = pa.Table.from_pandas(names["result"], nthreads=1)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    print(sink.getvalue().size, flush=True)
