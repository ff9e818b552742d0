"""ClassMiner's rules (section 4.3) to the letter: the baseline for events.

The paper does not give its detectors for slides and faces, so it gets Shotbase's. Skin and blood
are colour regions with no confirmation, as it describes them.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from catalog.vocabulary import Event
from indexer.events.cues import Cue, ShotCues
from indexer.events.keyframe_cues import REGION, SKIN_CLOSE_UP
from indexer.events.listening import listen
from indexer.events.pictures import PictureMeasures, measure_picture
from indexer.events.speakers import Voice, delta_bic
from indexer.footage import KEYFRAME_SIDE
from indexer.media.frames import read_frames
from indexer.mined import MinedVideo
from indexer.structure.labels import Structure
from indexer.structure.outline import in_temporal_group

PENALTY = 1.8


@dataclass(frozen=True, slots=True)
class PublishedShot:
    cues: ShotCues
    picture: PictureMeasures  # of the representative frame
    voice: Voice | None  # of the representative clip


def as_published(path: Path, video: MinedVideo) -> Event:
    """The event of a whole file, taken as one scene of one group."""
    mined = video.shots
    shots = [
        PublishedShot(cues, _measures_at(path, float(time)), sound.representative)
        for cues, time, sound in zip(
            mined.cues, video.representative_times, listen(path, mined.spans), strict=True
        )
    ]
    one_group = Structure(*np.zeros((3, len(shots)), np.int64))
    return published_event(shots, bool(in_temporal_group(mined.features, one_group).any()))


def published_event(shots: Sequence[PublishedShot], has_temporal_group: bool) -> Event:
    changes = [(i, i + 1) for i, pair in enumerate(pairwise(shots)) if _differ(*pair)]
    if (
        any(shot.cues.shows(Cue.SLIDE, Cue.CLIP_ART) for shot in shots)
        and any(shot.cues.shows(Cue.FACE_CLOSE_UP) for shot in shots)
        and has_temporal_group
        and not changes
    ):
        return Event.PRESENTATION
    talking = {
        i for pair in changes if all(shots[j].cues.shows(Cue.FACE) for j in pair) for i in pair
    }
    if has_temporal_group and any(
        not _differ(shots[i], shots[j]) for i, j in combinations(talking, 2)
    ):
        return Event.DIALOG
    if not changes and (
        any(shot.picture.skin > SKIN_CLOSE_UP or shot.picture.blood > REGION for shot in shots)
        or sum(shot.picture.skin > REGION for shot in shots) > len(shots) / 2
    ):
        return Event.CLINICAL_OPERATION
    return Event.OTHER


def _measures_at(path: Path, time: float) -> PictureMeasures:
    with closing(read_frames(path, time)) as frames:
        return measure_picture(next(frames).picture(KEYFRAME_SIDE))


def _differ(first: PublishedShot, second: PublishedShot) -> bool:
    if first.voice is None or second.voice is None:
        return False
    return bool(delta_bic(first.voice, [second.voice], penalty=PENALTY, drift=0)[0] < 0)
