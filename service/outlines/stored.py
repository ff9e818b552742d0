"""A video's outline, over the shots that a caller may have."""

from functools import lru_cache

import numpy as np
from sqlalchemy import Engine

from catalog import ids
from catalog.arrays import Mask
from catalog.database import consistent_read
from catalog.shot_table import members_of
from catalog.videos import Video
from catalog.vocabulary import Level
from indexer.description import VideoDescription, describe
from service.caller import Caller
from service.outlines.message import outline_message
from service.store.runs import load_pinned_events, load_shots
from service.store.videos import find_video
from shotbase.v1.outline_pb2 import Outline


def describe_shots(caller: Caller, video: Video, permitted: Mask) -> VideoDescription:
    """`permitted` is over the video's shots, and comes from the caller's scope."""
    contents = caller.scope.contents
    events = tuple(contents.shots.event[contents.rows_of(video)].tolist())
    rows = tuple(np.flatnonzero(permitted).tolist())
    return _described(caller.library.engine, video, rows, events)


@lru_cache(32)
def _described(
    engine: Engine, video: Video, rows: tuple[int, ...], events: tuple[int, ...]
) -> VideoDescription:
    """Kept, as every segment of a skim asks for it. Any change to a video changes its stamp."""
    with consistent_read(engine) as connection:
        current = find_video(connection, video.id)
        if current is None or current.run_id != video.run_id:
            raise ids.missing("video", ids.format_id(video.id))
        shots = load_shots(connection, video.run_id)
        pinned = load_pinned_events(connection, video.run_id)
    chosen = np.array(rows)
    return describe(shots.subset(chosen), np.array(events)[chosen], pinned[chosen])


def stored_outline(caller: Caller, video: Video, permitted: Mask) -> Outline:
    outline = outline_message(describe_shots(caller, video, permitted), video.facts.duration)
    scope = caller.scope
    table, concepts = scope.contents.shots, scope.contents.hierarchy.concepts
    rows = scope.contents.rows_of(video).start + np.flatnonzero(permitted)
    for shot, row in zip(outline.shots, rows.tolist(), strict=True):
        shot.shot_id = ids.format_id(table.id[row])
        shot.concept = concepts[table.concept[row]].path
        shot.tags.extend(concepts[tag].path for tag in members_of(table.tags[row]))
        shot.level = Level(scope.view.levels[row]).label
    return outline
