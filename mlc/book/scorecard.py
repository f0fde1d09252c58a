"""The chapters' verdicts and errata side by side, as the scorecard and the README give them."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from string import ascii_lowercase

import pandas as pd

from mlc.book.record import Record
from mlc.book.verdicts import VERDICTS, Verdict, erratum_anchor, outcome_of, word_of

PAPERS = {"orthonet": "OrthoNet", "hingmf": "HINGMF", "subspace": "Geodesic subspaces"}


def tally(records: Mapping[str, Record]) -> pd.DataFrame:
    """How many of each paper's claims have each verdict."""
    counts = pd.DataFrame(0, pd.Index(PAPERS.values(), name="paper"), VERDICTS)
    for verdict, _ in _verdicts(records):
        counts.loc[PAPERS[verdict.paper], word_of(verdict.checks)] += 1
    return counts


def tally_sentence(records: Mapping[str, Record]) -> str:
    """The tally over all papers."""
    total = tally(records).sum()
    return (
        f"Of {total.sum()} claims, {total['holds']} hold, {total['partly']} hold in part, "
        f"{total['fails']} fail and {total['cannot be tested']} cannot be tested."
    )


def claims_table(records: Mapping[str, Record], paper: str) -> str:
    """A Markdown table of a paper's claims, each linked to the cell that judges it."""
    rows = [
        [v.number, v.claim, f"**{outcome_of(v.checks)}**", v.evidence, link]
        for v, link in _verdicts(records)
        if v.paper == paper
    ]
    return _table(["", "claim", "verdict", "figures", "judged in"], rows)


def errata_table(records: Mapping[str, Record]) -> str:
    """A Markdown table of the established errors of all papers."""
    rows = [
        [PAPERS[paper], place, text, _link(chapter, erratum_anchor(paper, place))]
        for chapter, record in records.items()
        for paper, place, text in map(itemgetter("paper", "place", "text"), record.errata.values())
    ]
    return _table(["paper", "place", "erratum", "shown in"], rows)


def _verdicts(records: Mapping[str, Record]) -> list[tuple[Verdict, str]]:
    """Each verdict with the link to its cell, in the order of the claims."""
    found = [
        (verdict, _link(chapter, anchor))
        for chapter, record in records.items()
        for anchor, verdict in record.verdicts.items()
    ]
    # Claim "8b" comes after "8a" and before "10".
    return sorted(
        found, key=lambda pair: (int(pair[0].number.rstrip(ascii_lowercase)), pair[0].number)
    )


def _link(chapter: str, anchor: str) -> str:
    return f"[chapter {int(chapter[:2])}]({chapter}.ipynb#{anchor})"


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Unlike `runner.markdown`, this keeps the cells' own Markdown: links, stress and maths."""
    lines = [titles, ["---"] * len(titles), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)
