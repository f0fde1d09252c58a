"""A user's plain function as a method, under the same contract as the built-in ones."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import Parameter, Signature, signature
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.contract import Data, Method, method
from mlc.types import Clustering, Multilayer, Star
from mlc.types.ids import as_series
from mlc.types.nodes import as_labels

#: Kept beside each star, so that a part of one, which starts as its copy, makes its own.
_GRAPHS: WeakKeyDictionary[Star, Multilayer] = WeakKeyDictionary()


def name_of(function: Callable[..., Any]) -> str:
    """What a function, a partial one or a callable object is called in tables and messages."""
    if isinstance(function, partial):
        return name_of(function.func)
    return getattr(function, "__name__", type(function).__name__)


def as_method(function: Callable[..., Any]) -> Method:
    """Put `function(data, n_clusters, *, seed, **options)` under the contract of all methods.

    It gets a copy of the data, which it may change, and the seed if it takes one. It returns a
    `Clustering` or labels: one a node in the order of `data.nodes`, or a dict or Series by id.
    """
    name = name_of(function)
    standard, takes_seed = _signature(name, function)

    def run(data: Data, n_clusters: int | None, *, seed: int = 0, **options: Any) -> Clustering:
        given = copy.deepcopy(data)
        given.notes = []  # they may speak of the classes
        if isinstance(given, Star):
            given.__class__ = StarWithLayers
        found = function(given, n_clusters, **options, **({"seed": seed} if takes_seed else {}))
        if not isinstance(found, Clustering):
            return Clustering(_labels(name, found, data.nodes))
        if found.nodes is not None and not found.nodes.equals(data.nodes):
            return Clustering(_labels(name, pd.Series(found.labels, found.nodes), data.nodes))
        return replace(found, labels=_labels(name, found.labels, data.nodes))

    run.__name__ = name
    vars(run)["__signature__"] = standard
    return method(needs="either", star=True)(run)


class StarWithLayers(Star):
    """A `Star` that also has the layers and features that graph methods see of it."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("layers", "n_layers", "features", "views"):
            raise AttributeError(
                f"A Star has no {name!r}; data.to_multilayer() gives a Multilayer."
            )
        if self not in _GRAPHS:
            _GRAPHS[self] = self.to_multilayer()
        return getattr(_GRAPHS[self], name)


def _signature(name: str, function: Callable[..., Any]) -> tuple[Signature, bool]:
    """The function's signature in the words of the contract, and whether it takes the seed."""
    try:
        rest = signature(partial(function, "data", "n_clusters")).parameters
    except (TypeError, ValueError):
        raise InputError(
            f"{name} is no method: it must take (data, n_clusters, *, seed) and return labels."
        ) from None
    leading = [p for p in signature(function).parameters.values() if p.name not in rest]
    chooses_k = len(leading) == 2 and leading[1].default is None
    count = Parameter("n_clusters", Parameter.POSITIONAL_OR_KEYWORD)
    any_option = [p for p in rest.values() if p.kind is p.VAR_KEYWORD]
    named = [p for p in rest.values() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    standard = [
        Parameter("data", Parameter.POSITIONAL_OR_KEYWORD),
        count.replace(default=None) if chooses_k else count,
        *(Parameter(p.name, p.KEYWORD_ONLY, default=p.default) for p in named if p.name != "seed"),
        Parameter("seed", Parameter.KEYWORD_ONLY, default=0),
    ]
    return Signature([*standard, *any_option]), "seed" in rest or bool(any_option)


def _labels(name: str, found: Any, nodes: pd.Index) -> Array:
    """Integer labels in the order of `nodes`, from whatever a function returned."""
    found = as_series(found)
    # A Series that was given no index is in the order of the nodes, whatever their ids.
    if isinstance(found, pd.Series) and (
        not isinstance(found.index, pd.RangeIndex) or found.index.equals(nodes)
    ):
        if not found.index.is_unique or not nodes.isin(found.index).all():
            raise InputError(f"{name} returned labels by id, but not one for each of data.nodes.")
        found = found.reindex(nodes)
    values = np.asarray(found, dtype=None if hasattr(found, "dtype") else object)
    if values.shape not in [(len(nodes),), (len(nodes), 1)]:
        what = f"shape {values.shape}" if values.ndim else f"a {type(found).__name__}"
        raise InputError(
            f"{name} returned {what}; return one label for each of the {len(nodes)} nodes."
        )
    labels = pd.Series(values.ravel()).infer_objects()
    are_fractions = labels.dtype.kind in "fc" and (labels.to_numpy().round() != labels).any()
    if are_fractions or labels.dtype == object and not all(map(pd.api.types.is_hashable, labels)):
        raise InputError(
            f"{name} returned values that are no labels; give each node a whole number or a name, "
            "or -1 to leave it unplaced."
        )
    return as_labels(labels)
