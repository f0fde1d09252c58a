"""Load a MATLAB file in a process of its own, and send its variables to the parent.

On a damaged file the compiled readers in SciPy and HDF5 can crash or loop. This script imports
nothing of mlc, so that it starts quickly.
"""

import math
import os
import pickle
import sys
from typing import Any

import numpy as np
import scipy.sparse as sp

MAX_ENTRIES = 500_000_000
MAX_CELLS = 100_000


def _check(shape: Any, limit: int = MAX_ENTRIES) -> None:
    if math.prod(map(int, shape)) > limit:
        raise ValueError(f"it declares an array of shape {tuple(shape)}, past the size limit")


def _from_scipy(value: Any) -> Any:
    if hasattr(value, "check_format"):  # a sparse matrix
        value.check_format()
    if not isinstance(value, np.ndarray):
        return value if sp.issparse(value) else None
    if value.dtype.names:
        items: list[Any] = [
            {k: _from_scipy(item[k]) for k in value.dtype.names} for item in value.ravel("F")
        ]
    elif value.dtype.kind == "U":
        items = [str(text).rstrip() for text in value]
    else:
        return [_from_scipy(item) for item in value.ravel("F")] if value.dtype == object else value
    return items[0] if len(items) == 1 else items


def _from_hdf5(node: Any) -> Any:
    if "MATLAB_sparse" in node.attrs:
        parts = [_numbers(node[k]) if k in node else np.zeros(0, int) for k in ("data", "ir", "jc")]
        shape = int(node.attrs["MATLAB_sparse"]), len(parts[2]) - 1
        return _from_scipy(sp.csc_array(tuple(parts), shape))
    if hasattr(node, "keys"):
        return {name: _from_hdf5(node[name]) for name in node if not name.startswith("#")}
    if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
        return None
    if (values := _numbers(node)).dtype == object:
        return [_from_hdf5(node.file[reference]) for reference in values.ravel()]
    if node.attrs.get("MATLAB_class") == b"char":
        return _from_scipy(
            np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values.T])
        )
    return values.T


def _numbers(node: Any) -> Any:
    _check(node.shape, MAX_CELLS if node.dtype == object else MAX_ENTRIES)
    if node.external or node.is_virtual:
        raise ValueError("it keeps its values in other files")
    return node[()]


def load(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The variables, shaped as MATLAB shows them."""
    import h5py
    import scipy.io

    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            return _from_hdf5(file)
    for _, shape, kind in scipy.io.whosmat(path, appendmat=False):
        _check(
            () if kind == "sparse" else shape,
            MAX_CELLS if kind in ("cell", "struct") else MAX_ENTRIES,
        )
    variables = scipy.io.loadmat(path, appendmat=False, spmatrix=False)
    return {name: _from_scipy(v) for name, v in variables.items() if not name.startswith("__")}


if __name__ == "__main__":
    pickle.dump(load(sys.argv[1]), sys.stdout.buffer)
