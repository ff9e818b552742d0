"""The benchmarks. Each gives rows, which `shotbase bench` prints as tables or as JSON."""

from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]
