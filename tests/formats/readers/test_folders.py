"""Folders and lists of files, Parquet, and the formats that are refused by name."""

import pandas as pd
import pytest

import mlc

PATH = {("x", "a", "b"): 2, ("x", "b", "c"): 1}


def test_files_and_folders_give_one_layer_each(write, edges):
    files = [write("a b\nb c\n", "x/calls.txt"), write("to,from\nc,a\n", "x/mail.csv")]
    write("Anything at all.", "x/README.txt")
    expected = {("calls", "a", "b"): 1, ("calls", "b", "c"): 1, ("mail", "a", "c"): 1}
    assert edges(mlc.read(files)) == edges(mlc.read(files[0].parent)) == expected
    assert mlc.read({"p": files[0], "q": files[1]}).layer_names == ["p", "q"]
    assert mlc.read([files[0], write("a c\nc b\n", "y/calls.txt")]).layer_names == [
        "calls",
        "y/calls",
    ]


def test_parquet(tmp_path, edges):
    table = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "weight": [2, 1]})
    table.to_parquet(tmp_path / "x.parquet")
    pd.DataFrame({"age": [3, 2, 1]}, list("cba")).to_parquet(tmp_path / "f.parquet")
    data = mlc.read(tmp_path / "x.parquet", features=tmp_path / "f.parquet")
    assert edges(data) == PATH and data.features.ravel().tolist() == [1, 2, 3]


def test_text_stored_as_bytes_and_feather_s_first_version(tmp_path, edges):
    table = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "weight": [2, 1]})
    table.assign(to=[b"b", b"c"], shape=b"\xff").to_parquet(tmp_path / "x.parquet")
    table.to_feather(tmp_path / "x.feather", version=1)
    for name in ("x.parquet", "x.feather"):
        assert edges(mlc.read(tmp_path / name)) == PATH


def test_folders(write, edges):
    write("Share alike, and name us.\n", "a/LICENSE_data.txt")
    assert edges(mlc.read(write("a b 2\nb c 1\n", "a/x.txt").parent)) == PATH
    write("1 2 2\n2 3 1\n", "b/road.txt"), write("nodeID nodeLabel\n1 a\n2 b\n3 c\n", "b/towns.txt")
    listing = write("old/road.txt;x;old/towns.txt\n", "b/list.txt")
    assert edges(mlc.read(listing)) == edges(mlc.read(listing.parent)) == PATH
    write("", "c/matrix.mtx.gz")
    with pytest.raises(mlc.InputError, match="10x.*h5ad"):
        mlc.read(write("", "c/barcodes.tsv.gz").parent)


def test_the_parts_of_one_table_are_not_layers(write, edges):
    folder = write("", "x.parquet/_SUCCESS").parent
    for k, row in enumerate([("a", "b", 2), ("b", "c", 1)]):
        pd.DataFrame([row], columns=["from", "to", "w"]).to_parquet(
            folder / f"part-0000{k}.parquet"
        )
        text = write("from,to\na,b\n", f"y/part-0000{k}.csv")
    assert edges(mlc.read(folder)) == PATH
    with pytest.raises(mlc.InputError, match="in parts"):
        mlc.read(text.parent)


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("x.rds", "anything", "R's own format.*CSV"),
        ("x.h5ad.gz", "anything", "packed.*unpack it"),
        ("x.bin", "\0\0\0\0", "not text"),
        ("x.graph", "4 4 0\n2 3\n1 3\n1 2 4\n3\n", "no table.*METIS"),
        ("x.communities", "red: 0,1,2,3\nblue: 4,5,6,7,8,9\n", "no table.*members"),
    ],
)
def test_other_formats_are_refused_without_blaming_a_line(read, name, text, message):
    with pytest.raises(mlc.InputError, match=f"{name} is.*{message}"):
        read(text, name)
