"""A planted multilayer block model with any cluster sizes, block matrices and degrees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from mlc.base.arrays import as_weights
from mlc.base.errors import InputError, check_count, check_positive
from mlc.types import Multilayer


def planted_blocks(
    sizes: Sequence[int],
    blocks: Sequence[Any],
    *,
    degree: float | Sequence[float] = 10,
    tail: float | None = None,
    missing: float = 0.0,
    seed: int = 0,
) -> Multilayer:
    """Random layers in which i and j are linked at a rate in proportion to θᵢ θⱼ B[cᵢ, cⱼ].

    The clusters c have the given `sizes`, and the nodes come in random order. Each layer has its
    own K × K matrix B in `blocks`, and about `degree` (or `degree[s]`) edges a node. All θᵢ are
    equal or, with `tail`, Pareto: P(θ > x) = x^(−tail). Each layer then loses a random share
    `missing` of the nodes.

    B. Karrer, M. Newman, Stochastic blockmodels and community structure in networks, 2011.

    >>> planted_blocks([150, 50], [[[5, 1], [1, 5]], [[0, 1], [1, 0]]], tail=2)
    Multilayer(200 nodes, 2 layers, 0 features)
    """
    sizes = [check_count("sizes", size) for size in sizes]
    n, k = sum(sizes), len(sizes)
    rates = [as_weights(B, "a matrix in blocks").toarray() for B in blocks]
    if not all(B.shape == (k, k) and B.any() for B in rates):
        raise InputError(f"Pass as blocks one {k} × {k} matrix a layer, not all zero.")
    if np.size(degree) not in (1, len(rates)):
        raise InputError(f"Pass one degree, or {len(rates)} as there are layers.")
    if not 0 <= missing < 1:
        raise InputError(f"missing={missing} is impossible; pass a share from 0 to below 1.")
    rng = np.random.default_rng(check_count("seed", seed, 0))
    theta = np.ones(n)
    if tail is not None:
        check_positive("tail", tail)
        theta += rng.pareto(tail, n)
    # Laid end to end, cluster by cluster, the nodes cover a line; each takes a length θ of it.
    line, node = np.cumsum(theta), rng.permutation(n)
    ends = line[np.cumsum(sizes) - 1]
    volumes = np.diff(ends, prepend=0)
    present = rng.random((n, len(rates))) >= missing
    layers = []
    for s, mean_degree in enumerate(np.broadcast_to(degree, len(rates))):
        check_positive("degree", float(mean_degree), zero=True)
        chances = (rates[s] * np.outer(volumes, volumes)).ravel()
        pairs = rng.choice(k * k, round(n * mean_degree / 2), p=chances / chances.sum())
        clusters = np.array(np.divmod(pairs, k))
        i, j = node[
            line.searchsorted(ends[clusters] - volumes[clusters] * rng.random((2, len(pairs))))
        ]
        keep = (i != j) & present[i, s] & present[j, s]
        W = sp.csr_array((np.ones(keep.sum(), dtype=bool), (i[keep], j[keep])), (n, n))
        layers.append(W + W.T)
    labels = np.repeat(np.arange(k), sizes)[np.argsort(node)]
    return Multilayer(layers, labels=labels, present=present)
