"""What every method promises, kept in one decorator so that a method holds only its algorithm."""

import copy
import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin

from mlc.base.advice import Message
from mlc.base.arrays import Array, side_by_side
from mlc.base.errors import CollapseWarning, InputError, check_choice, check_count, warn
from mlc.base.ranges import check_range
from mlc.base.views import rescale
from mlc.maths.laplacians import components
from mlc.types import Clustering, Multilayer, Star

Method: TypeAlias = Callable[..., Clustering]
Data: TypeAlias = Multilayer | Star

#: A result has collapsed when, of the nodes that even clusters would leave outside the largest,
#: fewer than this share are: the largest then holds 95% of the nodes for K = 2, and 91% for K = 10.
COLLAPSED = 0.1
USE_SPARSE_METHOD = Message("use ", {"method": "auto"}, " or ", {"method": "geometric"})


def method(
    *,
    needs: Literal["graph", "features", "either"] = "graph",
    max_nodes: int | None = None,
    star: bool = False,
    paper: Mapping[str, Any] | None = None,
) -> Callable[[Method], Method]:
    """Make `name(data, n_clusters, *, options, seed=0)` keep the contract of all methods.

    Before the call it checks the node limit, and each option against its annotation (see
    `mlc.base.ranges`). It converts a `Star` unless the method takes one (`star`), hides the true
    classes, and sets aside the nodes of which the method could know nothing. A method that `needs`
    the "graph" sees the nodes with an edge; one that needs "features", or takes "either", also
    those with only features. `n_clusters` may be None only where the signature has that default.

    `paper` holds the options that run the method as its paper prints it. A caller gets them with
    `preset="paper"`, and an explicit option overrides them.

    Afterwards nodes with only features join their nearest placed neighbour, those with nothing
    get −1, and clusters are numbered by first member. Rows of `embedding` and `confidence` for
    nodes set aside are 0. `details` gains the "call": the `n_clusters` asked for, the `options`
    that are plain values, and the names of the `other_options`. A result with nearly all nodes in
    one cluster comes with a `CollapseWarning`.
    """

    def decorate(function: Method) -> Method:
        name, parameters = function.__name__, inspect.signature(function).parameters

        @functools.wraps(function)
        def run(
            data: Data, n_clusters: int | None = None, *, preset: str | None = None, **options: Any
        ) -> Clustering:
            given = options if preset is None else {"preset": preset, **options}
            if "preset" in parameters:  # a user's function may have presets of its own
                options = given
            elif preset is not None:
                check_choice("preset", preset, ["paper"])
                if paper is None:
                    raise InputError(f"{name} follows no paper, so it has no preset; leave it out.")
                options = {**paper, **options}
            _check_options(name, options, list(parameters.values())[2:])
            check_data(data, name, max_nodes)
            if isinstance(data, Star) and not star:
                data = data.to_multilayer()
            seen = _usable_nodes(name, data, needs)
            if n_clusters is not None or parameters["n_clusters"].default is not None:
                n_clusters = check_count("n_clusters", n_clusters, 1, int(seen.sum()))
            part = without_classes(data if seen.all() else data.take(seen))
            part.set_aside = data.set_aside.union(data.nodes[~seen], sort=False)
            if isinstance(part, Multilayer) and needs != "features":
                _warn_about_graph(part, n_clusters if needs == "graph" else None)
            result = _numbered(_on_all_nodes(function(part, n_clusters, **options), data, seen))
            if result.predictor:
                fitted = result.predictor.fitted_to(part, result.labels[seen])
                result = replace(result, predictor=fitted)
            _warn_about_result(name, result, n_clusters or result.n_clusters)
            details = {**result.details, "call": _call(n_clusters, given)}
            return replace(
                result, details=details, nodes=data.nodes, layer_names=data.layer_names, method=name
            )

        run.__dict__.update(needs=needs, max_nodes=max_nodes, paper=paper)
        return run

    return decorate


def without_classes(data: Data) -> Data:
    """The same data, less all that could tell a method the true classes."""
    hidden = copy.copy(data)
    hidden.labels = hidden.class_names = None
    hidden.attributes = pd.DataFrame(index=data.nodes)  # any of them may be the class
    return hidden


def _check_options(name: str, options: dict[str, Any], taken: list[inspect.Parameter]) -> None:
    known = [p.name for p in taken if p.kind is not p.VAR_KEYWORD]
    if len(known) == len(taken) and (unknown := [o for o in options if o not in known]):
        raise InputError(f"{name} has no option {unknown[0]!r}; it takes {', '.join(known)}.")
    for option in taken:
        if option.name in options:
            check_range(option.name, options[option.name], option.annotation)
        elif option.name in known and option.default is option.empty:
            raise InputError(f"{name} has no default for its option {option.name!r}; pass it.")
    check_count("seed", options.get("seed", 0), 0, 2**32 - 1)


