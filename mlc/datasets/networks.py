"""Small networks whose layers were observed, and not derived from features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.io import loadmat

from mlc.datasets.store import fetch
from mlc.types import Multilayer


def twitter(name: str, progress: bool) -> Multilayer:
    """Who follows, mentions and retweets whom; the classes are clubs, sports or parties."""
    paths, topic = fetch(name, progress), name.removeprefix("twitter_")
    group = {}
    for line in paths[f"{topic}.communities"].read_text(encoding="utf-8").splitlines():
        community, members = line.split(":")
        group.update({int(member): community for member in members.split(",")})
    users = np.loadtxt(paths[f"{topic}.ids"], dtype=np.int64)
    arcs = {
        layer: np.loadtxt(paths[f"{topic}-{layer}.mtx"], skiprows=1)
        for layer in ["follows", "mentions", "retweets"]
    }
    return _from_arcs(arcs, pd.Series(group)[users])


def mpd(progress: bool) -> Multilayer:
    """Mobile phones at MIT: shared cell towers, Bluetooth contacts and calls."""
    file = loadmat(fetch("mpd", progress)["mit.mat"])
    labels = np.full(len(file["bt_graph"]), -1)
    for label, members in enumerate(file["C"].ravel()):
        labels[members.ravel() - 1] = label
    names = {"location": "celltower_graph", "bluetooth": "bt_graph", "calls": "phone_graph"}
    return Multilayer({name: file[key] for name, key in names.items()}, labels=labels)


def lazega(name: str, progress: bool) -> Multilayer:
    """Advice, friendship and work among a firm's lawyers; the classes are their offices."""
    people = pd.read_csv(fetch("lazega", progress)["Lazega-Law-Firm_nodes.txt"], sep=r"\s+")
    edges = np.loadtxt(fetch(name, progress)["Lazega-Law-Firm_multiplex.edges"])
    layers = ["advice", "friendship", "co-work"]
    arcs = {layer: edges[edges[:, 0] == s, 1:] for s, layer in enumerate(layers, 1)}
    return _from_arcs(arcs, people.set_index("nodeID")["nodeOffice"] - 1)


def celegans(progress: bool) -> Multilayer:
    """A worm's neurons, with one layer a type of synapse; the classes are the ganglia."""
    paths = fetch("celegans", progress)
    ganglion = pd.read_csv(paths["NeuronType.csv"], index_col=0)[" AY Ganglion Designation"]
    rows = pd.read_csv(paths["NeuronConnect.csv"], header=0, usecols=range(4), names=list("ijtw"))
    rows = rows.assign(i=rows["i"].str.upper(), j=rows["j"].str.upper())
    rows = rows[rows["i"].isin(ganglion.index) & rows["j"].isin(ganglion.index)]
    arcs = {kind: part[["i", "j", "w"]].to_numpy() for kind, part in rows.groupby("t")}
    return _from_arcs(arcs, ganglion)


def aucs(progress: bool) -> Multilayer:
    """Five kinds of tie in a university department; the classes are its research groups."""
    text = fetch("aucs", progress)["aucs.mpx"].read_text(encoding="utf-8")
    actors, edges = (
        pd.DataFrame([line.split(",") for line in part.strip().splitlines()])
        for part in text.split("#ACTORS")[1].split("#EDGES")
    )
    group = actors.set_index(0)[1]
    arcs = {kind: part.assign(w=1)[[0, 1, "w"]].to_numpy() for kind, part in edges.groupby(2)}
    return _from_arcs(arcs, group.where(group.str.fullmatch(r"G\d")))


def _from_arcs(arcs: Mapping[str, Any], classes: pd.Series) -> Multilayer:
    """Layers from rows of (source id, target id, weight), on the nodes that index `classes`."""
    n, position = len(classes), classes.index.get_indexer
    layers = {
        name: sp.coo_array((A[:, 2].astype(float), (position(A[:, 0]), position(A[:, 1]))), (n, n))
        for name, A in arcs.items()
    }
    return Multilayer(layers, nodes=classes.index.rename(None), labels=classes.to_numpy())
