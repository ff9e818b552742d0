"""A video's outline, over the shots that a user may have."""

from collections.abc import Hashable
from dataclasses import replace
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import Engine

from acl.masks import muted_rows
from catalog import ids
from catalog.arrays import Mask
from catalog.database import consistent_read
from catalog.shot_table import NO_SCENE, members_of
from catalog.videos import Video
from catalog.vocabulary import Level, Space
from indexer.description import VideoDescription, describe
from indexer.events.cues import ShotCues
from indexer.mined import MinedShots
from indexer.structure.mining import mine_structure
from indexer.structure.outline import SkimLevel, skim
from retrieval.contents import Remainders
from retrieval.scope import Scope
from service.store.runs import load_pinned_events, load_shots
from service.store.videos import find_video

OutlineFields: TypeAlias = dict[str, Any]
"""What the API's `Outline` holds, which is also the outline's JSON file."""

_SHOTS_KEPT = 50_000  # in descriptions, for which every visit and every segment of a skim asks


def _muted_shots(scope: Scope, video: Video) -> frozenset[int]:
    """By their positions in the video."""
    is_muted = muted_rows(scope.view.masks, len(scope.contents.shots))
    return frozenset(np.flatnonzero(is_muted[scope.contents.rows_of(video)]).tolist())


def _what_is_described(engine: Engine, scope: Scope, video: Video, permitted: Mask) -> Hashable:
    """Any change to a video changes its stamp, and so does a view that cuts or masks its shots."""
    contents, muted = scope.contents, _muted_shots(scope, video)
    events = contents.shots.event[contents.rows_of(video)]
    return engine, contents.videos[video.id], permitted.tobytes(), events.tobytes(), muted


@cached(LRUCache(_SHOTS_KEPT, lambda one: len(one.shot_events)), _what_is_described, Lock())
def describe_shots(engine: Engine, scope: Scope, video: Video, permitted: Mask) -> VideoDescription:
    """`permitted` is over the video's shots, and comes from the scope."""
    with consistent_read(engine) as connection:
        current = find_video(connection, video.id)
        if current is None or current.run_id != video.run_id:
            raise ids.missing("video", ids.format_id(video.id))
        shots = load_shots(connection, video.run_id)
        pinned = load_pinned_events(connection, video.run_id)
    contents, rows, chosen = scope.contents, scope.contents.rows_of(video), permitted.nonzero()[0]
    if contents.remainders:
        shots = _with_remainders(shots, contents.remainders, rows.start)
    shots = shots.muted(_muted_shots(scope, video)).subset(chosen)
    if NO_SCENE in contents.shots.scene[rows][chosen]:
        shots = replace(shots, structure=mine_structure(shots.features))
    events = contents.shots.event[rows]
    pinned &= events == contents.whole_shots.event[rows]  # else a mask withholds it
    return describe(shots, events[chosen], pinned[chosen])


def _with_remainders(shots: MinedShots, remainders: Remainders, first_row: int) -> MinedShots:
    """Cues and speakers are stored for whole shots, so one that is partly hidden has none."""
    features, cues, left = shots.features, list(shots.cues), remainders.segment
    is_cut, own_rows = remainders.among(first_row + np.arange(len(features)))
    features.semantic[is_cut] = left.trees[Space.SEMANTIC].vectors(own_rows)
    features.visual[is_cut] = left.trees[Space.VISUAL].vectors(own_rows)
    bounds = list(features.shots)
    for row, (start, end) in zip(
        np.flatnonzero(is_cut).tolist(), left.shots.spans()[own_rows].tolist(), strict=True
    ):
        bounds[row] = replace(bounds[row], start=start, end=end)
        cues[row] = ShotCues(end - start, {}, {}, view=-1 - row)
    return MinedShots(replace(features, shots=bounds), shots.structure, cues)


def stored_outline(engine: Engine, scope: Scope, video: Video, permitted: Mask) -> OutlineFields:
    description = describe_shots(engine, scope, video, permitted)
    outline = outline_fields(description, video.facts.duration)
    table, concepts = scope.contents.shots, scope.contents.hierarchy.concepts
    rows = scope.contents.rows_of(video).start + np.flatnonzero(permitted)
    for shot, row in zip(outline["shots"], rows.tolist(), strict=True):
        shot.update(
            shot_id=ids.format_id(table.id[row]),
            concept=concepts[table.concept[row]].path,
            tags=[concepts[tag].path for tag in members_of(table.tags[row])],
            level=Level(scope.view.levels[row]).label,
        )
    return outline


def watched_outline(engine: Engine, scope: Scope, video: Video) -> OutlineFields:
    """Its skims are those that will play. A shot that cannot gives way to another of its group."""
    listed = scope.permitted(video, Level.FIND)
    playable = scope.view.allows(Level.PLAY)[scope.contents.rows_of(video)]
    outline = stored_outline(engine, scope, video, listed)
    if playable.any() and (playable != listed).any():
        played = describe_shots(engine, scope, video, playable).outline
        places = np.flatnonzero(playable[listed])
        lengths = np.array([shot["end"] - shot["start"] for shot in outline["shots"]])
        for one in outline["skims"]:
            shown = places[list(skim(played, SkimLevel(one["level"])).shots)]
            share = float(lengths[shown].sum() / lengths.sum())
            one.update(shots=shown.tolist(), frame_compression_ratio=share)
    return outline


def outline_fields(description: VideoDescription, duration: float) -> OutlineFields:
    """What only a library knows is left empty: ids, concepts, tags and levels."""
    found = description.outline
    previous_ends = [None, *(shot.end for shot in found.shots)]
    shots = zip(
        found.shots, previous_ends, description.shot_events, description.speakers, strict=False
    )
    skims = {int(level): skim(found, level) for level in SkimLevel}
    return {
        "duration": duration,
        "shots": [
            {
                "first_frame": shot.first_frame,
                **shot.span._asdict(),
                "continues_take": shot.continues_take and shot.start == previous_end,
                "event": event,
                "speakers": speakers,
                "shot_id": "",
                "concept": "",
                "tags": [],
                "level": "",
            }
            for shot, previous_end, event, speakers in shots
        ],
        "groups": [
            {
                **group.span._asdict(),
                "shots": list(group.shots),
                "relation": "temporal" if group.is_temporal else "spatial",
                "representative_shots": list(group.representative_shots),
            }
            for group in found.groups
        ],
        "scenes": [
            {
                **scene.span._asdict(),
                **judged._asdict(),
                "shots": list(scene.shots),
                "groups": list(scene.groups),
                "representative_group": scene.representative_group,
            }
            for scene, judged in zip(found.scenes, description.scene_events, strict=True)
        ],
        "clustered_scenes": [
            {"scenes": list(one.scenes), "representative_group": one.representative_group}
            for one in found.clustered_scenes
        ],
        "skims": [
            {
                "level": level,
                "shots": list(one.shots),
                "frame_compression_ratio": one.compression_ratio,
            }
            for level, one in skims.items()
        ],
    }
