"""What the search found, as tables and in words."""

from typing import Any

import numpy as np
import pandas as pd

from mlc.base.advice import listed
from mlc.base.arrays import Array
from mlc.methods.auto.constants import NEGLIGIBLE
from mlc.methods.auto.finishing import Outcome, everyone
from mlc.methods.auto.search import Search


def describe(search: Search, outcome: Outcome, nodes: pd.Index, rows: Array) -> dict[str, Any]:
    """The `details` of a result, with those `rows` of what is said of each node."""
    (best, criterion, scores, _), pool = outcome.choice, search.candidates
    names, gains = np.array(search.model.sources, object), search.model.source_gains(best.fit)
    at_odds = _at_odds(search)
    followed = gains > NEGLIGIBLE * at_odds
    details: dict[str, Any] = {
        "evidence": best.fit.evidence,
        "criterion": criterion,
        "sources": pd.DataFrame({"source": names, "gain": gains, "followed": followed}),
        "scaling": {name: view.scaling for name, view in search.sources.features.views.items()},
        "candidates": pd.DataFrame(
            [(c.name, c.fit.k, c.fit.evidence, c.modularity, c is best) for c in pool],
            columns=["candidate", "n_clusters", "evidence", "modularity", "chosen"],
        ),
        "conflicts": names[(at_odds > 0) & ~followed].tolist(),
    }
    k = best.fit.k
    said = [f"Made the {k} clusters asked for." if k > 1 else "One cluster was asked for."]
    if search.k is None:
        ranked = sorted(
            zip(pool, scores, strict=True),
            key=lambda pair: (pair[0].fit.k, pair[0] is best, pair[1], pair[0].fit.evidence),
        )
        leaders = {c.fit.k: (c, s if np.isfinite(s) else np.nan) for c, s in ranked}.values()
        details["k_evidence"] = pd.DataFrame(
            [(c.fit.k, score, c.fit.evidence, c.modularity) for c, score in leaders],
            columns=["n_clusters", "score", "evidence", "modularity"],
        )
        # Where the evidence chose, the finer ones only split clusters at random.
        most = k if criterion == "evidence" else np.inf
        others = [c for c, _ in leaders if c.fit.evidence > 0 and k != c.fit.k < most]
        offered = [everyone(search, c.fit.labels)[0][rows] for c in others]
        levels = {labels.max() + 1: labels for labels in offered}
        details["levels"] = pd.DataFrame(levels, nodes[rows], dtype=np.int32)
        said = _about_k(search, outcome)
    if k > 1:
        said += _about_sources(search, outcome, gains)
    if k > 1 and at_odds.any():
        kept = " and ".join(map(repr, names[(at_odds > 0) & followed])) or "neither"
        how = f"follow {kept}" if details["conflicts"] else "cross them all"
        said.append(f"{listed(names[at_odds > 0])} hold different structures; the clusters {how}.")
    return {"summary": " ".join(said), **details}


def _at_odds(search: Search) -> Array:
    """Each source's gain from its own best clusters, if they say nothing of some other's; or 0."""
    gains = np.array([search.model.source_gains(c.fit) for c in search.candidates])
    alone = gains - np.array([c.fit.cost for c in search.candidates])[:, None]
    crossed = gains[alone.argmax(axis=0)]  # [s, t]: the gain in t of the best clusters for s
    own = crossed.diagonal() * (alone.max(axis=0) > 0)
    silent = crossed < NEGLIGIBLE * own
    return own * (silent & silent.T).any(axis=1)


def _about_k(search: Search, outcome: Outcome) -> list[str]:
    choice, count = outcome.choice, outcome.labels.max() + 1
    if count == 1:
        return ["Found no cluster structure: no partition explains the data and is set apart."]
    said = [f"Chose {count} clusters."]
    if count > choice.best.fit.k:
        said.append(f"Nothing links the graph's {search.sources.n_components} components.")
    if choice.best.fit.k == search.most < search.model.present.sum() // 2:
        said.append("That is the most allowed; raise max_clusters to look for more.")
    counts = np.array([c.fit.k for c in search.candidates])
    odds = choice.odds * (counts != choice.best.fit.k)
    if odds.max() > np.exp(-1 / 2):  # those of a near tie
        said.append(
            f"The choice is not clear-cut: {counts[odds.argmax()]} clusters "
            "do about as well, so they may be nested, or be cuts through a continuum."
        )
    return said


def _about_sources(search: Search, outcome: Outcome, gains: Array) -> list[str]:
    sources, said = search.sources, []
    if not outcome.supported:
        said.append("The clusters explain less than they cost; there may be no cluster structure.")
    elif len(gains) > 1 and gains.any():
        top = [s for s in np.argsort(-gains, kind="stable")[:3] if gains[s]]
        shares = [f"{search.model.sources[s]!r} ({gains[s] / gains.sum():.0%})" for s in top]
        said.append(f"The evidence comes most from {', '.join(shares)}.")
    if copies := len(outcome.labels) - sources.n:
        said.append(f"{copies} rows that repeat another were counted once.")
    if (stray := sources.stray.sum()) and outcome.labels.max() < outcome.choice.best.fit.k:
        how = "by their features" if sources.features.views else "in the largest, as a guess"
        said.append(f"{stray} nodes in components too small to be clusters were placed {how}.")
    return said
