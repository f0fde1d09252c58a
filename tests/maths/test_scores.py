import pytest

import mlc


def test_purity_and_accuracy_differ_when_a_class_is_split():
    found = mlc.scores([0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2])
    assert (found["purity"], found["accuracy"]) == (1, pytest.approx(4 / 6))


def test_unknown_truth_is_skipped_and_unplaced_nodes_are_wrong():
    assert mlc.scores(["a", "a", "b", None], [1, 1, 0, 0])["accuracy"] == 1
    found = mlc.scores([0, 0, 1, 1], [0, 0, -1, -1])
    assert found["purity"] == found["accuracy"] == 0.5
    assert mlc.scores([0, 1], [-1, -1])["purity"] == 0


@pytest.mark.parametrize("truth", [None, [0, 1, 1], [-1, -1]])
def test_nothing_to_score_is_an_error(truth):
    with pytest.raises(mlc.InputError, match="label"):
        mlc.scores(truth, [0, 1])
