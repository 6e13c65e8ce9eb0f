"""Turn one column of a result into Arrow, losing no digit. What has no type of its own becomes text."""

import base64
import datetime
import decimal
import json
import math
import numbers
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

# An Arrow array, and for text that stands for something else, the name of that type.
Typed = tuple[pa.Array | pa.ChunkedArray, str | None]

INT64_MAX = 2**63 - 1
SECONDS_PER_DAY = 86_400


def least_bytes(values: Any) -> int:
    """Give a lower bound on the size of a column in Arrow, without converting it."""
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iuf":
        return 8 * len(values)
    first = next(iter(values), None) if len(values) > 10_000 else None
    return 0 if _plain(first) is None or isinstance(first, bool | np.bool_) else 4 * len(values)


def to_arrow(values: Any) -> Typed:
    dtype = getattr(values, "dtype", None)
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = values.to_numpy() if isinstance(dtype, np.dtype) else getattr(values, "array", values)
    if isinstance(values, np.ndarray) and values.ndim == 1 and not np.ma.isMaskedArray(values):
        return _from_numpy(values)
    if isinstance(dtype, pd.StringDtype) and dtype.storage == "pyarrow":
        return values.__arrow_array__(), None
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pa.array(values.as_unit("us")).cast(pa.timestamp("us", "UTC")), None
    if isinstance(dtype, pd.CategoricalDtype):
        categories, kind = to_arrow(values.categories)
        return categories.take(pa.array(values.codes, mask=values.codes < 0)), kind
    if getattr(dtype, "name", None) in ("int64[pyarrow]", "bool[pyarrow]", "Int64", "boolean"):
        return pa.array(values), None
    return _from_objects(list(values))


def _from_numpy(values: Any) -> Typed:
    kind = values.dtype.kind
    if kind == "b":
        return pa.array(values), None
    if kind == "i" or (kind == "u" and values.max(initial=0) <= INT64_MAX):
        return pa.array(values.astype("int64", copy=False)), None
    if kind == "f":
        if values.itemsize < 8:
            values = values.astype(str)  # So that a float32 of 0.1 does not come back as 0.10000000149.
        return pa.array(values.astype("float64", copy=False), from_pandas=True), None
    if kind == "M" and _are_dates(values):
        return pa.array(values.astype("M8[D]"), from_pandas=True), None
    if kind in "Mm":
        return pa.array(values.astype(f"{kind}8[us]", copy=False), from_pandas=True), None
    return _from_objects(values.tolist())


def _are_dates(values: Any) -> bool:
    """Dates arrive in pandas with a unit of seconds, and timestamps with a finer one."""
    unit, _ = np.datetime_data(values.dtype)
    return unit in "YMWD" or (unit == "s" and not (values[~np.isnat(values)].view("int64") % SECONDS_PER_DAY).any())


def _from_objects(values: list[Any]) -> Typed:
    cells = [_plain(value) for value in values]
    kinds = {_kind(cell) for cell in cells if cell is not None}
    if not kinds:
        return pa.nulls(len(cells), pa.float64() if any(isinstance(v, float) for v in values) else pa.string()), None
    if kinds <= {"integer", "float"} and "float" in kinds and all(c is None or _is_exact_as_float(c) for c in cells):
        return pa.array([None if cell is None else float(cell) for cell in cells], pa.float64()), None
    if kinds == {"integer"} and all(cell is None or abs(cell) <= INT64_MAX for cell in cells):
        return pa.array(cells, pa.int64()), None
    if kinds <= {"integer", "float", "decimal"}:
        return _strings(cells, _digits), "decimal"
    if kinds <= {"array", "json"}:
        return _strings(cells, _json), "array" if kinds == {"array"} else "json"
    if kinds == {"date", "timestamp"}:
        cells, kinds = [cell and pd.Timestamp(cell).as_unit("us") for cell in cells], {"timestamp"}
    if len(kinds) == 1 and (native := NATIVE_TYPES.get(kinds.pop())):
        return pa.array(cells, native), None
    return _strings(cells, text), None


