"""`Predictor`: a learned map of the features, followed by the nearest centre."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from mlc.base.arrays import Array, Matrix, as_matrix, dense, side_by_side
from mlc.base.errors import InputError

CHUNK_ROWS = 8192


def _unit_parts(X: Array, parts: Array) -> Array:
    """Scale to length 1, row by row, each set of columns with the same number ≥ 0 in `parts`."""
    X = X.copy()
    for part in np.unique(parts[parts >= 0]):
        X[:, parts == part] = normalize(X[:, parts == part])
    return X


#: The maps that a saved result can hold. Each takes the rows, then its own arrays.
STEPS: dict[str, Callable[..., Matrix]] = {
    "affine": lambda X, weight, bias: X @ weight + bias,
    "scale": lambda X, factors: X @ sp.diags_array(factors),
    "prelu": lambda X, slope: np.where(X > 0, X, slope * X),
    "tanh": np.tanh,
    "unit": normalize,
    "unit_parts": _unit_parts,
}

#: A name in `STEPS` followed by its arrays; or any function of the rows, which cannot be saved.
Step: TypeAlias = tuple[Any, ...] | Callable[[Matrix], Matrix]


@dataclass(frozen=True, eq=False)
class Predictor:
    """x ↦ labels[argminₖ ‖f(x) − centres[k]‖], where f applies `steps` in turn.

    >>> halves = Predictor(1, (("tanh",),), np.array([[-1.0], [1.0]]), np.array([0, 1]))
    >>> halves([[3.0], [-0.2]])
    array([1, 0])
    """

    n_features: int
    steps: tuple[Step, ...]
    centres: Array
    labels: Array

    def embed(self, X: Matrix) -> Array:
        """f(X)."""
        for step in self.steps:
            X = step(X) if callable(step) else STEPS[step[0]](X, *step[1:])
        return dense(X)

    def __call__(self, X: Any) -> Array:
        """The cluster of each row of X, which is one matrix or a list or dict of views."""
        views = list(X.values()) if isinstance(X, Mapping) else X
        if not (isinstance(views, list | tuple) and views and np.ndim(views[0]) == 2):
            views = [X]
        matrices = [as_matrix(view, "X") for view in views]
        if len({view.shape[0] for view in matrices}) > 1:
            raise InputError("The views of X differ in their number of rows; pass one row a node.")
        X = side_by_side(matrices)
        if X.shape[1] != self.n_features:
            raise InputError(
                f"X has {X.shape[1]} columns; pass the {self.n_features} features that were "
                "clustered, in the same order and units."
            )
        if not np.isfinite(X.data if sp.issparse(X) else X).all():
            raise InputError("X has a NaN or infinite value; fill it in or drop its row.")
        labels = np.empty(X.shape[0], dtype=np.int64)
        for start in range(0, X.shape[0], CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            labels[rows] = self.labels[pairwise_distances_argmin(self.embed(X[rows]), self.centres)]
        return labels
