"""NumPy's `.npz` and `.npy`: one SciPy sparse matrix, or one dense array a view or layer."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from mlc.formats.assemble.network import Network
from mlc.formats.opening import MAX_NODES, check_archive, check_size, parsing
from mlc.formats.options import Options
from mlc.formats.readers.edge_objects import read_edge_array
from mlc.formats.readers.matrices import read_matrices


def read_npz(path: Path, options: Options) -> Network:
    """Nodes are numbered from 0. Pickled arrays are refused."""
    with parsing(path, "a NumPy archive without pickles"), path.open("rb") as stream:
        check_archive(path)
        arrays = {
            name: np.strings.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array
            for name, array in np.load(stream, allow_pickle=False).items()
        }
        arrays = {path.stem: _sparse(path, arrays)} if {"data", "shape"} <= set(arrays) else arrays
    return read_matrices(arrays, str(path), options)


def read_npy(path: Path, options: Options) -> Network:
    """One matrix, a stack of square ones, or a list of edges."""
    edges = read_edge_array(array := load_npy(path), path.stem, options, str(path))
    return edges or read_matrices({path.stem: array}, str(path), options)


def load_npy(path: Path) -> np.ndarray:
    """The array; a header that declares more than the file holds is refused."""
    with parsing(path, "a NumPy array without pickles"):
        check_size(path, path.stat().st_size)
        return np.array(np.lib.format.open_memmap(path, mode="r"))


def _sparse(path: Path, arrays: dict[str, np.ndarray]) -> sp.sparray:
    """SciPy's own archive, or the same arrays without its "format"."""
    check_size(path, max(shape := tuple(arrays["shape"].tolist())), MAX_NODES, "rows or columns")
    if "row" in arrays:
        return sp.coo_array((arrays["data"], (arrays["row"], arrays["col"])), shape)
    if "format" in arrays:
        matrix = sp.load_npz(path)
    else:  # CSR and CSC differ by a transposition, which changes no undirected layer
        kind = sp.csr_array if len(arrays["indptr"]) == shape[0] + 1 else sp.csc_array
        matrix = kind((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
    (matrix.tocsr() if matrix.format in ("coo", "dia") else matrix).check_format()
    return matrix
