"""NMI on the real data sets, for `auto` and the peers: true K, shuffled nodes, three seeds."""

import sys

from peers import PEERS

import mlc
from mlc.runner import run_grid, summarize
from mlc.runner.tables import markdown

SETS = [
    "mfeat", "leaves100_uci", "twitter_football", "twitter_olympics", "twitter_politicsuk", "mpd",
    "aucs", "lazega", "celegans", "cora", "citeseer", "dblp_four_area",
]  # fmt: skip

if __name__ == "__main__":
    runs = run_grid({name: mlc.datasets.load(name) for name in SETS}, {"auto": "auto", **PEERS})
    table = summarize(runs, ["nmi"])["nmi"].unstack().loc[SETS, ["auto", *PEERS]]
    table.loc["mean"] = runs.groupby("method")["nmi"].mean().map("{:.3f}".format)
    table.loc["seconds in all"] = (runs.groupby("method")["seconds"].sum() / 3).map("{:.1f}".format)
    print(markdown(table))
    sys.exit("\n".join(runs["error"][runs["error"] != ""].unique()) or None)
