"""How much work the search may do. This limits what is tried, and not how it is judged."""

from typing import NamedTuple

LARGE = 10_000  # nodes, from which a proposal takes long enough to be rationed
TRIAL_STEPS = 4  # of refinement for each proposal, by when the hopeless ones show
WIDTH = 14  # eigenvectors to start with when K is not known; most data has fewer large clusters
ROUNDING_WORK = 3e7  # N K², above which many clusters are left to local moving


class Budget(NamedTuple):
    """The limits for data of one size."""

    thorough: bool  # whether to go on once a candidate has evidence and fits
    solver_steps: int  # of the eigensolver; a proposal may be rough, as it is refined
    guesses: int  # values of K taken from the spectrum of the fused graph
    scan: int  # k-means on the features is tried for every K up to this
    layers: int  # tried alone once something has evidence; each is judged on all layers
    finalists: int  # candidates that are refined further

    @classmethod
    def of(cls, n_nodes: int) -> "Budget":
        """The budget for so many nodes."""
        if n_nodes < LARGE:
            return cls(thorough=True, solver_steps=40, guesses=3, scan=10, layers=10, finalists=3)
        return cls(thorough=False, solver_steps=12, guesses=1, scan=1, layers=0, finalists=1)
