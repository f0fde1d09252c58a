"""Joint sparse subspace clustering of the layers' geodesics."""

from dataclasses import replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from mlc.base.arrays import Array
from mlc.base.errors import CollapseWarning, ConvergenceWarning, InputError, check_positive, warn
from mlc.base.progress import progress_bar
from mlc.base.ranges import Count, NonNegative, Positive
from mlc.base.sharing import shared
from mlc.contract import method
from mlc.maths.devices import library, to_host
from mlc.maths.limits import MAX_NODES, check_dense_layers, warn_unless_settled
from mlc.maths.self_expression import cluster_affinity
from mlc.methods.subspace.admm import Model, Step, equal_lengths, iterate, learn_graph
from mlc.methods.subspace.geodesics import geodesic_features
from mlc.types import Clustering, Multilayer

#: Algorithm 1, with its misprints mended. The paper tunes σ, λ, δ and ω for each data set.
PAPER = {
    "length": "weight",
    "normalize": False,
    "fill": False,
    "gamma": "lam",
    "groups": "columns",
    "xi": 3,
    "graph_rule": "paper",
    "directions": False,
    "weight_rule": "paper",
    "mu": 1e-3,
}
#: Ours, as a start for that tuning. From about λ = 0.01 the paper's Γ lets the weights fall to 0.
STARTING_CONSTANTS = {"sigma": 1.0, "lam": 0.003, "delta": 0.001, "omega": 0.1}
LEAST_WEIGHT = 0.01  # below it, the fit to the layers has under 1/10,000 of its weight
FEWEST_NEIGHBOURS = 3  # with fewer, G is close to a tree, which is as easily cut anywhere


