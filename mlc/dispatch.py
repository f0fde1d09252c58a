"""`cluster` and its table of methods."""

from typing import Any

from mlc.base.errors import check_choice
from mlc.baselines.csnmf import csnmf
from mlc.baselines.gmc import gmc
from mlc.baselines.hinmf import hinmf
from mlc.baselines.kmeans import kmeans
from mlc.baselines.lmf import lmf
from mlc.baselines.lrr import lrr
from mlc.baselines.mimosa import mimosa
from mlc.baselines.netclus import netclus
from mlc.baselines.nmf_lse import nmf_lse
from mlc.baselines.plm import plm
from mlc.baselines.scml import scml
from mlc.baselines.snf import snf
from mlc.baselines.spectralnet import spectralnet
from mlc.baselines.ssc import ssc
from mlc.baselines.sscf import sscf
from mlc.contract import Data, Method
from mlc.methods.auto import auto
from mlc.methods.geometric import geometric
from mlc.methods.hingmf import hingmf
from mlc.methods.orthonet import orthonet
from mlc.methods.spectral import spectral
from mlc.methods.subspace import subspace
from mlc.types import Clustering

METHODS: dict[str, Method] = {
    "auto": auto,
    "spectral": spectral,
    "geometric": geometric,
    "orthonet": orthonet,
    "kmeans": kmeans,
    "scml": scml,
    "gmc": gmc,
    "plm": plm,
    "mimosa": mimosa,
    "spectralnet": spectralnet,
    "hingmf": hingmf,
    "hinmf": hinmf,
    "netclus": netclus,
    "nmf_lse": nmf_lse,
    "subspace": subspace,
    "ssc": ssc,
    "lrr": lrr,
    "sscf": sscf,
    "csnmf": csnmf,
    "lmf": lmf,
    "snf": snf,
}


def cluster(
    data: Data,
    n_clusters: int | None = None,
    method: str = "auto",
    *,
    seed: int = 0,
    **options: Any,
) -> Clustering:
    """Partition the nodes of a `Multilayer`, or the centre nodes of a `Star`.

    `method` is a name in `METHODS`, and `options` go to it. Only "auto" and "mimosa" can choose
    `n_clusters` themselves.

    >>> import numpy as np, mlc
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> mlc.cluster(mlc.Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    check_choice("method", method, METHODS)
    return METHODS[method](data, n_clusters, seed=seed, **options)
