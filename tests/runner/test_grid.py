import json
import shutil

import numpy as np
import pandas as pd
import pytest

import mlc
from mlc.book import Chapter
from mlc.datasets import planted
from mlc.runner import export, grid, keys, run_grid, summarize

SETS = {"hard": planted(120, 3, inside=[0.4, 0.3])}


@pytest.fixture(autouse=True)
def no_shared_cache(monkeypatch):
    monkeypatch.delenv("MLC_CACHE", raising=False)


def test_cores_do_not_change_the_results():
    arguments = SETS, ["spectral"], {"cut": ["ncut", "ratiocut"]}, [0, 1]
    serial, parallel = (run_grid(*arguments, n_jobs=n).drop(columns="seconds") for n in (1, 2))
    pd.testing.assert_frame_equal(serial, parallel)
    assert len(serial) == 4
    assert serial.groupby("cut")["nmi"].mean().nunique() == 2


def test_a_method_sees_shuffled_nodes_and_no_labels():
    seen = []

    def spy(data, n_clusters, *, seed):
        seen.append(data)
        return mlc.Clustering(np.zeros(data.n_nodes, dtype=int))

    run_grid(SETS, {"spy": spy}, seeds=[0], n_jobs=1)
    assert seen[0].labels is None
    assert list(seen[0].nodes) != sorted(seen[0].nodes)
    assert SETS["hard"].labels is not None


def test_a_killed_run_resumes_and_other_data_is_not_served_from_the_cache(tmp_path, monkeypatch):
    calls, run_cell = [], grid.run_cell

    def counted(data, method, options, seed):
        calls.append(seed)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run_cell(data, method, options, seed)

    monkeypatch.setattr(grid, "run_cell", counted)
    with pytest.raises(KeyboardInterrupt):
        run_grid(SETS, ["spectral"], cache=tmp_path, n_jobs=1)
    assert run_grid(SETS, ["spectral"], cache=tmp_path, n_jobs=1)["nmi"].notna().all()
    assert calls == [0, 1, 2, 2]
    run_grid({"hard": planted(120, 3, seed=1)}, ["spectral"], seeds=[0], cache=tmp_path, n_jobs=1)
    assert calls == [0, 1, 2, 2, 0]


@pytest.mark.parametrize(
    "edited, changes",
    [("methods/spectral.py", True), ("maths/eigen.py", True), ("maths/means.py", False)],
)
def test_the_key_follows_the_code_that_a_method_uses(tmp_path, monkeypatch, edited, changes):
    package = shutil.copytree(keys.PACKAGE, tmp_path / "mlc", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(keys, "PACKAGE", package)
    namespace = {}
    exec(compile("def f(): pass", package / "methods/spectral.py", "exec"), namespace)
    before = keys.code_key(namespace["f"])
    (package / edited).write_text((package / edited).read_text("utf-8") + "x = 1\n", "utf-8")
    assert (keys.code_key(namespace["f"]) != before) == changes


def test_a_failed_cell_is_reported_and_fails_the_batch_at_its_end():
    book = Chapter("test")
    runs = book.run(SETS, ["orthonet", "spectral"], seeds=[0], n_jobs=1)
    table = summarize(runs).loc["hard"]
    assert table.loc["orthonet", "nmi"] == "failed"
    assert "features" in table.loc["orthonet", "error"]
    assert float(table.loc["spectral", "nmi"]) > 0
    with pytest.raises(RuntimeError, match="orthonet on hard"):
        book.finish()


def test_exports_keep_text_as_text(tmp_path):
    table = pd.DataFrame({"name": ["a|b", "<i>", "5%_x", "=1+1"], "nmi": [0.5, np.nan, 1 / 3, -1]})
    table.attrs["seeds"] = [0, 1]
    export(table, tmp_path / "t", command="make")
    back = pd.read_csv(tmp_path / "t.csv")
    assert back["name"].tolist() == ["a|b", "<i>", "5%_x", "'=1+1"]
    assert np.allclose(back["nmi"], table["nmi"], equal_nan=True)
    assert r"| a\|b | 0.500 |" in (tmp_path / "t.md").read_text("utf-8")
    assert r"5\%\_x & 0.333" in (tmp_path / "t.tex").read_text("utf-8")
    about = json.loads((tmp_path / "t.json").read_text())
    assert (about["seeds"], about["versions"]["numpy"]) == ([0, 1], np.__version__)
