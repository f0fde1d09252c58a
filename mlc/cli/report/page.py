"""The report's page: `page.html`, filled in. The template escapes every value."""

from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

import mlc
from mlc.cli.reading import as_flags
from mlc.cli.report.methods import methods
from mlc.cli.report.pictures import pictures
from mlc.cli.report.study import Study
from mlc.findings.resampling import LEAST_MARGIN, STABLE, UNSTABLE
from mlc.plot.graphs import MAX_NAMED_NODES
from mlc.plot.style import MAX_COLOURS, colours

MAX_LISTED_NODES = 5_000
MAX_DETAILED_CLUSTERS = 100
TIED = 0.9  # of the strongest layer's evidence; a layer that reaches it is not ranked below


def make_page(study: Study, table_name: str) -> str:
    """The whole page, which refers to nothing but the CSV file `table_name` beside it."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mlc.cli", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["cell"] = _cell
    data, result, description = study.data, study.result, study.description
    labelled = 0 if data.labels is None else int((data.labels >= 0).sum())
    layers = description.layers
    return templates.get_template("page.html").render(
        study=study,
        version=mlc.__version__,
        clusters=_clusters(study),
        members=description.members.groupby("cluster").groups,
        layers=layers,
        clearest=list(layers.index[layers["evidence"] > TIED * layers["evidence"].max()]),
        methods=methods(study),
        labelled=labelled,
        scores=mlc.scores(data.labels, result.labels) if labelled else None,
        notes=[as_flags(note) for note in data.notes],
        pictures=pictures(study),
        table_name=table_name,
        listed=data.n_nodes <= MAX_LISTED_NODES,
        most_detailed=MAX_DETAILED_CLUSTERS,
        most_colours=MAX_COLOURS,
        most_named=MAX_NAMED_NODES,
        stable=STABLE,
        unstable=UNSTABLE,
        least_margin=LEAST_MARGIN,
    )


def _clusters(study: Study) -> list[dict[Any, Any]]:
    """For each cluster, largest first, its row of the overview."""
    table = study.description.clusters
    table = table.assign(colour=[to_hex(rgb) for rgb in colours(table.index.to_numpy())])
    if study.stability:
        table = table.join(study.stability.clusters.drop(columns="nodes"))
    rows = table.sort_values("nodes", ascending=False, kind="stable").reset_index()
    return rows.to_dict("records")


def _cell(value: Any) -> str:
    """A table's value: numbers to three figures, and a dash for what is unknown.

    >>> [_cell(value) for value in (0.12345, 1e-9, 12345.6, 12345, np.nan, "007")]
    ['0.123', '1e-09', '12,346', '12,345', '–', '007']
    """
    if pd.api.types.is_float(value):
        return "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)
