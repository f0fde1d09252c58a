"""AnnData and MuData, in memory or, where their libraries are installed, as files."""

import importlib
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mlc.base.advice import listed, remark
from mlc.base.errors import InputError
from mlc.formats.assemble.network import Network, Nodes, Rows
from mlc.formats.opening import parsing, suffix_of
from mlc.formats.options import Options
from mlc.formats.readers.square import as_layer
from mlc.formats.tables.table import Table

#: Entries that say where a cell is, in a picture or on a slide, and not what it is.
PLACE = re.compile(r"umap|tsne|draw_graph|spatial", re.IGNORECASE)


def read_annotated(data: Any, name: str, options: Options) -> Network:
    """Each modality gives its connectivities as layers or, lacking them, its views.

    The views are the entries of `obsm` other than drawings and coordinates, or lacking those `X`.
    """
    modalities, wanted, offered = dict(getattr(data, "mod", {})), options.take("variables"), []
    cells = Nodes(data.obs_names, Table.of_frame("obs", data.obs))
    network = Network(nodes=[cells.ids], attributes=[cells])
    for title, part in [*modalities.items(), ("", data)]:
        prefix, ids = f"{title}:" if title else "", part.obs_names
        graphs = {prefix + k: W for k, W in part.obsp.items() if not k.endswith("distances")}
        entries = {prefix + k: X for k, X in part.obsm.items() if title or k not in modalities}
        raw = [f"{prefix}X"] * (getattr(part, "X", None) is not None)
        views = {k: view for k, X in entries.items() if (view := _as_view(ids, X))}
        offered += [*graphs, *entries, *raw]
        links = [k for k in graphs if (k in wanted if wanted else k.endswith("connectivities"))]
        linked = any(not PLACE.search(k) for k in links)
        views = {k: v for k, v in views.items() if (k in wanted if wanted else not PLACE.search(k))}
        if raw and (raw[0] in wanted if wanted else not (views or linked)):
            X = part.X if sp.issparse(part.X) else part.X[:]  # a backed one is still in its file
            views[raw[0]] = Rows(ids, X, list(part.var_names))
        network.layers |= {k: as_layer(ids, sp.coo_array(graphs[k]), k, options) for k in links}
        (network.features if linked else network.views).update(views)
    if unknown := [key for key in wanted or () if key not in network.parts]:
        raise InputError(
            f"There is no matrix of numbers {listed(unknown)} among {listed(offered)}."
        )
    network.notes += remark("variables not used", [k for k in offered if k not in network.parts])
    return network


def _as_view(ids: pd.Index, entry: Any) -> Rows | None:
    """The numbers in an entry of `obsm`; None if it has none, or is no matrix."""
    names = None
    if isinstance(entry, pd.DataFrame):
        numbers = entry.select_dtypes(["number", "bool"])
        entry, names = numbers.to_numpy(float, na_value=np.nan), [str(c) for c in numbers]
    values = entry.data if sp.issparse(entry) else entry
    numeric = isinstance(values, np.ndarray) and entry.ndim == 2 and values.dtype.kind in "biuf"
    usable = numeric and not np.isinf(values).any() and not np.isnan(values).all()
    return Rows(ids, entry, names) if usable else None


def read_annotated_file(path: Path, options: Options) -> Network:
    """An `.h5ad` or `.h5mu` file."""
    package, reader = (
        ("mudata", "read_h5mu") if suffix_of(path) == ".h5mu" else ("anndata", "read_h5ad")
    )
    with parsing(path, package, f"If that is missing, pip install {package}; else save it again"):
        data = getattr(importlib.import_module(package), reader)(path)
    return read_annotated(data, path.stem, options)
