"""NetClus: ranking-based clustering of a star network."""

import numpy as np
from scipy.special import logsumexp, softmax

from mlc.base.arrays import Array, Sparse, reciprocal
from mlc.base.errors import InputError
from mlc.base.ranges import Count, Positive, Whole
from mlc.contract import Data, method
from mlc.maths.limits import warn_unless_settled
from mlc.maths.rounding import unit_rows
from mlc.types import Clustering, Star

EM_STEPS = 10  # for the clusters' shares π, in each round
TEMPERING = 0.5  # the power of the likelihood in the warm-up: no node commits on its first hint


@method(star=True, paper={"n_init": 1})
def netclus(
    data: Data,
    n_clusters: int,
    *,
    smoothing: Positive = 0.3,
    n_init: Count = 10,
    warm_up: Whole = 30,
    max_iter: Count = 30,
    use: str = "layers",
    seed: int = 0,
) -> Clustering:
    """Raise Σᵢ ln Σ_c π_c p(i|c), where ln p(i|c) = Σₛ Xₛ[i] · ln rₛc, by reassigning centre nodes.

    The ranking rₛc is the share of cluster c's links that each attribute node of type s takes,
    mixed with the share `smoothing` of the whole network's ranking, which is also a component of
    its own. Each round ranks, finds every node's posterior over the clusters, and moves it to the
    cluster whose mean posterior is nearest by the cosine. The likeliest of `n_init` random starts
    is kept. `use` is as in `hingmf`; `embedding` holds the posteriors.

    A node's own links raise its cluster's rankings. Where most attribute nodes are rare, that holds
    it in place, and a random partition hardly improves. So each start first takes `warm_up` soft
    steps, in which a node is judged by the links of the others. That step is ours.

    This is our reading of the method, with simple ranking and no prior rankings, checked against
    second-hand accounts only. Weights count in units of their relation's median. The HINGMF paper
    gives no settings for it, so `preset="paper"` only takes a single start, as HINGMF does.

    Y. Sun, Y. Yu, J. Han, Ranking-based clustering of heterogeneous information networks with star
    network schema, KDD 2009.

    >>> netclus(Star({"venue": [[2, 0], [1, 0], [0, 1]]}), 2).labels
    array([0, 0, 1])
    """
    if smoothing >= 1:
        raise InputError(f"smoothing={smoothing} makes all clusters alike; pass a share below 1.")
    star = Star.of(data, use)
    Xs = list(star.counts().values())
    rng, n = np.random.default_rng(seed), star.n_nodes
    # Not rng.permutation: at equal seeds, that is how planted data draw their true classes.
    starts = (rng.random(n).argsort() % n_clusters for _ in range(n_init))
    warmed = (_warm_up(Xs, labels, n_clusters, smoothing, warm_up) for labels in starts)
    fits = (_fit(Xs, labels, n_clusters, smoothing, max_iter) for labels in warmed)
    labels, posterior, converged, likelihood = max(fits, key=lambda fit: fit[-1][-1])
    warn_unless_settled(converged, "Nodes", max_iter)
    result = Clustering(labels, embedding=posterior, history={"likelihood": likelihood})
    if isinstance(data, Star):
        votes = {name: X.T @ posterior for name, X in data.relations.items()}
        result.attribute_labels = data.label_attributes(votes)
    return result


def _warm_up(Xs: list[Sparse], labels: Array, k: int, smoothing: float, steps: int) -> Array:
    """Labels after soft steps from these; or these, if the steps would empty a cluster."""
    members = np.eye(k)[:, labels]
    for _ in range(steps):
        log_p = sum(_left_out_log_likelihood(X, members, smoothing) for X in Xs)
        members = softmax(TEMPERING * log_p, axis=0)
    warmed = members.argmax(axis=0)
    return warmed if len(np.unique(warmed)) == k else labels


def _left_out_log_likelihood(X: Sparse, members: Array, smoothing: float) -> Array:
    """K × N, like `members`: ln p(i|c), with i's own links taken out of the counts of c."""
    lengths, columns = np.diff(X.indptr), X.indices.astype(np.intp)
    background = smoothing * (X.sum(axis=0) / X.sum())[columns]
    log_p, terms, ones = np.empty_like(members), X.copy(), np.ones(X.shape[1])
    for c, member in enumerate(members):
        links = X.T @ member
        others = np.maximum(links[columns] - X.data * np.repeat(member, lengths), 0)
        ranks = (1 - smoothing) / max(links.sum(), 1e-300) * others + background
        terms.data = X.data * np.log(ranks)
        log_p[c] = terms @ ones
    return log_p


def _fit(
    Xs: list[Sparse], labels: Array, k: int, smoothing: float, max_iter: int
) -> tuple[Array, Array, bool, Array]:
    """Labels, posteriors, whether the labels settled, and the log-likelihood of each round."""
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
    return labels, posterior, np.array_equal(before, labels), np.array(likelihood)


def _log_rankings(X: Sparse, members: Array, smoothing: float) -> Array:
    """M × (K + 1): the log of each cluster's smoothed ranking, then of the background's."""
    links = X.T @ members
    background = links.sum(axis=1, keepdims=True) / links.sum()
    ranks = (1 - smoothing) * links * reciprocal(links.sum(axis=0)) + smoothing * background
    return np.log(np.maximum(np.hstack([ranks, background]), 1e-300))
