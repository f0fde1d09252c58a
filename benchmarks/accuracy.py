"""AMI on real data, without the number of clusters and with it: shuffled nodes, several seeds.

python benchmarks/accuracy.py [SEEDS [SET ...]]
"""

import sys
from functools import partial

import numpy as np
from peers import METHODS

import mlc
from mlc.runner import markdown, run_grid, summarize

SETS = [
    "mfeat", "leaves100_uci", "twitter_football", "twitter_olympics", "twitter_politicsuk", "mpd",
    "aucs", "lazega", "celegans", "cora", "citeseer", "dblp_four_area",
]  # fmt: skip


def peer(name, data, n_clusters, *, seed):
    return np.asarray(METHODS[name](data, n_clusters, seed)())


COLUMNS = {
    "mlc, no K": ("auto", {"n_clusters": None}),
    **{name: partial(peer, name) for name in ["NetworKit Louvain", "Infomap", "igraph Leiden"]},
    "mlc, told K": "auto",
    "scikit-learn, told K": partial(peer, "scikit-learn"),
}

if __name__ == "__main__":
    seeds, names = int(sys.argv[1]) if sys.argv[1:] else 3, sys.argv[2:] or SETS
    runs = run_grid({name: mlc.datasets.load(name) for name in names}, COLUMNS, seeds=seeds)
    table = summarize(runs, ["ami"])["ami"].unstack().loc[names, list(COLUMNS)]
    table.loc["mean"] = runs.groupby("method")["ami"].mean().map("{:.3f}".format)
    print(markdown(table), end="")
    sys.exit("\n".join(runs["error"][runs["error"] != ""].unique()) or None)
