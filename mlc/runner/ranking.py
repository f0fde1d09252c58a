"""Which method is better across data sets: mean ranks, wins and losses, and a paired test."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import ceil, log2
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, wilcoxon

from mlc.base.advice import listed
from mlc.base.errors import InputError, check_choice
from mlc.runner.summary import DIRECTION, settings
from mlc.runner.tables import cell_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEW_SEEDS = 3  # with fewer, nothing shows how far a mean may be off


@dataclass(eq=False)
class Ranking:
    """What `rank` found.

    Attributes
    ----------
    table : for each method, best first, its mean rank and score, and its wins, ties and losses
        against all the others.
    pairs : for each pair, the first's wins, ties and losses, its mean lead, the corrected `p`, and
        whether the two `differ`.
    notes : what was tested, what was left out, and whether there is too little to tell.
    """

    table: pd.DataFrame
    pairs: pd.DataFrame
    notes: list[str]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each method at its mean rank. A bar joins those that the test cannot tell apart."""
        from mlc.plot.ranks import rank_diagram

        return rank_diagram(self.table["mean rank"], self.pairs["differ"], ax)

    def __repr__(self) -> str:
        tables = [table.to_string(float_format="%.3f") for table in (self.table, self.pairs)]
        return "\n\n".join([*tables, "\n".join(self.notes)])


def rank(
    runs: pd.DataFrame, score: str = "nmi", *, alpha: float = 0.05, digits: int = 3
) -> Ranking:
    """Rank the methods of `run_grid`'s result by their mean `score` on each set.

    Means that agree to `digits` decimals tie. Each pair gets Wilcoxon's signed-rank test over the
    sets, and Benjamini and Hochberg's correction keeps the expected share of false findings at
    `alpha`. Given a single set, it ranks and tests over the seeds. Each value of a swept option
    counts as a method.

    >>> runs = pd.DataFrame({"dataset": list("xxyy"), "method": list("abab"), "seed": 0})
    >>> rank(runs.assign(nmi=[0.9, 0.8, 0.6, 0.6])).table["mean rank"].to_dict()
    {'a': 1.25, 'b': 1.75}
    """
    check_choice("score", score, [name for name in DIRECTION if name in runs])
    if not 0 < alpha < 1:
        raise InputError(f"alpha={alpha!r} is impossible; pass a level between 0 and 1.")
    runs = runs.assign(method=_contenders(runs))
    scored = runs["dataset"].isin(runs.loc[runs[score].notna(), "dataset"])
    unit = "set" if runs.loc[scored, "dataset"].nunique() > 1 else "seed"
    groups = runs[scored].groupby(["dataset" if unit == "set" else "seed", "method"], sort=False)
    # One failed seed voids a mean, which would otherwise be that of the lucky seeds.
    means = groups[score].agg(lambda values: values.mean(skipna=False)).unstack()
    means = means.reindex(columns=runs["method"].unique()).dropna(axis=1, how="all")
    merits = (DIRECTION[score] * means).round(digits)
    if means.shape[1] < 2 or merits.dropna().empty:
        raise InputError(
            f"To rank by {score}, two or more methods need it on a set that they all could take; "
            "see the column status, and leave out a method or a set."
        )
    ranks = merits.dropna().rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    pairs = _pairs(merits[ranks.index], alpha, digits)
    table = pd.DataFrame({"mean rank": ranks, f"mean {score}": means.dropna().mean()[ranks.index]})
    for name, sign in {"wins": 1, "ties": 0, "losses": -1}.items():
        table[name] = [
            (np.sign(merits.drop(columns=method).rsub(merits[method], axis=0)) == sign).sum().sum()
            for method in table.index
        ]
    notes = [
        f"Wilcoxon's signed-rank test of {score} over {len(means)} {unit}s, with the "
        f"Benjamini–Hochberg correction, at the level {alpha:g}.",
        *_too_few(runs[scored], len(means), unit, alpha),
        *_left_out(runs, scored, means, unit),
    ]
    return Ranking(table.rename_axis("method"), pairs, notes)


def _contenders(runs: pd.DataFrame) -> list[str]:
    """Each run's method, with the swept options that tell it from others of that name."""
    swept = settings(runs, ["dataset", "method"])[2:]
    return [
        ", ".join(
            [str(run["method"]), *(f"{k}={cell_text(run[k])}" for k in swept if pd.notna(run[k]))]
        )
        for run in runs.to_dict("records")
    ]


def _pairs(merits: pd.DataFrame, alpha: float, digits: int) -> pd.DataFrame:
    rows = {}
    for first, second in combinations(merits, 2):
        leads = (merits[first] - merits[second]).dropna().round(digits)  # so equal leads tie
        decided = leads[leads != 0]
        rows[first, second] = {
            "wins": (leads > 0).sum(),
            "ties": (leads == 0).sum(),
            "losses": (leads < 0).sum(),
            "lead": leads.mean(),
            "p": wilcoxon(decided).pvalue if len(decided) > 1 else 1.0,
        }
    pairs = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["method", "against"])
    pairs["p"] = false_discovery_control(pairs["p"])
    return pairs.assign(differ=pairs["p"] <= alpha)


def _too_few(runs: pd.DataFrame, n: int, unit: str, alpha: float) -> Iterator[str]:
    needed = ceil(log2(2 / alpha))  # n wins of n have the two-sided p = 2 / 2ⁿ
    if n < needed:
        yield (
            f"Too few {unit}s to tell: with {n}, even a method that always wins cannot pass the "
            f"test. It takes at least {needed}."
        )
    if unit == "seed":
        yield "Too few sets to tell how the methods compare on any data but this one set."
    elif (seeds := runs.groupby(["dataset", "method"]).size().min()) < FEW_SEEDS:
        yield f"Too few seeds to tell a win from luck: use at least {FEW_SEEDS}, not {seeds}."


def _left_out(runs: pd.DataFrame, scored: pd.Series, means: pd.DataFrame, unit: str) -> list[str]:
    unsound = runs.get("status", pd.Series("ok", runs.index)).isin(["collapsed", "unconverged"])
    names = {
        "Left out, as sets without this score": runs.loc[~scored, "dataset"].unique(),
        "Left out, as methods without a result": set(runs["method"]) - set(means),
        f"The mean ranks leave out the {unit}s that not all methods could take": means.index[
            means.isna().any(axis=1)
        ],
        "Ranked although some runs collapsed or did not converge": set(runs.loc[unsound, "method"]),
    }
    return [
        f"{what}: {listed(sorted(some, key=str))}." for what, some in names.items() if len(some)
    ]
