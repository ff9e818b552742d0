"""What a check reports."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

_MOST_NAMED = 5

Verdict = Literal["ok", "warning", "fault"]


class Finding(NamedTuple):
    check: str
    verdict: Verdict
    detail: str
    remedy: str = ""


def offenders(check: str, names: Sequence[str], verdict: Verdict, remedy: str) -> Finding:
    """Of a check that lists what fails it."""
    if not names:
        return Finding(check, "ok", "none")
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return Finding(check, verdict, ", ".join(names[:_MOST_NAMED]) + more, remedy)
