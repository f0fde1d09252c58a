"""mlc as a scikit-learn estimator."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from mlc.base.arrays import Array, split_columns
from mlc.base.errors import InputError, check_choice, warn
from mlc.contract import Data
from mlc.dispatch import AnyMethod, cluster
from mlc.formats import read
from mlc.types import Multilayer, Star

ARRAYS = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


def _may_predict(model: "MultilayerClustering") -> bool:
    """Until it is fitted, any model may; scikit-learn asks this through `hasattr`."""
    return not hasattr(model, "result_") or model.result_.predictor is not None


class MultilayerClustering(ClusterMixin, BaseEstimator):
    """`mlc.cluster` with `fit`, `fit_predict` and, where the method learns a map, `predict`.

    X is a table of features, a list or dict of views or layers, a `Multilayer` or a `Star`.

    Parameters
    ----------
    n_clusters, method : as in `mlc.cluster`.
    view_sizes : splits the columns of one table into views, so that a `Pipeline` can carry several.
    kind : "graph" or "features". By default one table is features, and `mlc.read` sorts a list.
    n_neighbors : for the layer that each view becomes; by default 10, or less for few nodes.
    options : a dict of the method's own options.
    random_state : the seed, a `RandomState` to draw it from, or None for NumPy's global one.

    Attributes
    ----------
    labels_, embedding_, layer_weights_ : those of `result_`, the `Clustering`.

    >>> X = np.array([[0.0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]])
    >>> MultilayerClustering(2, n_neighbors=2).fit_predict(X)
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: AnyMethod = "auto",
        view_sizes: Sequence[int] | None = None,
        kind: str | None = None,
        n_neighbors: int | None = None,
        options: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.view_sizes = view_sizes
        self.kind = kind
        self.n_neighbors = n_neighbors
        self.options = options
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster X; `y` is ignored."""
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        data, options = self._data(X), self.options or {}
        self.result_ = result = cluster(data, self.n_clusters, self.method, seed=seed, **options)
        self.labels_, self.embedding_ = result.labels, result.embedding
        self.layer_weights_ = result.layer_weights
        return self

    @available_if(_may_predict)
    def predict(self, X: Any) -> Array:
        """The clusters of new rows, for the methods that learn a map of the features."""
        check_is_fitted(self)
        # The result matches a DataFrame's columns by name, if it was fitted to one.
        by_name = isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")
        if not by_name and not _is_several(X):
            X = validate_data(self, X, reset=False, **ARRAYS)
        return self.result_.predict(X)

    def _data(self, X: Any) -> Data:
        check_choice("kind", self.kind, [None, "graph", "features"])
        for name in ("n_features_in_", "feature_names_in_"):  # left by an earlier fit
            self.__dict__.pop(name, None)
        if isinstance(X, Multilayer | Star):
            return X
        if _is_several(X):
            options: dict[str, Any] = {"kind": self.kind, "n_neighbors": self.n_neighbors}
            parts = X.values() if isinstance(X, Mapping) else X
            if any(_ndim(part) == 2 and not isinstance(part, pd.DataFrame) for part in parts):
                options["axis"] = "rows"
            if (data := read(X, **options)).labels is not None:
                taken = "; ".join(note for note in data.notes if "class" in note or "label" in note)
                warn(f"Part of X is named as classes are, and is left out ({taken}).")
            return data
        is_table = isinstance(X, pd.DataFrame) and self.kind != "graph"
        X = validate_data(self, X, skip_check_array=is_table, ensure_min_samples=2, **ARRAYS)
        if self.kind == "graph":
            return Multilayer([X])
        sizes = [X.shape[1]] if self.view_sizes is None else list(self.view_sizes)
        if sum(sizes) != X.shape[1] or min(sizes) < 1:
            raise InputError(f"view_sizes={sizes} must split the {X.shape[1]} columns of X.")
        columns = X.reset_index(drop=True).iloc if is_table else X  # rows may share an id
        return Multilayer.from_views(split_columns(columns, sizes), self.n_neighbors)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self.kind == "graph"
        tags.input_tags.allow_nan = self.kind != "graph"
        return tags


def _is_several(X: Any) -> bool:
    """Whether X holds matrices or graphs, and is not itself a table."""
    if isinstance(X, list | tuple) and X:
        return not (np.isscalar(X[0]) or isinstance(X[0], list | tuple) or _ndim(X[0]) == 1)
    return isinstance(X, Mapping) and _ndim(X) is None or _ndim(X) == 3


def _ndim(X: Any) -> int | None:
    return getattr(X, "ndim", None)
