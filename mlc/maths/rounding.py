"""From an embedding to labels."""

import warnings

import numpy as np
import scipy.linalg
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from mlc.base.arrays import Array, Matrix, reciprocal
from mlc.base.errors import check_choice
from mlc.base.threads import one_thread
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.laplacians import laplacian

SAMPLE_ROWS = 3000
MANY_CLUSTERS = 15
SMALL_JOB = 10**7  # multiplications in one step of k-means
ALL_STARTS = 10**9  # such multiplications, over all the starts


def unit_rows(Y: Array) -> Array:
    """Rows scaled to length 1; rows that are zero to rounding stay zero."""
    lengths = np.linalg.norm(Y, axis=1)
    return Y * reciprocal(np.where(lengths > 1e-10 * lengths.max(), lengths, 0))[:, None]


def k_means(Y: Matrix, n_clusters: int, *, seed: int = 0, n_init: int = 10) -> tuple[Array, Array]:
    """Labels and centres of the best of several starts, by inertia.

    The starts are `n_init` of k-means++ and, for many clusters, where those seldom find them all,
    Ward's merging. On many rows they compete on a sample, and the winner is finished on all.
    Hundreds of clusters get fewer starts of k-means++, which are then slow and lose to Ward's.

    >>> labels, centres = k_means(np.array([[0.0], [0.2], [5.0]]), 2)
    >>> centres[labels].ravel().round(1)
    array([0.1, 0.1, 5. ])
    """
    n, size = Y.shape[0], max(SAMPLE_ROWS, 100 * n_clusters)
    sample = Y
    if n > size:
        rows = np.random.default_rng(seed).choice(n, size, replace=False)
        if isinstance(Y, np.ndarray) and Y.shape[1] <= n_clusters:
            # A pivoted QR picks a row in each direction, so a tiny cluster is not sampled away.
            pivots = scipy.linalg.qr(Y.T.astype(np.float32), mode="r", pivoting=True)[1]
            rows = np.union1d(rows, pivots[: Y.shape[1]])
        sample = Y[rows]
    n_init = int(np.clip(ALL_STARTS // (max(sample.size, 1) * n_clusters), 1, n_init))
    # Too few distinct rows is reported once, with the result.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        with one_thread(sample.size * n_clusters < SMALL_JOB):
            fits = [KMeans(n_clusters, n_init=n_init, random_state=seed).fit(sample)]
        if isinstance(Y, np.ndarray) and MANY_CLUSTERS <= n_clusters < SAMPLE_ROWS:
            start = _ward_centres(sample[:: len(sample) // SAMPLE_ROWS or 1], n_clusters)
            fits.append(KMeans(n_clusters, init=start, random_state=seed).fit(sample))
        best = min(fits, key=lambda fit: np.float32(fit.inertia_))
        if n > size:
            best = KMeans(n_clusters, init=best.cluster_centers_, random_state=seed).fit(Y)
    return best.labels_.astype(np.int64), best.cluster_centers_


def _ward_centres(Y: Array, k: int) -> Array:
    labels = AgglomerativeClustering(k).fit_predict(Y)
    return np.array([Y[labels == c].mean(axis=0) for c in range(k)])


def round_rows(Y: Array, n_clusters: int, *, rounding: str = "kmeans", seed: int = 0) -> Array:
    """Labels for the rows of Y, by "kmeans" or by a Gaussian "mixture" started from it."""
    check_choice("rounding", rounding, ["kmeans", "mixture"])
    labels, centres = k_means(Y, n_clusters, seed=seed)
    if rounding == "kmeans" or len(Y) < 2:
        return labels
    mixture = GaussianMixture(n_clusters, means_init=centres, random_state=seed)
    return mixture.fit_predict(Y)


def round_placed(Y: Array, n_clusters: int, *, rounding: str = "kmeans", seed: int = 0) -> Array:
    """`round_rows` without the rows of zeros, which say nothing and join the largest cluster."""
    placed = Y.any(axis=1)
    if placed.all() or placed.sum() < n_clusters:
        return round_rows(Y, n_clusters, rounding=rounding, seed=seed)
    found = round_rows(Y[placed], n_clusters, rounding=rounding, seed=seed)
    labels = np.full(len(Y), np.bincount(found).argmax())
    labels[placed] = found
    return labels


def spectral_rounding(W: Matrix, n_clusters: int, *, seed: int = 0) -> tuple[Array, Array]:
    """Labels and embedding of one affinity, dense or sparse, after Ng, Jordan and Weiss.

    The lowest eigenvectors of the normalised Laplacian, rows scaled to length 1, then k-means.
    """
    Y = unit_rows(lowest_eigenpairs(laplacian(W, "normalized"), n_clusters, seed=seed)[1])
    return round_rows(Y, n_clusters, seed=seed), Y
