"""MATLAB files, v4 to v7.3, that hold several views or graphs of the same samples."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from mlc.formats.assemble.network import Network
from mlc.formats.opening import check_size, parsing
from mlc.formats.options import Options
from mlc.formats.readers import matlab_child
from mlc.formats.readers.matrices import read_matrices

#: The variables of a file known to be sound; cells are lists and structures are dicts.
variables = matlab_child.load


def read_matlab(path: Path, options: Options) -> Network:
    """Square matrices as layers, the others as views; nodes are numbered from 1.

    The file is loaded in a process of its own, since a damaged one can crash the compiled readers.
    """
    check_size(path, size := os.path.getsize(path))
    with parsing(path, "a MATLAB file", "Download it again, or save it with -v7"):
        command = [sys.executable, "-P", "-Wignore", matlab_child.__file__, os.fspath(path)]
        child = subprocess.run(command, capture_output=True, timeout=30 + size / 1e6)
        if child.returncode:
            last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ValueError(last_line.partition(": ")[2] or "its contents are damaged")
    found = pickle.loads(child.stdout)  # the child's own arrays, never bytes of the file
    return read_matrices(found, str(path), options, first=1)
