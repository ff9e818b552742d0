"""Run by `make` before it installs, so its syntax must suit any Python from 3.6 on."""

import sys
from importlib.util import find_spec

SUPPORTED = ("3.11", "3.12", "3.13", "3.14")

if __name__ == "__main__":
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if version not in SUPPORTED:
        sys.exit(
            f"Shotbase needs Python {SUPPORTED[0]} to {SUPPORTED[-1]}, but {sys.executable} is "
            f"{version}. Install one of those, and name it: make run PYTHON=python{SUPPORTED[-1]}"
        )
    if not find_spec("ensurepip"):
        sys.exit(
            f"{sys.executable} cannot make virtual environments. On Debian and Ubuntu, "
            f"first run: sudo apt install python{version}-venv"
        )
