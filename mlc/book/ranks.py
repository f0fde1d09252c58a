"""A chapter's comparison of methods across its data sets."""

import pandas as pd
from IPython.display import Markdown, display

from mlc.base.errors import InputError
from mlc.book.chapter import Chapter
from mlc.runner import rank

ALT = "Each method's mean rank across the data sets, with bars joining those not told apart."


def show_ranking(
    chapter: Chapter,
    runs: pd.DataFrame,
    score: str = "nmi",
    *,
    if_chosen: bool = False,
) -> None:
    """Show and write the tables, notes and diagram of `mlc.runner.rank`, or why there are none.

    With `if_chosen`, only a run with the reader's parameters is ranked.
    """
    if if_chosen and not chapter.custom:
        return
    try:
        ranking = rank(runs, score)
    except InputError as error:
        display(Markdown(f"**No ranking.** {error}"))
        return
    chapter.table("ranks", ranking.table, 2)
    chapter.table("pairs", ranking.pairs)
    chapter.table("ranks_notes", pd.DataFrame({"notes": ranking.notes}))
    ranking.plot()
    chapter.figure("ranks", ALT)
