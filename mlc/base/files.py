"""Atomic file writing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block ends well, and vanishes if not."""
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mlc-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically, making the folders on the way."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
