"""HINGMF: graph-regularised joint non-negative factorisation of a star network."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from mlc.base.ranges import NonNegative, Whole
from mlc.contract import Data, method
from mlc.maths.limits import warn_unless_settled
from mlc.methods.hingmf.initialisation import separate_start, spectral_start
from mlc.methods.hingmf.priors import graph_penalties
from mlc.methods.hingmf.updates import factorise_jointly, settled
from mlc.types import Clustering, Star


@method(star=True, paper={"graph": "separate", "scaling": "literal", "start": "random"})
def hingmf(
    data: Data,
    n_clusters: int,
    *,
    lam: NonNegative = 0.1,
    alpha: NonNegative = 0.1,
    n_neighbors: Whole | None = None,
    must_link: Any = None,
    graph: Literal["joint", "separate"] = "joint",
    scaling: Literal["relative", "literal"] = "relative",
    start: Literal["spectral", "aligned", "random"] = "spectral",
    use: str = "layers",
    max_iter: Whole = 100,
    tol: NonNegative = 1e-4,
    seed: int = 0,
) -> Clustering:
    """Minimise Σₛ βₛ (‖Xₛ − VₛUₛᵀ‖² + α‖Vₛ − V*‖² + λ Tr(VₛᵀLₛVₛ)); label by the top entry of V*.

    Each relation Xₛ is scaled to sum 1, all factors are non-negative, each column of Uₛ sums to 1,
    and Σₛ exp(−βₛ) = 1. Lₛ is the Laplacian of a prior graph on the centre nodes. The equations
    are reconstructed from the paper's prose. `preset="paper"` takes that prose at its word, with
    `graph="separate", scaling="literal", start="random"`; the defaults of these three are ours.

    J. Liu, C. Bao, L. Zhou, C. Wang, B. Kong, Community detection in heterogeneous networks by
    graph-regularised NMF (in Chinese).

    Parameters
    ----------
    lam, alpha : λ and α.
    n_neighbors : the k of the k-NN prior. By default 10, and no such prior with `must_link`.
    must_link : pairs of ids of nodes known to share a cluster: a penalty, not a guarantee. They
        replace the k-NN prior, or add to it if `n_neighbors` is given too.
    graph : one k-NN graph from all relations ("joint"), or one from each ("separate").
    scaling : "literal" takes the Laplacian of the 0-1 graph. "relative" compares the nodes' shares
        of membership, whatever their number of links, on the graph scaled to mean degree 1, and
        weighs the k-NN prior relative to the data term.
    start : "spectral"; "random", each relation factorised alone; or "aligned", the same with the
        clusters matched across relations.
    use : for a `Multilayer`, whether its "layers" or its non-negative "features" are the relations.
    max_iter, tol : stop after that many rounds, or once the objective falls by a smaller share.
        The first warns, unless `tol` or `max_iter` is 0.

    Returns
    -------
    `embedding` is V*, with cluster c in column c. `layer_weights` is β; an empty relation has 0.
    `history` holds the "objective", and `details` the factors "U" and "V" by relation and whether
    the run "converged". Attribute node i is labelled argmax_c U_ic Σⱼ V*_jc, or −1 without a link.

    >>> venues, terms = [[1, 0], [1, 0], [0, 1]], [[2, 1, 0], [1, 1, 0], [0, 0, 1]]
    >>> result = hingmf(Star({"venue": venues, "term": terms}), 2)
    >>> result.labels, result.attribute_labels["term"].tolist()
    (array([0, 0, 1]), [0, 0, 1])
    """
    star = Star.of(data, use)
    relations = {name: X / X.sum() for name, X in star.relations.items() if X.nnz}
    Xs = list(relations.values())
    penalties = graph_penalties(star, Xs, lam, n_neighbors, must_link, graph, scaling, seed)

    if start == "spectral":
        parts = spectral_start(Xs, penalties, n_clusters, seed)
    else:
        parts = separate_start(Xs, penalties, n_clusters, seed, align=start == "aligned")
    consensus, beta, objective = factorise_jointly(parts, alpha, max_iter, tol)
    converged = settled(objective, tol)
    warn_unless_settled(converged or not tol or not max_iter, "The factors", max_iter)

    order = pd.unique(np.append(consensus.argmax(axis=1), np.arange(n_clusters)))
    consensus = consensus[:, order]
    U = {name: part.U[:, order] for name, part in zip(relations, parts, strict=True)}
    V = {name: part.V[:, order] for name, part in zip(relations, parts, strict=True)}
    weights = pd.Series(beta, list(relations)).reindex(star.layer_names, fill_value=0).to_numpy()
    return Clustering(
        consensus.argmax(axis=1),
        embedding=consensus,
        layer_weights=weights if isinstance(data, Star) or use == "layers" else None,
        history={"objective": objective},
        attribute_labels=data.label_attributes({s: U[s] * consensus.sum(axis=0) for s in U})
        if isinstance(data, Star)
        else None,
        details={"U": U, "V": V, "converged": converged},
    )
