import os
import shutil
import sys
import threading

import numpy as np
import pytest

import mlc
from mlc.datasets import planted
from mlc.runner import cacheable, grid, keys, run_grid

SETS = {"hard": planted(120, 3, inside=[0.4, 0.3])}
MODULE = """
import numpy as np
import own_width

class Stripes:
    def of(self, n):
        return np.arange(n) // own_width.WIDTH

def stripes(data, n_clusters, *, seed, kind="a"):
    assert kind in {"a", "b", "c", "d"}
    return Stripes().of(data.n_nodes)
"""


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """The seeds of the cells that were run, and not taken from a cache that starts empty."""
    seeds, run_cell = [], grid.run_cell
    monkeypatch.setenv("MLC_CACHE", str(tmp_path / "cache"))

    def counted(data, seed, **recipe):
        seeds.append(seed)
        return run_cell(data, seed, **recipe)

    monkeypatch.setattr(grid, "run_cell", counted)
    return seeds


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Write the user's two modules with some width, and forget those imported before."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(width, reload=True):
        (tmp_path / "own.py").write_text(MODULE)
        (tmp_path / "own_width.py").write_text(f"WIDTH = {width}")
        for name in ["own", "own_width"] if reload else []:
            sys.modules.pop(name, None)

    yield write
    write(0)


def clusters(method, n_jobs=1):
    return run_grid(SETS, [method], seeds=1, n_jobs=n_jobs)["clusters"].item()


def test_a_killed_run_resumes_and_other_data_or_options_run_anew(ran):
    @cacheable
    def killed(data, n_clusters, *, seed, option=0):
        if seed == 2 and "KILL" in os.environ:
            raise KeyboardInterrupt
        return np.arange(data.n_nodes) % n_clusters

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("KILL", "")
        run_grid(SETS, [killed], n_jobs=1)
    assert run_grid(SETS, [killed], n_jobs=1)["nmi"].notna().all()
    assert ran == [0, 1, 2, 2]
    run_grid({"hard": planted(120, 3, seed=1)}, [killed], seeds=[0], n_jobs=1)
    run_grid(SETS, [killed], {"option": [1]}, seeds=[1], n_jobs=1)
    assert ran == [0, 1, 2, 2, 0, 1]


def test_the_key_follows_the_code_that_computes_and_no_other(tmp_path, monkeypatch):
    package = shutil.copytree(keys.PACKAGE, tmp_path / "mlc", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(keys, "PACKAGE", package)
    (package / "book" / "chapter.py").write_text("")
    assert keys.code_key() == keys.LOADED_CODE
    (package / "methods" / "orthonet" / "loss.py").write_text("")
    edited = keys.code_key()
    monkeypatch.setattr(keys, "version", lambda name: "0")
    assert len({keys.LOADED_CODE, edited, keys.code_key()}) == 3


def test_nothing_is_cached_once_mlc_differs_from_what_is_loaded(ran, monkeypatch):
    monkeypatch.setattr(keys, "LOADED_CODE", "before an edit")
    assert clusters("spectral") == clusters("spectral") and ran == [0, 0]


def test_a_function_that_reads_a_file_gets_no_stale_result(ran, tmp_path):
    def stripes(data, n_clusters):
        return np.arange(120) // int((tmp_path / "width").read_text())

    @cacheable
    def calling(data, n_clusters, *, other):
        return other(data, n_clusters)

    for width in (40, 30):
        (tmp_path / "width").write_text(str(width))
        assert clusters(stripes) == clusters((calling, {"other": stripes})) == 120 // width


def test_a_cacheable_function_is_known_by_its_text_and_its_arrays(ran):
    @cacheable
    def given(data, n_clusters, *, labels):
        return labels

    for count in (3, 4, 3):
        assert clusters((given, {"labels": np.arange(120) % count})) == count
    assert len(ran) == 2

    @cacheable
    def given(data, n_clusters, *, labels):
        return labels // 2

    assert clusters((given, {"labels": np.arange(120) % 4})) == 2


def test_a_worker_runs_the_code_that_the_caller_holds(own):
    for width in (40, 30):
        own(width)
        assert clusters("own:stripes", n_jobs=2) == 120 // width


def test_a_function_that_cannot_be_copied_says_why_it_cannot_be_sent(ran):
    lock = threading.Lock()

    def locking(data, k):
        with lock:
            return np.arange(120) % k

    assert clusters(locking) == 3
    with pytest.raises(mlc.InputError, match="inside the function"):
        clusters(locking, n_jobs=2)
