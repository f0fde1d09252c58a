"""The graph with its clusters, for networkx and for the programs that read its files."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx
import pandas as pd
import scipy.sparse as sp
from networkx.readwrite.gexf import GEXFWriter

from mlc.base.errors import InputError
from mlc.base.files import atomic
from mlc.contract import Data, check_data
from mlc.findings.attributes import known_attributes
from mlc.findings.partition import clusters_of
from mlc.types import Clustering, Star

MAX_WRITTEN_EDGES = 2_000_000
#: networkx would write a node attribute with one of these names as part of GEXF's own structure.
GEXF_WORDS = {"id", "pid", "start", "end", "viz", "parents", "spells", "slices"}
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(data: Data, result: Any = None) -> networkx.MultiGraph:
    """A `MultiGraph` with an edge for each link in each layer, and the clusters on its nodes.

    Edges have the attributes "layer" and "weight". Nodes have "cluster" and any "confidence" of
    the `result`, which is a `Clustering` or labels, and the data's own node attributes. One of
    those that is also called "cluster" or "confidence" gets " (input)" after its name.

    The attribute nodes of a `Star` become nodes such as "venue:KDD", with their type as "kind".

    >>> import mlc
    >>> graph = to_networkx(mlc.Multilayer({"work": [[0, 2], [2, 0]]}, nodes=["a", "b"]), [0, 1])
    >>> graph.nodes["b"], list(graph.edges(data=True))
    ({'cluster': 1}, [('a', 'b', {'layer': 'work', 'weight': 2.0})])
    """
    check_data(data)
    found = pd.DataFrame() if result is None else clusters_of(data, result)
    own = known_attributes(data).rename(columns={name: f"{name} (input)" for name in found})
    graph = networkx.MultiGraph()
    graph.add_nodes_from(_records(own.assign(**found)))
    keys = itertools.count()  # files take an edge's key for its id, so no two edges share one
    for s, layer in enumerate(data.layer_names):
        if isinstance(data, Star):
            links, targets = data.relations[layer].tocoo(), _attribute_nodes(data, layer, result)
            graph.add_nodes_from(_records(targets))
        else:
            links, targets = sp.triu(data.layers[s]), own
        edges = zip(own.index[links.row], targets.index[links.col], links.data, strict=True)
        for source, target, weight in edges:
            graph.add_edge(source, target, next(keys), layer=layer, weight=float(weight))
    return graph


def check_size(data: Data) -> None:
    """Refuse a graph whose XML would not fit in memory."""
    count = data.summary()["links" if isinstance(data, Star) else "edges"].sum()
    if count > MAX_WRITTEN_EDGES:
        raise InputError(
            f"GraphML and GEXF files take at most {MAX_WRITTEN_EDGES:,} edges, not {count:,}; "
            "write the clusters to a .csv file, and import that beside your edges."
        )


def write_graph(data: Data, result: Any, path: str | os.PathLike[str]) -> None:
    """Write `to_networkx` atomically: as GEXF if the name ends in .gexf, or else as GraphML."""
    graph, gexf = to_networkx(data, result), Path(path).suffix.lower() == ".gexf"
    with atomic(path) as scratch:
        (_write_gexf if gexf else networkx.write_graphml_xml)(graph, scratch)
        if bad := NOT_IN_XML.search(scratch.read_text("utf-8")):
            raise InputError(
                f"A name has the control code {bad[0]!r}, which XML cannot hold; write a .csv file."
            )


def _write_gexf(graph: networkx.MultiGraph, path: Path) -> None:
    """GEXF 1.3, in which edges between the same nodes must differ in `kind`: here, the layer."""
    for _, values in graph.nodes(data=True):
        for name in GEXF_WORDS & set(values):
            values[f"{name} (input)"] = values.pop(name)
    writer = GEXFWriter(graph, version="1.3")
    edges = zip(writer.xml.iter("edge"), graph.edges(keys=True, data="layer"), strict=True)
    for edge, (*_, key, layer) in edges:
        edge.attrib.update(id=str(key), kind=layer)  # networkx's ids lose the order of the layers
    # The schema knows neither a graph's name nor networkx's spelling of the xsi namespace.
    del writer.graph_element.attrib["name"]
    writer.xml.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    writer.write(path)


def _records(table: pd.DataFrame) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each node with its known values: numbers as Python's own, and all else as text."""
    columns = {
        str(name): (column if column.dtype.kind in "biuf" else column.astype(str)).tolist()
        for name, column in table.items()
    }
    for row, (node, known) in enumerate(zip(table.index, table.notna().to_numpy(), strict=True)):
        pairs = zip(columns.items(), known, strict=True)
        yield node, {name: values[row] for (name, values), has in pairs if has}


def _attribute_nodes(star: Star, kind: str, result: Any) -> pd.DataFrame:
    """The "kind", and any "cluster", of a star's attribute nodes of one type."""
    nodes = star.attribute_nodes[kind]
    table = pd.DataFrame({"kind": kind}, [f"{kind}:{node}" for node in nodes])
    if (
        isinstance(result, Clustering)
        and result.attribute_labels
        and kind in result.attribute_labels
    ):
        table["cluster"] = result.attribute_labels[kind].reindex(nodes, fill_value=-1).to_numpy()
    return table