@method(max_nodes=MAX_NODES, paper=PAPER | STARTING_CONSTANTS)
def subspace(
    data: Multilayer,
    n_clusters: int,
    *,
    sigma: float | None = None,
    length: str = "hops",
    normalize: bool = True,
    fill: bool = True,
    lam: Positive = 0.8,
    gamma: float | str | None = None,
    groups: Literal["shared rows", "rows", "columns", "entries"] = "shared rows",
    zero_diagonal: bool = False,
    delta: NonNegative = 0.01,
    omega: Positive | None = None,
    xi: Count = 20,
    graph_rule: Literal["exact", "paper"] = "exact",
    directions: bool = True,
    weight_rule: Literal["safe", "paper", "equal"] = "safe",
    mu: Positive = 0.3,
    flat: NonNegative = 0.05,
    tol: Positive = 1e-4,
    max_iter: Count = 100,
    progress: bool = True,
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Code each node by the nodes' geodesics, learn a graph G of similar codes, and cluster G.

    With Fₛ = exp(−d²/2σ²) for the geodesics d of layer s, and zᵢ column i of all the Zₛ stacked,
    ADMM lowers, over codes Z, noise E, layer weights r, and G with columns on the simplex,

        Σₛ (rₛ²/2 ‖Fₛ − FₛZₛ − Eₛ‖² + λ‖Eₛ‖₂,₁) + γ‖Z‖₂,₁ + Γ‖1 − r‖² +
        δ Σᵢⱼ Gᵢⱼ ‖zᵢ − zⱼ‖² + ω/2 ‖G‖².

    An unreachable pair has similarity 0, a directed edge counts both ways, weights count only
    through `length`, and an empty layer is left out with weight 0. An iteration costs O(SN³) in
    single precision. It takes 5,000 nodes in up to 4 layers, and fewer in more.

    The defaults are our variant. `preset="paper"` runs the paper's algorithm, whose `sigma`, `lam`,
    `delta` and `omega` are meant to be tuned for each data set.

    `history` holds by iteration the "objective" with the copies P and Q in it, the largest entries
    of |Z − P| ("residual_p"), of |Z − Q| ("residual_q") and of the "change" in Z, "omega" and the
    "weights" r. `details` holds the "codes" and the last "graph". The updates are in
    `mlc.methods.subspace.admm`.

    Sun, Ling, Ding, Luo, Multi-Layer Network Community Detection Based on Sparse Subspace
    Clustering, Computer Engineering 47(10), 2021, doi:10.19678/j.issn.1000-3428.0059629.

    Parameters
    ----------
    sigma, length, normalize, fill : the features, as `geodesic_features` defines them. The
        paper neither normalises nor fills, and sums weights along a path (`length="weight"`).
    lam, gamma : λ and γ. Unit columns have residuals of at most 1, so λ belongs below 1. γ is λ by
        default, times √S where a group spans the layers; "lam" makes it exactly λ.
    groups : what ‖Z‖₂,₁ takes the lengths of: row i of all layers together ("shared rows"), the
        "rows" of each layer, the stacked "columns", or "entries" (i, j) across the layers. With
        "columns" an iteration takes half the time, and far less while G is flat.
    zero_diagonal : forbid a node to take part in its own code.
    delta, omega, xi : δ and ω. By default each iteration sets ω for about ξ neighbours a node.
    graph_rule : "exact", or the "paper"'s formula for ξ neighbours, which can leave the simplex.
    directions : learn the last G, which is clustered, from codes of equal length within each layer.
        Otherwise, as in the paper, a few nodes with long codes can cut themselves off and take up
        the clusters.
    weight_rule : "safe" has Γ = maxₛ ‖Fₛ‖². The "paper" takes the largest squared error of the
        first iteration, which drives r to 0 unless `lam` is small. "equal" holds r at 1.
    mu, tol, max_iter : the first ADMM penalty, which then grows by half each iteration, until both
        residuals and the change are below `tol`.
    flat : under a fixed `omega`, an iteration takes the entries of G as equal while it can prove
        that none is off by more than this share. The last G is always learned in full, and 0
        learns every one.
    progress : show a bar once the work has taken a few seconds.
    device : a torch device, on which all the work between the geodesics and the last G is done.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> subspace(Multilayer([triangles, triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    if omega and delta == 0:
        raise InputError("With delta=0 a fixed omega makes G uniform; leave omega out.")
    used = np.array([W.nnz > 0 for W in data.layers])
    layers = [W for W in data.layers if W.nnz]
    check_dense_layers(len(layers), data.n_nodes)
    if gamma is None:
        gamma = lam * (1 if groups == "rows" else len(layers) ** 0.5)
    price: Any = lam if gamma == "lam" else gamma
    check_positive("gamma", price, zero=True)
    model = Model(
        lam, price, delta, omega, xi, groups, zero_diagonal, graph_rule, weight_rule, mu, flat
    )
    F = geodesic_features(layers, sigma, length=length, normalize=normalize, fill=fill)
    Z, G, history = _solve(F, model, n_clusters, directions, tol, max_iter, progress, device)
    neighbours = np.median(np.count_nonzero(G, axis=0))
    if omega and neighbours < FEWEST_NEIGHBOURS < data.n_nodes / n_clusters - 1:
        warn(
            f"The learned graph links a typical node to only {neighbours:g} of the others, so the "
            "clusters mean little; raise omega.",
            ConvergenceWarning,
        )
    weights = np.zeros((len(history["weights"]), data.n_layers))
    weights[:, used] = history["weights"]
    result = cluster_affinity(
        G + G.T, layers, n_clusters, seed, "raise omega or xi", codes=Z, graph=G
    )
    return replace(result, layer_weights=weights[-1], history=history | {"weights": weights})


@shared
def _solve(
    F: Array,
    model: Model,
    n_clusters: int,
    directions: bool,
    tol: float,
    max_iter: int,
    progress: bool,
    device: str | None,
) -> tuple[Array, Array, dict[str, Array]]:
    """The codes, the graph to be clustered, and the history. All else stays on the device."""
    steps, records = islice(iterate(F, model, device), max_iter), []
    for step in progress_bar(steps, "subspace", show=progress):
        records.append(step.record)
        moves = [step.record[name] for name in ("residual_p", "residual_q", "change")]
        if settled := bool(library(step.Z).stack(moves).max() < tol):
            break
    del steps  # frees the iteration's arrays before the last graph needs its own
    warn_unless_settled(settled, "The codes", max_iter)
    if settled and _collapsed(step, n_clusters):
        warn(
            "The codes or the layer weights fell to 0, so the clusters mean little; lower lam or "
            'gamma, raise sigma, or use weight_rule="safe".',
            CollapseWarning,
        )
    xp = library(step.Z)
    # In double precision, because the clusters of a flat G lie in its late digits.
    compared = xp.asarray(equal_lengths(step.Z) if directions else step.P, dtype=xp.float64)
    history = {name: to_host(xp.stack([one[name] for one in records])) for name in step.record}
    return to_host(step.codes()), to_host(learn_graph(compared, model)[0]), history


def _collapsed(step: Step, n_clusters: int) -> bool:
    """Whether the weights are all but 0, or too few rows or columns of the codes are left."""
    in_use = (step.Q != 0).any(axis=0)
    rank_bound = min(int(in_use.any(axis=axis).sum()) for axis in (0, 1))
    return bool(step.r.max() < LEAST_WEIGHT) or rank_bound < n_clusters
