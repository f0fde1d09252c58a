"""Views as users have them, with names, words and holes, as matrices of numbers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed, remark
from mlc.base.arrays import Array, Matrix, Sparse, as_csr, as_matrix, dense
from mlc.base.errors import InputError, warn
from mlc.base.views import is_counts
from mlc.types.ids import as_text, is_measured, on_nodes, plain

#: Usual names of a column of classes, in order of trust.
CLASS_NAMES = [
    "class", "classes", "truth", "truelabel", "trueclass", "groundtruth", "gt", "classlabel",
    "cluster", "community", "modularityclass", "label", "labels", "group", "celltype",
]  # fmt: skip
#: Names that mean classes only above a few values that repeat; "y" only if there is no "x".
LIKELY_CLASSES = re.compile(
    r"y|(ml)?target|outcome|diagnosis|species|subtype|leiden|louvain"
    r"|(true|seurat)?(class|label|cluster|community)(s|id|name)?"
)
#: Names of columns that hold ids even where these are numbers: "patient_id", pandas' "Unnamed: 0".
ID_NAME = re.compile(r"(^|[\W_])[iI][dD]$|[a-z]I[dD]$|^Unnamed: \d+$")
#: With more values than this, or than half its cells, a column of words is ids or free text.
MAX_CATEGORIES = 100


@dataclass(eq=False)
class View:
    """A checked view: finite `values`, and what was learnt in making them so.

    `described` masks the nodes that the view knows of and `missing` the cells that were filled in.
    `attributes` are the columns that are not numbers to cluster by, and `unused` those of them that
    are no features at all.
    """

    values: Matrix
    described: Array
    missing: Sparse
    names: list[str] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unused: Sequence[str] = ()


def as_views(views: Mapping[str, Any], nodes: pd.Index | None, labels: Any) -> dict[str, View]:
    """Each view with one row a node."""
    checked, n = {}, None if nodes is None else len(nodes)
    for name, X in views.items():
        what = f"view {name!r}"
        if isinstance(X, pd.DataFrame):
            table = X if nodes is None else on_nodes(X, nodes, what)
            view = table_view(
                table, what, labels if nodes is None else on_nodes(labels, nodes, "labels")
            )
            if view.unused:
                warn(
                    f"{what}: {listed(view.unused)} hold classes, ids or free text, and are left "
                    "out of the features. To use one anyway, rename it, or pass .to_numpy()."
                )
        else:
            view = X if isinstance(X, View) else matrix_view(X, what)
        n = len(view.described) if n is None else n
        if len(view.described) != n:
            raise InputError(
                f"{what} of the features has shape {view.values.shape} for {n} nodes; pass one row "
                "a node, transposing the matrix if need be."
            )
        checked[name] = view
    return checked


def matrix_view(matrix: Any, what: str) -> View:
    """A matrix with its holes filled: by 0 in counts, by the column's median in measurements.

    A row of NaN, or an empty row of counts, means that the node is absent from the view.

    >>> matrix_view([[1, 5], [3, np.nan], [8, 7]], "x").values[1]
    array([3., 6.])
    """
    X = as_matrix(matrix, what, copy=False)  # `Multilayer` copies it once its layer is made
    if X.shape[1] == 0:
        raise InputError(f"{what} has no columns; pass a matrix with one row a node.")
    described, missing = np.ones(X.shape[0], dtype=bool), sp.csr_array(X.shape, dtype=bool)
    if not np.isfinite(X.data if sp.issparse(X) else X).all():
        X, described, missing = _filled(X.copy(), what)
    if counts := is_counts(X):
        described = X.sum(axis=1) > 0
    rule = "0" if counts else "their column's median"
    notes = remark(f"{what}: missing cells, taken as {rule}", missing.nnz)
    return View(X, described, missing, notes=notes)


def _filled(X: Matrix, what: str) -> tuple[Matrix, Array, Sparse]:
    """The matrix without NaN, the mask of its rows that had a value, and that of their holes."""
    if (infinite := (abs(X) == np.inf).nonzero()[0]).size:
        raise InputError(
            f"{what} has an infinite value in row {infinite[0]}; correct it, or set it to NaN to "
            "mark it as missing."
        )
    rows, columns = (X != X).nonzero()  # only NaN differs from itself
    described = np.bincount(rows, minlength=X.shape[0]) < X.shape[1]
    holes = as_csr(sp.coo_array((described[rows], (rows, columns)), X.shape))
    X[rows, columns] = 0
    X = as_csr(X) if sp.issparse(X) else X
    if described.any() and not is_counts(X[described]):
        X = dense(X)
        X[rows, columns] = np.nan
        X[rows, columns] = pd.DataFrame(X).median().fillna(0).to_numpy()[columns]
        X[~described] = X[described].mean(axis=0)
    return X, described, holes


def table_view(table: pd.DataFrame, what: str, labels: Any = None) -> View:
    """A table's numbers, and one column of 0 and 1 for each category of its columns of words.

    Every measurement is used, whatever its name. Left out are ids, free text and classes:
    categories with a usual name for classes or with the name of `labels`, and words that split
    the rows just as `labels` does.

    >>> table = pd.DataFrame({"age": [9, 8, 7, 6], "eye": list("bbgg"), "name": list("wxyz")})
    >>> table_view(table, "x").names
    ['age', 'eye=b', 'eye=g']
    """
    numbered = isinstance(table.columns, pd.RangeIndex)
    table = table.infer_objects().set_axis([as_text(name) for name in table], axis=1)
    held = np.zeros(table.shape[1], dtype=bool)
    held[class_columns(list(table), lambda c: table.iloc[:, c], getattr(labels, "name", None))] = (
        True
    )
    for c in (c for c, name in enumerate(table) if ID_NAME.search(name)):
        held[c] = not is_measured(table.iloc[:, c])
    numeric = ~held & np.array(
        [
            dtype.kind in "biufc" or _spells_numbers(table.iloc[:, c])
            for c, dtype in enumerate(table.dtypes)
        ],
        dtype=bool,
    )
    others = dict(table.loc[:, ~numeric].items())
    words = [
        name
        for name in table.columns[~numeric & ~held]
        if is_categories(others[name]) and not _same_split(others[name], labels)
    ]
    blocks = [table.loc[:, numeric], *(indicators(others[name]) for name in words)]
    numbers = pd.concat(blocks, axis=1)
    if not numbers.shape[1]:
        raise InputError(
            f"{what} has no column of numbers or of categories to use as features: "
            f"{listed(others)} hold classes, ids or free text. To use one anyway, rename it."
        )
    view = matrix_view(numbers.astype(float), what)
    unused = [name for name in others if name not in words]
    view.notes += remark(f"{what}: columns of categories used as features", words)
    view.notes += remark(f"{what}: columns not used as features", unused)
    attributes = {name: column.to_numpy() for name, column in others.items()}
    names = None if numbered else list(numbers)
    return replace(view, names=names, attributes=attributes, unused=unused)


def class_columns(
    names: Sequence[str], column: Callable[[int], pd.Series], also: object = None
) -> list[int]:
    """The positions of the categories that are named as classes are, the likeliest first."""
    words = [plain(name) for name in names]
    usual = [c for c, name in enumerate(names) if name == also]
    usual += [c for name in CLASS_NAMES if name in words for c, w in enumerate(words) if w == name]
    likely = [
        c
        for c, word in enumerate(words)
        if LIKELY_CLASSES.fullmatch(word) and (word != "y" or "x" not in words)
        if is_categories(column(c))
    ]
    return [c for c in dict.fromkeys(usual + likely) if _may_be_classes(column(c))]


def _may_be_classes(column: pd.Series) -> bool:
    """Whether its values repeat, which names do not, and if they are numbers, whole and often."""
    most = column.count() / 2 if column.dtype.kind in "iuf" else column.count() - 1
    return not is_measured(column) and column.dropna().astype(str).nunique() <= max(most, 3)


def _spells_numbers(column: pd.Series) -> bool:
    if column.dtype.kind in "mM" or column.dtype.name == "category":
        return False
    return pd.to_numeric(column.dropna().astype(str), errors="coerce").notna().all().item()


def _same_split(column: pd.Series, labels: Any) -> bool:
    if np.shape(labels) != column.shape:
        return False
    pairs = pd.DataFrame({"value": column.to_numpy(), "class": np.asarray(labels)})
    pairs = pairs[pairs["class"] != -1].dropna().drop_duplicates()
    return (
        len(pairs) == column.nunique() > 1 and pairs["class"].is_unique and pairs["value"].is_unique
    )


def is_categories(column: pd.Series) -> bool:
    """Whether a column's values repeat enough to be categories, and not ids or free text."""
    count = column.dropna().astype(str).nunique()
    return column.dtype.kind not in "mM" and 0 < count <= min(MAX_CATEGORIES, column.count() / 2)


