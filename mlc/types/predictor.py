"""`Predictor`: a learned map of the features, followed by the nearest centre."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from mlc.base.advice import listed
from mlc.base.arrays import Array, Matrix, dense, side_by_side
from mlc.base.errors import InputError, warn
from mlc.base.views import log_at_depth
from mlc.types.examples import Examples
from mlc.types.multilayer import Multilayer
from mlc.types.new_nodes import new_views, split_columns
from mlc.types.star import Star

CHUNK_ROWS = 8192
EXAMPLES, EXAMPLES_A_CLUSTER = 1000, 10  # nodes remembered in each view; the least of any cluster


def _unit_parts(X: Array, parts: Array) -> Array:
    """Scale to length 1, row by row, each set of columns with the same number ≥ 0 in `parts`."""
    X = X.copy()
    for part in np.unique(parts[parts >= 0]):
        X[:, parts == part] = normalize(X[:, parts == part])
    return X


def _squash(X: Matrix, centres: Array, scales: Array, low: Array, high: Array) -> Matrix:
    """asinh((x − centre) / scale) of each column, clipped first, and shifted to keep 0 at 0."""

    def f(x: Array, j: Any) -> Array:
        return np.arcsinh((np.clip(x, low[j], high[j]) - centres[j]) / scales[j])

    zero = f(np.zeros(X.shape[1]), slice(None))
    if not sp.issparse(X):
        return f(X, slice(None)) - zero
    return sp.csr_array((f(X.data, X.indices) - zero[X.indices], X.indices, X.indptr), X.shape)


def _in_turn(X: Matrix, steps: Sequence["Step"]) -> Array:
    for step in steps:
        X = step(X) if callable(step) else STEPS[step[0]](X, *step[1:])
    return dense(X)


def _by_view(X: Matrix, widths: Sequence[int], steps: Sequence[Sequence["Step"]]) -> Array:
    """Each view's own steps on its own columns, with the results side by side."""
    views = zip(split_columns(X, widths), steps, strict=True)
    return np.hstack([_in_turn(view, own) for view, own in views])


#: The maps that a saved result can hold. Each takes the rows, then its own arrays.
STEPS: dict[str, Callable[..., Matrix]] = {
    "affine": lambda X, weight, bias: X @ weight + bias,
    "depth": log_at_depth,
    "scale": lambda X, factors: X @ sp.diags_array(factors),
    "prelu": lambda X, slope: np.where(X > 0, X, slope * X),
    "squash": _squash,
    "tanh": np.tanh,
    "unit": normalize,
    "unit_parts": _unit_parts,  # in files of versions 1 and 2
    "views": _by_view,
}

#: A name in `STEPS` followed by its arrays; or any function of the rows, which cannot be saved.
Step: TypeAlias = tuple[Any, ...] | Callable[[Matrix], Matrix]


