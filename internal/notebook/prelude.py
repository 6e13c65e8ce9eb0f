"""Setup: Quern's rules for tables, so that each step gives here what it gave there."""

import base64
import json
import os
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa


class Chart:
    def __init__(self, spec: str) -> None:
        self.spec = json.loads(spec) | {"width": 600}

    def _repr_mimebundle_(self, **_options: object) -> dict[str, object]:
        return {"application/vnd.vegalite.v5+json": self.spec, "text/plain": "A Vega-Lite chart"}


class Quern:
    """Holds the steps' tables by name, and works in a new folder so that no file of yours is overwritten."""

    def __init__(self, rules: dict[str, str], stored: dict[str, str]) -> None:
        self._runner = sys.modules["quern_runner"] = types.ModuleType("quern_runner")
        for name, source in sorted(rules.items()):
            module = types.ModuleType(f"quern_runner.{name}")
            setattr(self._runner, name, module)
            exec(source, vars(module))
        self._stored = stored
        self._tables: dict[str, tuple[pa.Buffer, bool]] = {}
        os.chdir(tempfile.mkdtemp(prefix="quern-"))
        print("Files are in", Path.cwd())

    def use_zone(self, name: str) -> None:
        """Set the time zone of "today", and of the tables that later steps give."""
        self._runner.clock.use_zone(name)

    def table(self, name: str) -> pd.DataFrame:
        """Give a fresh copy of the latest table that has this name."""
        data, parquet = self._tables[name]
        return self._runner.inputs.read(name, data, parquet=parquet)

    def load(self, name: str, key: str) -> pd.DataFrame:
        """Take a query's rows as they were when it ran."""
        self._tables[name] = pa.py_buffer(base64.b64decode(self._stored[key])), True
        return self.table(name)

    def keep(self, name: str, result: object) -> pd.DataFrame:
        """Shape a result as a table for later steps."""
        self._tables[name] = self._runner.results.encode(result), False
        return self.table(name)

    def unpack(self, path: str, key: str) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(base64.b64decode(self._stored[key]))

    def run(self, kind: str, inputs: list[str], params: dict[str, Any], code: str) -> None:
        """Run a shell or JavaScript step, with its inputs as CSV and Parquet files."""
        for name in inputs:
            self.table(name).to_csv(f"{name}.csv", index=False)
            self.table(name).to_parquet(f"{name}.parquet")
        command = ["bash", "-c", code] if kind == "shell" else ["node", "-e", code]
        environment = os.environ | {"QUERN_PARAMS": json.dumps(params)}
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        print(ended.stdout + ended.stderr, end="")
        ended.check_returncode()
