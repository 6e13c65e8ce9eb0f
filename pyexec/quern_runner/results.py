"""Give a table's shape to whatever a step leaves as its result."""

import dataclasses
import io
import sys
from collections.abc import Iterator, KeysView, Mapping, ValuesView
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.typing import DataFrameGroupBy, Resampler, Rolling, SeriesGroupBy
from statsmodels.base.wrapper import ResultsWrapper

from quern_runner import clock, columns, keys

keys.apply()

# Named columns, each a pandas or numpy array or a list. Names may repeat: the host makes them unique.
Table = list[tuple[str, Any]]

YEARS = range(1900, 2101)
VECTORS = (list, tuple, range, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)


class TooLargeError(Exception):
    """The table takes at least this many bytes."""


def encode(value: object) -> pa.Buffer | None:
    """Return the value as an Arrow stream, or None if it gives no table."""
    table = to_table(value)
    return None if table is None else to_stream(table)


def to_table(value: object, limit: int = sys.maxsize) -> pa.Table | None:
    """Return the value as a table, or None if it gives none. One whose values pass limit bytes is refused."""
    table = [] if value is None else _tabulate(value)
    if not table:
        return None
    # Checked before each copy, so that a huge table is refused for its size and not for the memory that copying takes.
    _check_size(sum(columns.least_bytes(values) for _, values in table), limit)
    typed = [(name, *columns.to_arrow(values)) for name, values in table]
    fields = [pa.field(name, array.type, metadata=kind and {"quern.type": kind}) for name, array, kind in typed]
    arrow = pa.Table.from_arrays([array for _, array, _ in typed], schema=pa.schema(fields, clock.table_metadata()))
    if arrow.get_total_buffer_size() > limit:
        _check_size(arrow.nbytes, limit)  # Exact for slices, and slower.
    return arrow


def stream_size(table: pa.Table, limit: int) -> int:
    """Measure the table's Arrow stream without making it, and refuse one of more than limit bytes."""
    sink = pa.MockOutputStream()
    write(table, sink)
    size: int = sink.size()
    _check_size(size, limit)
    return size


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(size)


def write(table: pa.Table, sink: object) -> None:
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(use_threads=False)) as writer:
        writer.write_table(table)


def to_stream(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    write(table, sink)
    return sink.getvalue()


def _tabulate(value: Any) -> Table:
    if isinstance(value, pd.DataFrame):
        arrays = value._iter_column_arrays()  # Several times quicker than making a Series of each.
        return [*_index_columns(value.index), *zip(map(columns.label, value.columns.tolist()), arrays, strict=True)]
    if isinstance(value, pd.Series):
        return _from_series(value)
    if isinstance(value, pd.MultiIndex):
        return _tabulate(value.to_frame(index=False, allow_duplicates=True))
    if isinstance(value, np.ndarray) and (value.ndim == 2 or value.dtype.names):
        return _tabulate(pd.DataFrame(value, copy=False))
    if type(value).__name__ == "Styler":  # Importing the class would load Jinja.
        return _tabulate(value.data)
    if isinstance(value, pa.Table | pa.RecordBatch):
        return _tabulate(value.to_pandas(types_mapper=pd.ArrowDtype))
    if isinstance(value, DataFrameGroupBy | SeriesGroupBy | Resampler | Rolling):
        raise TypeError(
            f"the result is a {type(value).__name__}, not a table: finish it with .sum(), .mean() or .agg()"
        )
    if isinstance(value, ResultsWrapper) and hasattr(value, "bse") and np.ndim(value.params) == 1:
        return _from_fit(value)
    if type(value).__module__.startswith("statsmodels.") and hasattr(value, "summary_frame"):
        return _tabulate(value.summary_frame())  # Forecasts and pairwise comparisons.
    if (record := _as_record(value)) is not None:
        return _from_record(record)
    if isinstance(value, AbstractSet) and not isinstance(value, KeysView):
        value = columns.in_order(value)
    if isinstance(value, Iterator | KeysView | ValuesView) and not isinstance(value, io.IOBase):
        value = list(value)
    if _is_vector(value):
        return _from_vector(value)
    return [("value", [value])]


def _is_vector(value: object) -> bool:
    return isinstance(value, VECTORS) and getattr(value, "ndim", 1) > 0


def _index_columns(index: pd.Index, *, numbers_matter: bool = False) -> Table:
    """Give each level of an index as a column, except for unnamed row numbers."""
    table: Table = []
    for position, name in enumerate(index.names):
        level = index.get_level_values(position) if index.nlevels > 1 else index
        if name is not None:
            table.append((columns.label(name), level))
        elif numbers_matter or not _are_row_numbers(level, position, index.nlevels):
            table.append(("index" if index.nlevels == 1 else f"level_{position}", level))
    return table


def _are_row_numbers(level: pd.Index, position: int, levels: int) -> bool:
    if levels > 1 and (position < levels - 1 or are_years(level)):
        return False
    return level.dtype.kind in "iu" or len(level) == 0


def are_years(index: pd.Index) -> bool:
    return index.dtype.kind == "i" and len(index) > 0 and index[0] in YEARS and bool(index.isin(YEARS).all())


def _from_series(series: pd.Series) -> Table:
    # value_counts() of an unnamed series leaves the counted values in an unnamed index.
    counted = series.name in ("count", "proportion") and not isinstance(series.index, pd.RangeIndex)
    name = "value" if series.name is None else columns.label(series.name)
    return [*_index_columns(series.index, numbers_matter=counted), (name, series)]


def _from_fit(fit: Any) -> Table:
    low, high = np.asarray(fit.conf_int()).T
    terms = getattr(fit.params, "index", None)
    figures = {"coef": fit.params, "std_err": fit.bse, "statistic": fit.tvalues, "p_value": fit.pvalues}
    return [
        ("term", [f"x{i}" for i in range(len(low))] if terms is None else list(terms)),
        *((name, np.asarray(values)) for name, values in (figures | {"ci_low": low, "ci_high": high}).items()),
    ]


def _as_record(value: Any) -> Mapping[Any, Any] | None:
    """Give the named parts of a dict, a named tuple, a dataclass or the result of a statistical test."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return {name: part for name, part in value._asdict().items() if not name.startswith("_")}
    if type(value).__module__.startswith(("scipy.stats", "statsmodels.stats")) and hasattr(value, "pvalue"):
        return {name: part for name, part in vars(value).items() if not name.startswith("_") and name != "tuple"}
    return None


def _from_record(record: Mapping[Any, Any]) -> Table:
    parts = list(record.values())
    if parts and all(isinstance(part, pd.Series | dict) for part in parts):
        table = pd.DataFrame(dict(record))
        keyed = isinstance(parts[0], dict) and list(parts[0]) != list(range(len(table)))
        return _tabulate(table.rename_axis("index") if keyed and table.index.nlevels == 1 else table)
    are_columns = all(_is_vector(part) or isinstance(part, pd.Series) for part in parts)
    if are_columns and len({len(part) for part in parts}) == 1:
        return [(columns.label(name), part) for name, part in record.items()]
    return [(columns.label(name), [part]) for name, part in record.items()]


def _from_vector(vector: Any) -> Table:
    if isinstance(vector, list | tuple) and vector and _as_record(vector[0]) is not None:
        records = [record for item in vector if (record := _as_record(item)) is not None]
        if len(records) == len(vector):
            names = dict.fromkeys(name for record in records for name in record)
            return [(columns.label(name), [record.get(name) for record in records]) for name in names]
    return [("value", vector)]