def check_data(data: object, name: str = "", max_nodes: int | None = None) -> None:
    """Refuse what is no `Multilayer` or `Star`, or is too large for the method of that name."""
    if not isinstance(data, Multilayer | Star):
        raise InputError(
            f"data is a {type(data).__name__}; wrap graphs in mlc.Multilayer, feature tables in "
            "mlc.Multilayer.from_views, or open a file with mlc.read."
        )
    if max_nodes is not None and data.n_nodes > max_nodes:
        raise InputError(
            f"{name} is dense by nature and takes at most {max_nodes:,} nodes, not "
            f"{data.n_nodes:,}; ",
            USE_SPARSE_METHOD,
            ", whose cost follows the edges.",
        )


def _usable_nodes(name: str, data: Data, needs: str) -> Array:
    seen = data.linked
    if isinstance(data, Multilayer) and needs != "graph":
        if needs == "features" and data.features is None:
            raise InputError(
                f"{name} needs node features and the data has none; pass ",
                {"features": ...},
                " with it, or ",
                USE_SPARSE_METHOD,
                ".",
            )
        seen = seen | data.described.any(axis=1)
    if not seen.any():
        raise InputError(f"No layer has an edge, so {name} has nothing to cluster.")
    return seen


def _warn_about_graph(data: Multilayer, n_clusters: int | None) -> None:
    for name, W in zip(data.layer_names, data.layers, strict=True):
        if not W.nnz and data.times is None:  # an empty window of time is only a gap
            warn(f"layer {name!r} has no edge.")
    if n_clusters is not None and (count := components(data.layers).max() + 1) > n_clusters:
        warn(
            f"The graph has {count} components for {n_clusters} clusters, so some clusters join "
            "parts that nothing links; ask for more clusters, or take the largest component."
        )


def _warn_about_result(name: str, result: Clustering, n_clusters: int) -> None:
    if result.n_clusters != n_clusters:
        warn(f"{name} found {result.n_clusters} clusters, not the {n_clusters} asked for.")
    sizes = np.bincount(result.labels[result.labels >= 0])
    if n_clusters > 1 and sizes.sum() - sizes.max(initial=0) < (
        COLLAPSED * (1 - 1 / n_clusters) * sizes.sum()
    ):
        warn(
            f"{name} collapsed: one of its clusters holds {sizes.max()} of the {sizes.sum()} "
            "nodes. Unless the groups are that uneven, try other options or another method.",
            CollapseWarning,
        )


def _call(n_clusters: int | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """What a result keeps of its call, so that it can be run again on other nodes."""
    values = {k: v.item() if isinstance(v, np.generic) else v for k, v in options.items()}
    values.pop("seed", None)
    plain = {name: value for name, value in values.items() if _is_plain(value)}
    others = [name for name in values if name not in plain]
    return {"n_clusters": n_clusters, "options": plain, "other_options": others}


def _is_plain(value: object) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(item is None or isinstance(item, str | int | float) for item in items)


def _on_all_nodes(result: Clustering, data: Data, seen: Array) -> Clustering:
    if seen.all():
        return result

    def spread(values: Array | None, fill: int) -> Any:
        if values is None:
            return None
        full = np.full((len(seen), *values.shape[1:]), fill, dtype=values.dtype)
        full[seen] = values
        return full

    labels = spread(np.asarray(result.labels, dtype=np.int64), -1)
    if isinstance(data, Multilayer) and (rest := ~seen & data.described.any(axis=1)).any():
        X = side_by_side([rescale(view) for view in data.views])
        labels[rest] = labels[seen][pairwise_distances_argmin(X[rest], X[seen])]
    if unplaced := np.count_nonzero(labels < 0):
        warn(f"{unplaced} nodes have no edge and no feature; they are unplaced (cluster -1).")
    embedding, confidence = spread(result.embedding, 0), spread(result.confidence, 0)
    return replace(result, labels=labels, embedding=embedding, confidence=confidence)


def _numbered(result: Clustering) -> Clustering:
    """Renumber the clusters by first member, wherever the result names them."""
    predictor, attributes = result.predictor, result.attribute_labels
    named = [
        result.labels,
        *(attributes or {}).values(),
        *([predictor.labels] if predictor else []),
    ]
    every = np.concatenate(named)
    renumber = pd.Index(pd.unique(every[every >= 0])).get_indexer
    if predictor:
        predictor = replace(predictor, labels=renumber(predictor.labels))
    if attributes:
        attributes = {
            kind: pd.Series(renumber(labels), labels.index, name="cluster")
            for kind, labels in attributes.items()
        }
    labels = renumber(result.labels).astype(np.int64)
    return replace(result, labels=labels, predictor=predictor, attribute_labels=attributes)
