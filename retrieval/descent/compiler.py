"""How the descent's functions are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime (_nrt) a function cannot allocate, and does not count references to the
# arrays that it passes on, which would cost more than a whole small search.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function for other compiled functions to call. It is inlined into them."""
    inner: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS, **inner)(function))


def entry_point(function: Function, *example: object) -> Function:
    """Machine code for Python to call, without the GIL, and kept on disk between runs.

    It does not look at its arguments' types, which takes longer than a search. They must be those
    of the `example`.
    """
    # numba notices a change in the function's own file only. This name changes with its callees.
    function.__qualname__ = f"{function.__name__}_{_source_digest()}"
    dispatcher: Any = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    return cast(Function, dispatcher.compile(tuple(map(numba.typeof, example))))


@cache
def _source_digest() -> str:
    root = Path(__file__).parents[2]
    patterns = "retrieval/descent/*.py", "indexer/tree/*.py", "indexer/structure/visual.py"
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
