from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import mlc
from mlc.findings.export import check_size, write_graph

IDS = ["007", "=1+1", "<b>&", "Zoë", "工作", "alone"]
FILES = {"g.graphml": nx.read_graphml, "g.gexf": nx.read_gexf}


@pytest.fixture
def example():
    work, lunch = np.zeros((2, 6, 6))
    work[[1, 2, 3], [2, 3, 4]] = [1 / 3, 2, 1e-9]
    lunch[[0, 2], [1, 3]] = [5, 1]
    known = {"age": [1.5, 2, None, 4, 5, 6], "cluster": list("xxyyzz"), "id": list("uvwxyz")}
    data = mlc.Multilayer(
        {"<work>": work, "午餐": lunch}, nodes=IDS, attributes=pd.DataFrame(known, IDS)
    )
    labels = np.array([0, 0, 0, 1, 1, -1])
    return data, mlc.Clustering(labels, confidence=np.linspace(0, 1, 6), nodes=data.nodes)


def edges(graph):
    return sorted((sorted(ends), e["layer"], e["weight"]) for *ends, e in graph.edges(data=True))


def assert_same(back, data):
    assert back.nodes.tolist() == IDS and back.layer_names == data.layer_names
    for ours, theirs in zip(data.layers, back.layers, strict=True):
        assert (ours != theirs).nnz == 0


def test_the_graph_reads_back_and_keeps_the_nodes_own_attributes(example):
    data, result = example
    graph = mlc.to_networkx(data, result)
    assert_same(mlc.read(graph), data)
    assert graph.nodes["<b>&"] == {
        "cluster": 0,
        "confidence": 0.4,
        "cluster (input)": "y",
        "id": "w",
    }
    assert mlc.to_networkx(data).nodes["007"] == {"age": 1.5, "cluster": "x", "id": "u"}


@pytest.mark.parametrize("name", FILES)
def test_files_read_back_through_mlc_and_networkx(example, tmp_path, name):
    data, result = example
    write_graph(data, result, tmp_path / name)
    graph = FILES[name](tmp_path / name)
    assert edges(graph) == edges(mlc.to_networkx(data, result))
    assert dict(graph.nodes(data="cluster")) == dict(zip(IDS, result.labels, strict=True))
    back = mlc.read(tmp_path / name, labels="cluster")
    assert_same(back, data)
    assert mlc.scores(back.labels, result.labels)["ari"] == 1


def test_what_xml_cannot_hold_is_refused(example, tmp_path, monkeypatch):
    with pytest.raises(mlc.InputError, match="control code"):
        write_graph(mlc.Multilayer([np.ones((2, 2))], nodes=["a", "\x1b"]), None, tmp_path / "g")
    monkeypatch.setattr("mlc.findings.export.MAX_WRITTEN_EDGES", 4)
    with pytest.raises(mlc.InputError, match="not 5"):
        check_size(example[0])
    assert not list(tmp_path.iterdir())


def test_a_stars_attribute_nodes_stay_apart_from_its_centre():
    star = mlc.Star({"venue": [[2, 0], [0, 1]]})
    result = mlc.Clustering(np.array([0, 1]), attribute_labels={"venue": pd.Series([0, 1])})
    graph = mlc.to_networkx(star, result)
    assert list(graph.edges(data="weight")) == [(0, "venue:0", 2), (1, "venue:1", 1)]
    assert graph.nodes["venue:1"] == {"kind": "venue", "cluster": 1}


def test_the_documented_line_writes_to_anndata_by_id(example):
    anndata = pytest.importorskip("anndata")
    adata, result = anndata.AnnData(obs=pd.DataFrame(index=IDS[::-1])), example[1]
    adata.obs["cluster"] = result.to_frame()["cluster"].astype(str).astype("category")
    assert adata.obs["cluster"].tolist() == ["-1", "1", "1", "0", "0", "0"]


def test_parallel_edges_in_gexf_differ_in_kind(tmp_path):
    W = np.ones((2, 2))
    write_graph(mlc.Multilayer({"work": W, "lunch": W}), None, tmp_path / "g.gexf")
    graph = ElementTree.parse(tmp_path / "g.gexf").find("{http://gexf.net/1.3}graph")
    assert [edge.get("kind") for edge in graph.iterfind(".//{*}edge")] == ["work", "lunch"]
    assert set(graph.attrib) <= {"defaultedgetype", "mode"}
