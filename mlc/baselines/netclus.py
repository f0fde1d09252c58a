"""NetClus: ranking-based clustering of a star network."""

import numpy as np
from scipy.special import logsumexp, softmax

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.errors import InputError, check_count, check_positive
from mlc.contract import Data, method
from mlc.maths.rounding import unit_rows
from mlc.types import Clustering, Star

EM_STEPS = 10


@method(star=True)
def netclus(
    data: Data,
    n_clusters: int,
    *,
    smoothing: float = 0.3,
    n_init: int = 10,
    max_iter: int = 30,
    use: str = "layers",
    seed: int = 0,
) -> Clustering:
    """Raise Σᵢ ln Σ_c π_c p(i|c), where ln p(i|c) = Σₛ Xₛ[i] · ln rₛc, by reassigning centre nodes.

    The ranking rₛc is the share of cluster c's links that each attribute node of type s takes,
    mixed with the share `smoothing` of the whole network's ranking, which is also a component of
    its own. Each round ranks, finds every node's posterior over the clusters, and moves it to the
    cluster whose mean posterior is nearest by the cosine. The likeliest of `n_init` random starts
    is kept. `use` is as in `hingmf`; `embedding` holds the posteriors.

    This is our reading of the method, with simple ranking and no prior rankings, checked against
    second-hand accounts only. Weights count in units of their relation's median.

    Y. Sun, Y. Yu, J. Han, Ranking-based clustering of heterogeneous information networks with star
    network schema, KDD 2009.

    >>> netclus(Star({"venue": [[2, 0], [1, 0], [0, 1]]}), 2).labels
    array([0, 0, 1])
    """
    check_positive("smoothing", smoothing)
    if smoothing >= 1:
        raise InputError(f"smoothing={smoothing} makes all clusters alike; pass a share below 1.")
    check_count("max_iter", max_iter)
    star = Star.of(data, use)
    Xs = list(star.counts().values())
    rng, n = np.random.default_rng(seed), star.n_nodes
    starts = (rng.permutation(n) % n_clusters for _ in range(check_count("n_init", n_init)))
    fits = (_fit(Xs, labels, n_clusters, smoothing, max_iter) for labels in starts)
    labels, posterior, likelihood = max(fits, key=lambda fit: fit[2][-1])
    result = Clustering(labels, embedding=posterior, history={"likelihood": likelihood})
    if isinstance(data, Star):
        votes = {name: X.T @ posterior for name, X in data.relations.items()}
        result.attribute_labels = data.label_attributes(votes)
    return result


def _fit(
    Xs: list[Sparse], labels: Array, k: int, smoothing: float, max_iter: int
) -> tuple[Array, Array, Array]:
    likelihood = []
    for _ in range(max_iter):
        members = np.eye(k)[labels]
        log_p = sum(X @ _log_rankings(X, members, smoothing) for X in Xs)
        p, prior = softmax(log_p, axis=1), np.full(k + 1, 1 / (k + 1))
        for _ in range(EM_STEPS):
            prior = np.maximum(prior * (p.T @ (1 / (p @ prior))) / len(p), 1e-100)
        log_p = log_p + np.log(prior)
        likelihood.append(logsumexp(log_p, axis=1).sum())
        posterior = softmax(log_p[:, :k], axis=1)  # without the background
        before, labels = labels, (posterior @ unit_rows(members.T @ posterior).T).argmax(axis=1)
        if np.array_equal(before, labels):
            break
    return labels, posterior, np.array(likelihood)


def _log_rankings(X: Sparse, members: Array, smoothing: float) -> Array:
    """M × (K + 1): the log of each cluster's smoothed ranking, then of the background's."""
    links = X.T @ members
    background = links.sum(axis=1, keepdims=True) / links.sum()
    ranks = (1 - smoothing) * links * reciprocal(links.sum(axis=0)) + smoothing * background
    return np.log(np.maximum(np.hstack([ranks, background]), 1e-300))
