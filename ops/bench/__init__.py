"""`shotbase bench index` and `serve`. Each gives rows, to be printed as tables or as JSON."""

from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]
