"""An outline as the files that other tools open."""

import json
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from catalog.spans import clipped
from catalog.spreadsheets import csv_text
from catalog.vocabulary import Event, Span
from retrieval.media.captions import cue_times
from retrieval.media.recording import Form
from service.use_cases.exporting.timelines import UNKNOWN_FORM, Cut, Media, timeline
from service.use_cases.viewing.outlines import OutlineFields


class Outlined(NamedTuple):
    name: str  # of the video's file
    outline: OutlineFields
    form: Form = UNKNOWN_FORM
    kept: Sequence[Span] = (Span(0, math.inf),)  # the time that a timeline may name


def as_json(video: Outlined) -> str:
    return json.dumps({"name": video.name, **video.outline}, indent=2) + "\n"


def as_csv(video: Outlined) -> str:
    """One row per shot. Everything but frames is numbered from 1."""
    outline = video.outline

    def holder(members: list[Sequence[int]]) -> dict[int, int]:
        return {member: number for number, held in enumerate(members, 1) for member in held}

    group_of = holder([group["shots"] for group in outline["groups"]])
    scene_of = holder([scene["shots"] for scene in outline["scenes"]])
    cluster_of = holder([cluster["scenes"] for cluster in outline["clustered_scenes"]])
    header = "video shot first_frame start end group scene clustered_scene event concept"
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
            *(shot["event"], shot["concept"]),
        ]
        for row, shot in enumerate(outline["shots"])
    )
    return csv_text(header.split(), rows)


def as_chapters(video: Outlined) -> str:
    """WebVTT, with a chapter per scene."""
    cues = (
        f"{n}\n{cue_times(scene['start'], scene['end'])}\n{_title(n, scene)}\n"
        for n, scene in enumerate(video.outline["scenes"], 1)
    )
    return "\n".join(["WEBVTT\n", *cues])


def as_timeline(video: Outlined) -> str:
    """OpenTimelineIO: a clip per shot, at its time in the video, and a marker per scene."""
    media = Media(video.name, video.outline["duration"], video.form)
    cuts, reached = [], 0.0
    for number, shot in enumerate(video.outline["shots"], 1):
        for part in clipped(video.kept, Span(shot["start"], shot["end"])):
            if part.start > reached:
                cuts.append(Cut("", media, Span(reached, part.start), is_gap=True))
            cuts.append(Cut(f"Shot {number}", media, part))
            reached = part.end
    scenes = enumerate(video.outline["scenes"], 1)
    return timeline(
        video.name, cuts, [(_title(n, s), Span(s["start"], s["end"])) for n, s in scenes]
    )


OUTLINE_FORMATS: dict[str, Callable[[Outlined], str]] = {
    "json": as_json,
    "csv": as_csv,
    "vtt": as_chapters,
    "otio": as_timeline,
}


def _title(number: int, scene: OutlineFields) -> str:
    event = "" if scene["event"] == Event.OTHER else f": {scene['event'].replace('_', ' ')}"
    return f"Scene {number}{event}"
