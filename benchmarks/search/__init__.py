"""The quality of search, on a library of the real clips."""

from ops.bench import Row


def share(measure: str, outcomes: list[bool]) -> Row:
    value = sum(outcomes) / max(len(outcomes), 1)
    return {"measure": measure, "queries": len(outcomes), "value": value}
