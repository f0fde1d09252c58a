"""One cell of a grid: shuffle the nodes, run a method, score it."""

import time
import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mlc.base.errors import ConvergenceWarning, DataWarning
from mlc.contract import Data, Method
from mlc.maths.scores import scores


def run_cell(data: Data, method: Method, options: dict[str, Any], seed: int) -> dict[str, Any]:
    """Scores, clusters found, seconds and warnings; or the "error" that stopped the method.

    It runs on one thread, so that a result does not depend on where it was computed.
    """
    data = data.take(np.random.default_rng(seed).permutation(data.n_nodes))
    truth, data.labels = data.labels, None
    try:
        classes = None if truth is None else len(np.unique(truth[truth >= 0]))
        options = {"n_clusters": classes, **options}
        with threadpool_limits(1), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", DataWarning)
            warnings.simplefilter("always", ConvergenceWarning)
            start = time.perf_counter()
            result = method(data, options.pop("n_clusters"), seed=seed, **options)
            seconds = time.perf_counter() - start
        said = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
        found = {"clusters": result.n_clusters, "seconds": seconds, "warning": said, "error": ""}
        return scores(truth, result.labels) | found
    except Exception as error:  # one cell's failure must not stop the others
        return {"warning": "", "error": f"{type(error).__name__}: {error}"}
