"""Short tables for Jupyter, in which users' text stays text."""

import html
from collections.abc import Sequence

import pandas as pd

MAX_ROWS = 12


def as_html(title: str, table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A title, the first and last rows of a table, and notes; neither HTML nor maths is live.

    >>> "<b>" in as_html("<b>", pd.DataFrame({"<b>": ["<b>"]}), ["<b>"])
    False
    """
    shown = list(notes[:MAX_ROWS])
    if len(notes) > MAX_ROWS:
        shown.append(f"and {len(notes) - MAX_ROWS} more notes")
    lines = [
        '<div class="tex2jax_ignore mathjax_ignore">',
        f"<p><code>{html.escape(title)}</code></p>",
        table.reset_index().to_html(index=False, max_rows=MAX_ROWS, border=0),
        *(f"<div>{html.escape(note)}</div>" for note in shown),
        "</div>",
    ]
    # MathJax pairs delimiters only within one text node, and some front ends ignore the classes.
    return "\n".join(lines).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
