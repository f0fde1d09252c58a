"""Summaries of a grid, and their export as CSV, Markdown and LaTeX."""

import json
import os
import platform
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from mlc.base.files import write_text
from mlc.runner.keys import versions


def summarize(
    runs: pd.DataFrame,
    columns: Sequence[str] = ("purity", "nmi", "ari"),
    *,
    by: Sequence[str] = ("dataset", "method"),
    digits: int = 3,
) -> pd.DataFrame:
    """Mean ± standard deviation over the seeds, as text; "seconds" gives the mean time.

    A group with a failed cell shows the reason in a further column, "error".

    >>> runs = pd.DataFrame({"method": "a", "nmi": [0.5, 0.7], "error": ""})
    >>> summarize(runs, ["nmi"], by=["method"], digits=2)["nmi"].tolist()
    ['0.60 ± 0.14']
    """

    def cell(values: pd.Series, column: str) -> str:
        if values.isna().any():
            return "failed"
        if column == "seconds":
            return f"{values.mean():.2f} s"
        spread = f" ± {values.std():.{digits}f}" if len(values) > 1 else ""
        return f"{values.mean():.{digits}f}{spread}"

    groups = runs.groupby(list(by), sort=False, dropna=False)
    table = pd.DataFrame({column: groups[column].apply(cell, column) for column in columns})
    if "error" in runs and runs["error"].any():
        table["error"] = groups["error"].max()
    table.attrs = runs.attrs
    return table


def markdown(table: pd.DataFrame, digits: int = 3) -> str:
    """A Markdown table whose text does not depend on the width of any cell."""
    text = _as_text(table, digits)
    rows = [text.columns, ["---"] * text.shape[1], *text.to_numpy()]
    special = re.compile(r"([\\`*|<>$\[\]&]|(?<!\w)_|_(?!\w))")
    lines = (" | ".join(special.sub(r"\\\1", " ".join(c.split())) for c in row) for row in rows)
    return "".join(f"| {line} |\n" for line in lines)


def export(
    table: pd.DataFrame, stem: str | os.PathLike[str], *, digits: int = 3, **record: Any
) -> None:
    """Write `stem`.csv, .md and .tex, and in `stem`.json the versions, seeds and hardware.

    Further keywords, such as the command that made the table, are recorded there too.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export(pd.DataFrame({"nmi": [0.5]}), f"{folder}/scores")
    ...     sorted(os.listdir(folder))
    ['scores.csv', 'scores.json', 'scores.md', 'scores.tex']
    """
    text = _as_text(table, digits)
    latex = text.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    about: Mapping[str, Any] = {
        **record,
        "seeds": table.attrs.get("seeds"),
        "versions": {"python": platform.python_version(), "mlc": version("mlc"), **versions()},
        "hardware": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
    }
    contents = {
        "csv": _flat(table)
        .map(_inert)
        .rename(columns=_inert)
        .to_csv(index=False, float_format="%.6g", lineterminator="\n"),
        "md": markdown(table, digits),
        "tex": latex.to_latex(hrules=True),
        "json": json.dumps(about, indent=1) + "\n",
    }
    for suffix, content in contents.items():
        write_text(Path(f"{stem}.{suffix}"), content)


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    return re.sub(r"^(?=[=+@-](?![\d. ±]+$))", "'", value) if isinstance(value, str) else value


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The index as columns, unless it only counts the rows, and one line of column titles."""
    flat = table.set_axis(
        [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in table], axis=1
    )
    counts = table.index.names == [None] and table.index.dtype.kind == "i"
    return flat.reset_index(drop=counts, names=[name or " " for name in table.index.names])


def _as_text(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    def text(value: Any) -> str:
        if pd.isna(value) is True:
            return "–"
        if not isinstance(value, float):
            return str(value)
        return f"{round(value, digits) + 0.0:.{digits}f}"

    return _flat(table).astype(object).map(text)
