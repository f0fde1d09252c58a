"""Tables as LaTeX that needs only the booktabs package."""

import re
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from mlc.runner.summary import DIRECTION, Mean
from mlc.runner.tables import as_text, flat, notes

NUMBER = re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?")
WIDE = 45  # characters; a column with a longer text, such as a reason, wraps its lines
#: The Greek letters that differ from Latin ones. Unicode's name for each is its command, but for λ.
GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {letter: GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
SIGNS = {"±": "pm", "×": "times", "·": "cdot", "≤": "le", "≥": "ge", "≈": "approx", "→": "to"}
COMMANDS = {
    **{sign: rf"$\{name}$" for sign, name in (GREEK | SIGNS | {"∞": "infty"}).items()},
    **{sign: rf"\{sign}" for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # at the start of a row, \\ would read them
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"−": "$-$", "–": "--", "—": "---", "’": "'", "…": r"\dots{}", '"': "''"},
}
#: The other characters that pdfLaTeX sets by default; the rest need XeLaTeX or LuaLaTeX.
FOREIGN = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿĆćČčŁłŃńŘřŚśŞşŠšŹ-ž°¹²³]+")


def latex(table: pd.DataFrame, digits: int = 3) -> str:
    r"""A booktabs `tabular`, with the best mean of each score on each set in bold.

    >>> print(latex(pd.DataFrame({"λ": [0.0001], "nmi": [2 / 3]})), end="")
    \begin{tabular}{rr}
    \toprule
    $\lambda$ & nmi \\
    \midrule
    0.0001 & 0.667 \\
    \bottomrule
    \end{tabular}
    """
    text, best = as_text(table, digits), _best(flat(table))
    rows = [
        [rf"\textbf{{{escape(c)}}}" if (i, j) in best else escape(c) for j, c in enumerate(row)]
        for i, row in enumerate(text.to_numpy())
    ]
    titles, *body = (" & ".join(row) + r" \\" for row in [map(escape, text.columns), *rows])
    layout = "".join(_alignment(column) for _, column in text.items())
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", titles, r"\midrule", *body]
    lines += [r"\bottomrule", r"\end{tabular}"]
    lines += [rf"\par{{\footnotesize {escape(note)}\par}}" for note in notes(table)]
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    """Any text as LaTeX that shows it. pdfLaTeX puts "?" for a script that it has no font for."""
    plain = unicodedata.normalize("NFC", " ".join(text.split()))
    plain = "".join(COMMANDS.get(sign, sign) for sign in plain if sign.isprintable())
    return FOREIGN.sub(lambda found: rf"\ifdefined\Umathchar {found[0]}\else?\fi{{}}", plain)


def _alignment(column: pd.Series) -> str:
    if any(len(text) > WIDE for text in column):
        return "p{5cm}"
    return "r" if any(NUMBER.fullmatch(text.partition(" ")[0]) for text in column) else "l"


def _best(cells: pd.DataFrame) -> set[tuple[int, ...]]:
    """The places of the means that no other of the same score and set beats, as printed."""
    rivals: dict[Any, dict[tuple[int, ...], float]] = defaultdict(dict)
    for place, cell in np.ndenumerate(cells.to_numpy(dtype=object)):
        if isinstance(cell, Mean) and cell.column in DIRECTION and pd.notna(cell.mean):
            sets = frozenset(cell.runs.get("dataset", ()))
            rivals[cell.column, sets][place] = DIRECTION[cell.column] * float(cell.split()[0])
    return {
        place
        for means in rivals.values()
        for place, mean in means.items()
        if len(means) > 1 and mean == max(means.values())
    }
