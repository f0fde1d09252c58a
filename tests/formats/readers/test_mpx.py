"""multinet's files."""

import pytest

import mlc

MPX = """-- an office
#TYPE
multiplex
#LAYERS
work, UNDIRECTED
idle,DIRECTED,LOOPS
#ACTOR ATTRIBUTES
group,STRING
#EDGE ATTRIBUTES
weight,numeric
work,since,NUMERIC
#ACTORS
a,G1
b, G2/G3
c,NA
g,G1
#VERTICES
g,idle
#EDGES
a,b,work,1999,2.5
b,a,work,1999,2.5
b, c, lunch, 3
"""


def test_mpx(read, edges):
    data = read(MPX, "x.mpx", labels="group")
    assert edges(data) == {("work", "a", "b"): 2.5, ("lunch", "b", "c"): 3}
    assert data.nodes.tolist() == list("abcg") and data.labels.tolist() == [0, 1, -1, 0]
    assert data.summary().loc["idle", ["nodes", "edges"]].tolist() == [1, 0]
    assert edges(read(MPX, "x.mpx", weight="since"))["work", "a", "b"] == 1999


@pytest.mark.parametrize(
    "text",
    [
        "a,b,L\n",
        "#EDGES\na b L\n",
        "#TYPE multiplex\n#NODES\na,L\n#edges\na,b,L\n",
        "#VERSION\n3.0\n#TYPE\nmultilayer\n#LAYERS\nL,L,UNDIRECTED\n#EDGES\na,L,b,L\n",
    ],
)
def test_mpx_forms(read, edges, text):
    assert edges(read(text, "x.mpx")) == {("L", "a", "b"): 1}


@pytest.mark.parametrize(
    "text, message",
    [
        ("#TYPE multilayer\na,L,b,L\na,L,b,M\n", "line 3.*inter-layer"),
        ("a,L,b,L\n", "line 1.*declares 0"),
        ("a,b,L\na,b\n", "line 2.*empty"),
        ("#EDGS\na,b,L\n", "line 1.*no section"),
        ("#LAYERS\nL,UNDIRECTED\na,b,L\n#EDGES\nb,c,L\n", "line 3.*#LAYERS"),
        (MPX.replace("c,NA", "a,NA"), "line 15.*more than one row"),
    ],
)
def test_bad_mpx(read, text, message):
    with pytest.raises(mlc.InputError, match=message):
        read(text, "x.mpx")


def test_semicolons_and_an_actor_called_as_a_section_is(read, edges):
    text = "#EDGE ATTRIBUTES\nweight;double\n#ACTORS\n#c\n#EDGES\n#c;b;x;2\n"
    assert edges(read(text, "x.mpx")) == {("x", "#c", "b"): 2}


def test_bars_in_an_attribute_separate_nothing(read):
    text = "#ACTOR ATTRIBUTES\ntags,STRING\n#ACTORS\na,p|q|r|s|t|u\n#EDGES\na,b,L\n"
    assert read(text, "x.mpx").attributes["tags"]["a"] == "p|q|r|s|t|u"
