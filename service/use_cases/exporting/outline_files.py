"""An outline as the files that other tools open."""

import json
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from catalog.chapters import Chapter
from catalog.spans import clipped
from catalog.spreadsheets import csv_text
from catalog.vocabulary import Event, Span
from catalog.words import Line
from retrieval.media.captions import webvtt
from retrieval.media.recording import Form
from service.use_cases.exporting.timelines import UNKNOWN_FORM, Cut, Media, timeline
from service.use_cases.viewing.outlines import OutlineFields


class Outlined(NamedTuple):
    name: str  # of the video's file
    outline: OutlineFields
    form: Form = UNKNOWN_FORM
    kept: Sequence[Span] = (Span(0, math.inf),)  # the time that a timeline may name
    chapters: Sequence[Chapter] = ()


def as_json(video: Outlined) -> str:
    chapters = [chapter._asdict() for chapter in video.chapters]
    return json.dumps({"name": video.name, **video.outline, "chapters": chapters}, indent=2) + "\n"


def as_csv(video: Outlined) -> str:
    """One row per shot. Everything but frames is numbered from 1."""
    outline = video.outline

    def holder(members: list[Sequence[int]]) -> dict[int, int]:
        return {member: number for number, held in enumerate(members, 1) for member in held}

    def chapter_at(time: float) -> str:
        return next((one.title for one in video.chapters if one.start <= time < one.end), "")

    group_of = holder([group["shots"] for group in outline["groups"]])
    scene_of = holder([scene["shots"] for scene in outline["scenes"]])
    cluster_of = holder([cluster["scenes"] for cluster in outline["clustered_scenes"]])
    header = "video shot first_frame start end group scene clustered_scene event concept chapter"
    rows = (
        [
            *(
                video.name,
                row + 1,
                shot["first_frame"],
                round(shot["start"], 6),
                round(shot["end"], 6),
            ),
            *(group_of[row], scene_of[row], cluster_of[scene_of[row] - 1]),
            *(shot["event"], shot["concept"], chapter_at((shot["start"] + shot["end"]) / 2)),
        ]
        for row, shot in enumerate(outline["shots"])
    )
    return csv_text(header.split(), rows)


def as_chapters(video: Outlined) -> str:
    """WebVTT. A video without chapters gets one for each scene."""
    parts = _chapters(video) or _scenes(video)
    return webvtt((Line(*span, title) for title, span in parts), numbered=True)


def as_timeline(video: Outlined) -> str:
    """OpenTimelineIO: a clip per shot, at its time, and a marker per scene and chapter."""
    media = Media(video.name, video.outline["duration"], video.form)
    cuts, reached = [], 0.0
    for number, shot in enumerate(video.outline["shots"], 1):
        for part in clipped(video.kept, Span(shot["start"], shot["end"])):
            if part.start > reached:
                cuts.append(Cut("", media, Span(reached, part.start), is_gap=True))
            cuts.append(Cut(f"Shot {number}", media, part))
            reached = part.end
    return timeline(video.name, cuts, _scenes(video) + _chapters(video))


OUTLINE_FORMATS: dict[str, Callable[[Outlined], str]] = {
    "json": as_json,
    "csv": as_csv,
    "vtt": as_chapters,
    "otio": as_timeline,
}


def _chapters(video: Outlined) -> list[tuple[str, Span]]:
    return [(one.title, Span(one.start, one.end)) for one in video.chapters]


def _scenes(video: Outlined) -> list[tuple[str, Span]]:
    scenes = enumerate(video.outline["scenes"], 1)
    return [(_title(n, scene), Span(scene["start"], scene["end"])) for n, scene in scenes]


def _title(number: int, scene: OutlineFields) -> str:
    event = "" if scene["event"] == Event.OTHER else f": {scene['event'].replace('_', ' ')}"
    return f"Scene {number}{event}"
