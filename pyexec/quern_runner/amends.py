"""Amend the pinned libraries where everyday code would silently lose data, or fail only because a column has nulls.

Integers beside nulls are int64[pyarrow], which is exact, but which pandas supports less well than its own types.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import patsy.categorical
import pyarrow as pa
import pyarrow.compute as pc
from pandas.core.arrays.arrow import array as arrow
from pandas.core.groupby.ops import BaseGrouper
from pandas.core.internals.blocks import ExtensionBlock


def _is_nullable(dtype: Any) -> bool:
    return getattr(dtype, "na_value", None) is pd.NA


def _is_nullable_of(dtype: Any, kinds: str) -> bool:
    return _is_nullable(dtype) and dtype.kind in kinds


def _has_fractions(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value % 1 > 0)
    return getattr(getattr(value, "dtype", None), "kind", "") == "f" and bool((value % 1 > 0).any())


def _widening(method: Callable[..., Any], position: int, keyword: str) -> Callable[..., Any]:
    """Make a method give floats when it is to put a fraction among integers. pandas would truncate the fraction."""

    def widened(self: Any, *arguments: Any, **keywords: Any) -> Any:
        value = arguments[position] if position < len(arguments) else keywords.get(keyword)
        if self.dtype.kind in "iu" and _has_fractions(value):
            self = type(self)(self.__arrow_array__().cast(pa.float64(), safe=False))
        return method(self, *arguments, **keywords)

    return widened


def _keep_fractions() -> None:
    kind = arrow.ArrowExtensionArray
    for name, position, keyword in (("fillna", 0, "value"), ("_where", 1, "value"), ("shift", 1, "fill_value")):
        setattr(kind, name, _widening(getattr(kind, name), position, keyword))
    box = kind._box_pa_scalar.__func__

    # An assignment cannot change a column's type, so it is refused, as it is for pandas' own integers.
    def box_exactly(cls: type, value: Any, pa_type: pa.DataType | None = None) -> pa.Scalar:
        if pa_type is not None and pa.types.is_integer(pa_type) and _has_fractions(value):
            raise TypeError(f"{value} does not fit a column of integers; convert it first with .astype(float)")
        return box(cls, value, pa_type)

    kind._box_pa_scalar = classmethod(box_exactly)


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


def _give_numpy_values() -> None:
    """Make .values a numpy array of numbers, as code that goes on to .reshape or .mean expects."""
    of_series, of_frame = pd.Series.values.fget, pd.DataFrame.values.fget

    def is_arrow_number(dtype: Any) -> bool:
        return isinstance(dtype, pd.ArrowDtype) and dtype.kind in "iuf"

    def frame_values(table: Any) -> Any:
        dtypes = [block.dtype for block in table._mgr.blocks]
        if any(map(is_arrow_number, dtypes)) and all(dtype.kind in "iuf" for dtype in dtypes):
            return np.column_stack([column.to_numpy() for _, column in table.items()])
        return of_frame(table)

    pd.Series.values = property(lambda self: self.to_numpy() if is_arrow_number(self.dtype) else of_series(self))
    pd.DataFrame.values = property(frame_values)


def _add_remainders() -> None:
    def remainder(left: Any, right: Any) -> Any:
        return pc.subtract_checked(left, pc.multiply_checked(arrow.floordiv_compat(left, right), right))

    arrow.ARROW_ARITHMETIC_FUNCS.update(mod=remainder, rmod=lambda left, right: remainder(right, left))


def _allow_nullable_factors() -> None:
    """Let formulas use a nullable column as a category: C(rating), or a boolean."""
    is_subtype, flatten = patsy.categorical.safe_issubdtype, patsy.categorical._categorical_shape_fix

    def flatten_nullable(data: Any) -> Any:
        return data.to_numpy(object, na_value=None) if _is_nullable(getattr(data, "dtype", None)) else flatten(data)

    patsy.categorical.safe_issubdtype = lambda dtype, other: not _is_nullable(dtype) and is_subtype(dtype, other)
    patsy.categorical._categorical_shape_fix = flatten_nullable


def _name_group_keys() -> None:
    """Give unnamed integer keys the names that reset_index would, so that they are not taken for row numbers."""

    def names(grouper: Any) -> list[Any]:
        keys = grouper.groupings
        return [
            ("index" if len(keys) == 1 else f"level_{position}") if _looks_like_row_numbers(key) else key.name
            for position, key in enumerate(keys)
        ]

    BaseGrouper.names = property(names)


def _looks_like_row_numbers(key: Any) -> bool:
    vector = key.grouping_vector
    is_own_index = key.level is not None or vector is key._index
    return key.name is None and not is_own_index and getattr(getattr(vector, "dtype", None), "kind", "") in ("i", "u")


def apply() -> None:
    if not hasattr(arrow, "amended"):
        arrow.amended = True
        _keep_fractions()
        _replace_with_any_value()
        _use_pandas_moments()
        _treat_unknown_as_false()
        _give_numpy_values()
        _add_remainders()
        _allow_nullable_factors()
        _name_group_keys()
        warnings.filterwarnings("ignore", "Specifying null_placement", FutureWarning)  # Caused by pandas itself.
