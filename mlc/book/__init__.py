"""What the notebooks share: one style, recorded tables, figures and verdicts, published figures."""

from mlc.book.chapter import VERDICTS, Chapter, published, verdict_of

__all__ = ["VERDICTS", "Chapter", "published", "verdict_of"]
