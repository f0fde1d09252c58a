"""Users' files and objects: one reader a file, and `read`, which picks the reader and aligns."""

from mlc.formats.reading import read

__all__ = ["read"]
