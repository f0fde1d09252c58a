"""Solutions that give nothing away when the notebook is run, and that no attempt can break."""

import html
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any
from unittest.mock import patch

import numpy as np
from IPython.display import display

FOLD = """<details><summary>Show the answer</summary>
<pre style="white-space: pre-wrap; word-break: normal">{}</pre></details>"""


class Exercises:
    """Remembers a chapter's `globals()` as they are before the reader's first attempt."""

    def __init__(self, names: dict[str, Any]) -> None:
        # An attempt is as likely to change an array in place as to assign to its name.
        self.names = {k: v.copy("K") if isinstance(v, np.ndarray) else v for k, v in names.items()}

    def solution(self, solve: Callable[[], None]) -> None:
        """Run `solve` among the remembered names, and show what it prints behind a fold.

        The fold is part of the output, because Jupyter opens its own whenever a cell is run.
        """
        with patch.dict(solve.__globals__, self.names), redirect_stdout(io.StringIO()) as printed:
            solve()
        answer = printed.getvalue().rstrip()
        display({"text/html": FOLD.format(html.escape(answer)), "text/plain": answer}, raw=True)
