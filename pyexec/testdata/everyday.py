"""Run in a sandbox, to compare work on integers beside nulls with the same work on floats."""

import math
import numbers
import warnings
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def disagreements(table: pd.DataFrame, operations: list[str]) -> list[str]:
    """List the operations that work on floats, and fail or give something else on the table's integers."""
    found = []
    for operation in operations:
        wanted = _outcome(operation, table.astype({"a": float, "b": float}))
        got = _outcome(operation, table.copy())
        if isinstance(wanted, NameError | SyntaxError | AttributeError):
            raise wanted
        if not isinstance(wanted, Exception) and not _same(got, wanted):
            found.append(f"{operation} gave {got!r}, and {wanted!r} on floats")
    return found


def _outcome(operation: str, table: pd.DataFrame) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            names = {"d": table, "s": table.a, "np": np, "pd": pd, "sm": sm, "smf": smf, "stats": stats}
            return _cells(eval(operation, names))
        except Exception as error:
            return error


def _cells(value: Any) -> list[Any]:
    if isinstance(value, pd.DataFrame):
        return _cells([value.index, *(column.array for _, column in value.items())])
    if isinstance(value, pd.Series):
        return _cells([value.index, value.array])
    if pd.api.types.is_list_like(value):
        return [cell for part in value for cell in _cells(part)]
    return [None if pd.isna(value) else value]


def _same(got: Any, wanted: list[Any]) -> bool:
    return isinstance(got, list) and len(got) == len(wanted) and all(map(_same_cell, got, wanted))


def _same_cell(got: Any, wanted: Any) -> bool:
    if isinstance(got, numbers.Real) and isinstance(wanted, numbers.Real):
        return math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-7)
    return bool(got == wanted)
