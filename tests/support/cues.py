"""Shots' cues, written briefly: `shot("face", says="AB")` is a face while A and then B speak."""

from itertools import count

from indexer.events.cues import ShotCues, Turn

_views = count(1000)


def shot(shows="", says=None, *, seconds=4.0, view=None, peak=None):
    """`says` is None for no sound, and "" for sound without speech."""
    mean = dict.fromkeys(shows.split(), 0.9)
    turns = tuple(Turn(ord(name) - ord("A"), seconds / len(says)) for name in says or "")
    view = next(_views) if view is None else view
    return ShotCues(seconds, mean, mean | (peak or {}), view, says is not None, turns)
