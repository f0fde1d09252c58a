"""Time, peak memory and NMI on planted graphs, for mlc and its peers, each in a fresh process.

python benchmarks/scale.py [SIZE ...]
"""

import json
import resource
import subprocess
import sys
import time

import pandas as pd

import mlc
from mlc.runner.tables import markdown

#: The largest size at which each is run.
LIMITS = {
    "spectral": 10**6,
    "geometric": 10**6,
    "auto": 10**6,
    "scikit-learn": 10**6,
    "leidenalg": 10**5,
    "mvlearn": 2000,
}


def measure(name, n_nodes, seed):
    """Imports and making the graph count towards memory, not towards time."""
    if name in mlc.METHODS:
        method = mlc.METHODS[name]
    else:
        from peers import PEERS

        method = PEERS[name]
    data = mlc.datasets.planted(n_nodes, 10, seed=seed)
    start = time.perf_counter()
    labels = method(data, 10, seed=seed).labels
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gib = peak / 2 ** (30 if sys.platform == "darwin" else 20)
    return {"seconds": seconds, "peak GiB": gib, "NMI": mlc.scores(data.labels, labels)["nmi"]}


def main(sizes):
    rows = []
    for n_nodes in sizes:
        for seed in range(3):  # the methods take turns, so that drift in the machine hits all alike
            for name, limit in LIMITS.items():
                once = n_nodes >= 10**6 or n_nodes >= limit
                if n_nodes <= limit and not (once and seed):
                    command = [sys.executable, __file__, "--one", name, str(n_nodes), str(seed)]
                    found = json.loads(subprocess.check_output(command))
                    rows.append({"nodes": n_nodes, "method": name, **found})
                    print(rows[-1], file=sys.stderr)
    groups = pd.DataFrame(rows).groupby(["nodes", "method"], sort=False)
    print(markdown(groups.median().assign(runs=groups.size())))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))))
    else:
        main([int(size) for size in sys.argv[1:]] or [2000, 10**5, 10**6])
