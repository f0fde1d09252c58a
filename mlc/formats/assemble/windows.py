"""Time stamps cut into windows, which become layers in order."""

import numbers
import re
from typing import Any

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.base.errors import InputError, check_positive
from mlc.formats.opening import MAX_LAYERS
from mlc.formats.options import Options
from mlc.formats.tables.decimals import as_numbers, hold_numbers
from mlc.formats.tables.table import Table

#: The windows that follow the calendar, with pandas' names for them.
PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
#: Seconds since 1970 that pandas can hold as dates.
MAX_SECONDS = 9e9


def windows(table: Table, column: int, options: Options) -> tuple[Array, pd.Index]:
    """Each row's window, and the start of every window from the first to the last."""
    window, times = options.take("window"), _times(table, column, options)
    first, last = times.min(), times.max()
    if window is None:
        starts = times.unique().sort_values()
    elif isinstance(window, numbers.Real) and not isinstance(times, pd.DatetimeIndex):
        check_positive("window", window)
        steps = min(round((last - first) / window, 9), MAX_LAYERS)  # 0.3 / 0.1 is short of 3
        starts = pd.Index(np.round(first + float(window) * np.arange(int(steps) + 1), 9))
    elif window in PERIODS:
        starts = pd.period_range(first, last, freq=PERIODS[window]).start_time
    else:
        width = _duration(window)
        first -= (first - first.normalize()) % width  # hours start on the hour, days at midnight
        starts = pd.date_range(
            first, periods=min((last - first) // width, MAX_LAYERS) + 1, freq=width
        )
    if len(starts) > MAX_LAYERS:
        raise InputError(
            f"{table.origin}: the times from {first} to {last} go past the limit of "
            f"{MAX_LAYERS:,} layers; correct any stray time, or pass a longer ",
            {"window": ...},
            ".",
        )
    return np.maximum(starts.searchsorted(times, side="right") - 1, 0), starts


def window_names(starts: pd.Index) -> list[str]:
    """The starts, as short as they can be written.

    >>> window_names(pd.to_datetime(["2013-12-02 13:00", "2013-12-03 00:00"]))
    ['2013-12-02 13:00', '2013-12-03 00:00']
    """
    if not isinstance(starts, pd.DatetimeIndex):
        return [np.format_float_positional(t, 15, fractional=False, trim="-") for t in starts]
    to_the_minute = (starts == starts.floor("min")).all()
    return [name[:16] if to_the_minute else name for name in starts.astype(str)]


def _times(table: Table, column: int, options: Options) -> pd.Index:
    """Numbers, or dates in UTC. Numbers are seconds since 1970 if the window has a unit."""
    if hold_numbers(table, [column])[0]:
        times = pd.Index(as_numbers(table, [column], options.decimal)[:, 0])
        if not isinstance(options.window, numbers.Real | None):
            times = pd.to_datetime(times.where(np.abs(times) < MAX_SECONDS), unit="s")
    else:
        (codes,), stamps = table.encoded(column)
        texts = stamps.astype(str).where(stamps.astype(str).str.match(r"\d{4}-\d\d"))
        times = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").tz_localize(
            None
        )[codes]
    if (bad := ~np.isfinite(times.to_numpy())).any():
        table.fail(
            bad.argmax(),
            f"{table.row(bad.argmax())[column]!r} is no time; write a date as in 2024-01-31 13:05, "
            "or a number. For a window such as '1h', numbers are seconds since 1970.",
        )
    return times


def _duration(window: Any) -> pd.Timedelta:
    has_unit = re.search("[a-zA-Z:]", str(window))
    if not (has_unit and (width := pd.to_timedelta(window, errors="coerce")) > pd.Timedelta(0)):
        raise InputError(
            {"window": window},
            f" is no length of time; pass one such as '1h' or '7D', or {listed(PERIODS)}.",
        )
    return width
