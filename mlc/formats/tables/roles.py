"""Which columns of a table hold the ends, the layer and the weight of an edge, where no name says.

The plain reading is `node node [layer] [weight]`. The values can only cast doubt on it; the caller
is then asked.
"""

from itertools import combinations
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mlc.base.advice import Keywords, listed
from mlc.formats.options import Options
from mlc.formats.questions import KINDS
from mlc.formats.tables.decimals import has_fractions, hold_numbers, is_whole
from mlc.formats.tables.names import usual_ends
from mlc.formats.tables.table import FEW_ROWS, Cells, Table
from mlc.types.ids import is_numbering

#: The layouts in which edge lists without a header are published.
LAYOUTS = [
    "node node weight",
    "time node node",
    "layer node node",
    "node node layer",
    "node node time",
    "node layer node",
    "layer node node weight",
    "node node layer weight",
    "node node weight layer",
    "node node weight time",
    "node node time layer",
    "time node node weight",
    "time node node layer",
    "node layer node weight",
    "node layer node layer",
    "node layer node layer weight",
    "layer node layer node weight",
]
#: The ends of an edge are looked for among this many columns.
MAX_EDGE_COLUMNS = 12
#: Two columns of ids of the same nodes share at least this part of their values.
LEAST_SHARED = 0.2
#: Two columns that agree in more of their rows than this are hardly the ends of edges.
MOST_LOOPS = 0.02
#: Seconds since 1970, with or without a fraction.
UNIX_TIME = r"^\d{9,10}(\.\d+)?$"


def shared(a: Cells, b: Cells) -> float:
    """The part of two columns' distinct values that both have."""
    both = int(np.asarray(pc.is_in(a.unique(), b.unique())).sum())
    return both / max(len(a.unique()) + len(b.unique()) - both, 1)


def are_linked(a: Cells, b: Cells) -> bool:
    """Whether two columns look like the ends of edges: the same ids, but seldom in one row."""
    alike = shared(a, b) > LEAST_SHARED and not has_fractions(a)
    return alike and np.asarray(pc.equal(a, b)).mean() <= MOST_LOOPS


def are_many(cells: Cells) -> bool:
    """Whether a column has too many values to name the layers."""
    return len(cells.unique()) > max(len(cells) / 2, FEW_ROWS)


def plain_roles(table: Table, options: Options) -> dict[str, Any] | None:
    """The options for the plain reading of the columns that the caller left, unless in doubt."""
    said = [table.find(c, "column") for c in (options.layer, options.weight, options.time) if c]
    if not 2 <= len(free := [c for c in range(len(table.names)) if c not in said]) <= 4:
        return None
    numeric, cells = hold_numbers(table, range(len(table.names))), table.sample.cells
    a, b, *rest = free
    weights = [c for c in rest if numeric[c] and options.weight is None]
    layers = [c for c in rest if not numeric[c] and options.layer is None and not options.time]
    doubts = [
        len(weights) > 1 or len(layers) > 1,
        has_fractions(cells(a)) or has_fractions(cells(b)),
        numeric[a] != numeric[b] and not options.star and not shared(cells(a), cells(b)),
        any(_is_odd(cells(a), cells(b), cells(c), options) for c in rest),
    ]
    roles = {"source": [a], "target": [b], "layer": layers, "weight": weights}
    return None if any(doubts) else {k: table.reference(c[0]) for k, c in roles.items() if c}


