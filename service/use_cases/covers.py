"""From the masks on a video to the boxes and the silence that they come to."""

from functools import lru_cache

import numpy as np
from sqlalchemy import Engine

from acl.masks import VideoMasks
from catalog.database import consistent_read
from catalog.errors import Unavailable
from catalog.masks import DETECTED, NO_BOXES, Box, Covers, MaskKind, boxes_within
from catalog.videos import Video
from catalog.vocabulary import Span
from indexer.masks.corrections import corrected_boxes
from service.store.masks import load_box_tracks, load_corrections
from service.store.videos import find_video


@lru_cache(256)
def load_covers(engine: Engine, video: Video, masks: VideoMasks) -> Covers:
    """Kept, since every thumbnail asks. A change of its boxes changes the video's `masks_stamp`."""
    tracks, corrections = [], []
    if any(layer.what in DETECTED for layer, _ in masks):
        with consistent_read(engine) as connection:
            current = find_video(connection, video.id)
            if current is None or not current.examined >= video.examined:
                raise Unavailable("a video has just been deleted; try again")
            tracks = load_box_tracks(connection, video.id)
            corrections = load_corrections(connection, video.id)
    boxes, muted = [NO_BOXES], list[Span]()
    for (what, by_manager), spans in masks:
        if isinstance(what, Box):
            boxes.append(np.array([[*span, *what] for span in spans]))
        elif what is MaskKind.SOUND:
            muted += spans
        else:
            found = corrected_boxes(what, tracks, corrections, by_manager=by_manager)
            boxes.append(boxes_within(found, spans))
    return Covers(np.concatenate(boxes), muted)
