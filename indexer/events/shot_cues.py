"""From a video's keyframes and sound to the stored cues of each shot."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats, Ints, unit_rows
from catalog.vocabulary import Span
from indexer.concepts.encoder import Encoder
from indexer.events.cues import Cue, ShotCues
from indexer.events.keyframe_cues import keyframe_cues
from indexer.events.listening import ShotSound
from indexer.events.looks import look_scores
from indexer.events.pictures import PictureMeasures

_SAME_VIEW = 0.9  # cosine
_LOOK_BACK = 4  # shots


def shot_cues(
    spans: Sequence[Span],
    sounds: Sequence[ShotSound],
    keyframe_shots: Ints,
    measures: Sequence[PictureMeasures],
    embeddings: Floats,
    encoder: Encoder,
) -> list[ShotCues]:
    """`spans` and `sounds` have a row for each shot, and the next three one for each keyframe.

    A shot without a keyframe shows nothing, and may show anything.
    """
    cues = keyframe_cues(measures, look_scores(embeddings, encoder))
    scores = np.column_stack([cues[cue] for cue in Cue])
    keyframes = np.bincount(keyframe_shots, minlength=len(spans))
    totals, peaks = np.zeros((2, len(spans), len(Cue)))
    appearance = np.zeros((len(spans), embeddings.shape[1]), np.float32)
    np.add.at(totals, keyframe_shots, scores)
    np.maximum.at(peaks, keyframe_shots, scores)
    np.add.at(appearance, keyframe_shots, embeddings)
    means = totals / np.maximum(keyframes, 1)[:, None]
    peaks[keyframes == 0] = 1
    views = _views(unit_rows(appearance))
    return [
        ShotCues(float(span.duration), _named(mean), _named(peak), view, sound.audible, sound.turns)
        for span, mean, peak, view, sound in zip(spans, means, peaks, views, sounds, strict=True)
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
