"""Tables as text and as Markdown."""

import re
from collections import defaultdict
from math import isclose
from typing import Any

import pandas as pd

from mlc.runner.summary import Mean

MARKDOWN_SPECIAL = re.compile(r"([\\`*|<>$\[\]&]|(?<!\w)_|_(?!\w))")


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The index as columns, unless it only counts the rows, and one line of column titles."""
    titles = [" ".join(map(cell_text, c)) if isinstance(c, tuple) else cell_text(c) for c in table]
    counts = table.index.names == [None] and table.index.dtype.kind == "i"
    names = [name or " " for name in table.index.names]
    return table.set_axis(titles, axis=1).reset_index(
        drop=counts, names=names, allow_duplicates=True
    )


def as_text(table: pd.DataFrame, digits: int = 3) -> pd.DataFrame:
    """The flat table as strings: measurements with `digits` decimals, and settings as they are.

    >>> as_text(pd.DataFrame({"shift": [0.0001], "nmi": [2 / 3]})).to_numpy().tolist()
    [['0.0001', '0.667']]
    """
    cells = flat(table)
    n_levels = cells.shape[1] - table.shape[1]
    columns = []
    for number, (title, values) in enumerate(cells.items()):
        is_setting = number < n_levels or title in table.attrs.get("settings", ())
        is_exact = is_setting or _looks_typed(values, digits)
        columns.append([cell_text(v) if is_exact else cell_text(v, f"z.{digits}f") for v in values])
    return pd.DataFrame(zip(*columns, strict=True), columns=cells.columns, dtype=object)


def notes(table: pd.DataFrame) -> list[str]:
    """Why cells have no number, where the table does not say so itself."""
    cells = table.to_numpy(dtype=object).ravel()
    shown = {cell for cell in cells if type(cell) is str}
    runs = defaultdict(list)
    for cell in cells:
        if isinstance(cell, Mean) and cell.reason and cell.reason not in shown:
            runs[cell.reason].append(cell.runs)
    return [f"{_subject(pd.concat(groups))}: {reason}" for reason, groups in runs.items()]


def _subject(runs: pd.DataFrame) -> str:
    """Such as "kmeans on aucs, mpd"."""
    names = (
        runs[column].astype(str).unique() for column in ("method", "dataset") if column in runs
    )
    return " on ".join(map(", ".join, names)) or "Some runs"


def markdown(table: pd.DataFrame, digits: int = 3) -> str:
    """A Markdown table whose text does not depend on the width of any cell, and its notes."""
    text = as_text(table, digits)
    rows = [text.columns, ["---"] * text.shape[1], *text.to_numpy()]
    lines = [f"| {' | '.join(map(_literal, row))} |\n" for row in rows]
    return "".join([*lines, *(f"\n{_literal(note)}\n" for note in notes(table))])


def _literal(text: str) -> str:
    return MARKDOWN_SPECIAL.sub(r"\\\1", " ".join(text.split()))


def _looks_typed(values: pd.Series, digits: int) -> bool:
    """Whether all numbers are round, such as 0.0001 and 2.5, and `digits` would change one."""
    numbers = [value for value in values.dropna() if isinstance(value, float)]
    are_round = all(isclose(value, float(f"{value:.2g}")) for value in numbers)
    return are_round and not all(isclose(value, round(value, digits)) for value in numbers)


def cell_text(value: Any, spec: str = "z.6g") -> str:
    """A value as text. A float takes that format, which by default keeps a setting as given."""
    if pd.isna(value) is True:
        return "–"
    return format(value, spec) if isinstance(value, float) else str(value)
