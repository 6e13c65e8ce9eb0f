"""Run the code cells of the notebook on stdin in order, as a kernel would."""

import json
import sys

names: dict[str, object] = {"__name__": "__main__"}
for cell in json.load(sys.stdin)["cells"]:
    if cell["cell_type"] == "code":
        exec(compile(cell["source"], cell["id"], "exec"), names)
