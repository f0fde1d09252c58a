"""Where a data set's files come from: a local folder, the cache, or a checked download."""

import json
import os
import sys
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import pooch

SOURCES = json.loads((files("mlc.datasets") / "sources.json").read_text(encoding="utf-8"))
TIMEOUT = (3, 30)  # seconds to connect, and of silence during a transfer
RETRIES = 2  # after a broken connection or a wrong checksum; pooch waits 1 s, then 2 s


class Unavailable(OSError):
    """A data set is neither on this machine nor to be downloaded."""


def download_folder() -> Path:
    """`data/` in a clone of the project, else the user's cache."""
    clone = Path(__file__).parents[2]
    in_clone = (clone / "pyproject.toml").is_file() and (clone / "notebooks").is_dir()
    return clone / "data" if in_clone else Path(pooch.os_cache("mlc"), "data")


def fetch(name: str, progress: bool = False) -> dict[str, Path]:
    """The files of a set by name, each matching its SHA-256. A download prints the set's terms."""
    source, paths, downloaded = SOURCES[name], {}, False
    local, mirror = os.environ.get("MLC_DATA"), os.environ.get("MLC_MIRROR")
    for file, pinned in source["files"].items():
        folders = [*([Path(local)] if local else []), download_folder()]
        for path in [folder / name / file for folder in folders]:
            if path.is_file() and pooch.file_hash(path) == pinned["sha256"]:
                break
        else:
            url = f"{mirror.rstrip('/')}/{name}/{file}" if mirror else pinned["url"]
            _download(name, url, pinned["sha256"], path, progress)
            downloaded = True
        paths[file] = path
    if downloaded:
        print(f"Downloaded {name}. Credit: {source['credit']}. {source['terms']}", file=sys.stderr)
    return paths


def _download(name: str, url: str, sha256: str, path: Path, progress: bool) -> None:
    folder = pooch.Pooch(
        path.parent, "", {path.name: sha256}, {path.name: url}, retry_if_failed=RETRIES
    )
    try:
        with patch.object(pooch.get_logger(), "disabled", True):  # it would log every attempt
            folder.fetch(path.name, downloader=pooch.HTTPDownloader(progress, timeout=TIMEOUT))
    except (OSError, ValueError) as error:
        cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
        raise Unavailable(
            f"{name}: no intact copy of {path.name} is here and its download failed ({cause}); "
            f"try again online, or set MLC_DATA to a folder that holds {name}/{path.name}."
        ) from error
