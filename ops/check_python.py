"""Run by `make` before it installs, so its syntax must suit any Python from 3.6 on."""

import platform
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

SUPPORTED = ("3.11", "3.12", "3.13", "3.14")
PROCESSORS = ("x86_64", "aarch64")
OLDEST_GLIBC = "2.28"  # that the wheels of the dependencies ask for


def check_system() -> None:
    system, processor = platform.system(), platform.machine()
    if system != "Linux" or processor not in PROCESSORS:
        sys.exit(f"Shotbase needs Linux on x86-64 or ARM64, but this is {system} on {processor}.")
    library, version = platform.libc_ver()
    if library != "glibc" or _numbers(version) < _numbers(OLDEST_GLIBC):
        found = f"glibc {version}" if library == "glibc" else "another C library, such as musl"
        sys.exit(f"Shotbase needs glibc {OLDEST_GLIBC} or later, but this system has {found}.")
    if processor == "x86_64" and "sse4_2" not in Path("/proc/cpuinfo").read_text().split():
        sys.exit(
            "NumPy needs a processor with SSE4.2 (x86-64-v2). In a virtual machine, choose the "
            'processor type "host".'
        )


def check_python() -> None:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if version not in SUPPORTED:
        sys.exit(
            f"Shotbase needs Python {SUPPORTED[0]} to {SUPPORTED[-1]}, but {sys.executable} is "
            f"{version}. Install one of those, and name it: make run PYTHON=python{SUPPORTED[-1]}"
        )
    is_usual = platform.python_implementation() == "CPython" and sys.maxsize > 2**32
    if not is_usual or sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit(f"Shotbase needs 64-bit CPython with the GIL, which {sys.executable} is not.")
    if not find_spec("ensurepip"):
        sys.exit(
            f"{sys.executable} cannot make virtual environments. On Debian and Ubuntu, "
            f"first run: sudo apt install python{version}-venv"
        )


def _numbers(version: str) -> "list[int]":
    return [int(part) for part in version.split(".")[:2]]


if __name__ == "__main__":
    check_python()
    check_system()
