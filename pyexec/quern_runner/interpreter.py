"""Run a step's Python in a namespace that lasts from step to step."""

import ast
import linecache
import traceback
import types
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from quern_runner.results import are_years

PREIMPORTED = {"pd": pd, "np": np, "stats": stats, "sm": sm, "smf": smf}
ASSIGNED = "__result_assigned__"
MISSING = object()


class Interpreter:
    def __init__(self, title: str = "step") -> None:
        self.module = types.ModuleType("__main__")
        self._names = vars(self.module)
        self._names.update(PREIMPORTED)
        self._title = title
        self._steps = 0
        self._shadowed: list[str] = []

    def bind(self, tables: dict[str, pd.DataFrame], params: dict[str, Any]) -> None:
        # An input called stats hides the module from its own step only.
        self._names.update({name: PREIMPORTED[name] for name in self._shadowed})
        self._shadowed = [name for name in tables if name in PREIMPORTED]
        if params or "params" not in self._names:
            self._names["params"] = params
        self._names.update(tables)

    def run(self, code: str) -> object:
        """Return the `result` that this code assigned, else the value of its last expression."""
        self._steps += 1
        filename = f"<{self._title} {self._steps}>"
        linecache.cache[filename] = len(code), None, code.splitlines(keepends=True), filename
        tree = ast.parse(code, filename)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        earlier = self._names.get("result", MISSING)
        if earlier is not MISSING:
            tree = ast.fix_missing_locations(_MarkAssignments().visit(tree))
        self._names.pop(ASSIGNED, None)
        statements = compile(tree, filename, "exec")
        expression = compile(ast.Expression(last.value), filename, "eval") if isinstance(last, ast.Expr) else None

        value = None
        try:
            exec(statements, self._names)
            value = eval(expression, self._names) if expression else None
        except SystemExit as stop:
            if stop.code not in (None, 0):
                raise
        result = self._names.get("result", MISSING)
        assigned = self._names.pop(ASSIGNED, False) or result is not earlier
        return self._keep_years(result if assigned and result is not MISSING else value)

    def _keep_years(self, value: Any) -> object:
        """Name an index of years, which would be dropped as row numbers, unless some table has that many rows."""
        index = value.index if isinstance(value, pd.DataFrame | pd.Series) else None
        if index is None or index.name is not None or not are_years(index):
            return value
        tables = [t for t in list(self._names.values()) if isinstance(t, pd.DataFrame | pd.Series)]
        return value if any(len(table) > index.max() for table in tables) else value.rename_axis("index")


class _MarkAssignments(ast.NodeTransformer):
    """Tell a `result` that is assigned the same object again from one left by an earlier step."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            return node
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and any(map(_stores_result, ast.walk(node))):
            return [node, ast.copy_location(ast.Assign([ast.Name(ASSIGNED, ast.Store())], ast.Constant(True)), node)]
        return self.generic_visit(node)


def _stores_result(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "result" and isinstance(node.ctx, ast.Store)


def explain(error: BaseException) -> tuple[str, str]:
    """Give a one-line account of an exception, and a traceback of the steps' own lines and the one that raised."""
    report = traceback.TracebackException.from_exception(error)
    own = [frame for frame in report.stack if _is_step(frame)]
    link: traceback.TracebackException | None = report
    while link:
        raiser = [f for f in link.stack[-1:] if not _is_step(f) and not f.filename.startswith("/quern/")]
        link.stack[:] = [frame for frame in link.stack if _is_step(frame)] + (raiser if own and link is report else [])
        link = link.__cause__ or link.__context__

    message = "".join(report.format_exception_only()).strip()
    if isinstance(error, SyntaxError) and not own:
        message = f"{type(error).__name__}: {error.msg} (line {error.lineno}: {(error.text or '').strip()})"
    elif own:
        message += f" (line {own[-1].lineno}: {own[-1].line})"
    if isinstance(error, ModuleNotFoundError):
        message += ". The sandbox has only its preinstalled packages, and cannot install more"
    return message, "".join(report.format())


def _is_step(frame: traceback.FrameSummary) -> bool:
    return frame.filename.startswith("<step ")
