"""Video with something to hide in one box, and tracks that are stored without mining."""

import os

import numpy as np
import pytest

from catalog.masks import MaskKind
from service.store.masks import save_box_tracks
from service.store.transactions import changing_content
from service.store.videos import lock_video
from service.use_cases.mining.masks import MaskJobs
from tests.support.jobs import work_off
from tests.support.samples import SAMPLES

CARPHONE = SAMPLES / "carphone_pristine.mp4"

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
