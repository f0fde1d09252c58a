import errno
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import mlc
from mlc.cli.arguments import MAIN_METHODS
from mlc.contract import method

IDS = ["007", "=1+1", "<b>", "$x$", "NA", "Zoë"]
HALVES = [0, 0, 0, 1, 1, 1]


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"node": str}, keep_default_na=False)


def test_only_the_table_is_on_standard_output(run):
    status, out, err = run("cluster e.csv -k 2 --exact-ids")
    assert status == 0 and out.startswith("node,cluster")
    assert table(out)["node"].tolist() == IDS and table(out)["cluster"].tolist() == HALVES
    assert err.startswith("Read 'e.csv': 6 nodes") and "2 clusters" in err
    assert run("cluster e.csv -k 2 --exact-ids -q -o -")[1:] == (out, "")


def test_a_result_file_holds_no_formula_and_joins_to_the_input(run):
    for name in ("out.csv", "out.tsv", "out.xlsx"):
        assert run(f"cluster e.csv -k 2 -o {name} --save r.mlc")[:2] == (0, "")
        joined = mlc.read("e.csv", labels=name)
        assert joined.nodes.tolist() == IDS and joined.labels.tolist() == HALVES
    assert table(Path("out.csv").read_text("utf-8"))["node"][1] == "'=1+1"
    assert "cluster" in pd.read_csv("out.tsv", sep="\t")
    cells = openpyxl.load_workbook("out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(i, "s") for i in IDS]
    assert mlc.load("r.mlc").nodes.tolist() == IDS


def test_features_labels_pairs_and_options_reach_the_method(run, monkeypatch):
    seen = {}

    def spy(data, n_clusters, *, must_link=None, rate=1, name="", on=False, seed=0):
        seen.update(X=data.features, options=(must_link, rate, name, on, seed))
        return mlc.METHODS["spectral"](data, n_clusters)

    monkeypatch.setitem(mlc.METHODS, "spy", spy)
    Path("f.csv").write_text("node,x\n" + "".join(f"{i},{len(i)}\n" for i in IDS[::-1]), "utf-8")
    Path("l.csv").write_text("node,team\n007,a\nNA,b\n<b>,\n")
    Path("p.csv").write_text("Pairs\none,other\n007,NA\n'=1+1,<b>\n")
    status, _, err = run(
        "cluster e.csv -k 2 -m spy --features f.csv --labels l.csv --must-link p.csv --seed 3 "
        "--option rate=1e-2 --option name=log --option on=true"
    )
    assert status == 0 and "2 labelled nodes of 6" in err
    assert seen["X"][:, 0].tolist() == [len(i) for i in IDS]
    assert seen["options"] == ([("007", "NA"), ("=1+1", "<b>")], 0.01, "log", True, 3)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("cluster nothing.csv", "nothing.csv"),
        ("cluster e.csv -k 7", "-k 7"),
        ("cluster e.csv -k two", "'two'"),
        ("cluster e.csv -m best", "--method best"),
        ("cluster e.csv -m spectral", "pass -k"),
        ("cluster e.csv -k 2 -m spectral --option cut=none", "cut="),
        ("cluster e.csv --option seed=1", "'seed'"),
        ("cluster e.csv --option speed", "NAME=VALUE"),
        ("cluster e.csv -k 2 -m spectral --must-link e.csv", "--method hingmf"),
        ("cluster e.csv -k 2 -m hingmf --must-link e.csv", "3 columns"),
        ("cluster e.csv --source who", "--source who"),
        ("cluster e.csv --labels team", "'team'"),
        ("cluster e.csv -o no/such.csv", "no/such.csv"),
        ("cluster e.csv -o .", "name a plain file"),
        ("cluster e.csv -o a --save a", "two outputs"),
        ("cluster e.csv --report e.csv", "folder"),
        ("cluster e.csv --report e.csv/r", "folder"),
        ("cluster e.csv -o out.json", ".xlsx"),
        ("cluster e.csv -o out.csv.gz", ".xlsx"),
        ("cluster e.csv --reruns 5", "--report"),
        ("cluster e.csv --report r --reruns 1", "from 2"),
        ("cluster e.csv -k 2 -m nowhere:f", "nowhere.py"),
        ("cluster e.csv --preset paper", "no preset"),
        ("compare e.csv -o all.gexf", ".xlsx"),
        ("compare e.csv -k 7", "mlc: -k 7"),
        ("cluster . -o out.csv", "folder of inputs"),
        ("compare e.csv --methods best", "best is not known"),
        ("reproduce 99", "99"),
        ("reproduce --parameters seed", "YAML"),
        ("", "command"),
    ],
)
def test_a_users_error_is_one_line(run, line, cause):
    status, out, err = run(line + " -q" * line.startswith(("cl", "co")))
    assert status in (1, 2) and out == "" and err.count("\n") == 1 and cause in err


def test_no_pair_is_skipped_as_a_second_header(run):
    Path("p.csv").write_text("one,other\nAnn,Bo\n007,NA\n")
    status, _, err = run("cluster e.csv -k 2 -m hingmf --must-link p.csv")
    assert status == 1 and "line 2: 'Ann' is no node" in err


def test_no_output_replaces_an_input(run):
    Path("x_multiplex.edges").write_text("1 1 2 1\n")
    Path("x_nodes.txt").write_text("nodeID\n1\n2\n")
    Path("x_config.txt").write_text("e.csv;;\n")
    Path("link.csv").symlink_to("e.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line in [
        "cluster e.csv -o ./e.csv",
        "cluster e.csv -o link.csv",
        "cluster e.csv --save e.csv",
        "compare e.csv -o e.csv",
        "cluster x_config.txt -o e.csv",
        "cluster x_multiplex.edges -o x_nodes.txt",
        "cluster x_multiplex.edges --labels e.csv -o e.csv",
    ]:
        status, _, err = run(line)
        assert status == 1 and "is an input" in err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("stop, status", [("full", 1), (signal.SIGINT, 130), (signal.SIGTERM, 130)])
