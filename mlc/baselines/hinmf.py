"""HINMF: joint non-negative factorisation of a star network, without a prior."""

import inspect
from typing import Literal

from mlc.base.ranges import NonNegative, Whole
from mlc.contract import Data, method
from mlc.methods.hingmf import hingmf
from mlc.types import Clustering


@method(star=True, paper={"start": "random"})
def hinmf(
    data: Data,
    n_clusters: int,
    *,
    alpha: NonNegative = 0.1,
    start: Literal["spectral", "aligned", "random"] = "spectral",
    use: str = "layers",
    max_iter: Whole = 100,
    tol: NonNegative = 1e-4,
    seed: int = 0,
) -> Clustering:
    """Minimise Σₛ βₛ (‖Xₛ − VₛUₛᵀ‖² + α‖Vₛ − V*‖²): `hingmf` at λ = 0, with the same options.

    The baseline of that name in the HINGMF paper, and `preset="paper"` gives it that paper's start.
    It is MultiNMF with the relations as views, and with learned weights β.

    J. Liu, C. Wang, J. Gao, J. Han, Multi-view clustering via joint nonnegative matrix
    factorization, SDM 2013.

    >>> from mlc import Star
    >>> hinmf(Star({"venue": [[1, 0], [1, 0], [0, 1]]}), 2).labels
    array([0, 0, 1])
    """
    return inspect.unwrap(hingmf)(  # without its contract, which this function keeps itself
        data,
        n_clusters,
        lam=0,
        alpha=alpha,
        start=start,
        use=use,
        max_iter=max_iter,
        tol=tol,
        seed=seed,
    )
