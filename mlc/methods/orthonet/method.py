"""OrthoNet: a network on the node features, trained on the merged layers."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from mlc.base.arrays import Array, Matrix
from mlc.base.errors import InputError, check_choice, check_count
from mlc.base.ranges import Count, NonNegative, Positive
from mlc.contract import method
from mlc.maths.devices import to_host, torch_device
from mlc.maths.laplacians import mean_graph
from mlc.maths.merging import merge
from mlc.maths.rounding import k_means, unit_rows
from mlc.methods.orthonet.inputs import network_inputs
from mlc.types import Clustering, Multilayer
from mlc.types.predictor import CHUNK_ROWS, Predictor, Step

if TYPE_CHECKING:
    from torch import nn

    from mlc.methods.orthonet.loss import Loss

BATCH_NODES = 256
#: Algorithm 1 on the printed step (10). The paper gives no number of steps; 200 is our choice.
PAPER = {
    "mean": "printed",
    "laplacian": "unscaled",
    "batch_size": "all",
    "max_iter": 200,
    "tol": 0,
}


@method(needs="features", paper=PAPER)
def orthonet(
    data: Multilayer,
    n_clusters: int,
    *,
    mean: str = "log",
    laplacian: str | None = None,
    shift: float | None = None,
    step: float | None = None,
    network: "str | nn.Module" = "dense",
    loss: "Loss | None" = None,
    batch_size: int | str = "auto",
    learning_rate: Positive = 1e-3,
    max_iter: Count = 2000,
    tol: NonNegative = 0.1,
    device: str | None = None,
    progress: bool = True,
    seed: int = 0,
) -> Clustering:
    """Minimise Tr((YᵀY)⁻¹YᵀLY) over the weights of Y = f(X); k-means on the unit rows of YR⁻ᵀ.

    L merges the layers as in `geometric`, with the same `mean`, `laplacian`, `shift` and `step`,
    and RRᵀ = YᵀY. X holds the features, z-scored or, if counts, under TF-IDF. `predict` sends a new
    node to the nearest centre (7), as it does a node without edges; a node without features takes
    the mean embedding of its neighbours.

    Parameters
    ----------
    network : "dense", the paper's PReLU layers 400-200-100-K; "graph", the same with graph
        convolutions, always on all nodes at once; or a torch module from
        M features to K outputs, of which a copy is trained.
    loss : a function `loss(Y, L)` to minimise in place of the trace. Y is a float64 tensor with a
        row for each node of the batch, `L @ Y` multiplies by the matrix that the batch sees, and
        the result is a tensor of one number. `loss.implicit_trace` is the default.
    batch_size : "all" is the paper's Algorithm 1, with all nodes and a product with L at each
        step. A number of nodes makes minibatches, which see L through its lowest eigenpairs, so a
        step costs the same on any graph (`loss.batch_operator`). "auto" is 256 nodes, or 5 a
        cluster if that is more.
    learning_rate, max_iter : the step length of AMSGrad, and the most steps to take.
    tol : stop when 30 steps close less than this share of the gap from the cost to its lower
        bound or, under your own `loss`, gain less than this share of what 30 have gained on
        average. With 0, take all `max_iter` steps.
    device : a torch device, on which a dense merge and the training then stay.
    progress : whether a training that takes long shows a bar, on a terminal or in Jupyter.

    `preset="paper"` is Algorithm 1 as printed: one step of (10) on the Laplacians D − W, all nodes
    in each of 200 steps, and no stopping rule. It is dense, so it takes at most 10,000 nodes.
    `history` holds the "cost" of each step.

    M. El Gheche, G. Chierchia, P. Frossard, OrthoNet: Multilayer Network Data Clustering, §V.

    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> result = orthonet(Multilayer([triangles], np.arange(6.0)[:, None]), 2)
    >>> result.labels, result.predict([[0.5], [4.5]])
    (array([0, 0, 0, 1, 1, 1]), array([0, 1]))
    """
    import torch

    from mlc.maths.networks import as_tensor, cholesky_factor, network_steps
    from mlc.methods.orthonet.loss import implicit_trace
    from mlc.methods.orthonet.network import borrowed_generator, build_network
    from mlc.methods.orthonet.training import train

    if loss is not None and not callable(loss):
        raise InputError(f"loss={loss!r} is no function; pass one of Y and L, or leave it out.")
    linked, where = data.linked, torch_device(device)
    if linked.sum() < n_clusters:
        raise InputError(
            f"Only {linked.sum()} nodes have an edge, too few to learn n_clusters={n_clusters} "
            'from; build layers with Multilayer.from_views, or use method="kmeans".'
        )
    graph = data if linked.all() else data.take(linked)
    convolves = network == "graph"
    size = _batch_size(batch_size, n_clusters, convolves)
    X, from_features = network_inputs(graph.views)
    f = build_network(network, X, n_clusters, graph.layers, seed)
    L = merge(
        graph.layers, n_clusters, mean, laplacian=laplacian, shift=shift, step=step, device=device,
        seed=seed,
    )  # fmt: skip
    with nullcontext() if isinstance(network, str) else borrowed_generator(seed, where):
        costs = train(
            f.to(where), X, L, n_clusters, batch_size=size, learning_rate=learning_rate,
            max_iter=max_iter, tol=tol, loss=loss or implicit_trace, progress=progress, seed=seed,
        )  # fmt: skip
    steps = from_features(network_steps(f))  # a new node has no edges to convolve on
    Y = _embed(steps, data.features)
    if convolves:
        Y[linked] = to_host(f(as_tensor(X, where)))
    whiten = np.linalg.inv(cholesky_factor(torch.from_numpy(Y[linked])).numpy()).T  # R⁻ᵀ
    Y = _fill_in(unit_rows(Y @ whiten), data)
    centres, names = k_means(Y[linked], n_clusters, seed=seed)[1], np.arange(n_clusters)
    steps = (*steps, ("affine", whiten, np.zeros(n_clusters)), ("unit",))
    return Clustering(
        pairwise_distances_argmin(Y, centres),
        embedding=Y,
        history={"cost": costs},
        predictor=Predictor(X.shape[1], steps, centres, names),
    )


def _batch_size(asked: int | str, k: int, convolves: bool) -> int | None:
    if isinstance(asked, str):
        check_choice("batch_size", asked, ["auto", "all"])
        return None if convolves or asked == "all" else max(BATCH_NODES, 5 * k)
    if convolves:
        raise InputError('network="graph" needs all nodes at once; leave batch_size out.')
    return check_count("batch_size", asked, 4 * k)  # on fewer rows, any Y fits the eigenvectors


def _embed(steps: tuple[Step, ...], X: Matrix) -> Array:
    f = Predictor(X.shape[1], steps, np.empty(0), np.empty(0)).embed
    return np.vstack([f(X[i : i + CHUNK_ROWS]) for i in range(0, X.shape[0], CHUNK_ROWS)])


def _fill_in(Y: Array, data: Multilayer) -> Array:
    """Give the nodes without features the mean of their neighbours, working outwards."""
    blind = np.flatnonzero(~data.described.any(axis=1))
    W = mean_graph(data.layers)
    Y[blind] = 0
    while blind.size and (reached := unit_rows(W[blind] @ Y)).any():
        Y[blind] = reached
        blind = blind[~reached.any(axis=1)]
    return Y
