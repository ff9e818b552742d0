"""Audit entries that anyone can cause without an account, thinned so that they fill no disk."""

import json
from collections import Counter
from datetime import datetime, timedelta

from acl.audit import Entry

WINDOW = timedelta(minutes=15)
MOST_KINDS = 100  # in a window; a stranger may have any number of addresses


class Strangers:
    """In each window, the first entry of a kind is kept whole, and the others are counted.

    A kind is an action, with its address and the user that it names. Not for several threads.
    """

    def __init__(self) -> None:
        self._began: datetime | None = None
        self._repeats = Counter[tuple[str, str, str]]()

    def is_first(self, entry: Entry) -> bool:
        """If not, it is counted."""
        self._began = self._began or entry.time
        kind = entry.actor, entry.address, entry.action
        if kind not in self._repeats and len(self._repeats) < MOST_KINDS:
            self._repeats[kind] = 0
            return True
        self._repeats[kind if kind in self._repeats else ("", "", entry.action)] += 1
        return False

    def is_due(self, now: datetime) -> bool:
        return self._began is not None and now >= self._began + WINDOW

    def sum_up(self, now: datetime) -> list[Entry]:
        """Ends the window, with one entry for each kind that was repeated."""
        since = str(self._began)
        sums = [
            Entry(now, *kind, json.dumps({"repeats": count, "since": since}))
            for kind, count in self._repeats.items()
            if count
        ]
        self._began = None
        self._repeats.clear()
        return sums
