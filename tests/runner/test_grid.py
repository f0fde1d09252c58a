import copy
import os
import time
import warnings
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from threadpoolctl import threadpool_info

import mlc
from mlc.base.sharing import shared
from mlc.book import Chapter
from mlc.datasets import planted
from mlc.runner import load_sets, markdown, run_grid, summarize

SETS = {"hard": planted(120, 3, inside=[0.4, 0.3])}


def thirds(data, n_clusters, *, seed):
    return np.arange(data.n_nodes) % n_clusters


def lump(data, n_clusters, *, seed):
    return np.minimum(np.arange(data.n_nodes), n_clusters - 1)


def restless(data, n_clusters, *, seed):
    if seed == 1:
        warnings.warn("still moving", mlc.ConvergenceWarning, stacklevel=1)
    return thirds(data, n_clusters, seed=seed)


def broken(data, n_clusters, *, seed):
    return 1 / 0


def test_cores_do_not_change_the_results():
    arguments = SETS, ["spectral"], {"cut": ["ncut", "ratiocut"]}, [0, 1]
    serial, parallel = (run_grid(*arguments, n_jobs=n).drop(columns="seconds") for n in (1, 2))
    pd.testing.assert_frame_equal(serial, parallel)
    assert len(serial) == 4
    assert serial.groupby("cut")["nmi"].mean().nunique() == 2


def test_a_worker_that_dies_fails_its_run_only():
    def fatal(data, n_clusters, *, seed):
        return os._exit(1) if seed == 1 else np.arange(data.n_nodes) % n_clusters

    runs = run_grid(SETS, [fatal], seeds=4, n_jobs=2)
    assert runs["status"].tolist() == ["ok", "failed", "ok", "ok"]
    assert "terminated" in runs["error"][1]


def test_a_worker_that_holds_much_memory_is_kept():
    def hoarding(data, n_clusters, *, seed):
        time.hoard = np.ones(50_000_000 if seed == 1 else 1)  # a module outlives the run
        time.sleep(1.1)  # loky looks at a worker's memory once a second
        return np.arange(data.n_nodes) % n_clusters

    def process(data, result):
        return {"process": os.getpid()}

    assert (
        run_grid(SETS, [hoarding], measure=process, share=True, n_jobs=2)["process"].nunique() == 1
    )


def test_a_shared_step_runs_once_and_each_run_counts_its_time_and_warnings(monkeypatch):
    calls = []
    monkeypatch.setattr(time, "process_time", lambda: 10.0 * len(calls))

    @shared
    def degrees(layers, power):
        calls.append(power)
        warnings.warn("still moving", mlc.ConvergenceWarning, stacklevel=1)
        return layers[0].sum(axis=1) ** power

    def by_degree(data, n_clusters, *, power=1):
        found = degrees(data.layers, power)
        found -= found.mean()  # which must not reach the next run
        return (found > 0).astype(int)

    rows = {"a": by_degree, "b": by_degree, "squared": (by_degree, {"power": 2})}
    runs = run_grid(SETS, rows, share=True, n_jobs=1)
    assert calls == [1, 2]
    assert set(runs["seconds"]) == {10} and set(runs["status"]) == {"unconverged"}
    alone = run_grid(SETS, rows, n_jobs=1)
    assert len(calls) == 2 + 9
    assert np.allclose(runs["nmi"], alone["nmi"])


def test_a_run_has_its_options_and_further_measures():
    def sizes(data, result):
        return {"largest": np.bincount(result.labels).max(), "classes": np.unique(data.labels)}

    runs = run_grid(SETS, [thirds, ("scml", {"preset": "paper"})], seeds=1, measure=sizes, n_jobs=1)
    assert runs["options"].tolist() == ["defaults", "preset=paper"]
    assert (runs["largest"][0], runs["classes"][0]) == (40, [0, 1, 2])


@pytest.mark.parametrize("k", [6, None])
def test_ids_that_are_sorted_by_class_do_not_undo_the_shuffle(k):
    data = mlc.datasets.planted(300, 6, inside=[0.25] * 3)
    renamed = copy.copy(data)
    renamed.nodes = pd.Index(np.argsort(np.argsort(data.labels, kind="stable")))

    def measure(shuffled, result):
        ids = [result.nodes] if k else [result.nodes, result.details["levels"].index]
        return {"labels": result.labels, "same ids": all(map(shuffled.nodes.equals, ids))}

    methods = {"auto": ("auto", {"n_clusters": k})}
    runs = run_grid({"a": data, "b": renamed}, methods, seeds=[0], measure=measure, n_jobs=1)
    assert runs["labels"][0] == runs["labels"][1]
    assert runs["same ids"].all()


@pytest.mark.parametrize("method", ["auto", "hingmf", "nmf_lse"])
def test_a_star_with_named_nodes_runs_and_options_may_name_them(method):
    y = np.arange(60) % 3
    words = np.random.default_rng(0).poisson(0.1 + 2 * np.kron(np.eye(3), np.ones(8))[y])
    star = mlc.Star({"words": words}, nodes=[f"paper {i}" for i in range(60)], labels=y)
    options = {} if method == "auto" else {"must_link": [("paper 0", "paper 3")]}
    runs = run_grid({"star": star}, {method: (method, options)}, seeds=[0], n_jobs=1)
    assert runs["ari"][0] == 1


