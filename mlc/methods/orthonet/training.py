"""OrthoNet's Algorithm 1: train a network to span L's lowest eigenvectors. It loads torch."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
import torch
from torch import Tensor, nn

from mlc.base.arrays import Array, Matrix
from mlc.base.errors import InputError
from mlc.base.progress import progress_bar
from mlc.maths.devices import to_device, to_host
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.limits import warn_unless_settled
from mlc.maths.networks import amsgrad, as_tensor
from mlc.maths.operators import Operator, Product
from mlc.methods.orthonet.loss import Loss, Symmetric, batch_operator, implicit_trace

WINDOW = 30  # steps over which the cost is averaged
MAX_TIED = 64  # a minibatch cannot resolve many more eigenvectors
SOLVED = 1e-3  # an excess this far below the first needs no more steps


@torch.enable_grad()
def train(
    network: nn.Module,
    X: Matrix,
    L: Operator,
    k: int,
    *,
    batch_size: int | None,
    learning_rate: float,
    max_iter: int,
    tol: float,
    loss: Loss = implicit_trace,
    progress: bool = False,
    seed: int = 0,
) -> Array:
    """Minimise `loss`, by default J = Tr((YᵀY)⁻¹YᵀLY), where Y = network(X) has k columns.

    With `batch_size=None` each step takes all nodes and one product with L. Otherwise it takes a
    random batch, which sees L through a few more than k of its eigenpairs (`batch_operator`).

    Returns the cost at each step. All else stays on the network's device, and the costs come back
    only once in `WINDOW` steps, for the stopping rule (`_settled`).

    >>> from mlc.maths.networks import dense_network
    >>> L, options = Operator.of(np.diag([1.0, 2, 3])), dict(learning_rate=0.1, max_iter=200, tol=0)
    >>> network = dense_network([3, 1], torch.Generator())
    >>> print(train(network, np.eye(3), L, 1, batch_size=3, **options)[-1].round(1))
    1.0
    """
    device, bounded = next(network.parameters()).device, tol and loss is implicit_trace
    if bounded or batch_size:
        values, U = _low_spectrum(L, k, seed)
    bound = values[:k].sum() if bounded else None
    if batch_size:
        batches = _minibatches(X, values, U, batch_size, device, seed)
    else:
        batches = _all_nodes(X, L, device)
    optimiser, costs = amsgrad(network.train(), learning_rate), []
    with progress_bar(range(1, max_iter + 1), "OrthoNet", show=progress) as steps:
        for step, (inputs, times_L) in zip(steps, batches, strict=False):
            cost = _cost(loss, _outputs(network, inputs, k), Symmetric(times_L))
            optimiser.zero_grad()
            cost.backward()
            optimiser.step()
            costs.append(cost.detach())
            if step % WINDOW == 0 and _settled(history := _read(costs), bound, tol):
                return history
    history = _read(costs)
    warn_unless_settled(not tol, "OrthoNet's cost", max_iter)
    return history


def _low_spectrum(L: Operator, k: int, seed: int) -> tuple[Array, Array]:
    """A few more than k eigenpairs; more still while they tie, so that no component is left out."""
    r = k + max(2, k // 4)
    while True:
        values, U = lowest_eigenpairs(L, min(r, L.n), seed=seed)
        if r >= min(L.n, MAX_TIED) or values[-1] - values[k - 1] > 1e-12:
            return values, U
        r *= 2


def _read(costs: list[Tensor]) -> Array:
    history = to_host(torch.stack(costs))
    if not np.isfinite(history).all():
        raise InputError(
            f"The cost was NaN or infinite at step {np.isfinite(history).argmin() + 1}; lower "
            "learning_rate, or check a loss or network of your own."
        )
    return history


def _settled(costs: Array, bound: float | None, tol: float) -> bool:
    """Whether the last window closed less than the share `tol` of the gap to the lower bound.

    What the features explain easily is then learnt, and the rest would be memorised. J's bound is
    the sum of the k lowest eigenvalues. Without one, a window's mean gain stands in for the gap.
    """
    means = costs.reshape(-1, WINDOW).mean(axis=1)
    if len(means) < 2 or not tol:
        return False
    gain = means[-2] - means[-1]
    if bound is None:
        return bool(gain <= tol * (costs[0] - means[-1]) / len(means))
    return bool(
        gain < tol * (means[-2] - bound) or means[-1] - bound <= SOLVED * (costs[0] - bound)
    )


def _all_nodes(X: Matrix, L: Operator, device: torch.device) -> Iterator[tuple[Tensor, Product]]:
    def product(Y: Tensor) -> Tensor:
        Y = Y.float().contiguous()
        return torch.from_numpy(L @ Y.numpy()) if L.device is None else L.product(Y)

    return repeat((as_tensor(X, device), product))


def _minibatches(
    X: Matrix, values: Array, U: Array, size: int, device: torch.device, seed: int
) -> Iterator[tuple[Tensor, Product]]:
    inputs = as_tensor(X, device)
    spectrum, vectors = to_device(values, device), to_device(U, device)
    rng = np.random.default_rng(seed)  # not torch's, whose draws differ from device to device
    while True:
        drawn = [rng.choice(len(U), min(size, len(U)), replace=False) for _ in range(WINDOW)]
        for rows in to_device(np.array(drawn), device):
            yield inputs.index_select(0, rows), batch_operator(spectrum, vectors[rows])


def _outputs(network: nn.Module, X: Tensor, k: int) -> Tensor:
    n, m = X.shape
    try:
        Y = network(X)
    except RuntimeError as error:
        raise InputError(
            f"network failed on {n} nodes with {m} features ({error}); check its input size, or "
            "pass a smaller batch_size."
        ) from error
    if Y.shape != (n, k):
        raise InputError(
            f"network gave shape {tuple(Y.shape)} for {n} nodes; give it one output a cluster, {k}."
        )
    return Y.double()


def _cost(loss: Loss, Y: Tensor, L: Symmetric) -> Tensor:
    cost = loss(Y, L)
    if not (isinstance(cost, Tensor) and cost.numel() == 1 and cost.requires_grad):
        raise InputError(
            "loss must return a tensor of one number that torch has computed from Y; end it with "
            "a sum or a trace, and leave out item(), detach() and NumPy."
        )
    return cost.reshape(())
