"""`stability`: cluster random parts of the data again, and see what comes back."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from mlc.base.advice import message_of
from mlc.base.arrays import Array, Sparse
from mlc.base.errors import ConvergenceWarning, DataWarning, InputError, check_count
from mlc.base.progress import progress_bar
from mlc.contract import Data
from mlc.dispatch import METHODS, cluster, find
from mlc.findings.borders import borders, strongest_other
from mlc.findings.partition import Partition, clusters_of, ratio
from mlc.plain import name_of
from mlc.types import Clustering
from mlc.types.display import as_html

#: Rules of thumb: a cluster above STABLE comes back nearly whole; below UNSTABLE, do not build on
#: it.
STABLE, UNSTABLE = 0.85, 0.6
#: A stability so near a limit is not settled, however many the reruns. It is the margin of 100
#: reruns with a spread of 0.2, so from there on a verdict does not depend on their number.
LEAST_MARGIN = 0.05
CONFIDENCE = 0.99
#: Reruns come in batches, up to MAX_RUNS or until they have clustered about BUDGET nodes in all.
BATCH, MAX_RUNS, BUDGET = 20, 1000, 50_000
#: Two clusters mix if their members share a cluster in more than this part of the reruns.
MIXING = 0.2
MAX_CONSENSUS_NODES = 5_000


@dataclass(eq=False, repr=False)
class Stability:
    """What `stability` found. Scores run from 0, for chance, to 1, for always the same members.

    Attributes
    ----------
    score : the mean stability of the clusters, weighted by their sizes.
    clusters : for each cluster, its nodes; its stability, the spread of that over the reruns, and
        the ends `low` and `high` of its 99% interval; a verdict ("stable" above 0.85, "unstable"
        below 0.6, "doubtful" between, and "not settled" if one of these limits is within 0.05 or
        in the interval); the cluster that the reruns often mix it with, if any; its `border`, from
        0 for a gap to about 1 for a cut through a continuum; and whether it is thus `set apart`.
    nodes : for each node, its cluster and stability; NaN if no rerun placed it.
    runs : for each rerun, its number of clusters and its adjusted Rand index with the result.
    labels : reruns × N, the clusters of each rerun; −1 where a node was left out or unplaced.
    """

    score: float
    clusters: pd.DataFrame
    nodes: pd.DataFrame
    runs: pd.DataFrame
    labels: Array

    def consensus(self, rows: Any = slice(None)) -> pd.DataFrame:
        """For each pair of nodes, how often they share a cluster when a rerun has both.

        `rows` are positions among the nodes; by default all of them, up to 5,000.
        """
        labels, ids = self.labels[:, rows], self.nodes.index[rows]
        if len(ids) > MAX_CONSENSUS_NODES:
            raise InputError(
                f"A consensus matrix takes at most {MAX_CONSENSUS_NODES:,} nodes, not "
                f"{len(ids):,}; pass the positions of some as rows."
            )
        placed = (labels >= 0).astype(float)
        together = sum((run[:, None] == run) & (run >= 0) for run in labels)
        return pd.DataFrame(ratio(together, placed.T @ placed), ids, ids)

    @property
    def notes(self) -> list[str]:
        """The numbers of clusters that the reruns found, and what stability does not say."""
        counts = self.runs["clusters"].value_counts().sort_index()
        notes = [
            f"The reruns have from {counts.index[0]} to {counts.index[-1]} clusters, most often "
            f"{counts.idxmax()} ({counts.max()} of {len(self.runs)})."
            if len(counts) > 1
            else f"Every rerun has {counts.index[0]} cluster{'s' * int(counts.index[0] > 1)}."
        ]
        if len(self.clusters) == 1:
            notes.append("One cluster is set apart from nothing, however stable it is.")
        elif (self.clusters["set apart"] == "no").any():
            notes.append("A cluster that is not set apart may be a cut through a continuum.")
        return notes

    def __repr__(self) -> str:
        apart = f"{(self.clusters['set apart'] == 'yes').sum()} of {len(self.clusters)} set apart"
        return f"Stability({self.score:.2f}, {len(self.runs)} reruns, {apart})"

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.clusters.round(2).astype("string").fillna(""), self.notes)


def stability(
    data: Data,
    result: Any,
    *,
    n_runs: int | None = None,
    share: float = 0.8,
    method: Any = None,
    seed: int = 0,
    progress: bool = True,
    **options: Any,
) -> Stability:
    """How well each cluster and node survives when a random `share` of the nodes is clustered.

    Without `n_runs`, it reruns 20 at a time until more could hardly change a verdict, up to 1,000
    times on the smallest data and 20 on large. Each rerun has its own nodes, order and seed.

    A cluster A is compared with a cluster B of the rerun by the Jaccard index |A ∩ B| / |A ∪ B| on
    the nodes that both runs placed, rescaled so that unrelated sets of those sizes score 0. A
    cluster's stability is the mean over the reruns of its best match; a node's is that of the
    match between its own cluster and the one that it lands in.

    The reruns repeat the call that made `result`, and choose their number of clusters if it did.
    `method` and `options`, as in `mlc.cluster` and with `n_clusters` among them, override that.
    Pass `method` if `result` is bare labels or came from a function of your own.

    C. Hennig, Cluster-wise assessment of cluster stability, 2007, has the index without rescaling.

    >>> from mlc.datasets import planted
    >>> data = planted(90, 3, inside=[0.95])
    >>> stability(data, cluster(data, 3, "spectral"), n_runs=3)
    Stability(1.00, 3 reruns, 3 of 3 set apart)
    """
    nodes = clusters_of(data, result)[["cluster"]]
    partition = Partition(nodes["cluster"].to_numpy())
    most = int(np.clip(BUDGET // data.n_nodes, BATCH, MAX_RUNS))
    most = most if n_runs is None else check_count("n_runs", n_runs, 2)
    if not (isinstance(share, int | float) and 0 < share <= 1):
        raise InputError(f"share={share!r} is impossible; pass a number above 0 and at most 1.")
    call = _call(result, method, len(partition.clusters), options)
    rng = np.random.default_rng(check_count("seed", seed, 0))
    labels, compared = [], []
    times_drawn = np.zeros(data.n_nodes)
    for done in progress_bar(range(1, most + 1), "reruns", show=progress):
        labels.append(_rerun(data, share, times_drawn, rng, call))
        compared.append(_compare(partition, labels[-1]))
        if done == most or (n_runs is None and done % BATCH == 0):
            by_cluster, by_node, together, runs = zip(*compared, strict=True)
            clusters = _verdicts(pd.DataFrame(np.array(by_cluster), columns=partition.clusters))
            if not _may_change(clusters).any():
                break
    clusters.insert(0, "nodes", partition.sizes)
    mixed = strongest_other(sum(together) / len(runs), MIXING)
    clusters["mixes with"] = pd.array(partition.clusters, "Int64").take(mixed, allow_fill=True)
    return Stability(
        score=float(np.average(clusters["stability"].fillna(0), weights=partition.sizes)),
        clusters=clusters.join(borders(data, partition)),
        nodes=nodes.assign(stability=pd.DataFrame(np.array(by_node).T).mean(axis=1).to_numpy()),
        runs=pd.DataFrame(runs, columns=["clusters", "ari"]).rename_axis("rerun"),
        labels=np.array(labels),
    )


def _call(result: Any, method: Any, n_found: int, options: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `cluster` for the reruns."""
    made_by = result.method if isinstance(result, Clustering) else ""
    call = result.details.get("call", {}) if made_by else {}
    if method is None and made_by not in METHODS:
        raise InputError("Resampling needs the method that found these clusters; pass method=.")
    if method is not None and made_by not in (method, name_of(find(method))):
        call = {}  # another method takes other options
    if lost := [name for name in call.get("other_options", []) if name not in options]:
        raise InputError(f"The result does not keep its option {lost[0]}; pass {lost[0]}= again.")
    kept = {"n_clusters": call.get("n_clusters", n_found), **call.get("options", {})}
    return {"method": method or made_by, **kept, **options}


