"""Tables of features, with one row a node."""

import numpy as np
import pandas as pd
import pytest

import mlc

EDGES = "from,to\na,b\nb,c\n"
PATH = "from,to\n0,1\n1,2\n"
IDS = [f"S{i:02}" for i in range(12)]
pytestmark = pytest.mark.filterwarnings("ignore::mlc.DataWarning")


@pytest.mark.parametrize(
    "text",
    [
        "node,x,y\nc,3,30.5\na,1,10\nb,2,20\n",
        "Title\n\nx;y;ID\n3;30,5;c\n1;10;a\n2;20;b\n",
        ",x,y,remark\nc,3,30.5,ok\na,1,10,\nb,2,20,fine\n",
        "gene,x,y,class\nc,3,30.5,1\na,1,10,0\nb,2,20,0\n",
        "c 3 30.5\na 1 10\nb 2 20\n",
    ],
)
def test_features_are_joined_by_id(read, write, text):
    data = read(EDGES, features=write(text, "f.csv"))
    assert data.features.tolist() == [[1, 10], [2, 20], [3, 30.5]]


@pytest.mark.parametrize(
    "text, message",
    [
        ("node,x\na,1\nb,2\na,3\n", "line 4.*'a' is on more than one row"),
        ("node,x,y\na,1,inf\nb,2,2\n", "line 2.*'y' is infinite"),
        ("node,x\na,1\nb,about 2\nc,3\n", "line 3.*not a number"),
        ("node,x\na,1\nb,2\nTotal,3\n", "line 4.*'Total'"),
        ("node,x\n1,1\n2,2\n", "shares no id"),
        ("node,x\na,red\nb,blue\n", "no column of numbers"),
    ],
)
def test_bad_features(read, write, text, message):
    with pytest.raises(mlc.InputError, match=f"f.csv.*{message}"):
        read(EDGES, features=write(text, "f.csv"))


def test_an_empty_or_missing_row_is_an_absent_node(read, write):
    data = read(EDGES + "c,d\n", features=write("node,x,y\na,1,2\nb,,NA\nd,3,4\n", "f.csv"))
    assert data.described[:, 0].tolist() == [True, False, False, True]


def test_partly_matching_ids_are_warned_of(read, write):
    with pytest.warns(mlc.DataWarning, match="'7'"):
        read("from,to\n007,a\na,b\n", features=write("node,x\n7,1\na,2\nb,3\n", "f.csv"))


def test_rows_without_ids_are_never_joined_by_order(read):
    for options in [{"features": np.eye(3)}, {"labels": [0, 0, 1]}]:
        with pytest.raises(mlc.InputError, match="no ids"):
            read(EDGES, **options)


def test_a_node_table_beside_edges_lists_nodes_and_is_used_only_on_request(write):
    files = [write(EDGES), write("node,age,team\na,1,x\nb,2,x\nc,3,y\ng,4,y\n", "people.csv")]
    data = mlc.read(files)
    assert data.nodes.tolist() == list("abcg") and data.features is None and data.labels is None
    data = mlc.read(files, features=["age", "team"], labels="team")
    assert data.features.toarray()[3].tolist() == [4, 0, 1] and data.labels.tolist() == [0, 0, 1, 1]
    with pytest.raises(mlc.InputError, match="'age', 'team'"):
        mlc.read(files, labels="tema")


def test_node_tables_alone_are_views_and_their_labels_no_feature(write):
    files = [
        write("id,x1,x2,class\na,0.5,0,1\nb,1,0,1\nc,9,9,2\n", "shape.csv"),
        write("id,hue\nd,5\nb,1\na,0\n", "colour.csv"),
    ]
    data = mlc.read(files, n_neighbors=1)
    assert data.layer_names == ["shape", "colour"] and data.view_sizes == [2, 1]
    assert data.present.T.tolist() == [[True, True, True, False], [True, True, False, True]]
    assert data.labels.tolist() == [1, 1, 2, -1]


