"""Tables with one row an edge."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlc.base.advice import Keywords, Message
from mlc.formats.assemble.layering import split_layers
from mlc.formats.assemble.network import Network
from mlc.formats.opening import read_text, title_of
from mlc.formats.options import Options
from mlc.formats.tables.decimals import has_fractions, hold_numbers
from mlc.formats.tables.delimited import parse_delimited
from mlc.formats.tables.header import numbered
from mlc.formats.tables.names import ID_NAMES, usual_ends
from mlc.formats.tables.roles import ask_for_roles, plain_roles
from mlc.formats.tables.table import Table, is_distinct
from mlc.types.ids import plain


def read_edge_table(table: Table, name: str, options: Options) -> Network:
    """The layers of a table whose header, or lack of one, is known."""
    if not table.headed and options.source is None and options.target is None:
        roles: Keywords = plain_roles(table, options) or ask_for_roles(table)
        table.notes.append(Message(f"{name}: no header; read as with ", roles))
        options = replace(options, **roles)
    usual: Any = usual_ends(table.names) or (None, None)
    source, target = (
        known if options.take(role) is None else table.find(getattr(options, role), role)
        for role, known in zip(["source", "target"], usual, strict=True)
    )
    if None in (source, target) or options.source is None and _may_be_features(table, usual):
        ask_for_roles(table)
    for i in [] if table.typed else np.flatnonzero(np.diff(table.frame.index) > 1)[:100] + 1:
        if usual_ends(table.row(i), sure=True) or plain(table.row(i)[0]) in ID_NAMES:
            table.fail(
                i, "below a blank line, this seems to head a second table; give each a file."
            )
    codes, ids = table.encoded(source, target)
    return Network(
        split_layers(table, name, ids, codes, options, (source, target)), notes=table.notes
    )


def _may_be_features(table: Table, ends: list[int]) -> bool:
    """Whether the usual names may be those of measurements, such as the genes Src and Dst."""
    cells, rest = table.sample.cells, range(1, len(table.names))
    after_ids = 0 not in ends and len(rest) > 4 and is_distinct(cells(0))
    return (
        any(has_fractions(cells(c)) for c in ends) or after_ids and all(hold_numbers(table, rest))
    )


def read_columns(table: Table, names: list[str], name: str, options: Options) -> Network:
    """A table without a header, whose format says what its first columns are."""
    names = [*names, *table.names[len(names) :]][: len(table.names)]
    if options.source is None and len(names) > 1:
        options = replace(options, source="source", target=options.target or "target")
    return read_edge_table(replace(table, names=names), name, options)


def read_konect(path: Path, options: Options) -> Network:
    """KONECT's `node node [weight [time]]`, under a comment such as "% bip unweighted"."""
    data = read_text(path, options)
    table = numbered(parse_delimited(data, str(path), " ", header=False))
    if re.match(rb"%\s*bip", data) and not options.star:
        table.ask(
            "the file is bipartite: its two columns number two kinds of node.",
            {
                "clusters of the first kind": {"star": True},
                "clusters of the second": {"star": True, "source": 2, "target": 1},
            },
        )
    return read_columns(table, ["source", "target", "weight", "time"], title_of(path), options)
