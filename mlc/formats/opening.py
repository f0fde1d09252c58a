"""A file's bytes and text, the limits on size, and library failures as mlc's own error."""

import bz2
import gzip
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from mlc.base.errors import InputError
from mlc.formats.options import Options
from mlc.formats.questions import Question

MAX_BYTES = 4 * 2**30
MAX_NODES = 20_000_000
MAX_LAYERS = 1000
#: After "out", these are suffixes, and not the name of one of KONECT's networks.
OUTPUTS = ["", ".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".graphml", ".gexf", ".gml"]


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX" in n)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files; unpack it and read the folder.")
        return archive.open(names[0])


UNPACK: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member,
}  # fmt: skip


def unpacked_name(path: Path) -> Path:
    """The path without the suffix of its compression.

    >>> unpacked_name(Path("calls.csv.gz")).name
    'calls.csv'
    """
    return path.with_suffix("") if path.suffix.lower() in UNPACK else path


def suffix_of(path: Path) -> str:
    """The suffix that says what the file holds, in lower case."""
    return unpacked_name(path).suffix.lower()


def title_of(path: Path) -> str:
    """The file's name without its suffix, or without the "out." that KONECT puts in front."""
    name = unpacked_name(path)
    return name.suffix[1:] if name.stem == "out" and name.suffix not in OUTPUTS else name.stem


def is_path(item: object) -> bool:
    """Whether an argument is text or a path, and so no data itself."""
    return isinstance(item, str | os.PathLike)


@contextmanager
def parsing(path: object, kind: str, remedy: str = "Save or download it again") -> Iterator[None]:
    """Report whatever a library raises on damaged input as an `InputError`."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
        raise InputError(f"{path} cannot be read as {kind}: {cause}. {remedy}.") from None


def check_size(what: object, size: float, limit: int = MAX_BYTES, unit: str = "bytes") -> None:
    """Refuse a size past its limit, before anything of that size is made."""
    if size > limit:
        raise InputError(
            f"{what} has {size:,} {unit}, past the limit of {limit:,}; if the file is sound, "
            "read a part of it."
        )


def check_archive(path: Path) -> None:
    """Refuse a zip archive that unpacks to more than the limit."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))


def read_bytes(path: Path, most: int = 2 * MAX_BYTES) -> bytes:
    """The file's bytes, unpacked if its suffix says so; past `most` of them it may stop."""
    check_size(path, stored := path.stat().st_size)
    blocks, size, opener = [], 0, UNPACK.get(path.suffix.lower(), partial(open, mode="rb"))
    with parsing(path, "a compressed file"), opener(path) as stream:
        while size < most and (block := stream.read(min(most, max(stored, 2**22)))):
            check_size(f"{path}, unpacked,", size := size + len(block))
            blocks.append(block)
    return b"".join(blocks)


def read_start(path: Path, options: Options) -> str:
    """The first lines of a file, to tell its format by; none of a pipe, which is read but once."""
    start = read_bytes(path, 2**18) if path.is_file() else b""
    return re.sub("\r\n?", "\n", start.decode(options.encoding, "replace").removeprefix("\ufeff"))


def read_text(path: Path, options: Options) -> bytes:
    """The file's text as UTF-8, without a byte-order mark and with plain line ends."""
    data, encoding = read_bytes(path), options.take("encoding")
    try:
        if encoding != "utf-8" or not data.isascii():
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Question(
            f"{path}, line {line}: this is not {encoding} text; save the file as UTF-8.",
            {
                'what Excel saves as "CSV"': {"encoding": "cp1252"},
                'its "Unicode text"': {"encoding": "utf-16"},
            },
        ) from None
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def read_lines(path: Path, options: Options) -> dict[int, str]:
    """The lines that are not blank, trimmed, by their numbers."""
    lines = enumerate(map(str.strip, read_text(path, options).decode().split("\n")), 1)
    return {number: line for number, line in lines if line}
