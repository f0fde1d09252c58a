"""`describe`: tables that say what each cluster is."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from mlc.base.errors import check_count
from mlc.contract import Data
from mlc.findings.attributes import known_attributes, outside_features
from mlc.findings.links import Links
from mlc.findings.markers import enriched_attributes, feature_name, marking_features
from mlc.findings.partition import Partition, as_graph, clusters_of
from mlc.types.display import as_html


@dataclass(eq=False, repr=False)
class Description:
    """What `describe` found, as DataFrames. Unplaced nodes appear only in `members`.

    Attributes
    ----------
    clusters : for each cluster, its size, its central members and, in a few words, what marks it.
    members : for each node, its cluster and its centrality, which is its weight of edges within
        the cluster over the mean there. Sorted by cluster, the most central first.
    density : for each cluster and layer, the weight for each pair of nodes inside the cluster,
        and for each pair with one node outside it.
    features : each cluster's marking features, with their means inside and outside it, and the
        difference in standard deviations as the effect.
    effects : for each of those features, its effect in every cluster.
    attributes : the node attributes that are enriched in each cluster, with the share of nodes
        that have the value (for a measurement, the mean) inside and outside, and an adjusted p.
    layers : for each layer, the share of its weight within clusters, the share that its degrees
        would give by chance, their difference, the modularity, and the evidence, which also grows
        with the number of edges: the log-likelihood ratio of the first share against the second.
    agreement : for each pair of layers, whether they send each node's edges to the same clusters:
        1 if so, about 0 if they are unrelated.
    overlap : for each pair of layers, the share of the edges in either that is in both.
    """

    clusters: pd.DataFrame
    members: pd.DataFrame
    density: pd.DataFrame
    features: pd.DataFrame
    effects: pd.DataFrame
    attributes: pd.DataFrame
    layers: pd.DataFrame
    agreement: pd.DataFrame
    overlap: pd.DataFrame

    def __repr__(self) -> str:
        tables = ", ".join(field.name for field in fields(self))
        return f"Description({len(self.clusters)} clusters; tables: {tables})"

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.clusters)


def describe(data: Data, result: Any, *, attributes: Any = None, top: int = 5) -> Description:
    """Say what each cluster is: its central members, its density, and what marks it.

    `result` is a `Clustering` or labels. `top` is the number of central members and of features
    for each cluster. The data's node attributes and true classes are tested for enrichment, and
    so are any further `attributes`, a DataFrame indexed by node id. Features get effect sizes and
    no p-values: they made the clusters, so they differ between them even in noise.

    A `Star`'s relations serve as its features, and `Star.to_multilayer` gives its layers.

    >>> import numpy as np, mlc
    >>> triangles = mlc.Multilayer([np.kron(np.eye(2), np.ones((3, 3)))], nodes=list("abcdef"))
    >>> describe(triangles, [0, 0, 0, 1, 1, 1], top=2).clusters  # doctest: +NORMALIZE_WHITESPACE
             nodes central members
    cluster
    0            3            a, b
    1            3            d, e
    """
    members = clusters_of(data, result)[["cluster"]]
    check_count("top", top)
    partition = Partition(members["cluster"].to_numpy())
    links = Links(as_graph(data), partition)
    members = members.assign(centrality=links.centrality().round(9))  # equals stay in order
    members = members.sort_values(["cluster", "centrality"], ascending=[True, False])
    features, effects = marking_features(data, partition, top)
    enriched = enriched_attributes(
        outside_features(known_attributes(data, attributes), data), partition
    )

    marks = [
        f"{'high' if row.effect > 0 else 'low'} {feature_name(str(row.view), row.feature)}"
        for row in features.itertuples()
    ]
    phrases = {
        "central members": pd.Series(members.index, members["cluster"]),
        "features": pd.Series(marks, features.index),
        "attributes": enriched["attribute"].astype(str) + ": " + enriched["value"].astype(str),
    }
    clusters = pd.DataFrame({"nodes": partition.sizes}, partition.clusters)
    for name, texts in phrases.items():
        if len(texts):
            lines = texts.groupby("cluster").agg(lambda own: ", ".join(map(str, own.head(top))))
            clusters[name] = lines.reindex(clusters.index, fill_value="")
    return Description(
        clusters=clusters,
        members=members,
        density=links.density(),
        features=features,
        effects=effects,
        attributes=enriched,
        layers=links.layers(),
        agreement=links.agreement(),
        overlap=links.overlap(),
    )
