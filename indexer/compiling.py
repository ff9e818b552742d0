"""Which processor numba compiles for, and where it keeps machine code between runs."""

import atexit
import hashlib
import inspect
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding

from catalog.settings import Settings

_config: Any = numba.config  # its settings are made at run time
_BESIDE_THE_CODE = Path(__file__).parent / "__pycache__" / "numba"


def compile_cached(function: Callable[..., Any], sources: Iterable[Any], **options: Any) -> Any:
    """`numba.njit`, without the GIL, and kept on disk until any of the `sources` changes.

    Those are modules or packages: by itself numba notices a change in the function's own file,
    but not in what it calls.
    """
    use_cache_folder()
    code = b"".join(path.read_bytes() for source in sources for path in _files(source))
    function.__qualname__ = f"{function.__name__}_{_digest(code)}"
    return numba.njit(cache=True, nogil=True, **options)(function)


def use_cache_folder() -> None:
    """Call before importing a library that uses numba's cache, which fails if it cannot write."""
    _config.CACHE_DIR = str(_cache_folder())


@cache
def processor_features() -> frozenset[str]:
    """LLVM's names, such as "avx2": this machine's, unless numba's settings say otherwise."""
    if _config.CPU_FEATURES is not None:
        return frozenset(name[1:] for name in _config.CPU_FEATURES.split(",") if name[:1] == "+")
    try:
        present = [name for name, is_on in binding.get_host_cpu_features().items() if is_on]
    except RuntimeError:  # LLVM does not know the processor, and numba then assumes nothing
        return frozenset()
    return frozenset(name for name in present if _config.ENABLE_AVX or not name.startswith("avx"))


@cache
def _cache_folder() -> Path:
    """The first that can be written, with a subfolder for each kind of processor.

    In one folder numba numbers its files as they come, with no lock. Of two machines that start
    together on a shared volume, one could be left with the other's instructions.
    """
    name = _config.CPU_NAME or binding.get_host_cpu_name()
    processor = f"{name}-{_digest(','.join(sorted(processor_features())).encode())}"
    data = Settings.from_environment().data
    choices = _config.CACHE_DIR, _BESIDE_THE_CODE, data / "numba" if data.is_dir() else None
    for choice in filter(None, choices):
        with suppress(OSError):
            folder = Path(choice, processor)
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    private = tempfile.mkdtemp(prefix="shotbase-numba-")  # others must not plant code in it
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)


def _files(source: Any) -> list[Path]:
    path = Path(inspect.getfile(source))
    return sorted(path.parent.glob("*.py")) if path.stem == "__init__" else [path]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