def test_row_numbers_do_not_pass_for_ids(read, write):
    frame = pd.DataFrame({"person": [2, 0, 1], "age": [30, 10, 20]})
    for table in (frame, write(frame.to_csv(), "nodes.csv")):
        with pytest.raises(mlc.InputError, match="'person'.*id_column="):
            read(PATH, features=table)
        data = read(PATH, features=table, id_column="person")
        assert data.features.tolist() == [[10], [20], [30]]


def test_measurements_do_not_pass_for_ids(read):
    with pytest.raises(mlc.InputError, match="'x' holds measurements.*id_column=False"):
        read("x,y\n0.5,1\n1.5,2\n2.5,3\n", kind="features")


def test_what_is_said_of_the_header_of_the_edges_spares_a_node_table(read, write):
    headed, bare = write("node,team\na,1\nb,2\n", "l.csv"), write("a,1\nb,2\n", "m.csv")
    assert read("a,b\n", header=False, labels=headed).labels.tolist() == [1, 2]
    assert read("p,q\na,b\n", header=True, source=1, target=2, labels=bare).labels.tolist() == [
        1,
        2,
    ]


def test_holes_and_words(read, write):
    text = "node,age,eye,team,note,patient_id\na,1,blue,x,hi,7\nb,NA,blue,x,so,8\nc,5,grey,y,no,9\n"
    text += "d,9,grey,x,ah,10\n"
    data = read(EDGES + "c,d\n", features=write(text, "f.csv"), labels="team")
    assert data.feature_names == ["age", "eye=blue", "eye=grey"] and data.class_names == ["x", "y"]
    assert data.features.tolist() == [[1, 1, 0], [5, 1, 0], [5, 0, 1], [9, 0, 1]]
    assert (
        "missing cells, taken as their column's median: 1" in " ".join(data.notes)
        and data.attributes["note"]["c"] == "no"
    )


@pytest.mark.parametrize(
    "text",
    ["node,feature,value\na,x,1\nb,y,2\nc,z,3\nc,x,4\n", "gene,c,b,a\nx,4,0,1\ny,0,2,0\nz,3,0,0\n"],
)
def test_features_in_a_long_table_or_in_columns(read, write, text):
    data = read(EDGES, features=write(text, "f.csv"))
    assert data.feature_names == list("xyz")
    assert data.features.tolist() == [[1, 0, 0], [0, 2, 0], [4, 0, 3]]


@pytest.mark.parametrize("ids", [{"CustomerID": range(1, 13)}, {"country": IDS}])
def test_a_survey_with_words_and_holes_is_read_without_options(read, ids):
    answers = {"sex": ["?", *"fm" * 5, "f"], "Q1": [1, 2] * 6, "Q2": [1, 2, 2] * 4}
    data = read(pd.DataFrame(ids | answers | {"age": [".", *range(30, 41)]}).to_csv(index=False))
    assert data.feature_names == ["Q1", "Q2", "age", "sex=f", "sex=m"]
    assert data.n_nodes == 12 and data.missing.nnz == 3


def test_cytoscape_s_table_of_edges_does_not_pass_for_nodes(read):
    with pytest.raises(mlc.InputError, match="SIF"):
        read("name,shared interaction,SUID\na (pp) b,pp,1\nb (pp) c,pp,2\n")


def test_five_in_a_hundred_cells_missing_cost_little_on_mfeat():
    data = mlc.datasets.load("mfeat")
    data, rng = data.take(np.arange(0, 2000, 4)), np.random.default_rng(0)
    holed = [np.where(rng.random(view.shape) < 0.05, np.nan, view) for view in data.views]
    whole, filled = (
        mlc.scores(data.labels, mlc.cluster(mlc.read(views), 10, "spectral"))["nmi"]
        for views in (data.views, holed)
    )
    assert filled > whole - 0.02 > 0.7


def test_categories_that_are_partly_numbers(read):
    table = pd.DataFrame({"depth": range(12), "layer_name": ["1", "2/3", "5"] * 4}, IDS)
    assert read(table.to_csv()).feature_names[1:] == [f"layer_name={k}" for k in (1, "2/3", 5)]


def test_a_long_table_of_several_views_is_refused_as_such(read):
    with pytest.raises(mlc.InputError, match="long table.*'view'"):
        read("sample,feature,view,value\ns,g,rna,1\ns,p,protein,2\nt,g,rna,3\n")
