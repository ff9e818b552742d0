"""Letting go of an upgraded library's full-precision embeddings, wherever no label needs them."""

import logging
import time

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.arrays import Ints
from catalog.database import Lock, hold, try_to_share
from catalog.errors import Unavailable
from indexer.labelling import label_video
from service.store.keyframes import UncheckedRun, keep_unrounded, next_unchecked_run
from service.store.pins import load_pins
from service.store.runs import load_keyframes, load_shots
from service.store.videos import lock_known_video, served_model
from service.use_cases.models import Models

_log = logging.getLogger(__name__)


def check_rounding(engine: Engine, models: Models, seconds: float) -> bool:
    """Checks videos for about this long. Returns whether to call it again."""
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        with engine.begin() as connection:
            if not (run := next_unchecked_run(connection)):
                return False
            if not try_to_share(connection, Lock.NEXT_HIERARCHY):  # its labels count too
                break
            hold(connection, Lock.FILING, shared=True)
            lock_known_video(connection, run.video_id)
            try:
                keep_unrounded(connection, run.id, _needed(connection, models, run))
            except Unavailable as error:
                _log.warning("embeddings stay at full size until the next start: %s", error)
                return False
    return True


def _needed(connection: Connection, models: Models, run: UncheckedRun) -> Ints:
    """The keyframes of every scene in which rounding changes a label. Scenes are filed apart."""
    # The run may have been replaced, or checked by another worker, before its video was locked.
    if run != next_unchecked_run(connection) or run.model != served_model(connection):
        return np.empty(0, np.intp)
    scorer, shots = models.filer(connection).scorer, load_shots(connection, run.id)
    pins = [stored.pin for stored in load_pins(connection, run.video_id)]
    keyframes, scenes = load_keyframes(connection, run.id), shots.structure.scene
    exact, rounded = (
        label_video(scorer, shots, given, pins).filing for given in (keyframes, keyframes.rounded())
    )
    differs = exact.concept != rounded.concept
    differs |= ((exact.tags != rounded.tags) | (exact.possible != rounded.possible)).any(axis=1)
    return np.flatnonzero(np.isin(scenes[keyframes.shots], scenes[differs]))
