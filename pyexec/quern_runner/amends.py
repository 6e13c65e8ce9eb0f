"""Amend the pinned libraries where everyday code would silently lose data, or fail only because a column has nulls.

Integers beside nulls are int64[pyarrow], which is exact, but which pandas supports less well than its own types.
pyexec/testdata/everyday.txt lists the work that must give on them what it gives on floats.
"""

import functools
import math
import operator
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import patsy.categorical
import pyarrow as pa
import pyarrow.compute as pc
from pandas.core import ops
from pandas.core.apply import FrameColumnApply
from pandas.core.arrays.arrow import array as arrow
from pandas.core.internals.blocks import ExtensionBlock


def _is_nullable(dtype: Any) -> bool:
    return getattr(dtype, "na_value", None) is pd.NA


def _is_nullable_of(dtype: Any, kinds: str) -> bool:
    return _is_nullable(dtype) and dtype.kind in kinds


def _is_arrow_of(dtype: Any, kinds: str) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.kind in kinds


def _has_fractions(value: Any) -> bool:
    """Tell whether there is a float that no integer equals, as an infinity also is."""
    if isinstance(value, float | np.floating):
        return math.isinf(value) or bool(value % 1 > 0)
    is_floats = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    return is_floats and bool(((abs(value) == math.inf) | (value != np.floor(value)) & (value == value)).any())


def _widened(values: Any) -> Any:
    if not _is_arrow_of(getattr(values, "dtype", None), "iu"):
        return values
    return type(values)(values.__arrow_array__().cast(pa.float64(), safe=False))


def _widening(method: Callable[..., Any], position: int, keyword: str) -> Callable[..., Any]:
    """Make a method give floats when it is to put a fraction among integers. pandas would truncate the fraction."""

    def widened(self: Any, *arguments: Any, **keywords: Any) -> Any:
        value = arguments[position] if position < len(arguments) else keywords.get(keyword)
        return method(_widened(self) if _has_fractions(value) else self, *arguments, **keywords)

    return widened


def _keep_fractions() -> None:
    kind = arrow.ArrowExtensionArray
    fillers = (("fillna", 0, "value"), ("_where", 1, "value"), ("shift", 1, "fill_value"), ("take", 2, "fill_value"))
    for name, position, keyword in fillers:
        setattr(kind, name, _widening(getattr(kind, name), position, keyword))
    box, fill_operands = kind._box_pa_scalar.__func__, ops.fill_binop

    def fill_widened(left: Any, right: Any, fill_value: Any) -> Any:
        if _has_fractions(fill_value):
            left, right = _widened(left), _widened(right)
        return fill_operands(left, right, fill_value)

    # An assignment cannot change a column's type, so it is refused, as it is for pandas' own integers.
    def box_exactly(cls: type, value: Any, pa_type: pa.DataType | None = None) -> pa.Scalar:
        if pa_type is not None and pa.types.is_integer(pa_type) and _has_fractions(value):
            raise TypeError(f"{value} does not fit a column of integers; convert it first with .astype(float)")
        return box(cls, value, pa_type)

    kind._box_pa_scalar, ops.fill_binop = classmethod(box_exactly), fill_widened


def _replace_with_any_value() -> None:
    """Let replace change the column's type when it is to put a fraction or a label among integers."""
    can_hold = ExtensionBlock._can_hold_element

    def fits(block: Any, value: Any) -> bool:
        misfit = _is_nullable_of(block.dtype, "iu") and (isinstance(value, str) or _has_fractions(value))
        return not misfit and can_hold(block, value)

    ExtensionBlock._can_hold_element = fits


def _use_pandas_moments() -> None:
    """Arrow's skewness lacks the correction for bias that every other column gets, and it has no kurtosis."""
    reduce = arrow.ArrowExtensionArray._reduce

    def reduce_alike(self: Any, name: str, **options: Any) -> Any:
        if name in ("skew", "kurt") and self.dtype.kind in "iuf":
            return pd.array(self.to_numpy(float, na_value=np.nan), dtype="Float64")._reduce(name, **options)
        return reduce(self, name, **options)

    arrow.ArrowExtensionArray._reduce = reduce_alike


def _as_decided(condition: Any) -> Any:
    dtypes = condition.dtypes if isinstance(condition, pd.DataFrame) else [getattr(condition, "dtype", None)]
    return condition.fillna(False).astype(bool) if any(_is_nullable_of(dtype, "b") for dtype in dtypes) else condition


