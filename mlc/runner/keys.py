"""Cache keys that change whenever the code behind a result does."""

import inspect
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ["numpy", "scipy", "scikit-learn", "torch"]
IMPORT = re.compile(r"^\s*(?:from|import) mlc((?:\.\w+)*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def versions() -> dict[str, str]:
    """The versions of the libraries that results depend on."""
    return {name: version(name) for name in LIBRARIES}


def code_key(function: Callable[..., Any]) -> str | None:
    """A hash of the function's file, of every mlc file that it imports, and of library versions.

    None for a function from outside mlc, whose dependencies cannot be known.
    """
    source = inspect.unwrap(function)
    file = Path(source.__code__.co_filename) if inspect.isfunction(source) else Path()
    if not file.is_relative_to(PACKAGE):
        return None
    texts: dict[Path, str] = {}
    waiting = [file, PACKAGE / "runner" / "cell.py"]
    while waiting:
        if (file := waiting.pop()) in texts or not file.is_file():
            continue
        texts[file] = file.read_text(encoding="utf-8")
        for module, names in IMPORT.findall(texts[file]):
            path = PACKAGE.joinpath(*module.split("."))
            waiting += [path.with_suffix(".py"), path / "__init__.py"]
            waiting += [path / f"{name}.py" for name in re.findall(r"\w+", names)]
    return joblib.hash([source.__qualname__, sorted(texts.values()), versions()])
