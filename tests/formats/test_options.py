"""An option is obeyed or refused, whatever the reader."""

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import mlc
from mlc.cli.reading import READ_OPTIONS
from mlc.formats.options import OPTIONS

from .conftest import LAYERED, X, lines

pytestmark = pytest.mark.filterwarnings("ignore::mlc.DataWarning")


def graph():
    edges = [("Ann", "bo", 2, "p"), ("bo", "Cy", 3, "q"), ("Cy", "ann", 4, "q")]
    return nx.MultiGraph((u, v, {"weight": w, "layer": s}) for u, v, w, s in edges)


def saved(save):
    return lambda path: (save(path), path)[1]


def text(content):
    return saved(lambda path: path.write_text(content))


W = sp.csr_array(np.array([[0, 2, 0], [3, 0, 3], [0, 3, 0.0]]))
EDGES = nx.to_pandas_edgelist(graph())
SOURCES = {
    "x.csv": saved(lambda path: EDGES.to_csv(path, index=False)),
    "x.xlsx": saved(lambda path: EDGES.to_excel(path, index=False)),
    "x.parquet": saved(EDGES.to_parquet),
    "nodes.csv": saved(X.to_csv),
    "square.csv": text(",a,b,c\na,0,2,0\nb,3,0,3\nc,0,3,0\n"),
    "x.graphml": saved(lambda path: nx.write_graphml(graph(), path)),
    "x.gexf": saved(lambda path: nx.write_gexf(graph(), path)),
    "x.gml": saved(lambda path: nx.write_gml(graph(), path)),
    "x.net": text("*Vertices 3\n*Intra\n1 1 2 5\n2 2 3 1\n"),
    "x.sif": text("a p b\nb q c\n"),
    "x.mpx": text("#EDGE ATTRIBUTES\nweight,NUMERIC\n#EDGES\na,b,p,2\nb,c,q,3\n"),
    "x_multiplex.edges": text("1 1 2 5\n2 2 3 1\n"),
    "out.x": text("% sym positive\n1 2 5\n2 3 1\n"),
    "x.mtx": saved(lambda path: scipy.io.mmwrite(path, W)),
    "x.npz": saved(lambda path: np.savez(path, a=X, b=X)),
    "networkx": lambda _: graph(),
    "DataFrame": lambda _: EDGES,
    "features": lambda _: X,
    "sparse": lambda _: W,
    "tuples": lambda _: [("a", "b", 2.0), ("b", "c", 3.0)],
    "Multilayer": lambda _: mlc.Multilayer([W]),
}
#: For each option, a value that is untrue of every source, or that must change what is read.
CONTRARY = {
    "source": "nowhere", "target": "nowhere", "layer": "nowhere", "weight": "nowhere",
    "id_column": "nowhere", "label_column": "nowhere", "header": False, "sep": "|",
    "encoding": "utf-16", "sheet": "nowhere", "star": True, "kind": "distances",
    "axis": "columns", "variables": ["nowhere"], "n_neighbors": 2, "disjoint": True,
    "time": "nowhere", "window": 5,
}  # fmt: skip


def test_an_edge_between_layers_is_refused_when_the_columns_are_given(read):
    text = lines([*((i, s, j, s, 1) for s, i, j in LAYERED), (1, 1, 8, 2, 1)])
    with pytest.raises(mlc.InputError, match="line 22.*inter-layer"):
        read(text, source=1, target=3, layer=2, weight=5)


@pytest.mark.parametrize("name", SOURCES)
def test_each_option_changes_the_result_or_is_refused(facts, name, tmp_path):
    source = SOURCES[name](tmp_path / name)
    plain = facts(mlc.read(source))
    for option, value in CONTRARY.items():
        try:
            found = facts(mlc.read(source, **{option: value}))
        except mlc.InputError:
            continue
        true_anyway = option == "header" and name.endswith(".edges")
        assert found != plain or true_anyway, option


def test_every_option_is_tried_and_has_a_flag():
    names = [option.name for option in OPTIONS]
    assert set(names) == {*CONTRARY, "decimal", "ignore_case"}
    assert ["features", "labels", "layers", *names] == list(READ_OPTIONS)


def test_layers_are_chosen_by_an_option_of_their_own(from_command_line, write):
    path = write("a,b,work\nb,c,lunch\na,c,chess\n", "x.mpx")
    assert from_command_line(path, "--layers", "chess,work").layer_names == ["chess", "work"]
    for source, layer in [(path, ["work"]), ([W], "0")]:
        with pytest.raises(mlc.InputError, match="layers="):
            mlc.read(source, layer=layer)
