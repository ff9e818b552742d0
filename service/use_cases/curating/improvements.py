"""What a later Shotbase does better, and a stored library takes up only when it is asked to."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from catalog.errors import Refused
from catalog.videos import Video
from indexer.calibrations import NEWEST
from service.store.hierarchy import hierarchy_version, load_hierarchy
from service.store.runs import outdated_runs
from service.store.videos import load_videos

_MINING_SECONDS_PER_SECOND = 0.12  # ops/capacity.md
_RELABELLING_SECONDS_PER_SHOT = 0.001  # the server's time for 2,000 generated shots, index included


class Improvement(NamedTuple):
    name: str
    gain: str
    command: str
    videos: int
    video_seconds: float
    core_seconds: float  # an estimate

    @property
    def cost(self) -> str:
        videos = f"{self.videos:,} video{'s' * (self.videos != 1)}"
        work = _roughly(self.core_seconds)
        return f"about {work} of one core, for {_roughly(self.video_seconds)} in {videos}"


def improvements(connection: Connection) -> list[Improvement]:
    """In the order in which to take them up."""
    offered = []
    if hierarchy_version(connection) and load_hierarchy(connection).calibration < NEWEST.number:
        videos = load_videos(connection).values()
        offered.append(
            Improvement(
                "calibration",
                "Newer thresholds and descriptions close less harmless footage by doubt",
                "shotbase improve calibration",
                len(videos),
                _duration(videos),
                _RELABELLING_SECONDS_PER_SHOT * sum(video.shot_count for video in videos),
            )
        )
    if outdated := _outdated_videos(connection):
        offered.append(
            Improvement(
                "pictures",
                "Mining again finds insets, screen recordings and the exact ends of transitions",
                "shotbase improve pictures",
                len(outdated),
                _duration(outdated),
                _MINING_SECONDS_PER_SECOND * _duration(outdated),
            )
        )
    return offered


def list_improvements(engine: Engine) -> list[Improvement]:
    with engine.connect() as connection:
        return improvements(connection)


def videos_to_remine(engine: Engine) -> list[Video]:
    with engine.connect() as connection:
        if videos := _outdated_videos(connection):
            return videos
    raise Refused("every video already has the newest mining of its pictures")


def _outdated_videos(connection: Connection) -> list[Video]:
    runs = outdated_runs(connection)
    return [video for video in load_videos(connection).values() if video.run_id in runs]


def _duration(videos: Collection[Video]) -> float:
    return sum(video.facts.duration for video in videos)


def _roughly(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"
