"""The rows of an edge table, split into weighted layers. Every edge reader ends here."""

from itertools import repeat

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.base.errors import InputError
from mlc.formats.assemble.network import Edges
from mlc.formats.assemble.windows import window_names, windows
from mlc.formats.opening import MAX_LAYERS
from mlc.formats.options import Options
from mlc.formats.tables.decimals import as_numbers, hold_numbers
from mlc.formats.tables.names import END_LAYERS, LAYER, NO_WEIGHT, WEIGHT, usual_spellings
from mlc.formats.tables.roles import are_many, shared
from mlc.formats.tables.table import Table
from mlc.types.ids import as_text, plain


def split_layers(
    table: Table, name: str, ids: pd.Index, ends: Array, options: Options, used: tuple[int, ...]
) -> dict[str, Edges]:
    """One layer for each value of the layer column or window of time; else a single one, `name`.

    Row e links `ids[ends[0, e]]` to `ids[ends[1, e]]`; `used` are the columns that said so.
    """
    options.take("kind", "graph")
    time = options.take("time")
    layers = [table.find(time, "time")] if time else _layer_columns(table, options, used)
    column = _weight_column(table, options, used, layers)
    if len({*used, *layers, column}) <= len(used) + len(layers):
        raise InputError(f"{table.origin}: one column has two roles; give each its own column.")
    weights = np.ones(len(table)) if column is None else _weights(table, column, options)
    table.note(
        "columns not used",
        [n for c, n in enumerate(table.names) if n and c not in (*used, *layers, column)],
    )
    if not layers:
        return {name: Edges(ids, ends[0], ends[1], weights)}
    if time:
        steps, starts = windows(table, layers[0], options)
        codes, names = steps[None], window_names(starts)
    else:
        (codes, names), starts = _layer_codes(table, layers), repeat(None)
    across = codes[0] != codes[-1]
    if (between := np.flatnonzero(across & (ends[0] != ends[1]))).size:
        a, b = (f"{ids[ends[k, between[0]]]!r} in {names[codes[k, between[0]]]!r}" for k in (0, 1))
        table.fail(
            between[0],
            f"an inter-layer edge joins {a} to {b}, and no method here uses such edges; "
            f"remove all {between.size}, or give them a layer of their own.",
        )
    table.note("links of a node to itself in another layer, which are implied", across.sum())
    order = np.argsort(np.where(across, len(names), codes[0]).astype(np.int16), kind="stable")
    stops = np.cumsum(np.bincount(codes[0][~across], minlength=len(names)))
    return {
        name: Edges(ids, ends[0][rows], ends[1][rows], weights[rows], time=start)
        for name, start, rows in zip(names, starts, np.split(order, stops), strict=False)
    }


def _layer_columns(table: Table, options: Options, used: tuple[int, ...]) -> list[int]:
    """The column of layers, if any; two if each end of an edge has its own."""
    if (wanted := options.take("layer")) is False:
        return []
    pair = [c for names in END_LAYERS if (c := table.usual("layer", names, taken=used)) is not None]
    named = None if wanted is None else table.find(wanted, "layer")
    if len(pair) == 2 and named in (None, *pair):
        return pair
    if named is not None:
        return _with_twin(table, named, used, options)
    directions = [  # Gephi's "Type" column
        c
        for c, name in enumerate(table.names)
        if plain(name) == "type"
        and set(map(plain, table.cells(c).unique().to_pylist())) <= {"directed", "undirected"}
    ]
    if (column := table.usual("layer", *LAYER, taken=[*used, *directions])) is None:
        return []
    if plain(table.names[column]) not in LAYER[0] and are_many(table.sample.cells(column)):
        readings = {"one layer": {"layer": False}} | table.choices("layer", [column], "layers")
        table.ask(f"most values of column {table.names[column]!r} are on one edge alone.", readings)
    return [column]


def _with_twin(table: Table, column: int, ends: tuple[int, ...], options: Options) -> list[int]:
    """A column of layers and, in `node layer node layer`, the one that is the other end's."""
    weight = table.find(options.weight, "weight") if options.weight else None
    for twin in (column + 2, column - 2) if ends and abs(ends[0] - ends[1]) == 2 else ():
        alternate = np.ptp([*ends, column, twin]) == 3 and 0 <= twin < len(table.names)
        free = alternate and twin != weight and plain(table.names[twin]) not in sum(WEIGHT, [])
        if free and shared(table.cells(column), table.cells(twin)) >= 0.5:
            return sorted([column, twin], reverse=ends[0] > ends[1])
    return [column]


def _weight_column(
    table: Table, options: Options, ends: tuple[int, ...], layers: list[int]
) -> int | None:
    """The column of weights. A table is asked about numbers under a name that says nothing."""
    if (wanted := options.take("weight")) is not None:
        return None if wanted is False else table.find(wanted, "weight")
    column = table.usual("weight", *WEIGHT, taken=[*ends, *layers])
    if column is not None or not ends or not table.headed:
        return column
    rest = [
        c
        for c, n in enumerate(table.names)
        if c not in (*ends, *layers) and not NO_WEIGHT.search(n)
    ]
    numeric = [
        c
        for c in np.compress(hold_numbers(table, rest, least=1), rest).tolist()
        if len((cells := table.sample.cells(c)).unique()) > 1
        and np.asarray(pc.match_substring_regex(cells, r"^[+.,\d]")).all()
    ]
    if numeric:
        readings = table.choices("weight", numeric[:5], "weights") | {
            "no weights": {"weight": False}
        }
        table.ask(f"are the weights among {listed(table.names[c] for c in numeric)}?", readings)
    return None


def _weights(table: Table, column: int, options: Options) -> Array:
    weights = as_numbers(table, [column], options.decimal)[:, 0]
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = table.row(bad.argmax())
        table.fail(
            bad.argmax(),
            f"the weight {row[column]!r} (in the row {listed(row)}) is negative, missing, NaN or "
            "infinite; correct it, or pass ",
            {"weight": False},
            " to use none.",
        )
    return weights


def _layer_codes(table: Table, columns: list[int]) -> tuple[Array, list[str]]:
    """Layer numbers and names."""
    codes, values = table.encoded(*columns)
    if len(values) > MAX_LAYERS:
        table.ask(
            f"column {table.names[columns[0]]!r} has {len(values):,} values, past the limit of "
            f"{MAX_LAYERS:,} layers.",
            {"a single layer": {"layer": False}},
        )
    counts = pd.Series(np.bincount(codes.ravel()), [as_text(value).strip() for value in values])
    group, names = pd.factorize(usual_spellings(counts, table))
    return group.astype(np.int32)[codes], list(names)
