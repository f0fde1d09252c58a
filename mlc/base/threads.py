"""How many threads the numerical libraries use."""

from contextlib import AbstractContextManager
from typing import Any

import scipy.linalg  # noqa: F401  # loads its BLAS before the search for libraries
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads
from threadpoolctl import ThreadpoolController

_POOLS = ThreadpoolController()  # finding the libraries is slow, so it is done once


def n_threads() -> int:
    """As many as scikit-learn would use, so that `OMP_NUM_THREADS` and joblib's limits hold."""
    return _openmp_effective_n_threads()


def one_thread(when: bool, api: str | None = None) -> AbstractContextManager[Any]:
    """A block in which "blas", "openmp" or both use one thread, if `when` is true.

    Small jobs gain nothing from more, and idle threads spin against those that have work.
    """
    return _POOLS.limit(limits=1 if when else None, user_api=api)
