"""How much footage this process serves, for the metrics."""

import threading
import time
from collections import OrderedDict, defaultdict

_WATCHING_SECONDS = 30.0  # since a viewer's last segment; none plays for longer


class Usage:
    def __init__(self) -> None:
        # By "playback" or "export", and "copied" or "encoded".
        self.seconds = defaultdict[tuple[str, str], float](float)
        self._last_seen = OrderedDict[tuple[str, int], float]()
        self._counting = threading.Lock()

    def count(self, use: str, seconds: float, copied: float) -> None:
        with self._counting:
            self.seconds[use, "copied"] += copied
            self.seconds[use, "encoded"] += max(seconds - copied, 0.0)

    def note_viewer(self, name: str, video_id: int) -> None:
        with self._counting:
            self._last_seen[name, video_id] = time.monotonic()
            self._last_seen.move_to_end((name, video_id))
            self._forget_the_gone()

    def viewers(self) -> set[tuple[str, int]]:
        """Pairs of a user and a video."""
        with self._counting:
            self._forget_the_gone()
            return set(self._last_seen)

    def _forget_the_gone(self) -> None:
        since, seen = time.monotonic() - _WATCHING_SECONDS, self._last_seen
        while seen and next(iter(seen.values())) < since:
            seen.popitem(last=False)
