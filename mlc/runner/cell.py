"""One cell of a grid: shuffle the nodes, run a method, score it."""

import copy
import json
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn import exceptions
from threadpoolctl import threadpool_limits

from mlc.base.errors import CollapseWarning, ConvergenceWarning, DataWarning, InputError
from mlc.base.sharing import sharing
from mlc.contract import Data, without_classes
from mlc.dispatch import METHODS, AnyMethod, cluster, resolve
from mlc.maths.modularity import modularity
from mlc.maths.scores import scores
from mlc.types import Clustering, Star

#: From the shuffled data, with its classes, and a result to further columns of the run.
Measure: TypeAlias = Callable[[Data, Clustering], Mapping[str, Any]]

SCORES = ["purity", "nmi", "ami", "ari", "accuracy"]
RESULTS = [*SCORES, "modularity", "clusters", "seconds", "status", "warning", "error", "options"]
#: The warnings that set a run's status, the gravest first.
DOUBTS = {
    CollapseWarning: "collapsed",
    ConvergenceWarning: "unconverged",
    exceptions.ConvergenceWarning: "unconverged",
}
#: The methods that load torch when they are first called.
NETWORKS = [METHODS["orthonet"], METHODS["spectralnet"]]
#: Warning filters, thread limits and the global generators that a user's method may seed belong
#: to the whole process, so the threads of a Dask worker take turns.
_ONE_AT_A_TIME = threading.RLock()


def run_cell(
    data: Data,
    seed: int,
    method: AnyMethod,
    options: dict[str, Any],
    share: bool = False,
    measure: Measure | None = None,
) -> dict[str, Any]:
    """Scores, clusters found, CPU seconds, status and warnings; or the method's "error".

    It runs alone and on one thread, so that a result does not depend on where it was computed.
    """
    with _alone_on_one_thread(method), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        try:
            function, options = resolve(method), dict(options)
            classes = set() if data.labels is None else set(data.labels[data.labels >= 0])
            if "n_clusters" not in options:
                options["n_clusters"] = len(classes) or cluster(data).n_clusters
            data = data.take(np.random.default_rng(0 if share else seed).permutation(data.n_nodes))
            if function is METHODS["auto"]:
                function = _auto_in_this_order
            for category in (DataWarning, *DOUBTS):
                warnings.simplefilter("always", category)
            start = time.process_time()
            with sharing(share) as saved:
                result = function(without_classes(data), seed=seed, **options)
            seconds = time.process_time() - start + sum(saved)
            found = {"clusters": result.n_clusters, "seconds": seconds, **_remarks(caught)}
            if measure:  # as the cache would give it back
                found |= json.loads(json.dumps(measure(data, result), default=lambda v: v.tolist()))
            if not classes:
                return found | {"modularity": _modularity(data, result.labels)}
            return found | scores(data.labels, result.labels)
        except (Exception, SystemExit) as error:  # one cell's failure must not stop the others
            return failure(error)


def _auto_in_this_order(data: Data, **options: Any) -> Clustering:
    """`auto` on nodes numbered anew. It sorts them by id, which would undo a shuffle."""
    numbered = copy.copy(data)
    numbered.nodes = pd.RangeIndex(data.n_nodes)
    numbered.attributes = data.attributes.set_axis(numbered.nodes)
    result = METHODS["auto"](numbered, **options)
    if "levels" in result.details:
        result.details["levels"].index = data.nodes
    return replace(result, nodes=data.nodes)


def failure(error: BaseException) -> dict[str, Any]:
    """The outcome of a cell whose method "refused" its input, or "failed" in some other way."""
    if isinstance(error, InputError):
        return {"status": "refused", "warning": "", "error": str(error)}
    return {"status": "failed", "warning": "", "error": f"{type(error).__name__}: {error}"}


@contextmanager
def _alone_on_one_thread(method: AnyMethod) -> Iterator[None]:
    with _ONE_AT_A_TIME, ExitStack() as stack:
        if method in NETWORKS or "torch" in sys.modules:
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            if method in NETWORKS:  # the first optimiser loads more of torch, off the clock
                torch.optim.Adam([torch.zeros(1)])
        stack.enter_context(threadpool_limits(1))
        yield


def _remarks(caught: Sequence[warnings.WarningMessage]) -> dict[str, Any]:
    doubts = (word for kind, word in DOUBTS.items() for w in caught if issubclass(w.category, kind))
    said = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
    return {"status": next(doubts, "ok"), "warning": said, "error": ""}


def _modularity(data: Data, labels: np.ndarray) -> float:
    """The mean modularity of the layers that have edges."""
    layers = (data.to_multilayer() if isinstance(data, Star) else data).layers
    values = [modularity(W, labels) for W in layers if W.nnz]
    return float(np.mean(values)) if values else 0.0
