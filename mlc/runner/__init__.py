"""The batch runner behind every table and sweep in the book."""

from mlc.runner.grid import run_grid
from mlc.runner.tables import export, summarize

__all__ = ["export", "run_grid", "summarize"]