def test_a_full_disk_or_an_interruption_leaves_no_partial_output(run, monkeypatch, stop, status):
    def half(self, path, **_):
        path.write_text("node,clu")
        if stop == "full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        signal.raise_signal(stop)

    Path("out.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", half)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    code, _, err = run("cluster e.csv -k 2 -q --exact-ids -o out.csv")
    signal.signal(signal.SIGINT, before)
    assert (code, err.count("\n")) == (status, 1)
    assert sorted(os.listdir()) == ["e.csv", "out.csv"] and Path("out.csv").read_text() == "old"


def test_info(run):
    Path("e.csv").write_text("from,to,type\na,b,\x1b[2Jx\na,a,y\n")
    status, out, _ = run("info e.csv")
    assert status == 0 and "self-loops dropped: 1" in out and r"\x1b[2Jx" in out


def test_compare(run):
    Path("l.csv").write_text("node,team\n007,a\n<b>,a\nNA,b\n")
    status, out, err = run(
        "compare e.csv -k 2 --labels l.csv --methods spectral,auto,kmeans -o c.csv"
    )
    assert status == 0 and "kmeans: not run" in err and "3 labelled nodes of 6" in out
    assert out.splitlines()[1].split()[3:] == ["1.000"] * 6
    assert pd.read_csv("c.csv")["auto"].tolist() == HALVES


def test_reproduce_passes_its_arguments_on(run, monkeypatch):
    calls = []
    monkeypatch.setattr("mlc.book.reproduce.reproduce", lambda *args: calls.append(args) or 2)
    assert run('reproduce 01 14 --profile full --out o --parameters {"seed":3,"lam":1e-4}')[0] == 1
    assert calls == [(Path("o"), "full", ["01", "14"], {"seed": 3, "lam": 0.0001})]


def test_python_m_mlc_under_an_ascii_locale_loads_no_heavy_library(run):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mlc", "cluster", "e.csv", "-k", "2"],
        capture_output=True,
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    assert done.returncode == 0 and "Zoë,1" in done.stdout.decode()
    assert b" torch\n" not in done.stderr and b" matplotlib\n" not in done.stderr


def test_a_workbook_that_outgrows_the_disk_is_one_line(run):
    resource = pytest.importorskip("resource")
    Path("e.csv").write_text("from,to\n" + "".join(f"{i},{i // 2}\n" for i in range(1, 500)))
    line = "-B -m mlc cluster e.csv -k 2 -m spectral -q -o o.xlsx"
    done = subprocess.run(
        [sys.executable, *line.split()],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert (done.returncode, done.stderr.count(b"\n"), os.listdir()) == (1, 1, ["e.csv"])


@pytest.mark.parametrize("line, status", [("--help", 0), ("cluster -h", 0), ("cluster -o x.y", 2)])
def test_help_and_usage_errors_load_no_numerical_library(line, status):
    command = [sys.executable, "-X", "importtime", "-m", "mlc", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status and " argparse\n" in done.stderr
    assert not [name for name in ("numpy", "pandas", "pyarrow") if f" {name}\n" in done.stderr]


def test_the_methods_that_help_names_exist():
    assert {*MAIN_METHODS, "scml"} <= set(mlc.METHODS)


def test_ctrl_c_while_the_libraries_load_is_one_line(run):
    Path("pandas.py").write_text(  # `python -m` finds this before the real one
        "import signal\ntry:\n    signal.raise_signal(signal.SIGINT)\n"
        "except KeyboardInterrupt:\n    raise ImportError('initialization failed')\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mlc", "info", "e.csv"],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert (done.returncode, done.stderr) == (130, b"mlc: interrupted.\n")


def test_a_function_of_ones_own_is_a_method(run, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("by_length.py").write_text(
        "def cut(data, n_clusters, *, seed, most=2):\n"
        "    return [len(node) > most for node in data.nodes]\n"
    )
    status, out, _ = run("cluster e.csv -k 2 -m by_length:cut --option most=3")
    assert status == 0 and table(out)["cluster"].tolist() == [0, 1, 0, 0, 0, 0]
    assert run("compare e.csv -k 2 -m spectral,by_length:cut -o c.csv")[0] == 0
    assert pd.read_csv("c.csv")["by_length:cut"].tolist() == [0, 0, 0, 0, 1, 0]


def test_the_preset_reaches_the_method_and_an_option_overrides_it(run, monkeypatch):
    seen = []

    @method(paper={"a": 1, "b": 1})
    def printed(data, n_clusters, *, a=0, b=0, seed=0):
        seen.append((a, b))
        return mlc.Clustering(np.array(HALVES))

    monkeypatch.setitem(mlc.METHODS, "printed", printed)
    assert run("cluster e.csv -k 2 -m printed --preset paper --option b=2")[0] == 0
    assert seen == [(1, 2)]


@pytest.mark.parametrize("name", ["out.graphml", "out.GEXF"])
def test_a_graph_file_has_the_clusters_under_the_ids_as_typed(run, name):
    assert run(f"cluster e.csv -k 2 -m spectral -q -o {name}") == (0, "", "")
    graph = (networkx.read_graphml if name.endswith("ml") else networkx.read_gexf)(name)
    assert dict(graph.nodes(data="cluster")) == dict(zip(IDS, HALVES, strict=True))
