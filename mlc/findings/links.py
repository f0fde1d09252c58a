"""What the edges say of a partition: who is central, how dense it is, and which layers agree."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import rel_entr

from mlc.base.arrays import Array, Sparse
from mlc.findings.partition import Partition, as_counts, ratio
from mlc.types import Multilayer


class Links:
    """The weight from each node to each cluster in each layer, and the tables that follow."""

    def __init__(self, data: Multilayer, partition: Partition) -> None:
        self.data, self.partition = data, partition
        self.names = pd.Index(data.layer_names, name="layer")
        Z = partition.indicator
        self.to_clusters = [W @ Z for W in data.layers]
        # N × S: a node's weight to all clusters, and to its own. Unplaced nodes receive none.
        self.degrees = np.column_stack([D.sum(axis=1) for D in self.to_clusters])
        self.at_home = np.column_stack([D.multiply(Z).sum(axis=1) for D in self.to_clusters])
        # K × S: the same, summed over each cluster.
        self.volumes, self.within = Z.T @ self.degrees, Z.T @ self.at_home
        self.shares = ratio(self.volumes, self.volumes.sum(axis=0), 0)

    def centrality(self) -> Array:
        """Each node's weight within its cluster, over the mean there; layers count equally."""
        weight = ratio(self.at_home, self.volumes.sum(axis=0), 0).sum(axis=1)
        Z = self.partition.indicator
        return ratio(weight, Z @ (Z.T @ weight / self.partition.sizes), 0)

    def density(self) -> pd.DataFrame:
        """The weight for each pair of nodes inside a cluster, and from it to the other clusters."""
        sizes = self.partition.indicator.T @ self.data.present.astype(float)
        inside = ratio(self.within, sizes * (sizes - 1))
        leaving = np.maximum(self.volumes - self.within, 0)
        outside = ratio(leaving, sizes * (sizes.sum(axis=0) - sizes))
        index = pd.MultiIndex.from_product([self.partition.clusters, self.names])
        return pd.DataFrame({"inside": inside.ravel(), "outside": outside.ravel()}, index)

    def layers(self) -> pd.DataFrame:
        """Each layer's share of weight within clusters, beside chance; see `Description`."""
        within = ratio(self.within.sum(axis=0), self.volumes.sum(axis=0))
        chance = (self.shares**2).sum(axis=0)
        edges = np.array([as_counts(W).sum() / 2 for W in self.data.layers])
        ratios = rel_entr(within, chance) + rel_entr(*np.maximum([1 - within, 1 - chance], 0))
        return pd.DataFrame(
            {
                "within": within,
                "by chance": chance,
                "modularity": within - chance,
                "evidence": np.where(within > chance, edges * ratios, 0),
            },
            self.names,
        )

    def agreement(self) -> pd.DataFrame:
        """The cosine of Rₛ and Rₜ, where Rₛ = WₛZ − dₛvₛᵀ is N × K and is never formed.

        Rₛ holds each node's weight to each cluster, less what its degree dₛ and the clusters'
        shares vₛ of the layer's weight would give by chance.
        """
        d, v = self.degrees, self.shares
        mixed = np.array([((D.T @ d) * v).sum(axis=0) for D in self.to_clusters])
        products = _inner_products(self.to_clusters) - mixed - mixed.T + (d.T @ d) * (v.T @ v)
        norms = np.sqrt(np.maximum(products.diagonal(), 0)) * (len(v) > 1)
        return pd.DataFrame(ratio(products, np.outer(norms, norms)), self.names, list(self.names))

    def overlap(self) -> pd.DataFrame:
        """Of the edges in either of two layers, the share that is in both."""
        both = _inner_products([W.sign() for W in self.data.layers])
        either = both.diagonal() + both.diagonal()[:, None] - both
        return pd.DataFrame(ratio(both, either), self.names, list(self.names))


def _inner_products(matrices: list[Sparse]) -> Array:
    """⟨A, B⟩ for every pair of sparse matrices, in one product however many they are."""
    flat = sp.vstack([A.reshape(1, -1) for A in matrices], format="coo")
    # Empty columns go. With return_index the sort is a merge, which is linear on these sorted runs.
    used, _, columns = np.unique(flat.col, return_index=True, return_inverse=True)
    flat = sp.csr_array((flat.data, (flat.row, columns)), (len(matrices), len(used)))
    return (flat @ flat.T).toarray()
