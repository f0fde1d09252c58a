"""Other libraries' methods, behind mlc's signature."""

import warnings

import igraph
import leidenalg
import numpy as np
import scipy.sparse as sp
from mvlearn.cluster import MultiviewCoRegSpectralClustering
from sklearn.cluster import SpectralClustering

import mlc
from mlc.base.arrays import dense
from mlc.base.views import rescale


def graphs(data):
    return data.to_multilayer() if isinstance(data, mlc.Star) else data


def scikit_learn(data, n_clusters, *, solver="lobpcg", assign="cluster_qr", seed=0):
    """SpectralClustering on the summed layers, by default in its fastest configuration."""
    layers = graphs(data).layers
    model = SpectralClustering(
        n_clusters,
        affinity="precomputed",
        eigen_solver=solver,
        assign_labels=assign,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):
        return mlc.Clustering(model.fit_predict(sum(layers[1:], layers[0])))


def leiden(data, n_clusters, *, seed=0):
    """leidenalg's multiplex optimiser of modularity. It chooses the number of clusters itself."""
    layers = []
    for W in graphs(data).layers:
        upper = sp.triu(W).tocoo()
        edges = np.column_stack(upper.coords)
        layers.append(
            igraph.Graph(data.n_nodes, edges, edge_attrs={"w": upper.data / W.data.mean()})
        )
    labels, _ = leidenalg.find_partition_multiplex(
        layers, leidenalg.ModularityVertexPartition, weights="w", seed=seed
    )
    return mlc.Clustering(np.array(labels))


def mvlearn(data, n_clusters, *, seed=0):
    """Co-regularised spectral clustering. It takes no graphs, so it gets one view a layer where
    the data has that, and otherwise each layer's rows, with self-loops, as the view."""
    data = graphs(data)
    if len(data.views) == data.n_layers:
        views = [dense(rescale(X)) for X in data.views]
    else:
        views = [dense(rescale((W > 0) + sp.eye_array(data.n_nodes))) for W in data.layers]
    model = MultiviewCoRegSpectralClustering(
        n_clusters, affinity="nearest_neighbors", random_state=seed
    )
    return mlc.Clustering(model.fit_predict(views))


PEERS = {"scikit-learn": scikit_learn, "leidenalg": leiden, "mvlearn": mvlearn}
