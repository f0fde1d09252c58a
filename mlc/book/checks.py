"""The numbers behind a table or figure, which travel unseen with it so that nbval can compare them.

A check is text, one line an item: its name, its tolerance and its numbers, between tabs.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

MIME = "text/x-mlc-check"
#: A slider needs a running kernel, so it is neither stored nor compared.
WIDGET = "application/vnd.jupyter.widget-view+json"
#: Another processor rounds differently, and training or a near-tie can magnify that this far. It
#: is a difference of scores in a table, and a share of the largest value in a figure.
LOOSE = 0.03
ROUNDING = 1e-9  # a figure's values below this are zero but for rounding
STRETCHES = 8  # a long series is checked by the mean and the spread of this many parts
DECIMAL = re.compile(r"([-+]?\d+\.\d+(?:e[-+]\d+)?)")


def table_check(text: pd.DataFrame, loose: Sequence[str] = ()) -> str:
    """A line a cell. Cells are loose where their row or their column's title has a `loose` word."""
    lines = []
    for number, row in enumerate(text.to_numpy()):
        for title, cell in zip(text.columns, row, strict=True):
            is_loose = any(word in words for word in loose for words in [title, *row])
            lines.append(_line(f"row {number}, {title}", LOOSE if is_loose else 0, cell))
    return "".join(lines)


def figure_check(figure: Figure, data: Any = None) -> str:
    """A line for each series that the figure draws, or for each column of `data` instead."""
    if data is None:
        series = [
            (f"axes {number}, {kind}", values)
            for number, ax in enumerate(figure.axes)
            for kind, values in _drawn(ax)
        ]
    elif isinstance(data, dict | pd.DataFrame):
        series = [(str(name), values) for name, values in data.items()]
    else:
        series = [("data", data)]
    return "".join(_series_line(name, values) for name, values in series)


def file_check(file: Path) -> str:
    """A line that ties a notebook to the very file that it shows."""
    return _line(file.name, 0, hashlib.sha256(file.read_bytes()).hexdigest()[:12])


def _drawn(ax: Axes) -> Iterator[tuple[str, Any]]:
    for line in ax.lines:
        yield from zip(["line x", "line y"], np.transpose(line.get_xydata()), strict=True)
    for image in ax.images:
        yield "image", image.get_array()
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            points = np.transpose(np.asarray(collection.get_offsets()))
            yield from zip(["points x", "points y"], points, strict=True)
            yield "colours", collection.get_facecolor()
        elif collection.get_array() is not None:
            yield "field", collection.get_array()
        elif paths := collection.get_paths():
            kind = "segments" if isinstance(collection, LineCollection) else "band"
            yield kind, np.concatenate([path.vertices for path in paths]).T
    for container in ax.containers:
        if hasattr(container, "datavalues"):
            yield "bars", container.datavalues


def _series_line(name: str, series: Any) -> str:
    values = np.asarray(series, dtype=float).ravel()
    values = values[np.isfinite(values)]
    tolerance = max(LOOSE * np.abs(values).max(initial=0), ROUNDING)
    if len(values) > 2 * STRETCHES:
        parts = np.array_split(values, STRETCHES)
        values = np.array([[part.mean(), part.std()] for part in parts]).ravel()
    return _line(name, tolerance, " ".join(f"{value:.3e}" for value in values))


def _line(name: str, tolerance: float, text: str) -> str:
    return "\t".join([" ".join(name.split()), f"{tolerance:.3g}", " ".join(text.split())]) + "\n"


def texts_agree(ours: str, theirs: str, tolerance: float = 0) -> bool:
    """Whether two texts differ only in their decimals, by `tolerance` or one in the last place.

    >>> texts_agree("NMI 0.93", "NMI 0.94"), texts_agree("NMI 0.93", "NMI 0.95")
    (True, False)
    """
    left, right = DECIMAL.split(ours), DECIMAL.split(theirs)
    return left[::2] == right[::2] and all(
        abs(float(a) - float(b)) <= max(tolerance, _last_place(b)) * (1 + ROUNDING)
        for a, b in zip(left[1::2], right[1::2], strict=True)
    )


def _last_place(decimal: str) -> float:
    if "e" in decimal and float(decimal) == 0:
        return 0
    return 10.0 ** int(Decimal(decimal).as_tuple().exponent)


def differences(rerun: str, committed: str) -> list[str]:
    """The items of a check on which a rerun leaves the committed tolerance."""
    ours, theirs = (
        [line.split("\t") for line in check.splitlines()] for check in (rerun, committed)
    )
    if [name for name, _, _ in ours] != [name for name, _, _ in theirs]:
        return ["The rerun has other rows, columns or series."]
    return [
        f"{name}: {new}, not {old}"
        for (name, _, new), (_, tolerance, old) in zip(ours, theirs, strict=True)
        if not texts_agree(new, old, float(tolerance))
    ]
