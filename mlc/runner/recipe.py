"""`Recipe`: a method with its options, fit to be sent to a worker."""

import pickle
import sys
import sysconfig
from contextlib import ExitStack
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from mlc.base.errors import InputError
from mlc.plain import name_of
from mlc.runner.keys import PACKAGE

#: Code in these folders is not the user's own, and a worker has it too.
INSTALLED = {"site-packages", "dist-packages"}
NOT_OWN = [PACKAGE.resolve(), Path(sysconfig.get_path("stdlib")).resolve()]


class Recipe(partial[dict[str, Any]]):
    """`run_cell` with all but the data and the seed. The user's own code travels whole with it.

    So a worker needs no copy of the user's files, and never runs one that it imported earlier.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.packed,)

    @cached_property
    def packed(self) -> bytes:
        """The bytes that a worker gets: a plain partial function."""
        with ExitStack() as stack:
            for module in self._own_modules():  # cloudpickle would otherwise only name them
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return cloudpickle.dumps(partial(self.func, **self.keywords))
            except (TypeError, ValueError, pickle.PicklingError) as error:
                raise InputError(
                    f"{name_of(self.keywords['method'])} cannot be sent to a worker ({error}); "
                    "make that object inside the function, or pass n_jobs=1."
                ) from None

    def _own_modules(self) -> set[ModuleType]:
        """Those loaded from the working directory, or from beside the recipe's functions."""
        values = [*self.keywords.values(), *self.keywords["options"].values()]
        functions = [value.func if isinstance(value, partial) else value for value in values]
        homes = [_own_file(sys.modules.get(getattr(f, "__module__", ""))) for f in functions]
        folders = {Path.cwd(), *(file.parent for file in homes if file)}
        return {
            module
            for name, module in list(sys.modules.items())
            if (file := _own_file(module)) and module.__name__ == name and folders & {*file.parents}
        }


def _own_file(module: object) -> Path | None:
    """The module's source, unless it is installed, or part of Python or of mlc."""
    name = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return _own_source(name) if isinstance(name, str) else None


@cache
def _own_source(name: str) -> Path | None:
    file = Path(name).resolve()
    is_installed = INSTALLED & {*file.parts} or any(map(file.is_relative_to, NOT_OWN))
    return None if is_installed or file.suffix != ".py" else file