def _rerun(
    data: Data, share: float, times_drawn: Array, rng: np.random.Generator, call: dict[str, Any]
) -> Array:
    """The clusters of a random part of the nodes, with −1 for the rest; it counts those drawn.

    The nodes drawn least often go first. Any one part is still a fair draw, but the luck of who
    is left out cancels between reruns.
    """
    order = np.argsort(times_drawn + rng.random(data.n_nodes))
    drawn, left_out = np.split(order, [int(np.ceil(share * data.n_nodes))])
    times_drawn[drawn] += 1
    part = data.take(drawn)
    part.set_aside = data.nodes[left_out]
    labels = np.full(data.n_nodes, -1, dtype=np.int32)
    with (  # these warnings are about a part that the caller never sees
        warnings.catch_warnings(action="ignore", category=DataWarning),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        try:
            labels[drawn] = cluster(part, seed=int(rng.integers(2**31)), **call).labels
        except InputError as error:
            raise InputError(
                f"A rerun on {len(drawn):,} of the {data.n_nodes:,} nodes failed. ",
                message_of(error),
            ) from None
    return labels


def _compare(partition: Partition, rerun: Array) -> tuple[Array, Array, Sparse, tuple[int, float]]:
    """Each cluster's best match and each node's own, NaN where they are absent; for each two
    clusters, the chance that a member of each lands with the other; and the rerun's summary."""
    both = partition.placed & (rerun >= 0)
    ours, theirs = partition.codes[both], rerun[both]
    n_ours, n_theirs = len(partition.clusters), int(rerun.max()) + 1
    shared = sp.csr_array((np.ones(len(ours)), (ours, theirs)), (n_ours, n_theirs))
    our_sizes, their_sizes = shared.sum(axis=1), shared.sum(axis=0)
    by_node = np.full(len(rerun), np.nan)
    by_node[both] = adjusted_jaccard(
        shared[ours, theirs], our_sizes[ours], their_sizes[theirs], len(ours)
    )
    by_cluster = pd.Series(by_node[both]).groupby(ours).max().reindex(range(n_ours)).to_numpy()
    lands = sp.diags_array(ratio(1, our_sizes, 0)) @ shared
    return by_cluster, by_node, lands @ lands.T, (n_theirs, adjusted_rand_score(ours, theirs))


def _verdicts(matches: pd.DataFrame) -> pd.DataFrame:
    """From each rerun's best matches, Student's interval for their mean, and what it settles."""
    mean = matches.mean()
    margin = (matches.sem() * stats.t.ppf((1 + CONFIDENCE) / 2, matches.count() - 1)).fillna(1)
    low, high = (mean - margin).clip(0, 1), (mean + margin).clip(0, 1)
    near = _from_limits(mean) < np.maximum(margin, LEAST_MARGIN)
    verdict = np.select(
        [mean.isna(), near, mean > STABLE, mean < UNSTABLE],
        ["never drawn", "not settled", "stable", "unstable"],
        "doubtful",
    )
    return pd.DataFrame(
        {"stability": mean, "spread": matches.std(), "low": low, "high": high, "verdict": verdict}
    )


def _may_change(clusters: pd.DataFrame) -> pd.Series:
    """Whether each stability is nearer to where its verdict changes than its interval is wide.

    To stop as soon as the interval itself is clear would let a lucky start give the verdict.
    """
    distance = _from_limits(clusters["stability"])
    return abs(distance - LEAST_MARGIN) < clusters["high"] - clusters["low"]


def _from_limits(mean: pd.Series) -> pd.Series:
    return np.minimum(abs(mean - STABLE), abs(mean - UNSTABLE))


def adjusted_jaccard(shared: Any, size: Any, other_size: Any, n: int) -> Array:
    """(J − J₀) / (1 − J₀), at least 0, for two sets of these sizes among n nodes.

    J₀ is the index at the overlap that chance gives. Without it, a cluster of nearly all the
    nodes would match any other such cluster, and look stable in pure noise.

    >>> adjusted_jaccard(np.array([81, 90]), 90, 90, 100)
    array([0., 1.])
    """
    expected = size * other_size / n
    jaccard = shared / (size + other_size - shared)
    chance = expected / (size + other_size - expected)
    return np.maximum(ratio(jaccard - chance, 1 - chance, 1), 0)
