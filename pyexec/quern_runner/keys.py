"""Tell integer keys from row numbers, which a result leaves out.

Once made, an index of 101 and 205 may be either. So an index that is made of keys gets the name that reset_index
would give it, and the name keeps it in the result.
"""

import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.groupby.ops import BaseGrouper


def _name_group_keys() -> None:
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


def _is_called_by_step() -> bool:
    """Tell whether the caller's caller is a step's own code. Libraries build such tables from row numbers."""
    return sys._getframe(2).f_globals.get("__name__") == "__main__"


def _name(table: Any, *, even_from_zero: bool = False) -> Any:
    index = table.index
    is_unnamed = index.name is None and index.dtype.kind in "iu"
    if is_unnamed and (even_from_zero or not index.equals(pd.RangeIndex(len(index)))):
        table.index = index.rename("index")
    return table


def _naming_constructor(construct: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(construct)
    def named(self: Any, data: Any = None, index: Any = None, *arguments: Any, **keywords: Any) -> None:
        construct(self, data, index, *arguments, **keywords)
        if not _is_called_by_step():
            return
        if isinstance(index, list | tuple | range | np.ndarray | Mapping | type({}.keys())):
            _name(self)
        elif index is None and isinstance(data, Mapping) and self.ndim == 1:
            _name(self, even_from_zero=True)
        elif index is None and isinstance(data, Mapping) and any(isinstance(part, Mapping) for part in data.values()):
            _name(self)

    return named


def _naming(make: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(make)
    def named(*arguments: Any, **keywords: Any) -> Any:
        table = make(*arguments, **keywords)
        return _name(table) if _is_called_by_step() else table

    return named


def _name_given_keys() -> None:
    for kind in (pd.Series, pd.DataFrame):
        kind.__init__ = _naming_constructor(kind.__init__)
    pd.DataFrame.from_dict = classmethod(_naming(pd.DataFrame.from_dict.__func__))
    pd.DataFrame.T = property(_naming(pd.DataFrame.T.fget))


def apply() -> None:
    if not hasattr(BaseGrouper, "amended"):
        BaseGrouper.amended = True
        _name_group_keys()
        _name_given_keys()
