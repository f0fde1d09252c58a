import base64
import html
import inspect
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pandas as pd
import pytest

import mlc
from mlc.cli.report.methods import REFERENCE

NAMES = ["工作 $5", r"$\bad{$", "<img src=x onerror=alert(2)>"]


def write_triangles(count, layers):
    rows = [
        (f"<s>{k}-{i}", f"<s>{k}-{j}", layer)
        for k in range(count)
        for i, j in [(0, 1), (1, 2), (0, 2)]
        for layer in layers
    ]
    pd.DataFrame(rows, columns=["source", "target", "layer"]).to_csv("<t>.csv", index=False)
    Path("triangles.py").write_text(
        "def split(data, n_clusters=None):\n    return [n.split('-')[0] for n in data.nodes]\n"
    )
    return {node for row in rows for node in row[:2]}


def listed(page):
    lists = "".join(re.findall(r'<ul class="members">(.*?)</ul>', page))
    return sorted(map(html.unescape, re.findall(r"<li[^>]*>(.*?)</li>", lists)))


def test_the_page_lists_every_node_keeps_text_as_text_and_loads_nothing(run, monkeypatch):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr("mlc.plot.style.FALLBACK_FONTS", [])  # no font has Chinese
    monkeypatch.setattr("mlc.cli.report.page.MAX_DETAILED_CLUSTERS", 2)
    nodes = write_triangles(14, NAMES)
    assert run("cluster <t>.csv -m triangles:split -o o.csv --report r -q") == (0, "", "")
    assert sorted(os.listdir("r")) == ["report.csv", "report.html", "report.ipynb"]
    page = Path("r/report.html").read_text("utf-8")
    assert "<title>Clusters in &lt;t&gt;.csv</title>" in page and "Stability 1.00" in page
    assert "about equally in all the layers" in page and "14 of 14" in page
    assert listed(page) == sorted(nodes) and "<s>" not in page and "<img src=x" not in page
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(a.startswith(("data:", "#")) or a == "report.csv" for a in addresses)
    drawings = [base64.b64decode(a.partition(",")[2]) for a in addresses if a.startswith("data:")]
    texts = {text for svg in drawings for text in ElementTree.fromstring(svg).itertext()}
    assert set(NAMES) <= set(map(html.unescape, re.findall("<figcaption>(.*?)<", page)))
    assert {*NAMES[:2], "<img src=x o…r=alert(2)>"} <= texts and "share of reruns together" in texts
    table = pd.read_csv("r/report.csv")
    assert table[["node", "cluster"]].equals(pd.read_csv("o.csv")) and "stability" in table


def test_a_large_graphs_page_points_to_the_table(run, monkeypatch):
    monkeypatch.setattr("mlc.cli.report.page.MAX_LISTED_NODES", 5)
    status, _, err = run("cluster e.csv -k 2 -m spectral --report r --reruns 0")
    page = Path("r/report.html").read_text("utf-8")
    assert status == 0 and not listed(page) and 'href="report.csv"' in page
    assert "No reruns" in page and len(pd.read_csv("r/report.csv")) == 6
    assert err.count("like a formula") == 1


def test_reruns_that_cannot_be_made_leave_a_page_that_says_so(run):
    assert run("cluster e.csv -k 6 -m spectral --report r")[0] == 0
    assert "A rerun on 5 of the 6 nodes failed" in Path("r/report.html").read_text("utf-8")


def test_the_notebook_runs_elsewhere_and_gives_the_outputs_that_it_shows(run, monkeypatch):
    assert run("cluster e.csv -k 2 -m spectral --seed 3 --layers <i> --report r")[0] == 0
    monkeypatch.chdir("r")
    notebook, names = nbformat.read("report.ipynb", as_version=4), {}
    nbformat.validate(notebook)
    for cell in notebook.cells[1:-1]:
        exec(cell.source, names)
    shown = [output.data["text/html"] for cell in notebook.cells[1:] for output in cell.outputs]
    again = [names[name] for name in ("data", "result", "description", "stability")]
    assert shown == [value._repr_html_() for value in again]


def test_a_report_that_fails_leaves_nothing(run, monkeypatch):
    def out_of_memory(study):
        raise MemoryError

    monkeypatch.setattr("mlc.cli.report.page.pictures", out_of_memory)
    status, _, err = run("cluster e.csv -k 2 -m spectral -q --exact-ids --report r")
    assert (status, err.count("\n")) == (1, 1) and not Path("r").exists()


def test_the_methods_give_the_settings_of_a_preset_and_the_flags_of_reading(run):
    flags = "-k 2 -m hingmf --option preset=paper --layers <i> --reruns 0 --report r"
    assert run(f"cluster e.csv {flags}")[0] == 0
    page = html.unescape(Path("r/report.html").read_text("utf-8"))
    assert "with --layers '<i>' as 6 nodes" in page and "scaling = literal" in page


@pytest.mark.parametrize("name", mlc.METHODS)
def test_every_method_has_a_reference_to_cite(name):
    assert any(map(REFERENCE.search, inspect.getdoc(mlc.METHODS[name]).split("\n\n")))