def indicators(column: pd.Series) -> pd.DataFrame:
    """One column "name=value" for each value, of 1 and 0, or NaN where the value is missing."""
    texts = column.astype(object).map(as_text, na_action="ignore")
    table = pd.get_dummies(texts, prefix=str(column.name), prefix_sep="=", dtype=float)
    table.loc[column.isna().to_numpy()] = np.nan
    return table


def by_name(table: pd.DataFrame, names: list[str]) -> Array:
    """The columns of new rows that `table_view` called `names`; unnamed ones as they stand."""
    titles = [as_text(name) for name in table]
    if titles == names or isinstance(table.columns, pd.RangeIndex) and set(titles) != set(names):
        return table.to_numpy(dtype=float, na_value=np.nan)
    if len(set(names)) < len(names):
        raise InputError("Some features share a name; pass X as a list or dict of the views.")
    table = table.set_axis(titles, axis=1)
    wanted = pd.Index(names).difference(titles, sort=False)
    for title, column in list(table.items()):
        if len(categories := wanted[wanted.str.startswith(f"{title}=")]):
            ones = indicators(column).reindex(columns=categories, fill_value=0.0)
            ones.loc[column.isna().to_numpy()] = np.nan
            table = pd.concat([table, ones], axis=1)
    if lacking := [name for name in names if name not in table]:
        raise InputError(
            f"X lacks the columns {listed(lacking)}; give it those that were clustered or, to "
            "match by position, pass X.to_numpy()."
        )
    return table[names].to_numpy(dtype=float, na_value=np.nan)
