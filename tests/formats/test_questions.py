"""Inputs with several readings: each is asked about, and any answer ends the matter."""

import shlex

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import mlc
from mlc.base.advice import Message, message_of
from mlc.cli.reading import as_flags

from .conftest import CLIQUES, LAYERED, RINGS, SAMPLES, X, lines

pytestmark = pytest.mark.filterwarnings("ignore::mlc.DataWarning")

#: Files with several readings: their text, the options passed, and one reading's sizes.
UNCLEAR = {
    "time first": (lines((3600 + 20 * t, *e) for t, e in enumerate(CLIQUES)), {}, [13]),
    "time first, from 1": (lines((t, *e) for t, e in enumerate(CLIQUES, 1)), {}, [13]),
    "time last": (lines((*e, 10**9 + t % 5) for t, e in enumerate(CLIQUES)), {}, [13]),
    "layer first": (lines(LAYERED), {}, [13, 8]),
    "layer first, other ids": (lines((s, i + 100, j + 100) for s, i, j in LAYERED), {}, [13, 8]),
    "layer between": (lines((i, s, j) for s, i, j in LAYERED), {}, [13, 8]),
    "layer last": (lines((f"n{i}", f"n{j}", s) for s, i, j in LAYERED), {}, [13, 8]),
    "uneven layers last": (lines((*e, 1 + (k == 5)) for k, e in enumerate(CLIQUES)), {}, [12, 1]),
    "free text": (
        "from,to,type\n" + lines(((*e, f"met {e[0]}-{e[1]}") for e in CLIQUES), ","),
        {},
        [13],
    ),
    "genes under a blank corner": (X.T.to_csv(), {"n_neighbors": 11}, [66]),
    "years": (
        X.set_axis(range(2001, 2006), axis=1).to_csv(index_label="town"),
        {"n_neighbors": 11},
        [66],
    ),
    "layer last, on distinct pairs": (
        lines((*e, 1 + k % 2) for k, e in enumerate(CLIQUES)),
        {},
        [7, 6],
    ),
    "time last, with fractions": (lines((*e, 10**9 + e[0] / 8) for e in CLIQUES), {}, [13]),
    "signs and times": (lines((*e, (-1) ** e[0], 10**9 + e[1] / 8) for e in CLIQUES), {}, [13]),
    "sizes first": (lines([(8, 13), *CLIQUES]), {}, [13]),
    "row numbers": (pd.DataFrame(CLIQUES, columns=["user", "friend"]).to_csv(), {}, [13]),
    "edge ids and weights": (
        "id,V1,V2,V3\n" + lines(((k, *e, 20 + k) for k, e in enumerate(CLIQUES)), ","),
        {},
        [13],
    ),
    "answers": (
        "Q1,Q2,age\n" + lines(((k % 2, k % 3, 30 + k) for k in range(12)), ","),
        {},
        [22],
    ),
    "classes last": (X.assign(f=list("uv" * 6)).to_csv(header=False, index=False), {}, [26]),
    "four numbers": (lines((*row, 1) for row in LAYERED), {}, [13, 8]),
    "five numbers": (lines((i, s, j, s, 1) for s, i, j in LAYERED), {}, [13, 8]),
    "contacts with classes": (
        lines((t * 20, *e, "A", "A") for t, e in enumerate(CLIQUES)),
        {},
        [13],
    ),
    "unknown header": (
        lines(
            [("my friend", "-pal"), *(f"{'xabcdefgh'[i]}{'xabcdefgh'[j]}" for i, j in CLIQUES)], ","
        ),
        {},
        [13],
    ),
    "unknown weight": ("from,to,rho\n" + lines(((i, j, i / j) for i, j in CLIQUES), ","), {}, [13]),
    "two weights": ("from,to,count,score\n" + lines(((*e, 1, 2) for e in CLIQUES), ","), {}, [13]),
    "thousands": ("from;to;weight\n" + lines(((*e, "1,200") for e in CLIQUES), ";"), {}, [13]),
    "bipartite": ("% bip unweighted\n" + lines(RINGS), {}, [8]),
    "bare adjacency": (lines(nx.to_numpy_array(nx.Graph(CLIQUES), dtype=int), ","), {}, [13]),
    "nominations": (
        "name,friend1,friend2\n"
        + lines(zip(*(np.roll(SAMPLES, k) for k in (0, 1, 3)), strict=True), ","),
        {},
        [12],
    ),
    "genes in rows": (X.T.rename_axis("gene").to_csv(), {"n_neighbors": 11}, [66]),
    "numbered header": (
        (X * 100).abs().round().astype(int).set_axis(range(5), axis=1).to_csv(index=False),
        {"id_column": False, "n_neighbors": 11},
        [66],
    ),
}


def advice_in(error):
    return [part for part in message_of(error.value).parts if not isinstance(part, str)]


@pytest.mark.parametrize("case", UNCLEAR)
def test_each_piece_of_advice_works_as_keywords_and_as_flags(from_command_line, facts, write, case):
    text, options, sizes = UNCLEAR[case]
    path, found = write(text, "data.txt"), []
    with pytest.raises(mlc.InputError) as error:
        mlc.read(path, **options)
    for advice in advice_in(error):
        data = mlc.read(path, **options | advice)
        assert as_flags(Message(advice)) in as_flags(error.value)
        flags = shlex.split(as_flags(Message(options | advice)))
        assert facts(from_command_line(path, *flags)) == facts(data)
        found.append(data.summary().iloc[:, 1].tolist())
    assert sizes in found


