"""From a video's keyframes and sound to the stored cues of each shot."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats, unit_rows
from indexer.concepts.encoder import Encoder
from indexer.events.cues import Cue, ShotCues
from indexer.events.keyframe_cues import keyframe_cues
from indexer.events.listening import ShotSound
from indexer.events.looks import look_scores
from indexer.events.pictures import PictureMeasures
from indexer.footage import Footage
from indexer.structure.labels import members

_SAME_VIEW = 0.9  # cosine
_LOOK_BACK = 8  # shots or parts


def shot_cues(
    footage: Footage[PictureMeasures], sounds: Sequence[ShotSound], encoder: Encoder
) -> list[ShotCues]:
    """`footage` was read with `measure_picture`, and `sounds` come from `listen` on its shots."""
    cues = keyframe_cues(footage.inspections, look_scores(footage.embeddings, encoder))
    scores = np.column_stack([cues[cue] for cue in Cue])
    keyframes = members(footage.keyframe_shots)
    views = _views(
        unit_rows(np.array([footage.embeddings[rows].sum(axis=0) for rows in keyframes]))
    )
    return [
        ShotCues(
            seconds=float(shot.span.duration),
            mean=_named(scores[rows].mean(axis=0)),
            peak=_named(scores[rows].max(axis=0)),
            view=view,
            audible=sound.audible,
            turns=sound.turns,
        )
        for shot, rows, view, sound in zip(footage.shots, keyframes, views, sounds, strict=True)
    ]


def _named(scores: Floats) -> dict[str, float]:
    rounded = scores.round(2).tolist()
    return {cue.value: score for cue, score in zip(Cue, rounded, strict=True) if score}


def _views(appearance: Floats) -> list[int]:
    """Each shot takes the number of the most alike recent shot, if it is alike enough."""
    views: list[int] = []
    for row, vector in enumerate(appearance):
        first = max(row - _LOOK_BACK, 0)
        likeness = appearance[first:row] @ vector
        is_return = likeness.max(initial=0) >= _SAME_VIEW
        views.append(views[first + likeness.argmax()] if is_return else row)
    return views
