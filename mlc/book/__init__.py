"""What the notebooks share: one style, recorded tables, figures and verdicts, published figures."""

from mlc.book.chapter import Chapter, published, verdict_of

__all__ = ["Chapter", "published", "verdict_of"]