def _is_odd(first: Cells, second: Cells, other: Cells, options: Options) -> bool:
    """Whether a further column could as well hold ids, or if of numbers, times or layers."""
    if (levels := len(other.unique())) == 1 or has_fractions(other):
        return bool(np.asarray(pc.match_substring_regex(other, UNIX_TIME)).all())
    if not is_whole(other):
        return levels > max(len(second.unique()), 2) or any(
            shared(end, other) for end in (first, second)
        )
    rows = pd.DataFrame({"i": first, "j": second, "value": other.cast("int64")}).drop_duplicates()
    values, all_whole = rows["value"], is_whole(second)
    patterns = [
        rows.duplicated(["i", "j"]).any() or values.is_monotonic_increasing,
        all_whole and (levels <= FEW_ROWS or is_numbering(values.unique())),
        all_whole and (are_linked(first, other) or are_linked(second, other)),
    ]
    apart = all_whole and shared(first, second) < LEAST_SHARED and not options.star
    dates = values.min() > 1000 and values.max() < 1.5 * values.min()
    return bool(apart or dates or len(other) > FEW_ROWS and any(patterns))


def ask_for_roles(table: Table) -> NoReturn:
    """Refuse a table whose columns are unclear, with the options for each reading of it."""
    width, features = len(table.names), KINDS["features"]
    numeric, readings = hold_numbers(table, range(width), least=1), _edge_readings(table)
    if width < 2 and not numeric[0]:
        table.fail(0, "there is one column; if it should be split, give ", {"sep": ...}, ".")
    others: dict[str, tuple[Any, Any]] = {
        "ids, then features": (
            not table.typed
            and not has_fractions(table.cells(0))
            and (numeric[1:].any() or width > 3),
            {"id_column": table.reference(0)} | features,
        ),
        "features without ids": (
            not table.typed
            and (numeric[:-1].all() or table.headed and (numeric.any() or width > 3)),
            {"id_column": False} | features,
        ),
        "features": (table.typed and table.headed, features),
        "an adjacency matrix": (
            not table.typed and width == len(table),
            {"id_column": False, "kind": "graph"},
        ),
    }
    readings |= {name: reading for name, (fits, reading) in others.items() if fits}
    what = f"the columns {listed(table.names)}" if table.headed else f"its {width} unnamed columns"
    table.ask(f"the roles of {what} are unclear.", readings or {"edges": {"source": ...}})


def _edge_readings(table: Table) -> dict[str, Keywords]:
    """The layouts that fit, and the two columns that are most alike as the ends."""
    columns = [table.sample.cells(c) for c in range(min(len(table.names), MAX_EDGE_COLUMNS))]
    ids = [c for c, cells in enumerate(columns) if table.names[c] and not has_fractions(cells)]
    overlap = {  # neither row numbers, which hold every id, nor two columns of classes should win
        (a, b): shared(columns[a], columns[b]) * min(len(columns[c].unique()) for c in (a, b))
        for a, b in combinations(ids, 2)
    }
    pairs = sorted(filter(overlap.get, overlap), key=lambda pair: -overlap[pair]) or list(overlap)
    readings = {
        repr(" ".join(layout)): _roles(table, layout, pair)
        for pair in pairs
        for layout in map(str.split, LAYOUTS)
        if not table.headed and len(layout) == len(table.names) and _fits(layout, pair, columns)
    }
    ends = usual_ends(table.names, sure=True) or pairs and pairs[0]
    if pairs and (edges := _roles(table, [], ends)) not in readings.values():
        readings["edges" if table.headed else "edges, with no other column"] = edges
    if pairs and len(columns) < 4 and (table.headed or not overlap[pairs[0]]):
        readings["two kinds of node"] = {**edges, "star": True}
    return readings


def _roles(table: Table, layout: list[str], ends: Any) -> Keywords:
    others = {role: layout.index(role) for role in ("layer", "weight") if role in layout}
    return {
        k: table.reference(c) for k, c in ({"source": ends[0], "target": ends[1]} | others).items()
    }


def _fits(layout: list[str], ends: tuple[int, int], columns: list[Cells]) -> bool:
    """Whether a layout has those ends, and its layers could be in the columns that it says."""
    layers = [cells for cells, role in zip(columns, layout, strict=True) if role == "layer"]
    return (
        all(layout[c] == "node" for c in ends)
        and not any(has_fractions(cells) or are_many(cells) for cells in layers)
        and (len(layers) < 2 or shared(*layers) >= 0.5)
    )
