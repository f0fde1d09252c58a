"""`cluster`, its table of methods, and the way from a name or a function to a method."""

import importlib
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from mlc.base.errors import InputError
from mlc.baselines.csnmf import csnmf
from mlc.baselines.gmc import gmc
from mlc.baselines.hinmf import hinmf
from mlc.baselines.kmeans import kmeans
from mlc.baselines.lmf import lmf
from mlc.baselines.lrr import lrr
from mlc.baselines.mimosa import mimosa
from mlc.baselines.netclus import netclus
from mlc.baselines.nmf_lse import nmf_lse
from mlc.baselines.plm import plm
from mlc.baselines.scml import scml
from mlc.baselines.snf import snf
from mlc.baselines.spectralnet import spectralnet
from mlc.baselines.ssc import ssc
from mlc.baselines.sscf import sscf
from mlc.contract import Data, Method
from mlc.methods.auto import auto
from mlc.methods.geometric import geometric
from mlc.methods.hingmf import hingmf
from mlc.methods.orthonet import orthonet
from mlc.methods.spectral import spectral
from mlc.methods.subspace import subspace
from mlc.plain import as_method, name_of
from mlc.types import Clustering

#: A name in `METHODS`, "module:function", or a function `(data, n_clusters, *, seed)`.
AnyMethod: TypeAlias = str | Callable[..., Any]

METHODS: dict[str, Method] = {
    "auto": auto,
    "spectral": spectral,
    "geometric": geometric,
    "orthonet": orthonet,
    "kmeans": kmeans,
    "scml": scml,
    "gmc": gmc,
    "plm": plm,
    "mimosa": mimosa,
    "spectralnet": spectralnet,
    "hingmf": hingmf,
    "hinmf": hinmf,
    "netclus": netclus,
    "nmf_lse": nmf_lse,
    "subspace": subspace,
    "ssc": ssc,
    "lrr": lrr,
    "sscf": sscf,
    "csnmf": csnmf,
    "lmf": lmf,
    "snf": snf,
}


def cluster(
    data: Data,
    n_clusters: int | None = None,
    method: AnyMethod = "auto",
    *,
    seed: int = 0,
    **options: Any,
) -> Clustering:
    """Partition the nodes of a `Multilayer`, or the centre nodes of a `Star`.

    `method` is a name in `METHODS`, or your own function `(data, n_clusters, *, seed)` that returns
    one label a node, also as "module:function". `options` go to it. Of the built-in methods, only
    "auto" and "mimosa" can choose `n_clusters` themselves.

    >>> import numpy as np, mlc
    >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> mlc.cluster(mlc.Multilayer([triangles]), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    return resolve(method)(data, n_clusters, seed=seed, **options)


def resolve(method: AnyMethod) -> Method:
    """The method behind a name or a function, under the contract of all methods."""
    function = find(method)
    return function if hasattr(function, "needs") else as_method(function)


def find(method: AnyMethod) -> Callable[..., Any]:
    """The function that `method` is or names. Its module may be in the working directory."""
    if callable(method):
        return method
    if isinstance(method, str) and method in METHODS:
        return METHODS[method]
    if isinstance(method, str) and ":" in method:
        return _imported(method)
    raise InputError(
        {"method": method},
        f" is not known; choose one of {', '.join(map(repr, METHODS))}, or your own as "
        "'module:function'.",
    )


def titled(methods: Any) -> dict[str, Any]:
    """Methods by title, from one, a list or a dict. A function's title is its name."""
    if isinstance(methods, Mapping):
        return dict(methods)
    rows: dict[str, Any] = {}
    for method in [methods] if isinstance(methods, str) or callable(methods) else methods:
        named = method[0] if isinstance(method, tuple | list) and method else method
        title = name_of(named) if callable(named) else str(named)
        if rows.setdefault(title, method) != method:
            raise InputError(
                f"Two methods are called {title!r}; pass a dict that has a title each."
            )
    return rows


def _imported(method: str) -> Callable[..., Any]:
    place, _, name = method.rpartition(":")
    file = Path(place).expanduser().absolute()
    folder, module = (file.parent, file.stem) if file.suffix == ".py" else (Path.cwd(), place)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that no file of the user's shadows a library
    importlib.invalidate_caches()  # the file may be new
    try:
        found = importlib.import_module(module)
    except Exception as error:
        raise InputError(
            f"{method}: importing {module}, as {module}.py in {folder} or as an installed module, "
            f"failed with {type(error).__name__}: {error}"
        ) from error
    origin, own = Path(getattr(found, "__file__", None) or module), folder / f"{module}.py"
    function = getattr(found, name, None)
    if not callable(function) or (own.is_file() and origin.resolve() != own.resolve()):
        raise InputError(
            f"{method}: {origin} has no function {name!r} of yours; check its spelling, or rename "
            f"your file if the name {module} is taken by another."
        )
    return function
