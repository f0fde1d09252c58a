import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlc
from mlc.datasets import planted
from mlc.findings.resampling import BATCH, _may_change, _verdicts, adjusted_jaccard


@pytest.mark.parametrize("method", ["spectral", "auto"])
def test_planted_clusters_are_stable_and_forced_ones_are_not(method):
    def score(inside):
        data = planted(200, 3, inside=[inside] * 2)
        return mlc.stability(data, mlc.cluster(data, 3, method))

    clear, forced = score(0.7), score(0.0)
    assert len(clear.runs) == 20 and set(clear.clusters["set apart"]) == {"yes"}
    assert clear.score > 0.9 and set(clear.clusters["verdict"]) == {"stable"}
    assert forced.score < 0.6 and set(forced.clusters["verdict"]) == {"unstable"}


def test_clusters_forced_on_random_features_are_unstable():
    data = mlc.Multilayer.from_views([np.random.default_rng(0).normal(size=(200, 20))])
    assert mlc.stability(data, mlc.cluster(data, 4, "kmeans"), n_runs=4).score < 0.6


def test_a_cluster_of_nearly_everything_is_not_stable_for_that():
    def odd_ones_out(data, n_clusters, *, seed):
        return (np.arange(data.n_nodes) < 3).astype(int)

    data = planted(200, 2)
    assert mlc.stability(data, odd_ones_out(data, 2, seed=0), method=odd_ones_out).score < 0.2


def whole_or_part(means, n_runs, part=0.5):
    """Reruns that bring each cluster back whole, or else a part of it, with these known means."""
    whole = np.random.default_rng(0).random((n_runs, len(means))) < (means - part) / (1 - part)
    return pd.DataFrame(np.where(whole, 1, part))


@pytest.mark.parametrize(
    "mean, part, right",
    [
        (0.4, 0.2, "unstable"),
        (0.72, 0.5, "doubtful"),
        (0.85, 0.5, "not settled"),
        (0.95, 0.5, "stable"),
    ],
)
def test_a_verdict_is_settled_only_clear_of_the_limits(mean, part, right):
    matches = whole_or_part(np.full(500, mean), 200, part)
    found = _verdicts(matches)
    assert ((found["low"] <= mean) & (mean <= found["high"])).mean() > 0.97
    assert found["verdict"].isin([right, "not settled"]).all()
    assert (found["verdict"] == right).mean() > 0.9
    interval = stats.ttest_1samp(matches[0], 0).confidence_interval(0.99)
    assert found.loc[0, ["low", "high"]].tolist() == pytest.approx(interval)


@pytest.mark.parametrize("most, allowed", [(100, 0.6), (200, 0.45), (1000, 0.25)])
def test_ten_seeds_hardly_ever_give_two_verdicts_to_a_cluster_of_any_stability(most, allowed):
    """With `pytest -s` it prints the figures of docs/findings.md."""
    means = np.repeat(np.linspace(0.5, 1, 500), 10)
    matches, verdict = whole_or_part(means, most), pd.Series("", range(len(means)))
    for done in range(BATCH, most + 1, BATCH):
        found = _verdicts(matches.iloc[:done])
        verdict[matches.columns] = found["verdict"]
        matches = matches.loc[:, _may_change(found)]
    differ = (verdict.groupby(means).nunique() > 1).mean()
    contradict = (verdict.mask(verdict == "not settled").groupby(means).nunique() > 1).mean()
    print(f"Up to {most} reruns: ten seeds differ {differ:.0%}, in two verdicts {contradict:.1%}")
    assert differ < allowed and contradict < 0.01


@pytest.mark.parametrize("budget, verdict", [(30 * 60, "not settled"), (50_000, "doubtful")])
def test_reruns_go_on_until_a_verdict_is_clear_or_the_work_is_spent(monkeypatch, budget, verdict):
    monkeypatch.setattr("mlc.findings.resampling.BUDGET", budget)
    truth, turns = np.repeat([0, 1, 2], 20), itertools.count()

    def merges_at_times(data, n_clusters):
        return np.minimum(truth[data.nodes], 1 if next(turns) % 5 < 2 else 2)

    found = mlc.stability(planted(60, 3), truth, method=merges_at_times)
    assert found.clusters["verdict"].tolist() == ["stable", verdict, verdict]
    assert len(found.runs) == 30 if verdict == "not settled" else 200 < len(found.runs) < 833


