"""The masks stage, for the videos that a mask reaches: their tracks, then masked keyframes."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Engine

from acl.masks import VideoMasks, masks_on
from acl.policy import Effect, Policy, Rule
from acl.policy_store import has_masks, load_policy
from acl.view import Evaluator
from catalog.errors import Unavailable
from catalog.masks import DETECTED, Covers, MaskKind
from catalog.settings import Settings
from catalog.storage.locations import Location
from catalog.videos import Video
from catalog.vocabulary import Progress
from indexer.masks.face_model import face_model
from indexer.masks.keyframes import MaskedKeyframe, masked_keyframes
from service.store import masks as store
from service.store.job_requests import (
    API_QUEUE,
    JobRequest,
    Priority,
    fingerprint,
    submit,
    video_job,
)
from service.store.runs import load_keyframes, load_take_starts
from service.store.transactions import changing_content, mining_lock
from service.store.videos import lock_video
from service.use_cases.covers import load_covers
from service.use_cases.live_state import LiveState
from service.use_cases.models import Models, open_encoder
from service.use_cases.sandbox import Work
from service.use_cases.video_files import VideoFiles


class MaskJobs:
    """A rule, a pin, a move or a hierarchy can bring a video under a mask, so a worker watches."""

    def __init__(self, engine: Engine, live: LiveState) -> None:
        self._engine, self._live = engine, live
        self._seen: object = None

    def queue_due(self) -> None:
        """Only after a change, so that a job that fails is not repeated without end."""
        with self._engine.connect() as connection:
            state = store.access_versions(connection)
        if state != self._seen:
            if due := due_mask_jobs(self._engine, self._live):
                with self._engine.begin() as connection:
                    submit(connection, API_QUEUE, due)
            self._seen = state


def due_mask_jobs(engine: Engine, live: LiveState, only: int | None = None) -> list[JobRequest]:
    """For all videos, or for the one with this id."""
    return [
        video_job("masks", video, Priority.MASKS)
        for video, masks in _reached(engine, live, only).items()
        if video.masked_as != _state(video, masks)
    ]


def mine_masks(
    models: Models, files: VideoFiles, live: LiveState, video_id: int, work: Work, *, again: bool
) -> str:
    """Returns what was done, if anything. `again` also replaces the tracks that there are."""
    outcome, engine = [], files.engine
    with mining_lock(engine, video_id, work.progress):
        for video, masks in _reached(engine, live, video_id).items():
            kinds = {kind for kind in DETECTED if any(layer.what == kind for layer, _ in masks)}
            kinds -= set() if again else video.examined
            outcome += _examine(files, models.settings, video, kinds, work)
        for video, masks in _reached(engine, live, video_id).items():
            if video.masked_as != _state(video, masks):
                count = _mask_keyframes(models, files, video, masks, work)
                outcome.append(f"keyframes under a mask: {count:,}")
    return "; ".join(outcome)


def _reached(engine: Engine, live: LiveState, only: int | None) -> dict[Video, VideoMasks]:
    """Each video with all that anyone's masks cover of its pictures, now or later."""
    with engine.connect() as connection:
        policy = load_policy(connection).policy if has_masks(connection) else Policy()
    if not (rules := _picture_masks(policy)):  # spares a worker the loading of the index
        return {}
    contents = live.contents()
    layers = Evaluator(contents.access(policy), rules, contents.coverage).masks(rules)
    ids = {int(v) for time in layers.values() for v in np.unique(contents.shots.video[time.rows])}
    videos = (contents.videos[video] for video in sorted(ids) if only in (None, video))
    return {
        video: tuple(
            (layer._replace(by_manager=False), spans)
            for layer, spans in masks_on(layers, contents.rows_of(video))
            if layer.what != MaskKind.SOUND
        )
        for video in videos
    }


def _picture_masks(policy: Policy) -> list[Rule]:
    rules = (r for r in policy.standing_denies(datetime.now(UTC)) if r.effect is Effect.MASK)
    return [rule for rule in rules if rule.region or set(rule.what) & set(DETECTED)]


def _state(video: Video, masks: VideoMasks) -> str:
    return fingerprint(video.run_id, sorted(map(repr, masks))) if masks else video.masked_as


def _examine(
    files: VideoFiles, settings: Settings, video: Video, kinds: Collection[MaskKind], work: Work
) -> list[str]:
    from indexer.masks.mining import mine_tracks

    if not kinds:
        return []
    if MaskKind.FACES in kinds:
        try:
            face_model(settings)
        except Unavailable:  # those with a mask on text alone need not wait for it
            _examine(files, settings, video, set(kinds) - {MaskKind.FACES}, work)
            raise
    with files.engine.connect() as connection:
        cuts = load_take_starts(connection, video.run_id)
    with files.unchanged(video) as path:
        found = work.run(mine_tracks, path, sorted(kinds), settings, video.facts, cuts)
    with changing_content(files.engine) as connection:
        store.save_box_tracks(connection, lock_video(connection, video.id), found)
    return [f"tracks of {kind}: {len(tracks):,}" for kind, tracks in found.items()]


def _mask_keyframes(
    models: Models, files: VideoFiles, video: Video, masks: VideoMasks, work: Work
) -> int:
    covers = load_covers(files.engine, video, masks)
    with files.engine.connect() as connection:
        keyframes = load_keyframes(connection, video.run_id)
        stored = store.load_masked_keyframes(connection, video)
    times = np.unique(keyframes.times[keyframes.is_whole & covers.has_boxes(keyframes.times)])
    masked = {
        time: stored[time]
        for time in times.tolist()
        if time in stored and np.array_equal(stored[time].boxes, covers.at(time))
    }
    if wanted := [time for time in times.tolist() if time not in masked]:
        with files.unchanged(video) as path:
            made = work.run(_embed, models.settings, video.model, path, wanted, covers)
        masked |= {keyframe.time: keyframe for keyframe in made}
    with changing_content(files.engine) as connection:
        is_current = lock_video(connection, video.id).masks_stamp == video.masks_stamp
        state = _state(video, masks) if is_current else ""
        store.save_masked_keyframes(connection, video, masked.values(), state)
    return len(masked)


def _embed(
    settings: Settings,
    model: str,
    path: Location,
    times: Sequence[float],
    covers: Covers,
    progress: Progress,
) -> list[MaskedKeyframe]:
    embed = open_encoder(settings, model).embed_picture
    return list(masked_keyframes(path, times, covers, embed, progress))
