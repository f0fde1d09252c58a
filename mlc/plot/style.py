"""What the plots share: axes, colours and their key, samples, and text that stays text."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D

from mlc.base.arrays import Array
from mlc.base.errors import InputError

MAX_POINTS = 10_000
MAX_VECTOR_POINTS = 2_000  # more dots than this go into a PDF or SVG as one image
MAX_COLOURS = 10  # that can be told apart at a glance
MAX_KEYS = 20
MAX_TICKS = 20
MAX_WRITTEN_CELLS = 12  # a side; a larger matrix has no room for its numbers
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
UNPLACED = (0.0, 0.0, 0.0)
#: Fonts of Linux, macOS and Windows for Chinese, Japanese and Korean, which matplotlib's own lacks.
FALLBACK_FONTS = [
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
]


def axes(ax: Axes | None, width: float = 4.0, height: float = 3.2) -> Axes:
    """The caller's axes, or those of a new figure."""
    return plt.subplots(figsize=(width, height), layout="constrained")[1] if ax is None else ax


def check_result(found: object, kind: type, maker: str) -> None:
    """Refuse anything but the `kind` of result that mlc's function `maker` returns."""
    if not isinstance(found, kind):
        raise InputError(f"Pass the result of mlc.{maker}, not a {type(found).__name__}.")


def literals(names: Iterable[object], most: int = 30) -> list[str]:
    """A user's names, short but still distinct, and with no maths for matplotlib to typeset.

    Long names lose their middles. Those that then look alike lose the words that they all start
    with instead, and are numbered if that does not help.

    >>> print(*literals(["$x$", "level of gene 1 in blood", "level of gene 2 in blood"], 16))
    \\$x\\$ …1 in blood …2 in blood
    """

    def cut(text: str) -> str:
        return text if len(text) <= most else f"{text[: most // 2]}…{text[1 + most // 2 - most :]}"

    def told_apart(alike: pd.Series) -> pd.Series:
        shared = re.sub(r"[^\W_]*$", "", os.path.commonprefix(list(alike)))
        return ("…" + alike.str[len(shared) :] if alike.nunique() > 1 else alike).map(cut)

    printable = ("".join(c if c.isprintable() else " " for c in str(name)) for name in names)
    texts = pd.Series([" ".join(text.split()) for text in printable], dtype=object)
    short = texts.groupby(texts.map(cut)).transform(told_apart)
    alike = short.duplicated(keep=False) & (short != texts)
    return [
        (f"{text} #{i + 1}" if alike[i] else text).replace("$", r"\$")
        for i, text in enumerate(short)
    ]


def fonts() -> list[str]:
    """The font families for a user's text: matplotlib takes each character from the first."""
    installed = font_manager.get_font_names()
    return [*plt.rcParams["font.family"], *(name for name in FALLBACK_FONTS if name in installed)]


def colours(labels: Array) -> Array:
    """One RGB row a node: colour-blind-safe up to ten clusters, and black where unplaced."""
    distinct, codes = np.unique(labels, return_inverse=True)
    count = np.count_nonzero(distinct >= 0)
    palette = sns.color_palette("colorblind" if count <= MAX_COLOURS else "husl", count)
    return np.array([UNPLACED] * (len(distinct) - count) + list(palette))[codes]


def add_key(ax: Axes, labels: Array, names: Mapping[int, Any], title: str = "cluster") -> None:
    """Name each colour, to the right of the axes; past 20, colours cannot be told apart."""
    distinct = np.unique(labels)
    if len(distinct) > MAX_KEYS:
        return
    dots = [Line2D([], [], marker="o", ls="", color=rgb) for rgb in colours(distinct)]
    texts = literals(names.get(k, "none" if k < 0 else k) for k in distinct.tolist())
    ax.legend(
        dots,
        texts,
        title=title,
        ncols=-(-len(dots) // 10),
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        handletextpad=0.1,
        columnspacing=0.5,
        prop={"family": fonts(), "size": "small"},
    )


def name_ticks(axis: Axis, names: Any, most: int = MAX_TICKS, **style: Any) -> None:
    """Put the names at 0, 1, 2, …; of more than `most`, evenly spaced ones."""
    ticks = range(0, len(names), -(-len(names) // most))
    axis.set_ticks(ticks, literals([names[t] for t in ticks], 24), family=fonts(), **style)


def heatmap(
    ax: Axes, table: pd.DataFrame, label: str, form: str, most: int = MAX_TICKS, **scale: Any
) -> Axes:
    """A table as colours, with the names of its axes and, if it is small, its numbers in `form`."""
    ax.set(xlabel=table.columns.name, ylabel=table.index.name)
    image = ax.imshow(table.to_numpy(), aspect="auto", interpolation="none", **scale)
    ax.figure.colorbar(image, ax=ax, label=label)
    name_ticks(ax.yaxis, table.index, most)
    slanted = SLANTED if max(len(str(name)) for name in table.columns) > 3 else {}
    name_ticks(ax.xaxis, table.columns, most, **slanted)
    if max(table.shape) <= MAX_WRITTEN_CELLS:
        size = "small" if table.shape[1] <= 6 else "xx-small"
        for (row, column), value in np.ndenumerate(table.to_numpy()):
            if value and np.isfinite(value):
                ink = "white" if np.mean(image.to_rgba(value)[:3]) < 0.5 else "black"
                text = format(value, form)
                ax.text(column, row, text, ha="center", va="center", color=ink, size=size)
    return ax


def sample(n: int, most: int = MAX_POINTS) -> Array:
    """All of 0 … n − 1, or a fixed random choice of `most`, in an order that favours no cluster."""
    return np.random.default_rng(0).choice(n, min(n, most), replace=False)
