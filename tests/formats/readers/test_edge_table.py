"""Edge tables as people save and type them."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

import mlc

CLEAN = "source,target,layer,weight\nAnn,Bo,work,1.5\nBo,Cy,work,1200\nAnn,Cy,lunch,2\n"
EXPECTED = {("work", "Ann", "Bo"): 1.5, ("work", "Bo", "Cy"): 1200, ("lunch", "Ann", "Cy"): 2}
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
SAME = {
    "semicolons": SEMICOLONS,
    "decimal comma": SEMICOLONS.replace("1.5", "1,5"),
    "thousands point": SEMICOLONS.replace("1.5", "1,5").replace("1200", "1.200"),
    "thousands space": SEMICOLONS.replace("1.5", "1,5").replace("1200", "1\u202f200,0"),
    "thousands comma": CLEAN.replace("1200", '"1,200.0"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "blanks": CLEAN.replace(",", " \t "),
    "blanks and decimal comma": CLEAN.replace(",", " ").replace("1.5", "1,5"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Our office, 2024\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "comments": '# made "by hand\n' + CLEAN.replace("\nBo", "\n#more\nBo"),
    "comment header": "# layer weight from to\nwork 1.5 Ann Bo\nwork 1200 Bo Cy\nlunch 2 Ann Cy",
    "repeated header": CLEAN.replace("\nBo", f"\n{HEADER}\nBo"),
    "repeated header in capitals": CLEAN.replace("\nBo", f"\n{HEADER.upper()}\nBo"),
    "no header": BODY,
    "pandas' column numbers": "0,1,2,3\n" + BODY,
    "upper case": HEADER.upper() + "\n" + BODY,
    "other names": "From Node,To Node,Type,Count\n" + BODY,
    "numbered names": "Person 1,Person 2,Relation,Value\n" + BODY,
    "reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.split()),
    "quotes": "\n".join(" , ".join(f'"{c}"' for c in line.split(",")) for line in CLEAN.split()),
    "padding": CLEAN.replace(",", " ,\xa0"),
    "last column empty": CLEAN.replace("\n", ",\n"),
    "row numbers": "\n".join(f"{i or ''},{line}" for i, line in enumerate(CLEAN.split())),
    "R's row names": '"source" "target" "layer" "weight"\n"1" "Ann" "Bo" "work" 1.5\n'
    '"2" "Bo" "Cy" "work" 1200\n"3" "Ann" "Cy" "lunch" 2\n',
    "note of two lines": CLEAN.replace("\n", ',"a\n# b"\n'),
    "layer spellings": CLEAN.replace("Cy,work", "Cy,Work."),
    "Gephi's type": CLEAN.replace("\n", ",Directed\n").replace("Directed", "Type", 1),
    "networkx's dicts": "Ann Bo {'layer': 'work', 'weight': 1.5}\n# remark\n"
    "Bo Cy {'weight': 1200, 'layer': 'work'}\nAnn Cy {'layer': 'lunch', 'weight': 2}\n",
    "end layers": "source,source_layer,target,target_layer,weight\nAnn,work,Bo,work,1.5\n"
    "Bo,work,Cy,work,1200\nAnn,lunch,Cy,lunch,2\nAnn,work,Ann,lunch,1\n",
}  # fmt: skip
REFUSED = {
    "short row": (CLEAN + "Bo,Di\n", "line 5.*2 cells, and the table 4"),
    "long row": (CLEAN.replace("1.5", "1,5"), "line 2.*5 cells"),
    "line after blanks": ("\n# c\n" + CLEAN + "\n\nBo,Di,work,x\n", "line 9.*'x'.*not a number"),
    "total": (CLEAN + "Total,,,1203.5\n", "line 5.*'target' is empty"),
    "no layer": (CLEAN.replace("lunch", ""), "line 4.*'layer' is empty"),
    "negative": (CLEAN.replace("1.5", "-1"), "line 2.*work.*negative"),
    "NaN": (CLEAN.replace("1.5", "NaN"), "line 2.*NaN"),
    "infinite": (CLEAN.replace("1.5", "inf"), "line 2.*infinite"),
    "no weight": (CLEAN.replace("1.5", ""), "line 2.*missing"),
    "1,200": (SEMICOLONS.replace("1.5", "1").replace("1200", "1,200"), "line 3.*decimal="),
    "1.200": (SEMICOLONS.replace("1.5", "1").replace("1200", "1.200"), "line 3.*decimal="),
    "both marks": (SEMICOLONS.replace("1200", "2,5"), "line 3.*decimal mark"),
    "open quote": ('from,to,note\na,b,"oops\nb,c,x\nc,d,y\n', "line 2.*quote"),
    "R's quote": ('"from","to"\n"Al \\"Big\\" Lee","b"\n', "line 2.*quote"),
    "unknown header": ("person,friend\nAnn,Bo\nBo,Cy\n", "source='person', target='friend'"),
    "header over numbers": ("paper,author\n1,2\n2,3\n", "star=True"),
    "ids or a feature": ("user_id,friend_id\n1,2\n2,3\n3,1\n", "source='user_id'"),
    "measurements": ("0.1,0.2,0.3\n0.4,0.5,0.6\n", "id_column=False"),
    "measurements under a header": ("f1,f2,f3\n1,2,3\n4,5,6\n", "id_column="),
    "code in a dict": ("a b {}\nb c {'weight': exit()}\n", "line 2"),
    "four numbers": ("1,1,2,1\n1,2,3,1\n", "roles"),
    "layer first": ("work,a,b\nwork,b,c\nwork,a,c\n", "roles"),
    "layer in the middle": ("a,likes,x\nb,likes,y\nc,owns,z\n", "roles"),
    "a node table below": ("from,to\na,b\nb,c\n\nname,age\na,31\n", "line 5.*second table"),
    "other edges below": ("from,to\na,b\n\nsender,receiver\nc,d\n", "line 4.*second table"),
    "header in another order": ("from,to\na,b\nto,from\nc,d\n", "line 3.*another order"),
    "pandas' row and column numbers": (",0,1\n0,7,8\n1,8,9\n2,7,9\n", "for edges.*for features"),
    "two weights": ("from,to,count,score\na,b,1,2\n", "'count', 'score'.*weight="),
    "edges above the header": ("Ann,Bo\nsource,target\nAnn,Cy\nBo,Cy\n", "line 1.*above"),
    "inter-layer": ("from,to,layer1,layer2\na,b,L1,L1\na,b,L1,L2\n", "line 3.*inter-layer"),
    "header only": (HEADER, "no rows"),
    "empty": ("", "empty"),
    "not UTF-8": (CLEAN.replace("Cy", "Zoë").encode("cp1252"), "line 3.*encoding="),
    "too many layers": ("from,to,layer\n" + "".join(f"a,b,{s}\n" for s in range(1001)), "layer="),
}


@pytest.mark.parametrize("case", SAME)
def test_same_as_the_clean_file(read, edges, case):
    assert edges(read(SAME[case])) == EXPECTED


@pytest.mark.parametrize("case", REFUSED)
def test_refused_by_file_and_cause(read, case):
    content, message = REFUSED[case]
    with pytest.raises(mlc.InputError, match=f"edges.csv.*{message}"):
        read(content)


def test_a_broken_row_far_down_is_named_by_line(read):
    with pytest.raises(mlc.InputError, match="line 1003"):
        read("from,to\n\n" + "a,b\n" * 1000 + "a,\n" + "b,c\n" * 10)


def test_options_settle_what_is_unclear(read, edges):
    assert edges(read("x,y,z,t\n" + BODY, source="X", target=2, layer="z", weight="t")) == EXPECTED
    assert edges(read("a,b\nc,d\n", header=False)) == {
        ("edges", "a", "b"): 1,
        ("edges", "c", "d"): 1,
    }
    assert set(edges(read(CLEAN, layer=False, weight=False)).values()) == {1}
    assert read("from;to;w\na;b;1,200", decimal=",").layers[0].max() == 1.2
    assert read("from;to;w\na;b;1,200", decimal=".").layers[0].max() == 1200
    assert edges(read(CLEAN.encode("utf-16"), encoding="utf-16")) == EXPECTED
    for options in [{"source": "nobody"}, {"weight": "source"}, {"sep": "x"}, {"delimiter": ","}]:
        with pytest.raises(mlc.InputError):
            read(CLEAN, **options)


def test_numbers_that_pandas_gave_the_columns(read, edges):
    found = read(",0,1\n0,7,8\n1,8,9\n", source=0, target=1, header=True)
    assert edges(found) == {("edges", "7", "8"): 1, ("edges", "8", "9"): 1}
    assert edges(read("0,1\n1,2\n")) == {("edges", "0", "1"): 1, ("edges", "1", "2"): 1}


def test_what_was_left_out_is_said(read):
    notes = " ".join(read("Title\n# remark\nfrom,to,year\na,b,2020\n").notes)
    assert "repeat it: 1" in notes and "skipped: 1" in notes and "not used: 'year'" in notes


def test_ids_stay_as_typed(read):
    ids = ["007", "7", "NA", "1e5", "Zoë", "#tag", "null", "a,b", 'say "hi"', "=1+1", "True"]
    table = pd.DataFrame({"source": ids[:-1], "target": ids[1:]})
    assert read(table.to_csv(index=False)).nodes.tolist() == ids


def test_a_node_may_be_called_as_a_column_is(read):
    assert read("the cell\ncell wall\nthe wall\n").nodes.tolist() == ["the", "cell", "wall"]


def test_a_huge_id_is_just_a_name(read):
    assert read("1 5\n5 1000000000000\n1 1000000000000", "e.txt").layers[0].shape == (3, 3)


def test_accents_match_however_they_are_stored(read):
    assert read("from,to\nZoe\u0308,a\nZoë,b\n").nodes.tolist() == ["Zoe\u0308", "a", "b"]


@pytest.mark.parametrize("pair", [("Ann", "ann"), ("7", "7.0"), ("1.2E+11", "x"), ("#REF!", "x")])
def test_ids_that_may_be_slips_are_kept_with_a_warning(read, pair):
    with pytest.warns(mlc.DataWarning, match="kept"):
        assert read("from,to\n{},b\n{},b\n".format(*pair)).n_nodes == 3


def test_ignore_case(read):
    assert read("from,to\nAnn,b\nann,c\n", ignore_case=True).nodes.tolist() == ["Ann", "b", "c"]


def test_compressed(read, edges, tmp_path):
    for suffix, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        assert edges(read(module.compress(CLEAN.encode()), f"e.CSV.{suffix}")) == EXPECTED
    with zipfile.ZipFile(tmp_path / "e.csv.zip", "w") as archive:
        archive.writestr("e.csv", CLEAN)
    assert edges(mlc.read(tmp_path / "e.csv.zip")) == EXPECTED


@pytest.mark.parametrize("source", ["nothing.csv", [], 7, np.zeros(3)])
def test_nothing_to_read(source):
    with pytest.raises(mlc.InputError):
        mlc.read(source)


@pytest.mark.parametrize(
    "name, text",
    [
        ("out.x", "% sym positive\n% 2 3 3\na b\t2\t1200000000\nb c\t1\t1200000009\n"),
        ("x.links2", "a b 2\nb c 1\n"),
        ("x.txt", "protein1 protein2 fusion combined_score\na b 0 2\nb c 7 1\n"),
        ("x.txt", '"from" "to" "weight"\n"7" "a" "b" 2\n"1" "b" "c" 1\n'),
    ],
)
def test_as_konect_string_and_r_write_them(read, edges, name, text):
    assert edges(read(text, name)) == {("x", "a", "b"): 2, ("x", "b", "c"): 1}


def test_r_s_row_names_beside_ids_that_are_numbers(read, edges):
    text = '"from" "to" "weight"\n"2" 2 3 1\n"1" 1 2 3\n'
    assert edges(read(text, "x.txt")) == {("x", "2", "3"): 1, ("x", "1", "2"): 3}