@pytest.mark.parametrize("ids, scale", [("n{}", 1), ("{}", 0.5), ("{}", 50)])
def test_a_b_weight_needs_no_option(read, edges, ids, scale):
    club = nx.les_miserables_graph()
    number = {name: ids.format(k) for k, name in enumerate(club)}
    rows = [(number[a], number[b], w * scale) for a, b, w in club.edges(data="weight")]
    assert edges(read(lines(rows), "e.txt")) == {("e", *sorted([a, b])): w for a, b, w in rows}


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_a_saved_array_of_edges_does_not_pass_for_features(tmp_path, turn):
    np.save(path := tmp_path / "e.npy", turn(CLIQUES))
    with pytest.raises(mlc.InputError, match="source=1, target=2 for edges"):
        mlc.read(path)
    assert mlc.read(path, source=1, target=2).summary()["edges"].tolist() == [13]


def test_sources_that_share_nearly_no_id_are_refused(write):
    renamed = X.rename(index=lambda i: i if i == "P00" else f"{i}-01A")
    files = [write(X.to_csv(), "rna.csv"), write(renamed.to_csv(), "mirna.csv")]
    with pytest.raises(mlc.InputError, match="only 1 of its ids.*'P01-01A'.*'P01'"):
        mlc.read(files)
    assert mlc.read(files, disjoint=True).n_nodes == 23
    with pytest.raises(mlc.InputError, match="ignore_case=True"):
        mlc.read([X, X.rename(index=str.lower)])


def test_tables_whose_columns_alone_agree_have_their_nodes_there(write):
    files = [write(X.T.to_csv(), "rna.csv"), write(X.add_prefix("mir").T.to_csv(), "mirna.csv")]
    with pytest.raises(mlc.InputError, match="axis='columns'"):
        mlc.read(files)
    data = mlc.read(files, axis="columns")
    assert data.nodes.tolist() == SAMPLES and data.feature_names[4:6] == ["e", "mira"]
    assert np.array_equal(data.views[1], X)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock"])
def test_distances_are_not_taken_for_weights(metric):
    group, ids = np.arange(30) % 2, [f"s{i}" for i in range(30)]
    points = np.random.default_rng(0).normal(size=(30, 4)) + 4 * group[:, None]
    D = pd.DataFrame(cdist(points, points, metric), ids, ids)
    with pytest.raises(mlc.InputError, match="kind='distances' for distances; or kind='graph'"):
        mlc.read(D)
    with pytest.raises(mlc.InputError, match="distances"):
        mlc.read(D + 1e-15 * np.eye(30))
    rows, columns = mlc.read(D, kind="distances").layers[0].nonzero()
    assert np.array_equal(group[rows], group[columns])
    similar = np.exp(-9 * D / D.mean().mean()) - np.eye(30)
    for weights, options in [(D, {"kind": "graph"}), (similar, {})]:
        assert np.allclose(mlc.read(weights, **options).layers[0].toarray(), weights)


def advice_for(data, **options):
    with pytest.raises(mlc.InputError) as error:
        mlc.read(data, **options)
    return advice_in(error)


def test_genes_called_src_and_dst_are_offered_as_features(write):
    counts = np.random.default_rng(0).integers(50, size=(12, 6))
    table = pd.DataFrame(counts, SAMPLES, ["Actb", "Dst", "Gad1", "Sox2", "Src", "Vip"])
    path = write(table.to_csv(index_label="cell"))
    assert (answer := {"id_column": "cell", "kind": "features"}) in advice_for(path)
    assert np.array_equal(mlc.read(path, **answer).features, counts)


def test_the_advice_on_a_trade_table_keeps_its_quantities(write):
    rows = [(2000 + a, f"C{a}", f"C{b}", 100 + a * b) for a, b in CLIQUES]
    path = write("Year,Exporter,Importer,Tonnes\n" + lines(rows, ","))
    ends = {"source": "Exporter", "target": "Importer"}
    assert advice_for(path)[0] == ends | {"weight": "Tonnes"}
    assert advice_for(path, **ends) == [{"weight": "Tonnes"}, {"weight": False}]


def test_a_reading_that_cannot_work_is_not_offered(write):
    signed = write(lines((*e, (-1) ** e[0], 10**9 + e[1] / 8) for e in CLIQUES))
    assert 3 not in [advice.get("weight") for advice in advice_for(signed)]
    repeated_ids = write("person,friend\n" + lines(CLIQUES, ","))
    assert not any(advice.get("id_column") for advice in advice_for(repeated_ids))


def test_genes_by_cells_beside_cells_by_measurements(from_command_line, facts, write):
    files = [write(X.T.to_csv(), "rna.csv"), write(X.add_prefix("cd").to_csv(), "protein.csv")]
    assert advice_for(files)[0] == {"axis": ["columns", "rows"]}
    data = from_command_line(*files, "--axis", "columns,rows")
    assert data.nodes.tolist() == SAMPLES and np.array_equal(data.features, np.hstack([X, X]))
    assert facts(mlc.read(files[0], axis="columns", features=files[1]))[1] == SAMPLES
    with pytest.raises(mlc.InputError, match="one entry for each source"):
        mlc.read(files, axis=["rows"])
