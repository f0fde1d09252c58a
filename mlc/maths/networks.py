"""Small torch networks on node features, and their export as the plain steps of a `Predictor`.

This file loads torch, so a method imports it inside its function.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from mlc.base.arrays import Array, Matrix, dense
from mlc.maths.devices import cholesky, to_device, to_host
from mlc.types.predictor import Step

RIDGE = 1e-12  # of Tr(YᵀY): above the rounding of a float32 Y, and below any direction in use


class Linear(nn.Linear):
    """Torch's linear layer, by oneDNN's kernels where it has them.

    On AMD processors they are twice as fast as its default ones. These products take most of a
    training's time.
    """

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        plain = input.is_cpu and not input.is_sparse and input.dtype == torch.float32
        if plain and torch.backends.mkldnn.is_available():
            return super().forward(input.to_mkldnn()).to_dense()
        return super().forward(input)


class PReLU(nn.PReLU):
    """max(x, 0) + a min(x, 0) with one slope a. Torch's own is several times slower backwards."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return torch.addcmul(input, 1 - self.weight, torch.relu_(-input))


def dense_network(
    sizes: Sequence[int],
    generator: torch.Generator,
    activation: Callable[[], nn.Module] = PReLU,
) -> nn.Sequential:
    """Linear layers from `sizes[0]` inputs to `sizes[-1]` outputs, with `activation` between.

    The weights have torch's usual distribution, but come from `generator`: torch's global one is
    shared by all threads, so it cannot give each of them a run that repeats.

    >>> [type(layer).__name__ for layer in dense_network([2, 8, 3], torch.Generator())]
    ['Linear', 'PReLU', 'Linear']
    """
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        linear = nn.utils.skip_init(Linear, inputs, outputs, dtype=torch.float32)
        for weights in linear.parameters():
            nn.init.uniform_(weights, -(inputs**-0.5), inputs**-0.5, generator)
        layers += [linear, activation()]
    return nn.Sequential(*layers[:-1]).float()


def amsgrad(network: nn.Module, learning_rate: float) -> torch.optim.Adam:
    """Torch's AMSGrad, with an ε so tiny that the units of the cost do not matter.

    S. Reddi, S. Kale, S. Kumar, On the Convergence of Adam and Beyond, 2018.
    """
    return torch.optim.Adam(
        network.parameters(), learning_rate, eps=1e-16, amsgrad=True, fused=True
    )


def cholesky_factor(Y: torch.Tensor) -> torch.Tensor:
    """The lower triangular R with RRᵀ = YᵀY (14), in float64, so that YR⁻ᵀ is orthonormal (13).

    A tiny multiple of the identity is added, so R exists also where YᵀY is rank-deficient.

    >>> cholesky_factor(torch.tensor([[3.0], [4.0]]))
    tensor([[5.0000]], dtype=torch.float64)
    """
    P = Y.double().T @ Y.double()
    P.diagonal().add_(RIDGE * P.trace() + 1e-100)
    return cholesky(P)


def as_tensor(X: Matrix, device: torch.device) -> torch.Tensor:
    """X in float32 on the device. A sparse X stays sparse, which a linear layer accepts.

    >>> import scipy.sparse as sp
    >>> as_tensor(sp.eye_array(2), torch.device("cpu")).is_sparse
    True
    """
    return to_device(X.astype(np.float32, copy=False), device)


def network_steps(network: nn.Module) -> list[Step]:
    """The trained network as `Predictor` steps.

    A sequence of Linear, PReLU, ReLU and Tanh layers becomes plain arrays, which can be saved.
    A graph convolution is a `PReLU` for a node without edges. Any other module becomes one
    function of dense rows.

    >>> [step[0] for step in network_steps(dense_network([2, 8, 3], torch.Generator()))]
    ['affine', 'prelu', 'affine']
    """

    def array(parameter: Matrix) -> Array:
        return to_host(parameter).astype(np.float64)

    @torch.no_grad()
    def apply(X: Matrix) -> Array:
        return array(network(as_tensor(dense(X), next(network.parameters()).device)))

    network.eval()
    steps: list[Step] = []
    for layer in network if type(network) is nn.Sequential else [network]:
        if type(layer) in (Linear, nn.Linear) and layer.bias is not None:
            steps.append(("affine", array(layer.weight).T.copy(), array(layer.bias)))
        elif isinstance(layer, PReLU) or type(layer) is nn.PReLU:
            steps.append(("prelu", array(layer.weight)))
        elif type(layer) is nn.ReLU:
            steps.append(("prelu", np.zeros(1)))
        elif type(layer) is nn.Tanh:
            steps.append(("tanh",))
        else:
            return [apply]
    return steps
