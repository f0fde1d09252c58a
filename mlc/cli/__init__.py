"""The `mlc` command."""

from mlc.cli.entry import main

__all__ = ["main"]
