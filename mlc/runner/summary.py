"""From a row a run to a row a setting: means and spreads over the seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable, is_list_like

from mlc.base.errors import InputError
from mlc.runner.cell import RESULTS, SCORES

#: For the columns in which one cell is best: 1 if that is the highest, −1 if the lowest.
DIRECTION = dict.fromkeys([*SCORES, "modularity"], 1) | {"seconds": -1}
NO_CLASSES = (
    "the set has no classes to score against, and K is the number that auto chooses unless "
    "n_clusters is given. For scores, name it as in {source: edges.csv, labels: classes.csv}."
)


class Mean(str):
    """A cell of a summary: text such as "0.91 ± 0.01", which keeps the numbers behind it.

    So a summary can be sliced, unstacked and joined to other tables, and still be exported in full.
    """

    column: str
    runs: pd.DataFrame
    mean: float = np.nan
    sd: float = np.nan
    #: A word on runs that were not sound, and the reason where there is no number.
    mark: str = ""
    reason: str = ""


def summarize(
    runs: pd.DataFrame,
    columns: Sequence[str] = ("purity", "nmi", "ari"),
    *,
    by: Sequence[str] = ("dataset", "method"),
    digits: int = 3,
) -> pd.DataFrame:
    """Mean ± standard deviation over the seeds, as text; "seconds" gives the mean CPU time.

    Only seeds are pooled. Whatever else tells the runs of a group apart, such as a swept option,
    becomes a further level of the index; drop its column to average over it.

    A score is marked "(collapsed)" or "(unconverged)" if any of its runs was. A group with a run
    that gave no result reads "refused" or "failed", with the reason in a further column, "error".
    Sets without classes add the columns "clusters" and "modularity".

    >>> runs = pd.DataFrame({"method": "a", "nmi": [0.5, 0.7], "error": ""})
    >>> summarize(runs, ["nmi"], by=["method"], digits=2)["nmi"].tolist()
    ['0.60 ± 0.14']
    """
    columns, by = as_list(columns), as_list(by)
    if unknown := [name for name in [*columns, *by] if name not in runs]:
        raise InputError(f"The runs have no column {unknown[0]!r}; they have {list(runs)}.")
    if "modularity" in runs and runs["modularity"].notna().any() and set(columns) & set(SCORES):
        columns = list(dict.fromkeys([*columns, "clusters", "modularity"]))
    by = settings(runs, by, columns)
    numbers = runs.groupby(by, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    groups = [group for _, group in runs.groupby(numbers, sort=False)]
    table = pd.DataFrame(
        [[_mean(group, column, digits) for column in columns] for group in groups],
        index=runs.groupby(numbers).head(1).set_index(by).index,
        columns=columns,
        dtype=object,
    )
    if any(errors := [_error(group) for group in groups]):
        table["error"] = errors
    table.attrs = {**runs.attrs, "settings": by}
    return table


def with_options(table: pd.DataFrame) -> pd.DataFrame:
    """A summary with a last column, "options": those of the runs behind each row."""
    behind = [
        [text for cell in row if isinstance(cell, Mean) for text in cell.runs.get("options", ())]
        for row in table.to_numpy(dtype=object)
    ]
    words = ["; ".join(dict.fromkeys(texts)) for texts in behind]
    return table.assign(options=words) if any(words) else table


def settings(runs: pd.DataFrame, by: Sequence[str], measured: Sequence[str] = ()) -> list[str]:
    """`by`, and the further columns in which runs with the same seed and the same `by` differ."""
    by = list(by)
    if "seed" in runs:
        for name in runs.columns.difference([*by, "seed", *measured, *RESULTS], sort=False):
            same = runs.groupby([*by, "seed"], sort=False, dropna=False, observed=True)[name]
            if runs[name].map(is_hashable).all() and (same.nunique(dropna=False) > 1).any():
                by.append(name)
    return by


def as_list(values: Any) -> list[Any]:
    """Several values, or a single one, as a list. A mapping is a single one."""
    return list(values) if is_list_like(values) and not isinstance(values, Mapping) else [values]


def _error(runs: pd.DataFrame) -> str:
    return runs["error"].fillna("").max() if "error" in runs else ""


def _mean(runs: pd.DataFrame, column: str, digits: int) -> Mean:
    values, statuses = runs[column].astype(float), set(runs.get("status", ()))
    if error := _error(runs):
        mark = "refused" if "refused" in statuses and "failed" not in statuses else "failed"
        return _cell(mark, runs, column, mark=mark, reason=error)
    if values.isna().any():
        if column in SCORES and "modularity" in runs and runs["modularity"].notna().all():
            return _cell("no classes", runs, column, reason=NO_CLASSES)
        return _cell("–", runs, column)
    mean, sd = values.mean(), values.std()
    if column == "seconds":
        return _cell(f"{mean:.2f} s", runs, column, mean=mean, sd=sd)
    if column == "clusters" and values.nunique() == 1:
        return _cell(f"{mean:g}", runs, column, mean=mean, sd=sd)
    mark = ", ".join(word for word in ("collapsed", "unconverged") if word in statuses)
    text = f"{mean:z.{digits}f}" + (f" ± {sd:.{digits}f}" if len(values) > 1 else "")
    return _cell(f"{text} ({mark})" if mark else text, runs, column, mean=mean, sd=sd, mark=mark)


def _cell(text: str, runs: pd.DataFrame, column: str, **behind: Any) -> Mean:
    cell = Mean(text)
    vars(cell).update(behind, runs=runs, column=column)
    return cell
