"""Small torch networks on node features, and their export as the plain steps of a `Predictor`.

This file loads torch, so a method imports it inside its function.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
from torch import nn

from mlc.base.arrays import Array, Matrix, Sparse, dense
from mlc.maths.laplacians import normalized_adjacency, unit_degree
from mlc.types.predictor import Step


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for the block, with gradients on, and put them back after it.

    >>> with seeded(0, torch.device("cpu")):
    ...     first = torch.rand(1)
    >>> with seeded(0, torch.device("cpu")):
    ...     bool(torch.rand(1) == first)
    True
    """
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus), torch.enable_grad():
        torch.default_generator.manual_seed(int(seed))
        for gpu in gpus:
            torch.cuda.default_generators[gpu.index].manual_seed(int(seed))
        yield


def dense_network(sizes: Sequence[int], activation: type[nn.Module] = nn.PReLU) -> nn.Sequential:
    """Linear layers from `sizes[0]` inputs to `sizes[-1]` outputs, with `activation` between.

    Its weights come from torch's generator: build it inside `seeded`.

    >>> [type(layer).__name__ for layer in dense_network([2, 8, 3])]
    ['Linear', 'PReLU', 'Linear']
    """
    layers = [layer for a, b in pairwise(sizes) for layer in (nn.Linear(a, b), activation())]
    return nn.Sequential(*layers[:-1]).float()


def graph_network(sizes: Sequence[int], W: Sparse, device: torch.device) -> nn.Sequential:
    """`dense_network` with graph convolutions for its hidden layers: H ↦ PReLU(Â(HΘ + b)).

    Â is the normalised adjacency of W with self-loops, so the network takes all nodes at once.
    T. Kipf, M. Welling, Semi-Supervised Classification with Graph Convolutional Networks, 2017.

    >>> edge = sp.csr_array([[0.0, 1.0], [1.0, 0.0]])
    >>> graph_network([3, 8, 2], edge, torch.device("cpu"))(torch.ones(2, 3)).shape
    torch.Size([2, 2])
    """
    A = as_tensor(normalized_adjacency(unit_degree(W) + sp.eye_array(W.shape[0])), device)

    class Activation(nn.PReLU):
        def forward(self, input: torch.Tensor) -> torch.Tensor:
            return super().forward(A @ input)

    return dense_network(sizes, Activation)


def as_tensor(X: Matrix, device: torch.device) -> torch.Tensor:
    """X in float32 on the device. A sparse X stays sparse, which a linear layer accepts.

    >>> as_tensor(sp.eye_array(2), torch.device("cpu")).is_sparse
    True
    """
    if not sp.issparse(X):
        return torch.as_tensor(X, dtype=torch.float32, device=device)
    X = X.tocoo()
    indices = torch.from_numpy(np.array(X.coords, dtype=np.int64))
    tensor = torch.sparse_coo_tensor(indices, X.data, X.shape, check_invariants=False)
    return tensor.float().coalesce().to(device)


def network_steps(network: nn.Module) -> list[Step]:
    """The trained network as `Predictor` steps.

    A sequence of Linear, PReLU, ReLU and Tanh layers becomes plain arrays, which can be saved.
    Any other module becomes one function of dense rows.

    >>> [step[0] for step in network_steps(dense_network([2, 8, 3], nn.ReLU))]
    ['affine', 'prelu', 'affine']
    """

    def array(parameter: torch.Tensor) -> Array:
        return parameter.detach().cpu().numpy().astype(np.float64)

    @torch.no_grad()
    def apply(X: Matrix) -> Array:
        return array(network(as_tensor(dense(X), next(network.parameters()).device)))

    network.eval()
    steps: list[Step] = []
    for layer in network if type(network) is nn.Sequential else [network]:
        if type(layer) is nn.Linear and layer.bias is not None:
            steps.append(("affine", array(layer.weight).T.copy(), array(layer.bias)))
        elif type(layer) is nn.PReLU:
            steps.append(("prelu", array(layer.weight)))
        elif type(layer) is nn.ReLU:
            steps.append(("prelu", np.zeros(1)))
        elif type(layer) is nn.Tanh:
            steps.append(("tanh",))
        else:
            return [apply]
    return steps
