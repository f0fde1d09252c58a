"""A table as files: numbers for programs, Markdown and LaTeX for readers, and its provenance."""

import json
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import mlc
from mlc.base.files import write_text
from mlc.base.spreadsheets import guarded
from mlc.runner.keys import versions
from mlc.runner.latex import latex
from mlc.runner.summary import Mean
from mlc.runner.tables import flat, markdown


def export(
    table: pd.DataFrame, stem: str | os.PathLike[str], *, digits: int = 3, **record: Any
) -> None:
    """Write `stem`.csv, .md and .tex, and in `stem`.json the versions, seeds and hardware.

    The CSV holds numbers: a summary's "nmi" becomes its mean, beside "nmi sd" and, where runs were
    not sound, "nmi status". The runs behind a summary go to `stem`.runs.csv, a row each. Further
    keywords, such as the command that made the table, are recorded in the JSON.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     export(pd.DataFrame({"nmi": [0.5]}), f"{folder}/scores")
    ...     sorted(os.listdir(folder))
    ['scores.csv', 'scores.json', 'scores.md', 'scores.tex']
    """
    about = {
        **record,
        "seeds": table.attrs.get("seeds"),
        "versions": {"python": platform.python_version(), "mlc": mlc.__version__, **versions()},
        "hardware": f"{platform.system()} on {processor()}, {os.cpu_count()} cores",
    }
    contents = {
        "csv": as_csv(pd.concat(_numbers(flat(table)), axis=1)),
        "md": markdown(table, digits),
        "tex": latex(table, digits),
        "json": json.dumps(about, indent=1) + "\n",
    }
    cells = table.to_numpy(dtype=object).ravel()
    if groups := {id(cell.runs): cell.runs for cell in cells if isinstance(cell, Mean)}:
        contents["runs.csv"] = as_csv(pd.concat(groups.values()))
    for suffix, content in contents.items():
        write_text(f"{stem}.{suffix}", content)


def processor() -> str:
    """The name of this machine's processor, which Linux gives only in a file."""
    text = file.read_text() if (file := Path("/proc/cpuinfo")).exists() else ""
    return [*re.findall(r"model name\s*: (.*)", text), platform.processor() or platform.machine()][
        0
    ]


def as_csv(table: pd.DataFrame) -> str:
    """The columns as CSV. Text that a spreadsheet would run gets an apostrophe in front."""
    safe = table.map(guarded).rename(columns=guarded)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _numbers(table: pd.DataFrame) -> Iterator[pd.Series]:
    """Each column, with numbers for its means, and then their deviations and marks if any."""
    for title, cells in table.items():
        yield cells.map(lambda cell: cell.mean if isinstance(cell, Mean) else cell)
        if any(isinstance(cell, Mean) for cell in cells):
            deviations = [getattr(cell, "sd", None) for cell in cells]
            yield pd.Series(deviations, name=f"{title} sd", dtype=float)
        marks = [getattr(cell, "mark", "") for cell in cells]
        if any(marks):
            yield pd.Series(marks, name=f"{title} status")
