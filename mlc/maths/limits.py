"""The bounds on a method's work: how many N × N arrays it holds, and how long it iterates."""

from mlc.base.errors import ConvergenceWarning, InputError, warn

MAX_NODES = 5000
MAX_ENTRIES = 4 * MAX_NODES**2


def check_dense_layers(n_layers: int, n_nodes: int) -> None:
    """Refuse layers that, held dense all at once, pass `MAX_ENTRIES` entries.

    >>> check_dense_layers(4, 5000)
    """
    if n_layers * n_nodes**2 > MAX_ENTRIES:
        raise InputError(
            f"This method holds every layer dense, so it takes at most "
            f"{int((MAX_ENTRIES / n_layers) ** 0.5):,} nodes in {n_layers} layers, not "
            f'{n_nodes:,}; use method="auto" or "geometric", whose cost follows the edges.'
        )


def warn_unless_settled(settled: bool, what: str, max_iter: int) -> None:
    """Report an iteration that ended at its bound. `what` is the subject of the sentence."""
    if not settled:
        warn(f"{what} still moved after {max_iter} steps; raise max_iter.", ConvergenceWarning)