def _treat_unknown_as_false() -> None:
    """Read a comparison with null as SQL's CASE does. numpy would raise, and mask would overwrite the null."""
    where, select, mask = np.where, np.select, pd.core.generic.NDFrame.mask

    @functools.wraps(where)
    def where_decided(condition: Any, /, *choices: Any) -> Any:
        return where(condition if type(condition) is np.ndarray else _as_decided(condition), *choices)

    @functools.wraps(select)
    def select_decided(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
        return select([_as_decided(condition) for condition in condlist], choicelist, default)

    @functools.wraps(mask)
    def mask_decided(self: Any, cond: Any, *arguments: Any, **keywords: Any) -> Any:
        return mask(self, _as_decided(cond(self) if callable(cond) else cond), *arguments, **keywords)

    np.where, np.select, pd.core.generic.NDFrame.mask = where_decided, select_decided, mask_decided


def _count_conditions() -> None:
    """Let a comparison be cast to integers, as in (units > 3).astype(int). One with null is false here too."""
    cast = arrow.ArrowExtensionArray.astype

    def cast_decided(self: Any, dtype: Any, copy: bool = True) -> Any:
        wanted = pd.api.types.pandas_dtype(dtype)
        has_no_null = isinstance(wanted, np.dtype) and wanted.kind in "iub"
        return cast(self.fillna(False) if has_no_null and _is_arrow_of(self.dtype, "b") else self, dtype, copy)

    arrow.ArrowExtensionArray.astype = cast_decided


def _give_numpy_values() -> None:
    """Make .values and .to_numpy() hold NaN for null, as code that goes on to numpy or an `if` expects."""
    of_series, of_frame, to_numpy = pd.Series.values.fget, pd.DataFrame.values.fget, pd.DataFrame.to_numpy

    def has_arrow_numbers(table: Any) -> bool:
        return any(_is_arrow_of(block.dtype, "iuf") for block in table._mgr.blocks)

    def frame_values(table: Any) -> Any:
        if not has_arrow_numbers(table):
            return of_frame(table)
        if all(block.dtype.kind in "iuf" for block in table._mgr.blocks):
            return np.column_stack([column.to_numpy() for _, column in table.items()])
        values = of_frame(table).copy(order="K")
        for position, (_, column) in enumerate(table.items()):
            if _is_arrow_of(column.dtype, "iuf"):
                values[column.isna(), position] = np.nan
        return values

    @functools.wraps(to_numpy)
    def frame_to_numpy(table: Any, *arguments: Any, **keywords: Any) -> Any:
        is_plain = not arguments and not keywords and has_arrow_numbers(table)
        return frame_values(table) if is_plain else to_numpy(table, *arguments, **keywords)

    pd.Series.values = property(lambda self: self.to_numpy() if _is_arrow_of(self.dtype, "iuf") else of_series(self))
    pd.DataFrame.values, pd.DataFrame.to_numpy = property(frame_values), frame_to_numpy


def _give_rows_nan() -> None:
    """Do the same for the rows that apply(axis=1) takes from a table of numbers alone."""
    rows_of = FrameColumnApply.series_generator.fget

    def rows(applying: Any) -> Iterator[Any]:
        for row in rows_of(applying):
            yield row.astype(float) if _is_arrow_of(row.dtype, "iuf") and row.hasnans else row

    FrameColumnApply.series_generator = property(rows)


def _as_numpy(operand: Any) -> Any:
    if _is_arrow_of(getattr(operand, "dtype", None), "b"):
        return operand.to_numpy(bool, na_value=False)
    return operand.to_numpy(float, na_value=np.nan) if _is_nullable(getattr(operand, "dtype", None)) else operand


def _complete_arithmetic() -> None:
    """Add remainders, and conditions as operands. What no integer holds, such as 7 // 0 or 2 ** -1, gives floats."""
    calculate = arrow.ArrowExtensionArray._arith_method

    def remainder(left: Any, right: Any) -> Any:
        return pc.subtract_checked(left, pc.multiply_checked(arrow.floordiv_compat(left, right), right))

    def calculate_fully(self: Any, other: Any, operation: Any) -> Any:
        if not _is_arrow_of(self.dtype, "iufb"):
            return calculate(self, other, operation)
        if self.dtype.kind == "b":
            return operation(_as_numpy(self), other if _is_number(other) else _as_numpy(other))
        if operation is divmod:
            return calculate_fully(self, other, operator.floordiv), calculate_fully(self, other, operator.mod)
        if isinstance(other, bool) or getattr(getattr(other, "dtype", None), "kind", "") == "b":
            other = _as_numpy(other) * 1
        try:
            return calculate(self, other, operation)
        except pa.ArrowInvalid:
            floats = operation(_as_numpy(self), _as_numpy(other))
            return type(self)(pa.array(floats, from_pandas=True))

    arrow.ARROW_ARITHMETIC_FUNCS.update(mod=remainder, rmod=lambda left, right: remainder(right, left))
    arrow.ArrowExtensionArray._arith_method = calculate_fully


def _is_number(operand: Any) -> bool:
    return _is_nullable_of(getattr(operand, "dtype", None), "iuf")


def _mend_running_figures() -> None:
    """Arrow starts a running maximum at the least float above zero, and so never finds one among losses."""
    accumulate = arrow.ArrowExtensionArray._accumulate

    def accumulate_alike(self: Any, name: str, *, skipna: bool = True, **options: Any) -> Any:
        options = {key: value for key, value in options.items() if value is not None}  # np.cumsum adds empty ones.
        if _is_arrow_of(self.dtype, "b"):
            return getattr(pd.Series(_as_numpy(self)), name)().to_numpy()
        if _is_arrow_of(self.dtype, "f") and name in ("cummax", "cummin"):
            options["start"] = -math.inf if name == "cummax" else math.inf
        return accumulate(self, name, skipna=skipna, **options)

    arrow.ArrowExtensionArray._accumulate = accumulate_alike


def _allow_nullable_factors() -> None:
    """Let formulas use a nullable column as a category: C(rating), or a boolean."""
    is_subtype, flatten = patsy.categorical.safe_issubdtype, patsy.categorical._categorical_shape_fix

    def flatten_nullable(data: Any) -> Any:
        return data.to_numpy(object, na_value=None) if _is_nullable(getattr(data, "dtype", None)) else flatten(data)

    patsy.categorical.safe_issubdtype = lambda dtype, other: not _is_nullable(dtype) and is_subtype(dtype, other)
    patsy.categorical._categorical_shape_fix = flatten_nullable


def apply() -> None:
    if not hasattr(arrow, "amended"):
        arrow.amended = True
        _keep_fractions()
        _replace_with_any_value()
        _use_pandas_moments()
        _treat_unknown_as_false()
        _give_numpy_values()
        _give_rows_nan()
        _count_conditions()
        _complete_arithmetic()
        _mend_running_figures()
        _allow_nullable_factors()
        warnings.filterwarnings("ignore", "Specifying null_placement", FutureWarning)  # Caused by pandas itself.
