"""What the papers print."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

#: The scores in the OrthoNet paper's tables, and their titles.
SCORES = {"purity": "purity", "nmi": "NMI", "ari": "ARI"}


def published() -> pd.DataFrame:
    """The figures printed in the papers' tables, one row a method and data set."""
    return pd.read_csv(Path(__file__).with_name("published.csv"))


def beside(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The first table, with the same rows of the others beside each of its `SCORES`."""
    first = next(iter(tables.values()))
    columns = {
        f"{title}, {source}": table[score].reindex(first.index)
        for score, title in SCORES.items()
        for source, table in tables.items()
    }
    return pd.DataFrame(columns).join(first.drop(columns=list(SCORES)))
