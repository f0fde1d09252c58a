"""A small `mlc cluster`, as a whole process, beside importing the libraries that it needs.

python benchmarks/startup.py
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
from measuring import THREAD_LIMITS, show

REPEATS = 9
LIBRARIES = "importing pandas, SciPy and scikit-learn"
CLUSTER = ["-m", "mlc", "cluster", "karate.csv"]
COMMANDS = {
    LIBRARIES: ["-c", "import pandas, scipy.sparse, sklearn.cluster"],
    "mlc cluster": CLUSTER,
    "mlc cluster -k 2 -m spectral": [*CLUSTER, "-k", "2", "-m", "spectral"],
}


def cpu_seconds(arguments, folder):
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONDONTWRITEBYTECODE": ""}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        edges = nx.to_pandas_edgelist(nx.karate_club_graph())
        edges.to_csv(Path(folder, "karate.csv"), index=False)
        runs = [[cpu_seconds(c, folder) for c in COMMANDS.values()] for _ in range(REPEATS)]
    least = dict(zip(COMMANDS, map(min, zip(*runs, strict=True)), strict=True))
    show(
        [
            {"process": name, "CPU seconds": f"{s:.2f}", "ratio": f"{s / least[LIBRARIES]:.2f}"}
            for name, s in least.items()
        ]
    )