def test_one_cluster_and_a_cut_through_a_strip_are_stable_but_not_set_apart():
    points = np.random.default_rng(0).uniform(size=(400, 2)) * [6, 1]
    strip = mlc.Multilayer.from_views([points], 20, scale=False)
    for k in (1, 2):
        found = mlc.stability(strip, mlc.cluster(strip, k, "kmeans", scale=False), n_runs=3)
        assert found.score > 0.9 and set(found.clusters["set apart"]) == {"no"}
        assert f"0 of {k} set apart" in repr(found) and "set apart" in found.notes[1]


def test_the_index_is_jaccards_between_chance_and_one():
    chance = 12 / (40 + 30 - 12)
    assert adjusted_jaccard(30, 40, 30, 100) == pytest.approx((30 / 40 - chance) / (1 - chance))
    assert adjusted_jaccard(np.array([0, 3]), 3, 3, 12).tolist() == [0, 1]
    assert adjusted_jaccard(7, 7, 7, 7) == 1


def test_clusters_that_reruns_merge_name_each_other():
    data = planted(60, 3)
    found = mlc.stability(data, np.repeat([4, 5, 6], 20), method=lambda d, k: d.nodes < 20)
    assert found.clusters["mixes with"].fillna(-1).tolist() == [-1, 6, 5]


def test_a_wavering_node_and_a_split_cluster_are_singled_out():
    truth = np.repeat([0, 1, 2], 20)

    def fickle(data, n_clusters, *, seed):
        ids = data.nodes.to_numpy()
        assert len(ids) == 48 and data.labels is None
        return np.where(ids == 0, seed % 2, np.where(ids >= 50, 3, truth[ids]))

    found = mlc.stability(mlc.Multilayer([np.ones((60, 60))], labels=truth), truth, method=fickle)
    assert found.clusters["verdict"].tolist() == ["stable", "stable", "unstable"]
    assert found.nodes["stability"][0] < 0.8 < found.nodes["stability"][1:40].min()
    together = found.consensus()
    assert together.loc[1, [2, 20]].tolist() == [1, 0] and together.loc[40, 50] == 0
    assert 0 < together.loc[0, 1] < 1 and found.notes[0] == "Every rerun has 4 clusters."


def test_reruns_repeat_the_call_that_made_the_result(monkeypatch):
    calls, data = [], planted(60, 2, inside=[0.9])
    results = [mlc.cluster(data, 2, "spectral", cut="ratiocut"), mlc.cluster(data)]

    def spy(part, *, seed, **call):
        calls.append(call)
        return mlc.Clustering(part.labels)

    monkeypatch.setattr("mlc.findings.resampling.cluster", spy)
    for result in results:
        mlc.stability(data, result, n_runs=2)
    mlc.stability(data, results[0], n_runs=2, method="geometric")
    assert calls[::2] == [
        {"method": "spectral", "n_clusters": 2, "cut": "ratiocut"},
        {"method": "auto", "n_clusters": None},
        {"method": "geometric", "n_clusters": 2},
    ]


def test_pairs_that_must_link_may_name_nodes_that_are_left_out():
    data = planted(40, 2, inside=[0.95])
    pairs = [pair for k in (0, 1) for pair in np.flatnonzero(data.labels == k).reshape(-1, 2)]
    result = mlc.cluster(data, 2, "hingmf", must_link=pairs)
    assert mlc.stability(data, result, n_runs=2, must_link=pairs).score > 0.9


def test_every_node_is_left_out_equally_often():
    data = planted(61, 2)
    found = mlc.stability(data, data.labels, method=lambda d, k: d.nodes % 2, n_runs=23)
    assert np.ptp((found.labels < 0).sum(axis=0)) == 1


def test_the_seed_decides_the_reruns():
    data = planted(80, 3, inside=[0.3])
    result = mlc.cluster(data, 3, "spectral")
    a, b, c = (mlc.stability(data, result, n_runs=2, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(a.labels, b.labels) and not np.array_equal(a.labels, c.labels)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({}, "method="),
        ({"method": "spectral", "share": 80}, "share=80"),
        ({"method": "spectral", "n_runs": 1}, "n_runs=1"),
        ({"method": "spectral", "n_clusters": 20}, "A rerun on 16 of the 20 nodes"),
    ],
)
def test_refusals(options, cause):
    data = planted(20, 2)
    with pytest.raises(mlc.InputError, match=cause):
        mlc.stability(data, pd.Series(data.labels), **options)
