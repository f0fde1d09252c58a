"""Several methods on one data set, for those who have no labels to choose by."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from mlc.base.advice import Message, message_of
from mlc.base.errors import InputError, check_count
from mlc.contract import Data
from mlc.dispatch import METHODS, AnyMethod, resolve, titled
from mlc.maths.scores import scores


@dataclass(eq=False)
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    table : for each method, its clusters, seconds, mean agreement with the others, and scores
        where the data has labels.
    agreement : the adjusted Rand index between each pair of methods.
    labels : one column of clusters a method, indexed by node id.
    remarks : by method, why it did not run or what it warned of.
    """

    table: pd.DataFrame
    agreement: pd.DataFrame
    labels: pd.DataFrame
    remarks: dict[str, str]


def compare(
    data: Data,
    n_clusters: int | None = None,
    methods: Sequence[AnyMethod] | Mapping[str, AnyMethod] | None = None,
    *,
    seed: int = 0,
    started: Callable[[str], object] = str,
) -> Comparison:
    """Run `methods`, by default all that fit the data, on the nodes in a shuffled order.

    A method is whatever `mlc.cluster` takes, and a dict gives each a title. Without `n_clusters`,
    all use the number that "auto" chooses. `started` is told each name.

    >>> from mlc.datasets import planted
    >>> compare(planted(60, 2, inside=[0.9]), 2, ["spectral", "geometric"]).agreement.to_numpy()
    array([[1., 1.],
           [1., 1.]])
    """
    chosen = titled(METHODS if methods is None else methods)
    functions = {name: resolve(method) for name, method in chosen.items()}
    order = np.random.default_rng(check_count("seed", seed, 0)).permutation(data.n_nodes)
    shuffled = data.take(order)
    if n_clusters is None:
        n_clusters = METHODS["auto"](shuffled, None, seed=seed).n_clusters
    check_count("n_clusters", n_clusters, 1, data.n_nodes)
    labels, rows = {}, {}
    remarks: dict[str, str] = {}
    for name, function in functions.items():
        started(name)
        start = time.perf_counter()
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            try:
                result = function(shuffled, n_clusters, seed=seed)
            except (InputError, ArithmeticError, np.linalg.LinAlgError) as error:
                remarks[name] = Message("not run: ", message_of(error))
                continue
        if caught:
            said = dict.fromkeys(message_of(warning.message) for warning in caught)
            remarks[name] = Message(*[part for text in said for part in (" ", text)][1:])
        found = pd.Series(result.labels[np.argsort(order)])
        labels[name] = pd.factorize(found.mask(found < 0))[0]  # numbered by first member again
        rows[name] = {"clusters": result.n_clusters, "seconds": time.perf_counter() - start}
        if data.labels is not None and (data.labels >= 0).any():
            rows[name] |= scores(data.labels, labels[name])
    if not labels:
        raise InputError("No method could run. ", next(iter(remarks.values()), "Name one."))
    ari = [[adjusted_rand_score(a, b) for b in labels.values()] for a in labels.values()]
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    agreement = pd.DataFrame(ari, table.index, list(labels))
    table.insert(2, "agreement", agreement.mask(np.eye(len(labels), dtype=bool)).mean(axis=1))
    return Comparison(table, agreement, pd.DataFrame(labels, data.nodes.rename("node")), remarks)
