import matplotlib.pyplot as plt
import pandas as pd
import pytest

from mlc import InputError
from mlc.book import chapter as module
from mlc.book.choices import Choices
from mlc.book.verdicts import Verdict, word_of
from mlc.dispatch import METHODS


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a tiny chapter whose one score is given, and return the text and pictures it shows."""
    monkeypatch.setattr(module, "STORED", tmp_path / "stored")
    monkeypatch.setattr(module, "threadpool_limits", lambda count: None)

    def run(score, profile, **parameters):
        shown = []
        monkeypatch.setattr(module, "display", lambda output, **_: shown.append(output))
        with plt.rc_context():
            chapter = module.Chapter("01_toy", profile, tmp_path, **parameters)
            chapter.table("scores", pd.DataFrame({"nmi": [score]}), stored=True)
            plt.plot([0, score])
            chapter.figure("line", "A line.", stored=True)
        chapter.claim("orthonet", 1, "It is good.")(lambda: ({"toy": score > 0.5}, f"NMI {score}"))
        chapter.finish()
        return shown[0], shown[1], shown[-1].data

    return run


def test_a_quick_run_shows_the_stored_results_and_checks_its_own(run):
    _, full_picture, _ = run(0.9, "full")
    table, picture, verdict = run(0.2, "quick")
    assert "0.900" in table["text/markdown"] and "Stored" in table["text/markdown"]
    assert "0.200" in table["text/x-mlc-check"]
    assert picture["image/png"] == full_picture["image/png"]
    assert "holds (1 of 1 check)" in verdict and "NMI 0.9" in verdict


@pytest.mark.parametrize("profile", ["quick", "full"])
def test_a_readers_run_shows_its_own_results_and_changes_no_verdict(run, profile):
    run(0.9, "full")
    table, _, verdict = run(0.2, profile, seeds=5)
    assert "0.200" in table["text/markdown"]
    assert "holds" in verdict
    assert "0.900" in run(0.2, "quick")[0]["text/markdown"]


def test_only_a_quick_check_swaps_its_runs_for_the_stored_ones(run, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(module, "display", lambda output, **_: shown.append(output))

    def nmi(score, profile, **parameters):
        runs = pd.DataFrame({"method": ["a"], "seed": 0, "nmi": score, "error": ""})
        with plt.rc_context():
            chapter = module.Chapter("01_toy", profile, tmp_path, **parameters)
        return chapter.full_runs("scores", runs, ["nmi"])["nmi"].item()

    assert (nmi(0.9, "full"), nmi(0.3, "full", seeds=1), nmi(0.2, "quick")) == (0.9, 0.3, 0.9)
    assert "0.200" in shown[-1]["text/x-mlc-check"]


def test_a_readers_run_has_only_the_asides_that_take_one_of_its_parameters(run):
    with plt.rc_context():
        book, readers = module.Chapter("01_toy"), module.Chapter("01_toy", steps=[5])
    assert (book.aside(lambda: "ran"), readers.aside(lambda: "ran")) == ("ran", None)
    assert readers.aside(lambda steps=(): "ran") == "ran"
    assert (book.size(quick=1, full=2), readers.size(quick=1, full=2)) == (1, 2)


@pytest.mark.parametrize(
    ("passed", "count", "word"),
    [
        (9, 9, "holds"),
        (8, 9, "partly"),
        (1, 2, "partly"),
        (1, 9, "fails"),
        (0, 0, "cannot be tested"),
    ],
)
def test_the_word_follows_the_share_of_checks_passed(passed, count, word):
    outcomes = {str(i): i < passed for i in range(count)}
    assert word_of(outcomes) == word


def test_our_variant_and_a_note_stand_beside_a_verdict_and_do_not_move_it():
    verdict = Verdict(
        "hingmf", "5", "", {"a": False}, "low", variant={"a": True}, note="It is open"
    )
    assert "Claim 5: fails" in verdict.markdown()
    assert "does not count: holds (1 of 1 check)" in verdict.evidence
    assert "It is open." in verdict.evidence


PRESET = {"preset": "paper"}


@pytest.mark.parametrize(
    ("methods", "expected"),
    [
        (None, {"SC-ML": ("scml", PRESET), "PLM": "plm"}),
        ("scml", {"SC-ML": ("scml", PRESET)}),
        (["SC-ML", "gmc"], {"SC-ML": ("scml", PRESET), "gmc": ("gmc", {})}),
        ([METHODS["scml"]], {"SC-ML": ("scml", PRESET)}),
        ([["scml", {"alpha": 1}]], {"SC-ML": ("scml", PRESET | {"alpha": 1})}),
        ({"scml": "scml"}, {"scml": ("scml", PRESET)}),
        ({"mine": "SC-ML"}, {"mine": ("scml", PRESET)}),
        ({"mine": ["scml", {"alpha": 1}]}, {"mine": ("scml", PRESET | {"alpha": 1})}),
        ({"mine": ["scml", {"preset": None}]}, {"mine": ("scml", {"preset": None})}),
    ],
)
def test_every_form_of_a_readers_methods_keeps_the_chapters_setting(methods, expected):
    rows = {"SC-ML": ("scml", PRESET), "PLM": "plm"}
    assert Choices("quick", methods=methods).methods(rows) == expected


def test_seeds_are_a_count_or_a_list():
    assert Choices("full").seeds(1, 3) == Choices("quick", seeds=3).seeds() == [0, 1, 2]
    assert Choices("quick", seeds=[4, 7]).seeds() == [4, 7]
    with pytest.raises(InputError, match="seeds"):
        Choices("quick", seeds="ten").seeds()
