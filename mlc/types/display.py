"""Short tables for Jupyter, in which users' text stays text."""

import html
from collections.abc import Sequence
from typing import Any

import pandas as pd

from mlc.base.advice import remark

MAX_ROWS = 12


class Summarised:
    """Shown in Jupyter by the first line of its `repr`, its `summary()` and its `notes`."""

    def _repr_html_(self: Any) -> str:
        return as_html(repr(self).partition("\n")[0], self.summary(), self.notes)


def as_html(title: str, table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A title, the first and last rows of a table, and notes; neither HTML nor maths is live.

    >>> "<b>" in as_html("<b>", pd.DataFrame({"<b>": ["<b>"]}), ["<b>"])
    False
    """
    shown = [*notes[:MAX_ROWS], *remark("more notes", len(notes[MAX_ROWS:]))]
    lines = [
        '<div class="tex2jax_ignore mathjax_ignore">',
        f"<p><code>{html.escape(title)}</code></p>",
        table.reset_index().to_html(index=False, max_rows=MAX_ROWS, border=0),
        *(f"<div>{html.escape(note)}</div>" for note in shown),
        "</div>",
    ]
    # MathJax pairs delimiters only within one text node, and some front ends ignore the classes.
    return "\n".join(lines).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
