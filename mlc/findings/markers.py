"""What marks a cluster: features, by effect size, and node attributes, by a test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy import stats
from sklearn.preprocessing import StandardScaler

from mlc.base.arrays import Array, Matrix, Sparse, dense, selection
from mlc.base.views import is_deep_counts, rescale
from mlc.contract import Data
from mlc.findings.partition import Partition, ratio
from mlc.types import Star
from mlc.types.ids import is_measured

FALSE_DISCOVERY_RATE = 0.05
#: A column of whole numbers with at most so many values holds codes, such as offices 1, 2 and 3.
MAX_CODES = 10
FEATURE_COLUMNS = ["cluster", "view", "feature", "inside", "outside", "effect"]
ATTRIBUTE_COLUMNS = ["cluster", "attribute", "value", "inside", "outside", "p"]


def marking_features(
    data: Data, partition: Partition, top: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cluster's `top` features, and the effect of each of those in every cluster.

    The effect is (mean inside − mean outside) / standard deviation.
    """
    tables, effects = [], {}
    for view, names, X, described in _views(data):
        if (rows := described & partition.placed).any():
            X = X if rows.all() else X[rows]
            X = rescale(X) if is_deep_counts(X) else X  # or depth would hide the markers
            inside, outside = _means(X, partition.indicator[rows])
            effect = (inside - outside) / StandardScaler(with_mean=False).fit(X).scale_
            strongest = np.argsort(-abs(effect), axis=1, kind="stable")[:, :top]
            k, f = np.indices(strongest.shape)[0].ravel(), strongest.ravel()
            columns = [
                partition.clusters[k],
                view,
                names[f],
                inside[k, f],
                outside[k, f],
                effect[k, f],
            ]
            tables.append(pd.DataFrame(dict(zip(FEATURE_COLUMNS, columns, strict=True)), f))
            effects[view] = effect
    table = pd.concat(tables) if tables else pd.DataFrame(columns=FEATURE_COLUMNS, dtype=float)
    table = (
        table[table["effect"].abs().round(9) > 0]
        .sort_values("effect", key=abs, ascending=False, kind="stable")
        .groupby("cluster")
        .head(top)
        .sort_values("cluster", kind="stable")
    )
    once = table.drop_duplicates(["view", "feature"])
    everywhere = [effects[view][:, f] for f, view in once["view"].items()]
    index = pd.MultiIndex.from_frame(once[["view", "feature"]])
    return table.set_index("cluster"), pd.DataFrame(everywhere, index, partition.clusters)


def feature_name(view: str, feature: Any) -> str:
    """A column by its name or, if it has only a number, with its view."""
    return feature if isinstance(feature, str) else f"{view}[{feature}]"


def enriched_attributes(attributes: pd.DataFrame, partition: Partition) -> pd.DataFrame:
    """The values that are commoner in a cluster than chance allows, and numbers that differ.

    The p-values are adjusted for all the tests made, by Benjamini and Hochberg's rule.
    """
    tables = []
    for name, column in attributes.items():
        known = (column.notna() & ~column.isin([np.inf, -np.inf])).to_numpy(bool) & partition.placed
        values, Z = column[known].infer_objects(), partition.indicator[known]
        if values.dtype == object:
            values = values.astype(str)  # a graph's may be lists, which cannot be counted
        if _is_measurement(values):
            tests = _rank_sum_tests(values.to_numpy(dtype=float), Z)
        elif 1 < values.nunique() <= len(values) / 2:  # with more, they are names or free text
            tests = _count_tests(values, Z)
        else:
            continue
        tables.append(tests.assign(attribute=name, cluster=partition.clusters[tests["cluster"]]))
    if not tables:
        return pd.DataFrame(columns=ATTRIBUTE_COLUMNS).set_index("cluster")
    table = pd.concat(tables, ignore_index=True)
    # Values that a cluster lacks have p = 1 and no row, but they count as tests.
    n_tests = sum(tests["n_tests"].iloc[0] for tests in tables)
    adjusted = stats.false_discovery_control(table["p"]) * n_tests / len(table)
    table = table.assign(p=adjusted)[adjusted <= FALSE_DISCOVERY_RATE]
    return table.sort_values(["cluster", "p"])[ATTRIBUTE_COLUMNS].set_index("cluster")


def _views(data: Data) -> Iterator[tuple[str, pd.Index, Matrix, Array]]:
    """Each view's name, column names, matrix and nodes. A star's relations are its views."""
    if isinstance(data, Star):
        for name, X in data.relations.items():
            yield name, data.attribute_nodes[name].to_flat_index(), X, np.diff(X.indptr) > 0
    else:
        for name, X, described in zip(data.view_names, data.views, data.described.T, strict=True):
            yield name, pd.Index(data.column_names.get(name, range(X.shape[1]))), X, described


def _means(X: Matrix, Z: Sparse) -> tuple[Array, Array]:
    """K × M: each column's mean inside each cluster, and outside it."""
    sums, sizes = dense(Z.T @ X), Z.sum(axis=0)[:, None]
    return ratio(sums, sizes), ratio(sums.sum(axis=0) - sums, sizes.sum() - sizes)


def _is_measurement(values: pd.Series) -> bool:
    return (
        pd.api.types.is_any_real_numeric_dtype(values)
        and values.nunique() > 1
        and (values.nunique() > MAX_CODES or is_measured(values))
    )


def _count_tests(values: pd.Series, Z: Sparse) -> pd.DataFrame:
    """One-sided Fisher tests; "inside" and "outside" are the shares of nodes with the value."""
    codes, distinct = pd.factorize(values)
    counts = sp.coo_array(Z.T @ selection(codes, len(distinct)))
    n, hits = len(values), counts.data
    sizes, totals = Z.sum(axis=0)[counts.row], np.bincount(codes)[counts.col]
    return pd.DataFrame(
        {
            "cluster": counts.row,
            "value": np.asarray(distinct, dtype=object)[counts.col],
            "inside": hits / sizes,
            "outside": ratio(totals - hits, n - sizes),
            "p": stats.hypergeom.sf(hits - 1, n, totals, sizes).clip(0, 1),
            "n_tests": Z.shape[1] * len(distinct),
        }
    )


def _rank_sum_tests(values: Array, Z: Sparse) -> pd.DataFrame:
    """Two-sided Mann–Whitney tests, all from one ranking; "inside" and "outside" are means.

    Under ties, such as mostly zeros, a cluster's sum of ranks is skewed and moves in large steps.
    So its tails are those of the gamma distribution with its exact mean, variance and skewness
    under permutation, taken half the largest step nearer the mean. Without ties that is the usual
    normal approximation with its continuity correction.
    """
    ranks, m, n = stats.rankdata(values), Z.sum(axis=0), len(values)
    excess, step = Z.T @ ranks - m * ranks.mean(), np.diff(np.unique(ranks)).max()
    size = np.sqrt(m * (n - m) / (n - 1))
    z = ratio(abs(excess) - step / 2, ranks.std() * size, 0)
    skew = ratio(np.sign(excess) * stats.skew(ranks) * (n - 2 * m), (n - 2) * size, 0)
    inside, outside = _means(values[:, None], Z)
    return pd.DataFrame(
        {
            "cluster": range(len(m)),
            "value": np.where(excess > 0, "high", "low"),
            "inside": inside[:, 0],
            "outside": outside[:, 0],
            "p": np.minimum(2 * stats.pearson3.sf(z, skew), 1),
            "n_tests": len(m),
        }
    )
