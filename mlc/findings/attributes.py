"""What is known of the nodes beside their edges and features."""

from typing import Any

import numpy as np
import pandas as pd

from mlc.contract import Data
from mlc.types.nodes import node_attributes


def classes(data: Data) -> pd.Series:
    """Each node's true class, by the user's name for it; missing where it is unknown."""
    labels = pd.Series(-1 if data.labels is None else data.labels, data.nodes.to_flat_index())
    known = labels.astype("Int64").mask(labels < 0)
    return labels.map(dict(enumerate(data.class_names))) if data.class_names else known


def known_attributes(data: Data, more: Any = None) -> pd.DataFrame:
    """The data's attributes, `more` of them joined by id, and its classes if none repeats them."""
    table = data.attributes.set_axis(data.nodes.to_flat_index().rename("node"))
    added = node_attributes(more, table.index)
    table = pd.concat([table.drop(columns=added.columns, errors="ignore"), added], axis=1)
    truth = classes(data)
    repeats = (
        np.array_equal(_groups(truth), _groups(column))
        for _, column in outside_features(table, data).items()
    )
    if truth.notna().any() and "class" not in table and not any(repeats):
        table["class"] = truth
    return table


def outside_features(attributes: pd.DataFrame, data: Data) -> pd.DataFrame:
    """The attributes that are not also features, as "age" is, or "eye" in "eye=blue"."""
    features = getattr(data, "feature_names", None) or []
    used = {*features, *(name.partition("=")[0] for name in features)}
    return attributes.loc[:, [str(name) not in used for name in attributes]]


def _groups(column: pd.Series) -> Any:
    return pd.factorize(column.astype(str).where(column.notna()))[0]
