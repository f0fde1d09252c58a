"""PLM: spectral clustering of the power mean of the layers' Laplacians."""

import numbers
from typing import Literal

import numpy as np
from numpy.polynomial import Chebyshev
from sklearn.cluster import KMeans, kmeans_plusplus

from mlc.base.arrays import Array
from mlc.base.errors import InputError, check_positive
from mlc.contract import method
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.merging import layer_laplacians
from mlc.maths.operators import Operator, matrix_function, multiplier, weighted_sum
from mlc.maths.rounding import round_rows
from mlc.types import Clustering, Multilayer

MAX_DEGREE = 300


@method(paper={"starts": "plain"})
def plm(
    data: Multilayer,
    n_clusters: int,
    *,
    power: float = -10,
    shift: float | None = None,
    starts: Literal["careful", "plain"] = "careful",
    seed: int = 0,
) -> Clustering:
    """k-means on the K lowest eigenvectors of (mean of the (Lₛ + εI)ᵖ)^(1/p).

    Lₛ is the normalised Laplacian of layer s, p is `power`, and p = 0 means the limit, the
    log-Euclidean mean. The `shift` ε defaults to the authors' 1 + ln(1 + |p|), or to 0 for p > 0.
    The outer root moves no eigenvector, and each power is a polynomial of a sparse matrix, so the
    cost follows the edges. The `starts` of k-means are "careful", as in mlc's other methods, or
    "plain" (`preset="paper"`): ten of textbook k-means++, as in the authors' code. With a hundred
    clusters those seldom find them all.

    P. Mercado, A. Gautier, F. Tudisco, M. Hein, The power mean Laplacian for multilayer graph
    clustering, AISTATS, 2018.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> plm(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    if not (isinstance(power, numbers.Real) and abs(power) <= 100):
        raise InputError(f"power={power!r} is impossible; pass a number from -100 to 100.")
    p = float(power)
    eps = (0.0 if p > 0 else 1 + np.log1p(-p)) if shift is None else shift
    check_positive("shift", eps, zero=p > 0)

    def rising(x: Array) -> Array:
        """(x + ε)ᵖ, up to a factor that makes it rise and keeps it within ±1."""
        return np.sign(p) * ((x + eps) / (eps + 2 * (p > 0))) ** p if p else np.log(x + eps)

    degree = max(Chebyshev.interpolate(rising, MAX_DEGREE, [0, 2]).trim(1e-7).degree(), 2)
    Ls = layer_laplacians(data.layers)
    powers = [matrix_function(multiplier(L), rising, 2, degree) for L in Ls]
    M = Operator(data.n_nodes, weighted_sum(powers, [1 / len(Ls)] * len(Ls)), sum(Ls) / len(Ls))
    Y = lowest_eigenpairs(M, n_clusters, seed=seed)[1]
    if starts == "plain":
        labels = KMeans(n_clusters, init=_plus_plus, n_init=10, random_state=seed).fit_predict(Y)
    else:
        labels = round_rows(Y, n_clusters, seed=seed)
    return Clustering(labels, embedding=Y)


def _plus_plus(Y: Array, k: int, random_state: np.random.RandomState) -> Array:
    """k-means++ with one draw for each centre, where scikit-learn keeps the best of several."""
    return kmeans_plusplus(Y, k, random_state=random_state, n_local_trials=1)[0]
