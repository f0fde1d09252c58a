"""`Tracks`: what `track` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.tracking.events import events, last_seen
from mlc.types.display import Summarised

MAX_NAMED = 5  # layers or nodes in a sentence
LOOSE = 2 / 3  # of the median layer's modularity; a layer with less is pointed out


@dataclass(eq=False, repr=False)
class Tracks(Summarised):
    """Each node's cluster in each layer.

    Attributes
    ----------
    labels : nodes × layers. A cluster keeps its number; −1 where a node is absent.
    confidence : nodes × layers, the probability of that cluster; 0 where a node is absent.
    shared : the one partition that serves best for all layers: each node's most frequent cluster.
    modularity : for each layer, how well its clusters fit it; near 0 if they say nothing of it.
    ordered : whether a layer is compared with the one before it, or else with `shared`.
    """

    labels: Array
    confidence: Array
    shared: Array
    modularity: Array
    ordered: bool
    nodes: pd.Index
    layer_names: list[str]

    @cached_property
    def events(self) -> pd.DataFrame:
        """One row an event: its "layer", "event", "cluster", "other" cluster and "nodes".

        A cluster that appears is a "split" from the other one, or a "birth" or "return" from
        several or from new nodes. One that ends is a "merge" into the other one, or a "death".
        Where there is no other cluster, it is −1.
        """
        return events(self.labels, self.shared, self.layer_names, self.ordered)

    @property
    def departs(self) -> pd.DataFrame:
        """Nodes × layers, by id and name: whether the node is outside its shared cluster."""
        away = (self.labels >= 0) & (self.labels != self.shared[:, None])
        return pd.DataFrame(away, self.nodes, self.layer_names)

    def to_frame(self) -> pd.DataFrame:
        """The layer, cluster and confidence, by node id, with a row wherever a node is present."""
        node, layer = np.nonzero(self.labels >= 0)
        return pd.DataFrame(
            {
                "layer": pd.Categorical.from_codes(layer, self.layer_names, ordered=self.ordered),
                "cluster": self.labels[node, layer],
                "confidence": self.confidence[node, layer],
            },
            self.nodes.to_flat_index()[node].rename("node"),
        )

    def summary(self) -> pd.DataFrame:
        """For each layer that has nodes: those, its clusters and modularity, and who `departs`.

        With an order, also the nodes that moved since they were last seen, and the share that stay.
        """
        table = pd.DataFrame(
            {
                "nodes": (self.labels >= 0).sum(axis=0),
                "clusters": [len(np.unique(z[z >= 0])) for z in self.labels.T],
                "modularity": self.modularity.round(3),
                "departed": self.departs.sum().to_numpy(),
            },
            pd.Index(self.layer_names, name="layer"),
        )
        again = (self.labels >= 0) & ((past := last_seen(self.labels)) >= 0)
        moved = pd.Series((again & (past != self.labels)).sum(axis=0), table.index)
        steps = {"moved": moved, "stay": (1 - moved / again.sum(axis=0)).round(3)}
        return (table.assign(**steps) if self.ordered else table).query("nodes > 0")

    @property
    def notes(self) -> list[str]:
        """Where the changes are, or that there are none, as lines of text."""
        table, count = self.summary(), self.labels.max() + 1
        if count == 1:
            return ["Found no cluster structure: no partition explains more than it costs."]
        said = [f"One partition, of {count} clusters, serves all layers: no node moves."]
        if (departed := table["departed"]).any():
            kinds = ", ".join(f"{k} {n}" for k, n in self.events["event"].value_counts().items())
            said = [
                f"{count} clusters in all. Events: {kinds or 'none'}.",
                f"The most nodes move at {_most(table['moved'])}."
                if self.ordered
                else "Each layer is compared with the shared partition, not with the one before.",
                f"The shared partition holds for {1 - departed.sum() / table['nodes'].sum():.1%} "
                f"of the labels. The most nodes depart from it in {_most(departed)}.",
                f"The nodes that depart most often are {_most(self.departs.sum(axis=1))}.",
            ]
        fits = table["modularity"]
        if len(loose := fits[fits < LOOSE * fits.median()].sort_values()):
            said.append(
                f"The clusters fit {listed(loose.index, MAX_NAMED)} less well than the rest."
            )
        return said

    def __repr__(self) -> str:
        title = f"Tracks({len(self.nodes)} nodes, {len(self.layer_names)} layers)"
        return "\n".join([title, *self.notes])


def _most(counts: pd.Series) -> str:
    """The names with the largest counts, and how many others have any."""
    top, rest = counts[counts > 0].nlargest(MAX_NAMED), np.count_nonzero(counts) - MAX_NAMED
    named = ", ".join(f"{listed([name])} ({count})" for name, count in top.items())
    return f"{named} and {rest} more" if rest > 0 else named
