"""Turn the host's Arrow or Parquet bytes into a DataFrame. The layout is described in frame/doc.go.

No column may lie in those bytes: they go away when the step ends, and pandas refuses to assign to borrowed memory.
"""

import datetime
import json
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pandas.api.internals import create_dataframe_from_blocks

from quern_runner import amends, clock

amends.apply()
clock.apply()

MICROS_PER_DAY = 86_400_000_000
INFINITE_DAYS, INFINITE_MICROS, NOT_A_TIME = 2**31 - 1, 2**63 - 1, -(2**63)
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

ONLY_NUMBERS = r'^(?:[\[\], 0-9.eE+-]|null|"(?:NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?)")*$'
SURE_NUMBER = r"[\[, ]-?\d|\.\d{15}"  # One that has no quotes, or the long fraction of a division.

INTERVAL = re.compile(r"P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?")
# A year is 365.25 days and a month 30, as in PostgreSQL's EXTRACT(EPOCH …).
INTERVAL_MICROS = (MICROS_PER_DAY * 1461 // 4, MICROS_PER_DAY * 30, MICROS_PER_DAY, 3_600_000_000, 60_000_000)

# A table's schema, its count of rows, and a way to get each column.
Opened = tuple[pa.Schema, int, Callable[[int], pa.Array]]


class TruncatedError(Exception):
    """The named table was cut at the row limit."""


def read(name: str, data: pa.Buffer, *, parquet: bool) -> pd.DataFrame:
    schema, rows, column_at = _open_parquet(data) if parquet else _open_arrow(data)
    metadata, fields, index = schema.metadata or {}, list(schema), pd.RangeIndex(rows)
    if metadata.get(b"quern.truncated") == b"true":
        raise TruncatedError(name)
    zone = metadata.get(b"quern.time_zone", b"UTC").decode()
    arrays = [_convert(field, column_at(i), zone) for i, field in enumerate(fields)]
    # The DataFrame constructor would take longer to infer what is known here than a small step takes to run.
    blocks = [(a.reshape(1, -1) if isinstance(a, np.ndarray) else a, np.array([i])) for i, a in enumerate(arrays)]
    names = _text_array(pa.array([field.name for field in fields], pa.large_string()))
    return create_dataframe_from_blocks(blocks, index, pd.Index(names, copy=False))


def _open_arrow(data: pa.Buffer) -> Opened:
    table = pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()
    return table.schema, table.num_rows, lambda i: _whole(table.column(i))


def _open_parquet(data: pa.Buffer) -> Opened:
    """Decode a column only when it is asked for, so that no more than one is held twice."""
    stored = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
    return stored.schema_arrow, stored.metadata.num_rows, lambda i: _whole(stored.reader.read_column(i))


def _text_array(strings: pa.Array) -> Any:
    return pd.arrays.ArrowStringArray(pa.chunked_array([strings]), dtype=TEXT)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _owned(column: pa.Array) -> pa.Array:
    """Copy a column that lies in the host's bytes, which are read-only. One that was decoded is the step's already."""
    is_borrowed = any(buffer is not None and not buffer.is_mutable for buffer in column.buffers())
    return pa.concat_arrays([column]) if is_borrowed else column


def _convert(field: pa.Field, column: pa.Array, zone: str) -> Any:
    kind = field.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return _from_text((field.metadata or {}).get(b"quern.type", b"text").decode(), column)
    if pa.types.is_boolean(kind) and column.null_count:
        return pd.BooleanDtype().__from_arrow__(column)
    if pa.types.is_integer(kind) and column.null_count:
        return pd.arrays.ArrowExtensionArray(_owned(column))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_floating(kind):
        return column.to_numpy(zero_copy_only=False, writable=True)
    if pa.types.is_decimal(kind):
        return _from_decimal(column)
    if pa.types.is_date32(kind):
        # Seconds mark the column as dates, so that it is dates again in a result.
        return _instants(field.name, column.view(pa.int32()), INFINITE_DAYS).view("M8[D]").astype("M8[s]")
    if pa.types.is_timestamp(kind):
        naive = _instants(field.name, column.view(pa.int64()), INFINITE_MICROS).view(f"M8[{kind.unit}]")
        return pd.DatetimeIndex(naive, tz="UTC", copy=False).array.tz_convert(zone) if kind.tz else naive
    if pa.types.is_time64(kind):
        return _objects(column.cast(pa.time64("us")).view(pa.int64()), _time_of_day)
    return _objects(column, lambda value: value)


def _from_text(kind: str, column: pa.Array) -> Any:
    if kind == "decimal":
        return np.array([np.nan if text is None else float(text) for text in column.to_pylist()], dtype="float64")
    if kind == "array" and _quotes_numbers(column):
        return _objects(column, lambda text: _parse_json(text.replace('"', "")))
    if kind in ("array", "json"):
        return _objects(column, _parse_json)
    if kind == "interval":
        encoded = column.dictionary_encode(null_encoding="encode")
        micros = np.array([_interval_micros(text) for text in encoded.dictionary.to_pylist()], dtype="int64")
        return micros[encoded.indices.to_numpy()].view("m8[us]")
    return _text_array(_owned(column).cast(pa.large_string()))


def _from_decimal(column: pa.Array) -> Any:
    """Give the nearest double, which Arrow's own cast can miss by one digit."""
    if len(column) and pa.types.is_decimal128(column.type) and 0 <= column.type.scale <= 22:
        low, high = np.frombuffer(column.buffers()[1], "int64", 2 * len(column), 16 * column.offset).reshape(-1, 2).T
        if (high == low >> 63).all() and low.min() > -(2**53) and low.max() < 2**53:
            doubles = low / 10.0**column.type.scale  # Both are exact as doubles, so the quotient is correctly rounded.
            if column.null_count:
                doubles[column.is_null().to_numpy(zero_copy_only=False)] = np.nan
            return doubles
    return column.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _instants(name: str, ticks: pa.Array, infinity: int) -> Any:
    if ticks.null_count:
        ticks = ticks.cast(pa.int64()).fill_null(NOT_A_TIME)
    values = ticks.to_numpy().astype("int64")
    infinite = (values == infinity) | (values == -infinity)
    if infinite.any():
        print(f"Note: pandas has no infinite dates, so {infinite.sum()} in column {name} are NaT.", file=sys.stderr)
        values[infinite] = NOT_A_TIME
    return values


def _objects(column: pa.Array, parse: Callable[[Any], object]) -> Any:
    values = (None if value is None else parse(value) for value in column.to_pylist())
    return np.fromiter(values, dtype=object, count=len(column))


def _quotes_numbers(arrays: pa.Array) -> bool:
    """Tell arrays of numbers, in which those that JSON would spoil are quoted, from arrays of text."""
    numbers_only, sure_number = (pc.match_substring_regex(arrays, pattern) for pattern in (ONLY_NUMBERS, SURE_NUMBER))
    return bool(pc.all(numbers_only).as_py() and pc.any(sure_number).as_py())


def _parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _time_of_day(micros: int) -> datetime.time:
    return (datetime.datetime.min + datetime.timedelta(microseconds=min(micros, MICROS_PER_DAY - 1))).time()


def _interval_micros(text: str | None) -> int:
    match = INTERVAL.fullmatch(text or "")
    if not match:
        return NOT_A_TIME
    *parts, seconds = match.groups("0")
    micros = sum(int(part) * size for part, size in zip(parts, INTERVAL_MICROS, strict=True))
    micros += round(float(seconds) * 1_000_000)
    return micros if abs(micros) < INFINITE_MICROS else NOT_A_TIME
