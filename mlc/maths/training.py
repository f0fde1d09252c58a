"""OrthoNet's Algorithm 1: train a network to span L's lowest eigenvectors. It loads torch."""

import numpy as np
import torch
from torch import Tensor, nn
from tqdm.auto import trange

from mlc.base.arrays import Array, Matrix
from mlc.base.errors import ConvergenceWarning, InputError, warn
from mlc.maths.eigen import lowest_eigenpairs
from mlc.maths.networks import amsgrad, as_tensor
from mlc.maths.operators import Operator
from mlc.maths.trace import batch_operator, cholesky_factor, implicit_trace

WINDOW = 10  # steps between two looks at the span of Y
PROBE_NODES = 2000  # with minibatches, the span is watched on this many nodes


def train(
    network: nn.Module,
    X: Matrix,
    L: Operator,
    k: int,
    *,
    batch_size: int,
    learning_rate: float,
    max_iter: int,
    tol: float,
    progress: bool = False,
    seed: int = 0,
) -> dict[str, Array]:
    """Minimise J = Tr((YᵀY)⁻¹YᵀLY) over the weights, where Y = network(X) has k columns.

    It stops when the span of Y turns by less than `tol` in `WINDOW` steps, measured as the mean
    squared sine of the principal angles. Returns each step's "cost" and each window's "turn".

    >>> from mlc.maths.networks import dense_network
    >>> L, options = Operator.of(np.diag([1.0, 2, 3])), dict(learning_rate=0.1, max_iter=200, tol=0)
    >>> train(dense_network([3, 1]), np.eye(3), L, 1, batch_size=3, **options)["cost"][-1].round(1)
    np.float64(1.0)
    """
    n, device = L.n, next(network.parameters()).device
    rng = np.random.default_rng(seed)
    whole = batch_size >= n
    probe = as_tensor(X if whole else X[rng.permutation(n)[: max(PROBE_NODES, 10 * k)]], device)
    if not whole:
        values, U = map(torch.from_numpy, lowest_eigenpairs(L, min(2 * k, n), seed=seed))

    def product(Y: Tensor) -> Tensor:
        return L.product(Y.contiguous()) if L.device else torch.from_numpy(L @ Y.numpy())

    descend = amsgrad(network, learning_rate)
    costs, turns, before = [], [], None
    with trange(max_iter, disable=not progress, desc="OrthoNet") as steps:
        for step in steps:
            if step % WINDOW == 0 and tol:
                with torch.no_grad():
                    Y = _outputs(network.eval(), probe, k).double()
                Q = torch.linalg.solve_triangular(cholesky_factor(Y), Y.T, upper=False).T
                if before is not None:
                    turns.append(float((Q - before @ (before.T @ Q)).square().sum() / k))
                    if turns[-1] < tol:
                        break
                before = Q
            if whole:
                inputs, times_L = probe, product
            else:
                rows = rng.choice(n, batch_size, replace=False)
                inputs = as_tensor(X[rows], device)
                times_L = batch_operator(values.to(device), U[rows].to(device))
            cost = implicit_trace(_outputs(network.train(), inputs, k), times_L)
            descend(cost)
            costs.append(cost.item())
        else:
            if tol:
                message = f"OrthoNet had not settled after {max_iter} steps; raise max_iter or tol."
                warn(message, ConvergenceWarning)
    return {"cost": np.array(costs), "turn": np.array(turns)}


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
    if not Y.isfinite().all():
        raise InputError("The network's output is NaN or infinite; lower learning_rate.")
    return Y
