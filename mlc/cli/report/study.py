"""All that a report is made from."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlc.base.errors import InputError
from mlc.cli.reading import as_flags
from mlc.contract import Data
from mlc.findings import Stability, describe, stability
from mlc.types import Clustering

#: On a large graph each rerun costs more, and they differ less from one another.
LARGE_RERUNS, LARGE_NODES = 5, 10_000


class Study:
    """A run of `mlc cluster`, with what `describe` and `stability` say of its result.

    `stability` is None if there were no reruns, and `untested` then says why.
    """

    def __init__(
        self, args: Namespace, data: Data, result: Clustering, options: Mapping[str, Any]
    ) -> None:
        self.args, self.data, self.result, self.options = args, data, result, dict(options)
        self.description = describe(data, result)
        usual = None if data.n_nodes <= LARGE_NODES else LARGE_RERUNS
        self.n_runs = usual if args.reruns is None else args.reruns
        self.stability: Stability | None = None
        self.untested = "No reruns were asked for."
        if self.n_runs != 0:
            try:
                self.stability = stability(
                    data,
                    result,
                    n_runs=self.n_runs,
                    method=args.method,
                    n_clusters=args.n_clusters,
                    seed=args.seed,
                    **options,
                )
            except InputError as error:  # such as too few nodes left for the clusters
                self.untested = as_flags(error)

    @property
    def nodes(self) -> pd.DataFrame:
        """One row a node, in the data's order."""
        table = self.result.to_frame().join(self.description.members["centrality"])
        return table.join(self.stability.nodes["stability"]) if self.stability else table