NATIVE_TYPES = {
    "boolean": pa.bool_(),
    "bytes": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "time": pa.time64("us"),
    "interval": pa.duration("us"),
}

# The first that fits decides: a bool is also an int, and a datetime also a date.
KINDS: tuple[tuple[Any, str], ...] = (
    (str, "text"),
    (bool, "boolean"),
    (int, "integer"),
    (float, "float"),
    (decimal.Decimal, "decimal"),
    (datetime.datetime, "timestamp"),
    (datetime.date, "date"),
    (datetime.time, "time"),
    (datetime.timedelta, "interval"),
    (bytes, "bytes"),
    (list | tuple, "array"),
    (Mapping, "json"),
)


def _kind(cell: Any) -> str:
    kind = next((name for types, name in KINDS if isinstance(cell, types)), "text")
    return "timestamptz" if kind == "timestamp" and cell.tzinfo else kind


def _plain(value: Any) -> Any:
    """Give the built-in value that a numpy or pandas one stands for, and None for every kind of missing."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if value is pd.NA or value is pd.NaT or value is np.ma.masked:
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _plain(pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value))
    if isinstance(value, pd.Timestamp) and value.unit == "s" and value.tz is None and value == value.normalize():
        return value.date() if datetime.MINYEAR <= value.year <= datetime.MAXYEAR else value
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return value.as_unit("us")
    if isinstance(value, np.floating):
        return _plain(float(str(value)))
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _plain(value[()])
    if isinstance(value, numbers.Rational) and not isinstance(value, int):
        return float(value)
    return _plain_container(value)


def _plain_container(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return (value if _is_numbered(value.index) else value.reset_index(allow_duplicates=True)).to_dict("records")
    if isinstance(value, pd.Series):
        return list(value) if _is_numbered(value.index) else dict(value.items())
    if isinstance(value, np.ndarray):
        return list(np.asarray(value))
    if isinstance(value, range | pd.Index | pd.api.extensions.ExtensionArray):
        return list(value)
    if isinstance(value, AbstractSet):
        return in_order(value)
    return bytes(value) if isinstance(value, bytearray | memoryview) else value


def _is_numbered(index: pd.Index) -> bool:
    return index.name is None and index.dtype.kind in "iu"


def in_order(items: Iterable[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=str)


def _is_exact_as_float(number: float) -> bool:
    return isinstance(number, float) or abs(number) <= 2**53


def _strings(cells: list[Any], spell: Any) -> pa.Array:
    return pa.array([None if cell is None else _encodable(spell(cell)) for cell in cells], pa.string())


def _encodable(string: str) -> str:
    """Replace lone surrogates, which Python allows in a string and UTF-8 does not."""
    return string if string.isascii() else string.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _digits(number: float | decimal.Decimal) -> str:
    exact = decimal.Decimal(repr(number) if isinstance(number, float) else number)
    return "NaN" if exact.is_nan() else format(exact, "f")


def _json(value: Any) -> str:
    cell = _plain(value)
    if isinstance(cell, Mapping):
        return "{" + ",".join(f"{_json(text(key))}:{_json(part)}" for key, part in cell.items()) + "}"
    if isinstance(cell, list | tuple):
        return "[" + ",".join(map(_json, cell)) + "]"
    if cell is None or isinstance(cell, bool):
        return json.dumps(cell)
    if isinstance(cell, int | float | decimal.Decimal):
        digits = repr(cell) if isinstance(cell, float) and math.isfinite(cell) else _digits(cell)
        return digits if digits[-1].isdigit() else f'"{digits}"'
    return json.dumps(text(cell), ensure_ascii=False)


def text(value: Any) -> str:
    cell = _plain(value)
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, bytes):
        return base64.b64encode(cell).decode()
    return _json(cell) if isinstance(cell, list | tuple | Mapping) else str(cell)


def label(name: Any) -> str:
    """Give the name of a column, with the levels of a nested one joined."""
    parts = map(text, name) if isinstance(name, tuple) else [text(name)]
    return _encodable("_".join(part.removesuffix("T00:00:00") for part in parts if part)) or "value"
