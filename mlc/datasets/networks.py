"""Small networks whose layers were observed, and not derived from features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.datasets.store import fetch
from mlc.formats import read
from mlc.formats.readers.matlab import variables
from mlc.types import Multilayer
from mlc.types.nodes import as_classes


def twitter(name: str, progress: bool) -> Multilayer:
    """Who follows, mentions and retweets whom; the classes are clubs, sports or parties."""
    paths, topic = fetch(name, progress), name.removeprefix("twitter_")
    members = pd.read_csv(paths[f"{topic}.communities"], sep=":", header=None, index_col=0)[1]
    group = {int(user): community for community, user in members.str.split(",").explode().items()}
    users = np.loadtxt(paths[f"{topic}.ids"], dtype=np.int64)
    arcs = {
        layer: np.loadtxt(paths[f"{topic}-{layer}.mtx"], skiprows=1)
        for layer in ["follows", "mentions", "retweets"]
    }
    return _from_arcs(arcs, pd.Series(group)[users])


def mpd(progress: bool) -> Multilayer:
    """Mobile phones at MIT: shared cell towers, Bluetooth contacts and calls."""
    file = variables(fetch("mpd", progress)["mit.mat"])
    labels = np.full(len(file["bt_graph"]), -1)
    for label, members in enumerate(file["C"]):
        labels[members.ravel() - 1] = label
    names = {"location": "celltower_graph", "bluetooth": "bt_graph", "calls": "phone_graph"}
    return Multilayer({name: file[key] for name, key in names.items()}, labels=labels)


def lazega(progress: bool) -> Multilayer:
    """Advice, friendship and work among a firm's lawyers; the classes are their offices.

    The edges come from a second source: in the one with the tables, they are damaged.
    """
    tables, stem = fetch("lazega", progress), "Lazega-Law-Firm"
    lawyers = pd.read_csv(tables[f"{stem}_nodes.txt"], sep=r"\s+", index_col="nodeID")
    names = pd.read_csv(tables[f"{stem}_layers.txt"], sep=r"\s+", index_col="layerID")
    ties = np.loadtxt(fetch("lazega_2571", progress)[f"{stem}_multiplex.edges"], dtype=np.int64)
    arcs = {name: ties[ties[:, 0] == layer, 1:] for layer, name in names["layerLabel"].items()}
    firm = _from_arcs(arcs, lawyers["nodeOffice"] - 1)
    firm.nodes = firm.nodes.astype(str)  # as `mlc.read` gives them
    return firm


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
    data = read(fetch("aucs", progress)["aucs.mpx"], labels="group")
    unknown = (data.labels < 0) | data.nodes.isin(["U4", "U123"])  # these two are in two groups
    groups = pd.Series(data.class_names).reindex(data.labels).mask(unknown)
    data.labels, data.class_names = as_classes(groups)
    return data


def highschool_contacts(progress: bool) -> Multilayer:
    """Five days of face-to-face contacts, with one layer an hour; the classes are the school's."""
    (path,) = fetch("highschool_contacts", progress).values()
    rows = pd.read_csv(path, sep=" ", names=["time", "source", "target", "of source", "of target"])
    ends = [rows.set_index(end)[f"of {end}"] for end in ("source", "target")]
    clock = pd.to_datetime(rows["time"] + 3600, unit="s")  # French winter time
    contacts = rows[["source", "target"]].assign(time=clock)
    return read(contacts, time="time", window="1h", labels=pd.concat(ends).groupby(level=0).first())


def _from_arcs(arcs: Mapping[str, Any], classes: pd.Series) -> Multilayer:
    """Layers from rows of (source id, target id, weight), on the nodes that index `classes`."""
    n, position = len(classes), classes.index.get_indexer
    layers = {
        name: sp.coo_array((A[:, 2].astype(float), (position(A[:, 0]), position(A[:, 1]))), (n, n))
        for name, A in arcs.items()
    }
    return Multilayer(layers, nodes=classes.index.rename(None), labels=classes.to_numpy())
