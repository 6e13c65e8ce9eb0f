"""Keep a step's time in one zone, and let values with and without a zone meet as they do in SQL.

pandas refuses to compare or subtract them, and finds them never equal. Here a date is its midnight, and a time without
a zone is one on the step's clock. Beside instants in some other zone it could mean either, so that stays refused.
"""

import contextlib
import datetime
import functools
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.tslibs.timezones import tz_compare
from pandas.core.arrays import DatetimeArray
from pandas.core.reshape.merge import _MergeOperation

_step_zone: datetime.tzinfo | None = None  # Until use_zone is called, any zone is taken for the step's.
_step_zone_name = "UTC"


def use_zone(name: str) -> None:
    """Set the zone of "now" and "today" to an IANA name, or to an offset such as +05:30."""
    global _step_zone, _step_zone_name
    _step_zone, _step_zone_name = pd.DatetimeTZDtype(tz=name).tz, name
    os.environ["TZ"] = posix_name(name)
    time.tzset()


def table_metadata() -> dict[str, str]:
    """Give the metadata that puts a result in the step's zone."""
    return {"quern.time_zone": _step_zone_name}


def posix_name(name: str) -> str:
    """Spell a zone for the variable TZ, which counts an offset westwards."""
    opposite = {"+": "-", "-": "+"}.get(name[0])
    return f"<{name.replace(':', '')}>{opposite}{name[1:]}" if opposite else name


def _as_times(value: Any) -> Any:
    """Give a Timestamp or a DatetimeArray, or None for what holds no times."""
    if isinstance(value, datetime.date | np.datetime64):
        return None if pd.isna(value) else pd.Timestamp(value)
    if not isinstance(value, list | np.ndarray | pd.Index | pd.Series | DatetimeArray) or np.ndim(value) != 1:
        return None
    if pd.api.types.is_datetime64_any_dtype(value) or pd.api.types.infer_dtype(value) in ("date", "datetime"):
        with contextlib.suppress(ValueError):  # They are in several zones.
            return pd.DatetimeIndex(value).array
    return None


def _in_zone_of(times: Any, other: Any) -> Any:
    """Give times the zone of the other side if only that has one. A time that a clock change repeats is the later."""
    if times.tz is not None or other.tz is None or not (_step_zone is None or tz_compare(other.tz, _step_zone)):
        return times
    return times.tz_localize(other.tz, ambiguous=False, nonexistent="shift_forward")


def _meeting(method: Callable[..., Any]) -> Callable[..., Any]:
    """Bring a method's object and its first argument into one zone."""

    @functools.wraps(method)
    def met(self: Any, other: Any, *arguments: Any, **keywords: Any) -> Any:
        times = _as_times(other)
        if times is not None:
            self, other = _in_zone_of(self, times), _in_zone_of(times, self)
        return method(self, other, *arguments, **keywords)

    return met


def _adopting(method: Callable[..., Any]) -> Callable[..., Any]:
    """Bring a method's first argument into the zone of the column or index that it goes into or is looked up in."""

    @functools.wraps(method)
    def adopted(self: Any, value: Any, *arguments: Any, **keywords: Any) -> Any:
        times = None if self.tz is None else _as_times(value)
        is_naive = times is not None and times.tz is None
        return method(self, _in_zone_of(times, self) if is_naive else value, *arguments, **keywords)

    return adopted


def _meeting_scalar(method: Callable[..., Any]) -> Callable[..., Any]:
    """As _meeting, but only once pandas has refused, because sorting calls these for every pair."""
    met = _meeting(method)

    @functools.wraps(method)
    def retried(self: Any, other: Any) -> Any:
        try:
            outcome = method(self, other)
        except TypeError:
            return met(self, other)
        return met(self, other) if outcome is NotImplemented and isinstance(other, datetime.date) else outcome

    return retried


def _let_times_meet() -> None:
    for name in ("_cmp_method", "__sub__", "__rsub__", "isin"):
        setattr(DatetimeArray, name, _meeting(getattr(DatetimeArray, name)))
    for name in ("_validate_scalar", "_validate_listlike"):
        setattr(DatetimeArray, name, _adopting(getattr(DatetimeArray, name)))
    for name in ("get_loc", "_maybe_cast_slice_bound", "reindex"):
        setattr(pd.DatetimeIndex, name, _adopting(getattr(pd.DatetimeIndex, name)))
    # Equality is left alone, as values that are equal must have one hash.
    for name in ("__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__"):
        setattr(pd.Timestamp, name, _meeting_scalar(getattr(pd.Timestamp, name)))


def _let_keys_meet() -> None:
    """Join on instants and dates, as of a date_trunc and a table of targets."""
    coerce = _MergeOperation._maybe_coerce_merge_keys

    def coerce_met(merge: Any) -> None:
        for position, (left, right) in enumerate(zip(merge.left_join_keys, merge.right_join_keys, strict=True)):
            if isinstance(left, DatetimeArray) and isinstance(right, DatetimeArray):
                merge.left_join_keys[position] = _in_zone_of(left, right)
                merge.right_join_keys[position] = _in_zone_of(right, left)
        coerce(merge)

    _MergeOperation._maybe_coerce_merge_keys = coerce_met


def _round_across_clock_changes() -> None:
    """Round into an hour that a clock change repeats or skips, where pandas would raise."""
    round_times, normalize = DatetimeArray._round, pd.DatetimeIndex.normalize

    def round_surely(self: Any, freq: Any, mode: Any, ambiguous: Any, nonexistent: Any) -> Any:
        if self.tz is not None and isinstance(ambiguous, str) and ambiguous == "raise":
            is_earlier = self.tz_localize(None).tz_localize(self.tz, ambiguous=True).asi8 == self.asi8
            ambiguous, nonexistent = is_earlier, "shift_forward" if nonexistent == "raise" else nonexistent
        return round_times(self, freq, mode, ambiguous, nonexistent)

    @functools.wraps(normalize)
    def normalize_surely(self: Any) -> Any:
        try:
            return normalize(self)
        except ValueError:  # The clock changed at midnight.
            return self.floor("D", ambiguous=True, nonexistent="shift_forward")

    DatetimeArray._round, pd.DatetimeIndex.normalize = round_surely, normalize_surely


def apply() -> None:
    if not hasattr(DatetimeArray, "amended"):
        DatetimeArray.amended = True
        _let_times_meet()
        _let_keys_meet()
        _round_across_clock_changes()
