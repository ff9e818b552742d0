"""Video with something to hide in one box, and tracks that are stored without mining."""

import os

import numpy as np
import pytest

from catalog.masks import Box, MaskKind
from service.store.masks import save_box_tracks
from service.store.transactions import changing_content
from service.store.videos import lock_video
from service.use_cases.mining.masks import MaskJobs
from tests.support.jobs import work_off
from tests.support.reference_acl import RATE
from tests.support.samples import SAMPLES

CARPHONE = SAMPLES / "carphone_pristine.mp4"

# Apart from each other, and in the top half, so that a frame's number can be read below them.
_PLANTED = [Box(left / 20, 0.0, (left + 3) / 20, 0.25) for left in (1, 6, 11, 16)]
PLANTED_REGIONS = _PLANTED[:2]
PLANTED_TRACKS = {
    MaskKind.FACES: (_PLANTED[2], range(5, 25)),
    MaskKind.TEXT: (_PLANTED[3], range(15, 35)),
}

needs_face_model = pytest.mark.skipif(
    not os.environ.get("SHOTBASE_FACE_MODEL"), reason="SHOTBASE_FACE_MODEL names no YuNet file"
)


def store_tracks(library, video_id, **tracks):
    """Each kind has a list of tracks of one row: start, end, left, top, right and bottom."""
    found = {MaskKind(k): [np.array([row], float) for row in rows] for k, rows in tracks.items()}
    with changing_content(library.engine) as connection:
        save_box_tracks(connection, lock_video(connection, int(video_id, 16)), found)


def inside_of(picture, box, inset=0):
    height, width = picture.shape[:2]
    left, top, right, bottom = np.round(np.multiply(box, (width, height) * 2)).astype(int)
    return picture[top + inset : bottom - inset, left + inset : right - inset]


def is_covered(picture, box):
    """Flat grey, but for the noise of coding."""
    return bool(abs(inside_of(picture, box).astype(int) - 129).mean() < 4)


def work_off_masks(library):
    """As a server's worker does, with no one to queue the jobs."""
    MaskJobs(library.engine, library.live).queue_due()
    work_off(library)


def plant_tracks(library, video):
    """One for each kind for which a `PlantedVideo` is examined."""
    tracks = {
        kind: [(frames.start / RATE, frames.stop / RATE, *box)]
        for kind, (box, frames) in PLANTED_TRACKS.items()
        if kind in video.shots[0].examined
    }
    store_tracks(library, video.id, **tracks)


def planted_boxes(masks, frame, examined):
    """What these masks come to on a frame of a planted video."""
    found = (PLANTED_TRACKS[kind] for kind in masks & examined)
    return {box for box, frames in found if frame in frames} | masks.intersection(PLANTED_REGIONS)


def boxes_shown(picture):
    return {box for box in _PLANTED if abs(inside_of(picture, box) - 129.0).mean() < 20}
