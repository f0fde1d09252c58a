"""Time and peak memory of `subspace`, beside `spectral`, on a small and a large real network."""

import resource
import sys
import time

import numpy as np
import pandas as pd

import mlc
from mlc.runner.tables import markdown

rows = []
for name in ("twitter_olympics", "cora"):  # the peak is the process's, so smaller jobs go first
    data = mlc.datasets.load(name)
    data = data.take(np.random.default_rng(0).permutation(data.n_nodes))
    for method in ("spectral", "subspace"):
        start = time.perf_counter()
        labels = mlc.cluster(data, len(set(data.labels)), method).labels
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak /= 2 ** (30 if sys.platform == "darwin" else 20)
        rows.append((name, method, seconds, peak, mlc.scores(data.labels, labels)["nmi"]))
print(markdown(pd.DataFrame(rows, columns=["data", "method", "seconds", "peak GiB", "NMI"])))
