"""The quality of search, on a library of the real clips."""

from typing import TypeAlias

Row: TypeAlias = dict[str, object]

KINDS = ("general", "lecture", "dialog", "clinical", "shots")


def share(measure: str, outcomes: list[bool]) -> Row:
    value = sum(outcomes) / max(len(outcomes), 1)
    return {"measure": measure, "queries": len(outcomes), "value": value}