def test_a_method_sees_shuffled_nodes_and_no_labels():
    seen = []

    def spy(data, n_clusters, *, seed):
        seen.append(data)
        return mlc.Clustering(np.zeros(data.n_nodes, dtype=int))

    run_grid(SETS, {"spy": spy}, seeds=[0], n_jobs=1)
    assert seen[0].labels is None
    assert list(seen[0].nodes) != sorted(seen[0].nodes)
    assert SETS["hard"].labels is not None


def test_a_cell_has_one_thread_and_gives_the_others_back(request):
    def counting(data, n_clusters):
        assert {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())} == {
            1
        }
        return thirds(data, n_clusters, seed=0)

    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    assert run_grid(SETS, [counting], seeds=1, n_jobs=1)["error"].item() == ""
    assert torch.get_num_threads() == 2


def test_each_kind_of_trouble_has_its_status_and_shows_in_the_table():
    runs = run_grid(SETS, [thirds, lump, restless, "orthonet", broken], seeds=2, n_jobs=1)
    assert runs.groupby("method")["status"].agg(list).to_dict() == {
        "thirds": ["ok"] * 2,
        "lump": ["collapsed"] * 2,
        "restless": ["ok", "unconverged"],
        "orthonet": ["refused"] * 2,
        "broken": ["failed"] * 2,
    }
    table = summarize(runs)
    last_words = [cell.split()[-1] for cell in table["nmi"]]
    assert last_words[1:] == ["(collapsed)", "(unconverged)", "refused", "failed"]
    assert float(last_words[0]) >= 0
    for shown in (table, table["nmi"].unstack()):  # with the column of reasons, and without
        assert markdown(shown).count("needs node features") == 1
        assert markdown(shown).count("ZeroDivisionError") == 1


@pytest.mark.parametrize("custom", [False, True])
def test_a_crash_fails_a_chapter_at_its_end_and_a_refusal_only_the_books_own_run(custom):
    chapter = Chapter("test", seeds=1 if custom else None)
    chapter.run(SETS, ["orthonet", broken], seeds=[0], n_jobs=1)
    with pytest.raises(RuntimeError, match="broken on hard") as caught:
        chapter.finish()
    assert ("orthonet on hard" in str(caught.value)) != custom


def test_a_set_without_classes_gets_autos_k_and_modularity():
    layers = planted(120, 3, inside=[0.9, 0.8]).layers
    sets = {"bare": mlc.Multilayer(layers), **SETS}
    runs = run_grid(sets, ["spectral"], seeds=1, n_jobs=1)
    labels = mlc.cluster(sets["bare"], 3, "spectral").labels
    groups = [np.flatnonzero(labels == k) for k in range(3)]
    expected = np.mean([nx.community.modularity(nx.Graph(W), groups) for W in layers])
    assert runs["modularity"][0] == pytest.approx(expected)
    table = summarize(runs)
    assert table.loc[("bare", "spectral"), ["nmi", "clusters"]].tolist() == ["no classes", "3"]
    assert "labels: classes.csv" in markdown(table)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((["mfeat"], ["spectral"]), "load_sets"),
        ((SETS, ["spectrall"]), "spectrall"),
        ((SETS, [lambda data, k: 0, lambda data, k: 1]), "Two methods"),
        ((SETS, {"a": ["spectral", "ncut"]}), "its options"),
        ((SETS, ["spectral"], {"cut": "ncut"}), "list of values"),
        ((SETS, ["spectral"], {"seed": [1]}), "seeds="),
        ((SETS, ["spectral"], None, 0), "seeds=0"),
    ],
)
def test_a_bad_grid_is_refused_before_it_runs(arguments, cause):
    with pytest.raises(mlc.InputError, match=cause):
        run_grid(*arguments)


def test_sets_from_names_files_and_arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    (tmp_path / "classes.csv").write_text("id,class\nd,y\nc,y\nb,x\na,x\n")
    labelled = {"source": "edges.csv", "labels": "classes.csv", "name": "labelled"}
    sets = load_sets(["edges.csv", labelled, {"short": "edges.csv"}])
    assert list(sets) == ["edges.csv", "labelled", "short"]
    assert sets["edges.csv"].labels is None
    assert mlc.scores(sets["labelled"].labels, sets["labelled"].nodes > "b")["nmi"] == 1
    for entries, cause in [(["mfaet"], "nor one of mfeat"), (["edges.csv"] * 2, "Two data sets")]:
        with pytest.raises(mlc.InputError, match=cause):
            load_sets(entries)


def test_a_grid_without_sets_gives_an_empty_table():
    assert markdown(summarize(run_grid({}, ["spectral"], {"cut": ["ncut"]}))).count("\n") == 2