@dataclass(frozen=True, eq=False)
class Predictor:
    """x ↦ labels[argminₖ ‖f(x) − centres[k]‖], where f applies `steps` in turn.

    A method gives those four, and `fitted_to` adds the rest. `columns` holds, for each view that
    was clustered, the names of its columns, or None if they had none; `fill` the value that stands
    in for a missing cell of each column; `examples` what is remembered of each view; and `sizes`
    the number of nodes in each cluster.

    >>> halves = Predictor(1, (("tanh",),), np.array([[-1.0], [1.0]]), np.array([0, 1]))
    >>> halves([[3.0], [-0.2]])
    array([1, 0])
    """

    n_features: int
    steps: tuple[Step, ...]
    centres: Array
    labels: Array
    columns: dict[str, list[str] | None] | None = None
    fill: Array | None = None
    examples: tuple[Examples, ...] = ()
    sizes: Array | None = None

    def fitted_to(self, data: Multilayer | Star, labels: Array) -> Self:
        """A copy that knows the views that were clustered, and examples of each cluster in them."""
        if isinstance(data, Star) or sum(data.view_sizes) != self.n_features:
            return self
        order = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
        examples = []
        for X, described in zip(data.views, data.described.T, strict=True):
            rows = order[described[order]] if described[order].any() else order
            rank = pd.Series(rows).groupby(labels[rows]).cumcount().to_numpy()
            rows = rows[(np.arange(len(rows)) < EXAMPLES) | (rank < EXAMPLES_A_CLUSTER)]
            examples.append(Examples.of(X[rows], labels[rows]))
        return replace(
            self,
            columns={view: data.column_names.get(view) for view in data.view_names},
            fill=np.concatenate(
                [np.expm1(v.centre).round() if v.depth else v.centre for v in examples]
            ),
            examples=tuple(examples),
            sizes=np.bincount(labels[order], minlength=self.labels.max() + 1),
        )

    def embed(self, X: Matrix) -> Array:
        """f(X)."""
        return _in_turn(X, self.steps)

    def __call__(self, X: Any) -> Array:
        """The cluster of each row of X, which is one table or a list or dict of views."""
        return self.place(X, labels_only=True)["cluster"].to_numpy(copy=True)

    def place(self, new: Any, labels_only: bool = False) -> pd.DataFrame:
        """The cluster and confidence of each new node, by id.

        The map decides where it has all its views, and the examples' votes where it has not. With
        `labels_only`, each row of the first view gets a cluster, and votes are taken only for that.
        """
        widths = [len(view.centre) for view in self.examples] or [self.n_features]
        ids, views, lacking = new_views(new, self.columns or {}, widths, self.fill, not labels_only)
        if labels_only and lacking.all(axis=0).any():
            raise InputError("X has a row of NaN alone; drop it, or use result.place.")
        labels, sure = np.empty(len(ids), dtype=np.int64), np.full(len(ids), np.nan)
        partial, described, far = lacking.sum(axis=0) > 0, ~lacking, np.zeros_like(lacking)
        for rows in gen_batches(len(ids), CHUNK_ROWS):
            parts = [X[rows] for X in views]
            Y = self.embed(side_by_side(parts))
            labels[rows] = self.labels[pairwise_distances_argmin(Y, self.centres)]
            for v, known in enumerate(self.examples):
                described[v, rows] &= ((parts[v] != 0).sum(axis=1) > 0) | (not known.sparse)
                far[v, rows] = known.is_far(parts[v]) & described[v, rows]
            if self.sizes is not None and (partial[rows].any() or not labels_only):
                odds = self._log_odds(parts, described[:, rows], self.sizes)
                labels[rows] = np.where(partial[rows], odds.argmax(axis=1), labels[rows])
                sure[rows] = softmax(odds, axis=1)[np.arange(len(odds)), labels[rows]]
        if (outside := far.any(axis=0)).any():
            warn(
                f"{outside.sum()} of the {len(ids)} new nodes ({listed(ids[outside], 3)}) lie far "
                "outside the data that was clustered, in the view "
                f"{listed(compress(self.columns or {}, far.sum(axis=1)))}, so their clusters mean "
                "little. Give them the same units and transforms, such as logarithms."
            )
        if (blank := ~described.any(axis=0)).any() and not labels_only:
            warn(f"{blank.sum()} new nodes have no feature; they are unplaced (cluster -1).")
            labels[blank] = -1
        confidence = np.where(outside | blank, 0, sure)
        return pd.DataFrame({"cluster": labels, "confidence": confidence}, ids.rename("node"))

    def _log_odds(self, parts: list[Matrix], described: Array, sizes: Array) -> Array:
        """Bayes's rule, with the clusters' sizes as the prior and the views as independent."""
        odds = np.tile(np.log(np.maximum(sizes, np.finfo(float).tiny)), (described.shape[1], 1))
        for known, X, rows in zip(self.examples, parts, described, strict=True):
            if rows.any():
                odds[rows] += np.log(known.support(X[rows], len(sizes)))
        return odds
