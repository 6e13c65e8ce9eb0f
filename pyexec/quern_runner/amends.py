"""Amend the pinned libraries where everyday code would silently lose data, or fail only because a column has nulls.

Integers beside nulls are int64[pyarrow], which is exact, but which pandas supports less well than its own types.
"""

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


def _add_remainders() -> None:
    def remainder(left: Any, right: Any) -> Any:
        return pc.subtract_checked(left, pc.multiply_checked(arrow.floordiv_compat(left, right), right))

    arrow.ARROW_ARITHMETIC_FUNCS.update(mod=remainder, rmod=lambda left, right: remainder(right, left))


def _allow_nullable_factors() -> None:
    """Let formulas use a nullable column as a category: C(rating), or a boolean."""
    is_subtype, flatten = patsy.categorical.safe_issubdtype, patsy.categorical._categorical_shape_fix

    def is_nullable(dtype: Any) -> bool:
        return getattr(dtype, "na_value", None) is pd.NA

    def flatten_nullable(data: Any) -> Any:
        return data.to_numpy(object, na_value=None) if is_nullable(getattr(data, "dtype", None)) else flatten(data)

    patsy.categorical.safe_issubdtype = lambda dtype, other: not is_nullable(dtype) and is_subtype(dtype, other)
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
        _add_remainders()
        _allow_nullable_factors()
        _name_group_keys()
        warnings.filterwarnings("ignore", "Specifying null_placement", FutureWarning)  # Caused by pandas itself.
