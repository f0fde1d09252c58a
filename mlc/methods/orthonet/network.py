"""The network f: the paper's dense layers, their graph-convolution form, or the caller's own.

This file loads torch.
"""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import scipy.sparse as sp
import torch
from torch import nn

from mlc.base.arrays import Matrix, Sparse
from mlc.base.errors import InputError, check_choice
from mlc.maths.laplacians import mean_graph, normalized_adjacency, unit_degree
from mlc.maths.networks import PReLU, as_tensor, dense_network

HIDDEN = (400, 200, 100)  # the paper's widths
CENTRING_NODES = 1000  # enough to estimate the mean of a unit
_ONE_BORROWER = threading.RLock()


def build_network(
    kind: str | nn.Module, X: Matrix, k: int, layers: list[Sparse], seed: int
) -> nn.Module:
    """PReLU layers 400-200-100-k for the inputs X, "dense" or on the "graph"; or a given module."""
    if isinstance(kind, nn.Module):
        return _copied(kind)
    check_choice("network", kind, ["dense", "graph"])
    sizes, generator = [X.shape[1], *HIDDEN, k], torch.Generator().manual_seed(int(seed))
    if kind == "dense":
        network = dense_network(sizes, generator)
        X = X[torch.randperm(X.shape[0], generator=generator)[:CENTRING_NODES].numpy()]
    else:
        network = dense_network(sizes, generator, partial(GraphPReLU, mean_graph(layers)))
    centre_units(network, as_tensor(X, torch.device("cpu")))
    return network


def _copied(network: nn.Module) -> nn.Module:
    """A float32 copy of the caller's module, which also takes sparse inputs."""
    network = copy.deepcopy(network).float()
    if not any(weight.requires_grad for weight in network.parameters()):
        raise InputError("network has no weights to train; pass a module with some.")
    network.register_forward_pre_hook(lambda _, inputs: inputs[0].to_dense())
    return network


@contextmanager
def borrowed_generator(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's global generators for the block, one thread at a time, and put them back.

    Only a caller's module needs this: layers such as dropout accept no other generator.
    """
    gpus = [device] if device.type == "cuda" else []
    with _ONE_BORROWER, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(int(seed))
        for gpu in gpus:
            torch.cuda.default_generators[gpu.index].manual_seed(int(seed))
        yield


@torch.no_grad()
def centre_units(network: nn.Sequential, X: torch.Tensor) -> None:
    """Shift the biases of the layers after the first so that each unit has mean 0 on X.

    Its kink then lies among the data. Otherwise most deep units start out linear, and training
    waits long before it bends a border.

    >>> network, X = dense_network([2, 8, 3], torch.Generator()), torch.eye(2)
    >>> centre_units(network, X)
    >>> bool(network(X).mean(dim=0).abs().max() < 1e-6)
    True
    """
    for depth, layer in enumerate(network):
        if depth and isinstance(layer, nn.Linear):
            layer.bias.sub_(layer(X).mean(dim=0))
        X = layer(X)


class GraphPReLU(PReLU):
    """H ↦ PReLU(ÂH). After a linear layer it makes a graph convolution, on all nodes at once.

    Â is the normalised adjacency of W with self-loops, so for a node without edges this is a
    plain PReLU.

    T. Kipf, M. Welling, Semi-Supervised Classification with Graph Convolutional Networks, 2017.

    >>> edge = sp.csr_array([[0.0, 1.0], [1.0, 0.0]])
    >>> GraphPReLU(edge)(torch.tensor([[1.0], [3.0]])).ravel().detach()
    tensor([2., 2.])
    """

    A: torch.Tensor

    def __init__(self, W: Sparse) -> None:
        super().__init__()
        A = normalized_adjacency(unit_degree(W) + sp.eye_array(W.shape[0]))
        self.register_buffer("A", as_tensor(A, torch.device("cpu")))

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return super().forward(self.A @ input)
