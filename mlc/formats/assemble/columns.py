"""The columns of a table of nodes as classes, features and attributes."""

import os
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlc.base.arrays import selection
from mlc.formats.assemble.network import Nodes, Rows
from mlc.formats.options import Options
from mlc.formats.tables.decimals import MISSING, as_numbers, hold_numbers, is_missing
from mlc.formats.tables.names import usual_spellings
from mlc.formats.tables.table import FEW_ROWS, Table
from mlc.types.features import class_columns
from mlc.types.ids import as_text, plain
from mlc.types.nodes import as_classes

#: Among words, "none" and "-" may be answers.
NO_WORD = ["", "na", "nan", "n/a", "#n/a", "null", "?"]


def label_column(nodes: Nodes, options: Options) -> int | None:
    """The column of true classes: the caller's, or one with a usual name whose values repeat.

    Without a header, it is words after several numbers in the last, as in Cora and UCI's sets.
    """
    table, wanted = nodes.table, options.label_column
    if wanted and (str(wanted).isdecimal() or plain(wanted) in map(plain, table.names)):
        return table.find(options.take("label_column"), "label_column")
    if not table.headed:
        *numbers, last = hold_numbers(table, nodes.columns or [0])
        return nodes.columns[-1] if len(numbers) > 1 and all(numbers) and not last else None
    usual = class_columns(table.names, lambda c: attribute(table, c))
    return next((c for c in usual if c != nodes.id_column), None)


def class_rows(nodes: Nodes, column: int) -> Rows:
    """True classes from a column; gaps, NA and −1 are unknown, unless the classes are ±1."""
    table, values = nodes.table, _texts(nodes.table, column, MISSING)
    if not all(re.fullmatch(r"-?\d{1,15}(\.0*)?", text) for text in values.dropna().unique()):
        values = values.map(usual_spellings(values[values != "-1"].value_counts(), table))
    elif set((values := values.astype(float)).dropna()) == {-1, 1}:
        values = values.map(as_text, na_action="ignore")
    return Rows(nodes.ids, values.to_numpy(), [table.names[column]] if table.headed else None)


def attribute(table: Table, column: int) -> pd.Series:
    """A column as it is; but text as numbers if all its cells are, and are no codes such as 007."""
    if pd.api.types.infer_dtype(values := table.frame.iloc[:, column]) != "string":
        return values.reset_index(drop=True)
    texts = _texts(table, column, NO_WORD)
    numbers = pd.to_numeric(texts, errors="coerce").mask(texts.astype(str).str.match(r"0\d"))
    return numbers if numbers.count() == texts.count() else texts


def _texts(table: Table, column: int, gaps: list[str]) -> pd.Series:
    return pd.Series(table.cells(column).to_pylist(), dtype=object).mask(
        is_missing(table.cells(column), gaps)
    )


def measured(table: Table, columns: Sequence[int]) -> list[int]:
    """Those of the columns that hold numbers. A few categories such as 1, 2/3 and 5 are words."""
    most, every = (np.compress(mask, columns) for mask in hold_numbers(table, columns, [0.5, 1]))
    mixed = {c: attribute(table, c).value_counts() for c in {*most} - {*every}}
    return [
        c for c in most.tolist() if c not in mixed or len(mixed[c]) > FEW_ROWS or mixed[c].min() < 2
    ]


def as_features(nodes: Nodes, options: Options, without: int | None) -> Rows:
    """The table as a view. Its columns are sorted into features and others when it is aligned."""
    table = nodes.table
    table.note("classes, and so no feature", [] if without is None else [table.names[without]])
    columns = [c for c in nodes.columns if c != without and c >= table.annotations]
    nodes.measurements = numeric = measured(table, columns)
    if np.isinf(X := as_numbers(table, numeric, options.decimal)).any():
        i, c = np.argwhere(np.isinf(X))[0]
        table.fail(i, f"column {table.names[numeric[c]]!r} is infinite; correct or empty the cell.")
    frame = pd.DataFrame(X, columns=numeric).reindex(columns=columns)
    for c in (words := {*columns} - {*numeric}):
        frame[c] = attribute(table, c)
    frame.columns = (
        [table.names[c] for c in columns] if table.headed or words else range(len(columns))
    )
    frame.attrs["origin"] = os.path.basename(table.origin)
    return Rows(nodes.ids, frame)


def as_feature(nodes: Nodes, column: int, options: Options) -> Rows:
    """One column that the caller asked for: numbers, or one column of 0 and 1 for each word."""
    name = nodes.table.names[column]
    if measured(nodes.table, [column]):
        return Rows(nodes.ids, as_numbers(nodes.table, [column], options.decimal), [name])
    codes, words = as_classes(class_rows(nodes, column).values)
    ones = selection(codes, codes.max() + 1)
    return Rows(nodes.ids, ones, [f"{name}={word}" for word in words or range(ones.shape[1])])
