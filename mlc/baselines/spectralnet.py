"""SpectralNet: a network that learns the spectral embedding of the features, batch by batch."""

from collections.abc import Sequence

import numpy as np

from mlc.base.arrays import side_by_side
from mlc.base.errors import InputError, check_count
from mlc.base.graphs import knn_graph
from mlc.base.progress import progress_bar
from mlc.base.ranges import Count, Positive
from mlc.contract import method
from mlc.maths.devices import torch_device
from mlc.maths.laplacians import laplacian, unit_degree
from mlc.maths.rounding import k_means
from mlc.methods.orthonet import network_inputs
from mlc.types import Clustering, Multilayer
from mlc.types.predictor import Predictor

BATCH_GRAPHS = 12  # the fewest batches whose graphs are built; training cycles through them


@method(needs="features", paper={"scale": False})
def spectralnet(
    data: Multilayer,
    n_clusters: int,
    *,
    n_neighbors: Count = 3,
    scale: bool = True,
    hidden: Sequence[int] = (400, 200, 100),
    batch_size: int | None = None,
    steps: Count = 200,
    learning_rate: Positive = 1e-3,
    device: str | None = None,
    seed: int = 0,
) -> Clustering:
    """Minimise Σᵢⱼ wᵢⱼ ‖yᵢ − yⱼ‖² subject to YᵀY = bI on batches of b nodes, where yᵢ = f(xᵢ).

    W is the Gaussian k-NN graph of a batch's own features; the layers are not used. f is a ReLU
    network with K tanh outputs, followed by a whitening matrix. Each step takes that matrix from
    the Cholesky factor of one batch, and the gradient on another. k-means on f(X) ends it.

    This is the Euclidean variant, without autoencoder or Siamese network. It gets OrthoNet's
    inputs, optimiser and `hidden` widths, where the authors use RMSProp and 1024, 1024, 512.
    A batch has 512 nodes by default, or 10 a cluster. `history` holds each step's "loss".
    With `scale=False` (`preset="paper"`), neighbours are found among the features as given.

    U. Shaham, K. Stanton, H. Li, B. Nadler, R. Basri, Y. Kluger, SpectralNet, ICLR, 2018.

    >>> X = np.array([[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]])
    >>> spectralnet(Multilayer.from_views([X], 2), 2, n_neighbors=2, steps=20).predict([[5.2]])
    array([1])
    """
    import torch

    from mlc.maths.networks import amsgrad, as_tensor, cholesky_factor, dense_network, network_steps

    n, k, where = data.n_nodes, n_clusters, torch_device(device)
    b = min(max(512, 10 * k) if batch_size is None else check_count("batch_size", batch_size, k), n)
    q = min(n_neighbors, max(b - 1, 1))
    if not np.iterable(hidden):
        raise InputError(f"hidden={hidden!r} is impossible; pass a list of layer widths.")
    widths = [check_count("hidden", width) for width in hidden]
    X, from_features = network_inputs(data.views)
    rng = np.random.default_rng(seed)
    count = 1 if b == n else min(max(BATCH_GRAPHS, 2 * n // b), steps + 1)
    batches = [rng.choice(n, b, replace=False) for _ in range(count)]
    points = X if scale else side_by_side(data.views)
    graphs = [knn_graph(points[rows], q, weight="gaussian", seed=seed) for rows in batches]
    Ls = [as_tensor(laplacian(unit_degree(W)), where).double() for W in graphs]

    def whitening(Y: torch.Tensor) -> torch.Tensor:
        return len(Y) ** 0.5 * torch.linalg.inv(cholesky_factor(Y)).T

    losses = []
    generator = torch.Generator().manual_seed(int(seed))
    net = dense_network([X.shape[1], *widths, k], generator, torch.nn.ReLU).append(torch.nn.Tanh())
    optimiser = amsgrad(net.to(where), learning_rate)
    with torch.enable_grad():
        for step in progress_bar(range(steps), "SpectralNet"):
            this, other = step % count, (step + rng.integers(1, max(count, 2))) % count
            rows, place = np.unique([batches[this], batches[other]], return_inverse=True)
            outputs, to_whiten = net(as_tensor(X[rows], where)).double()[place.reshape(2, b)]
            Y = outputs @ whitening(to_whiten)
            loss = (Y * (Ls[this] @ Y)).sum() / b
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
    with torch.no_grad():
        R = whitening(net(as_tensor(X, where)).double()).cpu().numpy()
    chain = from_features([*network_steps(net), ("affine", R, np.zeros(k))])
    embedding = Predictor(sum(data.view_sizes), chain, R, np.arange(k)).embed(data.features)
    labels, centres = k_means(embedding, k, seed=seed)
    predictor = Predictor(sum(data.view_sizes), chain, centres, np.arange(k))
    return Clustering(labels, embedding, history={"loss": np.array(losses)}, predictor=predictor)
