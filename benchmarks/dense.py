"""The matrix-free merge beside the paper's dense step, on Mfeat and on the synthetic clouds.

python benchmarks/dense.py [CLOUD_NODES]
"""

import sys
import time

import numpy as np
import pandas as pd

import mlc
from mlc.runner.tables import markdown


def measure(name, data, n_clusters, method, mean):
    data = data.take(np.random.default_rng(0).permutation(data.n_nodes))
    start = time.perf_counter()
    labels = mlc.cluster(data, n_clusters, method, mean=mean).labels
    seconds = time.perf_counter() - start
    nmi = mlc.scores(data.labels, labels)["nmi"]
    return {"data": name, "method": method, "mean": mean, "seconds": seconds, "NMI": nmi}


if __name__ == "__main__":
    n = int(sys.argv[1]) if sys.argv[1:] else 10_000
    cases = [
        ("mfeat", mlc.datasets.load("mfeat"), 10, "geometric"),
        (f"clouds({n})", mlc.datasets.clouds(n), 5, "orthonet"),
    ]
    print(markdown(pd.DataFrame(measure(*c, mean) for c in cases for mean in ("log", "printed"))))
