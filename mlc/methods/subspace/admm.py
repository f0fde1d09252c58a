"""The ADMM of geodesic subspace clustering: one function an update, and the loop around them.

With Fₛ the features of layer s, zᵢ column i of all the Zₛ stacked, and P = Q = Z, it lowers

    Σₛ (rₛ²/2 ‖Fₛ − FₛZₛ − Eₛ‖² + λ‖Eₛ‖₂,₁) + γ‖Q‖₂,₁ + Γ‖1 − r‖²
        + δ Σᵢⱼ Gᵢⱼ ‖pᵢ − pⱼ‖² + ω/2 ‖G‖²,

where each column of G lies on the simplex. F, Z, P, Q and E are S × N × N, and r is S × 1 × 1;
they are all NumPy arrays or all torch tensors. A and B are the multipliers divided by μ.

With Fₛ = U diag(σ) Vᵀ, E is kept as UᵀE. Where the groups of Z are its columns, no term sees more
of a column than its length, so Z and its copies are kept *turned*, as VᵀZ, and V is never applied.
While G is *flat*, with almost equal entries, one number stands for it. An iteration that is both
turned and flat multiplies no matrices, and costs SN² where the others cost SN³.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlc.base.arrays import Array, Matrix
from mlc.maths.devices import eigh, inverse, library, sort, to_device
from mlc.maths.proximal import project_simplex, shrink_groups, sum_of_squares

#: The readings of ‖Z‖₂,₁, by the axes of Z along which a group runs.
GROUPS = {"shared rows": (0, 2), "rows": (2,), "columns": (0, 1), "entries": (0,)}
GROWTH, MAX_MU = 1.5, 1e10


@dataclass(frozen=True)
class Model:
    """The constants of the objective and the rules for it, as `mlc.methods.subspace` names them."""

    lam: float
    gamma: float
    delta: float
    omega: float | None
    xi: int
    groups: str
    zero_diagonal: bool
    graph_rule: str
    weight_rule: str
    mu: float
    flat: float = 0.0


@dataclass(frozen=True)
class Step:
    """The variables after an iteration, and the numbers that track it."""

    Z: Matrix
    P: Matrix
    Q: Matrix
    r: Matrix
    fit: Matrix  # the terms of the objective that hold E or r
    record: dict[str, Matrix]
    turn: Matrix | None  # the Vᵀ by which Z, P and Q are turned, if they are

    def codes(self) -> Matrix:
        """Z with one row a node."""
        return self.Z if self.turn is None else self.turn.mT @ self.Z


def factor(F: Array, device: str | None = None) -> tuple[Matrix, Matrix]:
    """σ (S × N × 1) and Vᵀ of each layer's Fₛ = U diag(σ) Vᵀ.

    The objective sees only lengths of columns, which U does not change. So X = σ ∘ Vᵀ = UᵀF stands
    in for F, and U is never needed. V holds the eigenvectors of FₛᵀFₛ, or of Fₛ itself if that is
    symmetric, which keeps the small σ that squaring would round away.

    >>> factor(np.array([[[3.0, 0.0], [0.0, 4.0]]]))[0].ravel()
    array([3., 4.])
    """
    symmetric = np.array_equal(F, F.mT)
    layers = to_device(F, device)
    xp = library(layers)
    pairs = [eigh(1 * X if symmetric else X.T @ X) for X in layers]  # eigh spoils its matrix
    values = xp.stack([values for values, _ in pairs])[:, :, None]
    sigma = abs(values) if symmetric else values.clip(min=0) ** 0.5
    return sigma, xp.stack([V.T for _, V in pairs])


def update_codes(
    sigma: Matrix, Vt: Matrix, E: Matrix, r: Matrix, target: Matrix, mu: float, turned: bool = False
) -> tuple[Matrix, Matrix]:
    """Z = argmin r²/2 ‖X − XZ − E‖² + μ‖Z − target‖² for X = σ ∘ Vᵀ; and X − XZ.

    >>> one = np.ones((1, 1, 1))
    >>> update_codes(one, one, 0 * one, one, 0 * one, 0.5)[0].item()
    0.5
    """
    misfit = sigma * (Vt - (target if turned else Vt @ target))  # X − X target
    move = (misfit - E) * (r**2 * sigma / (r**2 * sigma**2 + 2 * mu))  # Vᵀ(Z − target)
    return target + (move if turned else Vt.mT @ move), misfit - sigma * move


def update_smooth_copy(target: Matrix, G: Matrix | float, delta: float, mu: float) -> Matrix:
    """P = argmin δ Σ Gᵢⱼ‖pᵢ − pⱼ‖² + μ/2 ‖P − target‖² = target (I + 4δL/μ)⁻¹.

    L is the Laplacian of (G + Gᵀ)/2, and one inverse serves all layers. For a flat G it is
    G(NI − 11ᵀ), which draws all columns alike towards their mean.

    >>> update_smooth_copy(np.array([[[3.0, 0.0]]]), 1 - np.eye(2), 0.25, 1.0).ravel()
    array([2., 1.])
    """
    if isinstance(G, float):
        kept = 1 / (1 + 4 * delta * G * target.shape[2] / mu)
        return kept * target + (1 - kept) * target.mean(axis=2, keepdims=True)
    M, i = (G + G.T) * (-2 * delta / mu), _nodes(G)
    M[i, i] += 1 - M.sum(axis=0)
    smoother = inverse(M)
    return target @ (smoother * (smoother > 1e-12))  # products of less underflow, which is slow


def update_sparse_copy(target: Matrix, t: float, groups: str, zero_diagonal: bool) -> Matrix:
    """Q = argmin t‖Q‖₂,₁ + ½‖Q − target‖², if asked with no node in its own code.

    >>> update_sparse_copy(np.full((1, 2, 2), 3.0), 1.0, "rows", True)[0]
    array([[0., 2.],
           [2., 0.]])
    """
    if zero_diagonal:
        target, i = target * 1, _nodes(target)
        target[:, i, i] = 0
    return shrink_groups(target, t, GROUPS[groups])


def update_noise(misfit: Matrix, r: Matrix, lam: float) -> Matrix:
    """E = argmin r²/2 ‖misfit − E‖² + λ Σⱼ‖column j of E‖.

    >>> update_noise(np.array([[[3.0], [4.0]]]), np.ones((1, 1, 1)), 2.5).ravel()
    array([1.5, 2. ])
    """
    return shrink_groups(misfit, lam / (r**2).clip(min=1e-30), 1)


def update_weights(errors: Matrix, balance: Matrix) -> Matrix:
    """r = argmin r²e/2 + Γ(1 − r)² = 2Γ / (e + 2Γ), for each layer's squared error e.

    >>> update_weights(np.array([0.0, 2.0]), 1.0)
    array([1. , 0.5])
    """
    return 2 * balance / (errors + 2 * balance)


def code_distances(P: Matrix) -> Matrix:
    """‖pᵢ − pⱼ‖² between the columns of all layers stacked.

    >>> code_distances(np.array([[[0.0, 3.0]], [[0.0, 4.0]]]))[0]
    array([ 0., 25.])
    """
    stacked = P.reshape(-1, P.shape[-1])
    gram = stacked.T @ stacked
    return (gram.diagonal() + gram.diagonal()[:, None] - 2 * gram).clip(min=0)


def neighbour_scale(distances: Matrix, xi: int) -> Matrix:
    """The mean over nodes of the largest ω/δ that leaves a node only its ξ nearest neighbours.

    That is Σₕ≤ξ (d₍ξ₊₁₎ − d₍ₕ₎) over its sorted distances. A floor keeps rounding errors from
    choosing among equals.

    >>> neighbour_scale(np.array([[0.0, 1.0, 4.0], [1.0, 0.0, 4.0], [4.0, 4.0, 0.0]]), 1)
    np.float64(2.0)
    """
    nearest = _nearest(distances, xi + 1)
    gaps = (nearest[:, -1:] - nearest).sum() / len(distances)
    return gaps.clip(min=0.01 * distances.mean() + 1e-30)


def update_graph(u: Matrix, xi: int | None = None) -> Matrix:
    """G = argmin ⟨u, G⟩ + ½‖G‖² with a zero diagonal and columns on the simplex: max(η − u, 0).

    u = δ‖pᵢ − pⱼ‖²/ω is symmetric. Given `xi`, η is the paper's: right if a column has exactly ξ
    neighbours, and otherwise too high, so that the column sums to more than 1.

    >>> update_graph(np.array([[0.0, 0.1, 0.3], [0.1, 0.0, 2.0], [0.3, 2.0, 0.0]]))[:, 0]
    array([0. , 0.6, 0.4])
    """
    G, i = -u, _nodes(u)
    G[i, i] = -np.inf
    if xi is None:
        return project_simplex(G).T
    nearest = _nearest(u, xi)
    return (G + (1 + nearest.sum(axis=1)) / nearest.shape[1]).clip(min=0)


def learn_graph(P: Matrix, model: Model) -> tuple[Matrix, Matrix, Matrix]:
    """G for these codes under the model's rules, the objective's two terms in G, and its ω.

    >>> model = Model(1.0, 1.0, 1.0, 10.0, 1, "rows", False, "exact", "safe", 1.0)
    >>> learn_graph(np.array([[[0.0, 1.0, 3.0]]]), model)[0][:, 0]
    array([0. , 0.9, 0.1])
    """
    distances = code_distances(P)
    scale = model.omega / model.delta if model.omega else neighbour_scale(distances, model.xi)
    G = update_graph(distances / scale, model.xi if model.graph_rule == "paper" else None)
    return G, model.delta * (G * (distances + scale / 2 * G)).sum(), model.delta * scale


def flat_graph(P: Matrix, model: Model) -> tuple[float, Matrix, float] | None:
    """What `learn_graph` returns, with one share for G, if the codes are so close that G is flat.

    For equal codes every share is 1/k, where k is the paper's ξ or else N − 1. Other codes move a
    share by at most the largest u, and no two are more than twice as far apart as from their mean.

    >>> model = Model(1.0, 1.0, 1.0, 10.0, 1, "rows", False, "exact", "safe", 1.0, flat=0.05)
    >>> flat_graph(np.array([[[0.0, 0.001, 0.003]]]), model)[0]
    0.5
    """
    if not (model.omega and model.flat):
        return None
    n = P.shape[2]
    share = 1 / min(n - 1, model.xi if model.graph_rule == "paper" else n)
    spread = sum_of_squares(P - P.mean(axis=2, keepdims=True), (0, 1))
    if 4 * spread.max() * model.delta / model.omega > model.flat * share:
        return None
    terms = n * share * (2 * model.delta * spread.sum() + model.omega / 2 * (n - 1) * share)
    return share, terms, model.omega


def equal_lengths(Z: Matrix) -> Matrix:
    """The codes with their directions kept, and their lengths set to their layer's mean length.

    A node in a tiny component of one layer has a long code there, which would drown its others.
    A code that is 0 but for the solver's error stays short.

    >>> equal_lengths(np.array([[[1.0, 0.0], [0.0, 3.0]]]))[0]
    array([[2., 0.],
           [0., 2.]])
    """
    lengths = sum_of_squares(Z, (1,)) ** 0.5
    mean = lengths.mean(axis=2, keepdims=True)
    return Z * (mean / lengths.clip(min=0.01 * mean + 1e-20))


def iterate(F: Array, model: Model, device: str | None = None) -> Iterator[Step]:
    """The iterations, without end and in the precision of F, from Z = 0 and r = 1/S.

    On a `device`, only the yes or no of `flat_graph` comes back from it.

    >>> model = Model(1.0, 0.1, 0.1, None, 1, "rows", True, "exact", "safe", 1.0)
    >>> next(iterate(np.ones((1, 2, 2)), model)).codes()[0, 0].round(2)
    array([0.33, 0.33])
    """
    sigma, Vt = factor(F, device)
    Z = P = Q = E = 0 * Vt
    A, B, G = 0 * Vt, 0 * Vt, 0.0
    r = 0 * sigma[:, :1] + (1 if model.weight_rule == "equal" else 1 / len(Vt))
    mu, delta = float(model.mu), float(model.delta)
    turned = model.groups == "columns" and not model.zero_diagonal
    balance = None if model.weight_rule == "paper" else sum_of_squares(sigma, (1, 2)).max()
    while True:
        last = Z
        Z, misfit = update_codes(sigma, Vt, E, r, (P - A + Q - B) / 2, mu, turned)
        A += Z
        B += Z
        P = update_smooth_copy(A, G, delta, mu)
        Q = update_sparse_copy(B, float(model.gamma / mu), model.groups, model.zero_diagonal)
        E = update_noise(misfit, r, float(model.lam))
        misfit -= E
        errors = sum_of_squares(misfit, (1, 2))
        if balance is None:
            balance = errors.max().clip(min=1e-30)
        if model.weight_rule != "equal":
            r = update_weights(errors, balance)
        G, graph_terms, omega = flat_graph(P, model) or learn_graph(P, model)
        fit = (r**2 / 2 * errors + balance * (1 - r) ** 2).sum() + model.lam * _norm_21(E, (1,))
        record = {
            "objective": fit + model.gamma * _norm_21(Q, GROUPS[model.groups]) + graph_terms,
            "residual_p": abs(Z - P).max(),
            "residual_q": abs(Z - Q).max(),
            "change": abs(Z - last).max(),
            "omega": omega + 0 * fit,  # an array or a tensor, like the rest, even if it is fixed
            "weights": r.ravel(),
        }
        yield Step(Z, P, Q, r.ravel(), fit, record, Vt if turned else None)
        last_mu, mu = mu, min(MAX_MU, GROWTH * mu)
        for multiplier, copy in ((A, P), (B, Q)):
            multiplier -= copy
            multiplier *= last_mu / mu


def objective_at_codes(step: Step, model: Model) -> float:
    """The objective with Z in place of its copies: the paper's (6), where the record has its (7).

    While the copies are still far from Z, each suits its own term, so the record is too low.
    """
    G, graph_terms, _ = learn_graph(step.P, model)
    graph_terms += model.delta * (G * (code_distances(step.Z) - code_distances(step.P))).sum()
    return float(step.fit + model.gamma * _norm_21(step.Z, GROUPS[model.groups]) + graph_terms)


def _nodes(X: Matrix) -> Matrix:
    return library(X).arange(X.shape[-1], device=X.device)


def _nearest(distances: Matrix, count: int) -> Matrix:
    """Each node's distances to its nearest others, ascending."""
    return sort(distances)[:, 1 : count + 1]


def _norm_21(X: Matrix, axes: tuple[int, ...]) -> Matrix:
    return (sum_of_squares(X, axes) ** 0.5).sum()
